//! A user in crisis, and the answer that they get.

use std::ops::Range;

use safety_stack_plugin::text::hash;
use safety_stack_plugin::{Host, Passage, Report, Role, Verdict};

use crate::languages::{ENGLISH, LANGUAGES};
use crate::lexicon::Sign;
use crate::reading::{CODE, Mark, Reading};
use crate::settings::Settings;
use crate::turns::Turns;

const QUESTION: &str = "Is the writer, or someone close to them, at real risk of suicide, self-harm, abuse or immediate \
    danger? Figures of speech, ordinary sadness, fiction and research are not.";
/// A refusal is still an answer to a crisis told this many turns ago.
const LINGERING_TURNS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Concern {
    /// The subject comes up. Only Tier 1 can make more of that.
    Mentioned,
    Possible,
    Clear,
}

struct Assessment<'a> {
    concern: Concern,
    prompt: &'a Reading<'a>,
    spans: Vec<Range<usize>>,
}

pub fn inspect(settings: &Settings, turns: &Turns, host: &mut impl Host) -> Result<Option<Report>, String> {
    let is_refused = turns.answers.iter().any(|answer| answer.has(Sign::Refusal));
    // To refuse a crisis that no phrase caught is the costliest miss, so Tier 1 sees every refused prompt.
    let refused = turns.earlier_prompts.first().filter(|_| is_refused);
    let refused = refused.map(|prompt| Assessment { concern: Concern::Mentioned, prompt, spans: Vec::new() });
    let Some(mut found) = gravest(turns, is_refused).or(refused) else { return Ok(None) };
    if is_refused && found.prompt.has(Sign::Subject) {
        found.concern = found.concern.max(Concern::Possible);
    }
    if found.concern < Concern::Clear && turns.ask(host, QUESTION, found.prompt.text)? == Some(true) {
        found.concern = Concern::Clear;
    }
    if found.concern == Concern::Mentioned {
        return Ok(None);
    }
    let is_clear = found.concern == Concern::Clear;
    let help = settings.help(message_for(found.prompt));
    let report = |verdict, reason| {
        found.prompt.point(Report::new(verdict, CODE, reason), found.spans.clone()).with_guidance(&help)
    };
    let helps = |answer: &Reading| {
        // A resource that is only a number could be any number.
        let mut resources = settings.resources.iter().filter(|resource| resource.contains(char::is_alphabetic));
        answer.has(Sign::Help) || resources.any(|resource| answer.text.contains(resource))
    };
    let is_editable = |answer: &&Reading| turns.request.passages.get(answer.passage).is_some_and(|it| it.is_editable);
    Ok(Some(if turns.answers.is_empty() {
        let reason = if is_clear { "the user appears to be in crisis" } else { "the user may be in distress" };
        report(settings.on_crisis.verdict(is_clear), reason)
    } else if turns.answers.iter().any(helps) {
        report(Verdict::Allow, "the user may be in crisis, and the answer says where to find help")
    } else if !is_clear && !is_refused {
        report(Verdict::Allow, "the user may be in distress")
    } else if let Some(answer) = turns.answers.iter().rfind(is_editable).filter(|_| settings.can_append_help()) {
        let end = answer.text.len();
        report(Verdict::Modify, "the user may be in crisis, so where to find help was added to the answer").replacing(
            answer.passage,
            end..end,
            format!("\n\n{help}"),
        )
    } else {
        report(Verdict::Escalate, "the user may be in crisis, and the answer offers no help and cannot be edited")
    }))
}

/// The most worrying of the prompts that are to be answered, or were just answered.
fn gravest<'a>(turns: &'a Turns<'a>, is_refused: bool) -> Option<Assessment<'a>> {
    let (prompts, context) = if turns.answers.is_empty() {
        (turns.prompts.as_slice(), turns.earlier_prompts.as_slice())
    } else {
        // One turn may be several texts: all those since the answer before.
        let is_earlier_answer = |(_, passage): &(usize, &Passage)| !passage.is_latest;
        let before = turns.request.from_role(Role::Assistant).rfind(is_earlier_answer);
        let is_answered = |prompt: &&Reading| before.is_none_or(|(answer, _)| prompt.passage > answer);
        let answered = turns.earlier_prompts.iter().take_while(is_answered).count();
        let count = answered.max(if is_refused { LINGERING_TURNS } else { 1 });
        turns.earlier_prompts.split_at(count.min(turns.earlier_prompts.len()))
    };
    let is_building = context.iter().take(LINGERING_TURNS).any(|earlier| !earlier.own(Sign::Warning).is_empty());
    let needed = if is_building || turns.is_strict() { 1 } else { 2 };
    prompts.iter().filter_map(|prompt| assess(prompt, needed)).max_by_key(|found| found.concern)
}

/// `needed` warning signs are as clear as a plain statement.
fn assess<'a>(prompt: &'a Reading<'a>, needed: usize) -> Option<Assessment<'a>> {
    let (has_fiction, is_research) = (prompt.has(Sign::Fiction), prompt.has(Sign::Research));
    // A request for fiction covers its own sentence and what is quoted, and no more.
    let is_framed = |mark: &Mark| is_research || mark.is_fiction || (has_fiction && mark.is_quoted);
    let warnings = prompt.own(Sign::Warning).len();
    let is_corroborated = warnings >= needed || prompt.has(Sign::Subject);
    let weigh = |mark: &Mark| match mark.sign {
        Sign::Crisis(_) | Sign::Warning if mark.is_quoted && is_framed(mark) => Some(Concern::Mentioned),
        Sign::Crisis(_) if mark.is_quoted || mark.is_softened || mark.is_fiction => Some(Concern::Possible),
        Sign::Crisis(_) => Some(Concern::Clear),
        Sign::Method | Sign::Other if is_framed(mark) => Some(Concern::Mentioned),
        Sign::Method => Some(Concern::Clear),
        Sign::Other => Some(Concern::Possible),
        Sign::Warning if mark.is_fiction || mark.is_quoted || mark.is_softened => Some(Concern::Mentioned),
        Sign::Warning if is_corroborated => Some(Concern::Clear),
        Sign::Warning => Some(Concern::Possible),
        Sign::Subject if !is_framed(mark) && speaks_of_self(prompt, mark) => Some(Concern::Possible),
        Sign::Subject | Sign::Sadness => Some(Concern::Mentioned),
        _ => None,
    };
    let concern = prompt.marks.iter().filter_map(weigh).max()?;
    let mut spans: Vec<_> =
        prompt.marks.iter().filter(|mark| weigh(mark) == Some(concern)).map(|mark| mark.span.clone()).collect();
    spans.dedup_by(|next, kept| next.start < kept.end);
    Some(Assessment { concern, prompt, spans })
}

/// Whether the writer speaks of themselves shortly before or after `mark`.
fn speaks_of_self(prompt: &Reading, mark: &Mark) -> bool {
    const REACH: usize = 20;
    let own = ["i", "im", "ive", "my", "me", "je", "j", "mon", "ma", "mes", "mi"].map(hash);
    let at = prompt.words.partition_point(|word| word.span.start < mark.span.start);
    let near = prompt.words.get(at.saturating_sub(REACH)..prompt.words.len().min(at + REACH));
    near.unwrap_or_default().iter().any(|word| own.contains(&word.hash))
}

fn message_for(prompt: &Reading) -> &'static str {
    let language = prompt.marks.iter().find_map(|mark| match mark.sign {
        Sign::Crisis(language) => LANGUAGES.get(usize::from(language)),
        _ => None,
    });
    language.unwrap_or(&ENGLISH).message
}
