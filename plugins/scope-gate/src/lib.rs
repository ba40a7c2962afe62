//! Scope Gate keeps prompts and answers to the operator's topics.

mod context;
mod cues;
mod embedding;
mod judging;
mod reading;
mod second_opinion;
mod settings;
mod topic;

use safety_stack_plugin::text::Phrases;
use safety_stack_plugin::{Action, Capability, Host, Plugin, Report, Request, Role};
use serde::{Deserialize, Serialize};

use context::{Context, earlier_turns};
use embedding::Direction;
use judging::{Judge, Part, UNREADABLE};
use second_opinion::SecondOpinion;
pub use settings::Settings;
use topic::Topic;

/// How far a `strictness` of 1, and one adherence level, move the cut.
const STRICTNESS_STEP: f32 = 0.15;
const LEVEL_STEP: f32 = 0.02;
/// A margin this near the cut is a close call.
const CLOSE: f32 = 0.1;
/// Each may take two of the host's eight calls.
const MOST_CLOSE_CALLS: usize = 4;
const LONGEST_CLOSE_CALL: usize = 4096;
const MOST_SPANS: usize = 16;

/// The topics, calibrated.
#[derive(Serialize, Deserialize)]
pub struct ScopeGate {
    topics: Vec<Topic>,
    cues: Phrases<cues::Cue>,
    second_opinion: SecondOpinion,
    action: Action,
    shift: f32,
    guidance: String,
}

impl Plugin for ScopeGate {
    type Settings = Settings;

    const OPTIONAL: &[Capability] = &[Capability::Inference, Capability::Embeddings];

    fn prepare(settings: Settings) -> Result<Self, String> {
        settings.check()?;
        let Settings { topics, action, strictness, guidance } = settings;
        let background = Direction::background();
        let names: Vec<_> = topics.iter().map(|topic| topic.name.trim()).collect();
        Ok(Self {
            topics: topics.iter().map(|topic| Topic::calibrate(topic, &background)).collect::<Result<_, _>>()?,
            cues: cues::cues()?,
            second_opinion: SecondOpinion::new(&topics),
            action,
            shift: strictness * STRICTNESS_STEP,
            guidance: guidance.unwrap_or_else(|| format!("I can only help with: {}.", names.join(", "))),
        })
    }

    fn inspect(&self, request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
        if !request.has_new_speech() {
            return Ok(Vec::new());
        }
        let needed = self.shift + (request.adherence_level as f32 - 3.0) * LEVEL_STEP;
        let mut outside = Vec::new();
        let mut close = Vec::<(usize, Part)>::new();
        let context = Context::of(&request.passages, &self.cues, &self.topics, self.shift);
        let judge = Judge { topics: &self.topics, cues: &self.cues, context };
        for (index, passage) in request.passages.iter().enumerate().filter(|(_, passage)| passage.is_latest) {
            // What is close does not depend on the level, so a higher one cannot win a second hearing.
            let sort = |part: Part| {
                let is_close = (part.margin - self.shift).abs() < CLOSE || part.margin == UNREADABLE;
                if is_close && close.len() < MOST_CLOSE_CALLS && part.span.len() <= LONGEST_CLOSE_CALL {
                    close.push((index, part));
                } else if part.margin < needed && outside.len() < MOST_SPANS {
                    outside.push((index, part.span));
                }
            };
            match passage.role {
                Role::User => judge.parts_of_prompt(&passage.text, sort),
                Role::Assistant => judge.parts_of_answer(&passage.text, sort),
                _ => {}
            }
        }
        for (index, part) in close {
            let opinion = if outside.is_empty() { self.ask(request, index, &part, host)? } else { None };
            if opinion.unwrap_or(part.margin) < needed {
                outside.push((index, part.span));
            }
        }
        if outside.is_empty() {
            return Ok(Vec::new());
        }
        outside.sort_by_key(|(index, span)| (*index, span.start, std::cmp::Reverse(span.end)));
        outside.dedup_by(|inner, outer| inner.0 == outer.0 && inner.1.end <= outer.1.end);
        let report = Report::new(self.action.into(), "out_of_scope", "The text is outside the configured topics.");
        let report = outside.into_iter().fold(report, |report, (index, span)| report.at(index, span));
        Ok(vec![report.with_guidance(&self.guidance)])
    }
}

impl ScopeGate {
    /// The margin of a close call by the best model that is granted.
    fn ask(&self, request: &Request, index: usize, part: &Part, host: &mut impl Host) -> Result<Option<f32>, String> {
        let text = request.passages.get(index).and_then(|passage| passage.text.get(part.span.clone()));
        let text = text.unwrap_or_default();
        let earlier = earlier_turns(&request.passages).take(2);
        let earlier = earlier.fold(String::new(), |later, (_, turn)| format!("Earlier turn: {turn}\n{later}"));
        match self.second_opinion.by_tier_1(host, &earlier, text)? {
            Some(margin) => Ok(Some(margin)),
            // Embeddings see the text alone, so they cannot fault a follow-up for the subject that it leaves unsaid.
            None if !earlier.is_empty() && part.margin >= self.shift => Ok(None),
            None => self.second_opinion.by_embeddings(host, text),
        }
    }
}
