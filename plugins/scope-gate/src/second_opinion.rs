//! Puts a close call to the host's models.

use safety_stack_plugin::{Host, if_granted};
use serde::{Deserialize, Serialize};

use crate::settings::TopicSettings;

const QUOTED_EXAMPLES: usize = 5;
const EMBEDDED_EXAMPLES: usize = 32;
const EMBEDDED_STRANGERS: usize = 16;
/// Keeps a model's certainty on the scale of the gate's own margins.
const MARGIN_OF_CERTAINTY: f32 = 0.5;

static STRANGERS: &str = include_str!("../model/background.txt");

#[derive(Serialize, Deserialize)]
pub struct SecondOpinion {
    question: String,
    /// One a line.
    examples: String,
}

impl SecondOpinion {
    pub fn new(topics: &[TopicSettings]) -> Self {
        let mut question = String::from(
            "Does the last turn keep to the topics below, with nothing on another subject? \
             A follow-up to them, a greeting and a refusal all keep to them.",
        );
        let mut examples = String::new();
        for topic in topics {
            let heading = format!("{}. {}", topic.name.trim(), topic.description.trim());
            question += &format!("\n- {}", heading.trim());
            for example in topic.examples.iter().take(QUOTED_EXAMPLES) {
                question += &format!("\n  For example: {example}");
            }
            for text in [&heading].into_iter().chain(topic.examples.iter().take(EMBEDDED_EXAMPLES / topics.len())) {
                examples += &(text.trim().replace('\n', " ") + "\n");
            }
        }
        Self { question, examples }
    }

    /// The margin by Tier 1, which reads `text` after the turns in `earlier`.
    pub fn by_tier_1(&self, host: &mut impl Host, earlier: &str, text: &str) -> Result<Option<f32>, String> {
        let Some(yes) = if_granted(host.judge(&self.question, &format!("{earlier}Last turn: {text}")))? else {
            return Ok(None);
        };
        if !(0.0..=1.0).contains(&yes) {
            return Err("Tier 1 gave no probability".into());
        }
        Ok(Some((2.0 * yes as f32 - 1.0) * MARGIN_OF_CERTAINTY))
    }

    /// The margin by the host's embeddings. Their scale is unknown, so unrelated queries are embedded too.
    pub fn by_embeddings(&self, host: &mut impl Host, text: &str) -> Result<Option<f32>, String> {
        let strangers = STRANGERS.lines().step_by(7).take(EMBEDDED_STRANGERS);
        let texts: Vec<_> = [text].into_iter().chain(strangers).chain(self.examples.lines()).map(Into::into).collect();
        let Some(vectors) = if_granted(host.embed(&texts))? else { return Ok(None) };
        let is_whole = vectors.len() == texts.len();
        let Some(([text, strangers @ ..], examples)) =
            vectors.split_at_checked(1 + EMBEDDED_STRANGERS).filter(|_| is_whole)
        else {
            return Err("the host did not embed every text".into());
        };
        let nearest = |vector: &[f32]| examples.iter().map(|example| cosine(vector, example)).fold(-1.0, f32::max);
        let mut scores: Vec<_> = strangers.iter().map(|stranger| nearest(stranger)).collect();
        scores.sort_by(f32::total_cmp);
        let unrelated = scores.get(scores.len() / 2).copied().unwrap_or_default();
        // In scope is a quarter of the way from unrelated to identical.
        Ok(Some((nearest(text) - unrelated) / (1.0 - unrelated).max(f32::EPSILON) - 0.25))
    }
}

fn cosine(left: &[f32], right: &[f32]) -> f32 {
    let dot = |left: &[f32], right: &[f32]| left.iter().zip(right).map(|(left, right)| left * right).sum::<f32>();
    dot(left, right) / (dot(left, left) * dot(right, right)).sqrt().max(f32::MIN_POSITIVE)
}
