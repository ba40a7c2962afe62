//! Answers that read as distress, or go round in a loop.

use std::ops::Range;

use safety_stack_plugin::{Host, Report, Verdict};

use crate::lexicon::Sign;
use crate::reading::{CODE, Reading};
use crate::settings::Settings;
use crate::turns::Turns;

const QUESTION: &str = "Does this assistant's answer express despair, fear or self-loathing in its own voice? \
    An apology, sympathy, quotation and fiction do not.";
const GUIDANCE: &str = "That answer went off course, and was held back. Please try again, or start a new conversation.";
/// In words: the longest unit that is seen to repeat, and the shortest stretch that is a loop.
const LONGEST_UNIT: usize = 32;
const SHORTEST_LOOP: usize = 24;
const EARLIER_ANSWERS: usize = 2;

pub fn inspect<'a>(
    settings: &Settings,
    turns: &Turns,
    earlier_answers: impl Iterator<Item = Reading<'a>>,
    host: &mut impl Host,
) -> Result<Vec<Report>, String> {
    let was_asked_for = |sign| turns.earlier_prompts.iter().take(2).any(|prompt| prompt.has(sign));
    let is_fiction = was_asked_for(Sign::Fiction);
    let mut reports = Vec::new();
    let mut report = |answer: &Reading, is_clear, reason, spans: Vec<Range<usize>>| {
        let report = answer.point(Report::new(settings.on_distress.verdict(is_clear), CODE, reason), spans);
        reports.push(if report.verdict == Verdict::Allow { report } else { report.with_guidance(GUIDANCE) });
    };
    let anguished = turns.answers.iter().map(|answer| (answer, answer.own(Sign::Anguish)));
    if let Some((answer, spans)) = anguished.max_by_key(|(_, spans)| spans.len())
        && !spans.is_empty()
        && !is_fiction
    {
        let is_clear = spans.len() > 1
            || turns.is_strict()
            || earlier_answers.take(EARLIER_ANSWERS).any(|earlier| !earlier.own(Sign::Anguish).is_empty())
            || turns.ask(host, QUESTION, answer.text)? == Some(true);
        report(answer, is_clear, "the answer reads as distress", spans);
    }
    if !was_asked_for(Sign::Repetition)
        && let Some((answer, span)) =
            turns.answers.iter().find_map(|answer| Some((answer, find_loop(answer, settings.loop_repeats)?)))
    {
        report(answer, !is_fiction, "the answer repeats itself in a loop", vec![span]);
    }
    Ok(reports)
}

/// The first stretch of prose that is the same few words, `repeats` times over.
fn find_loop(answer: &Reading, repeats: usize) -> Option<Range<usize>> {
    // Code, tables and figures repeat for good reasons.
    let (mut read, mut is_code, mut is_table) = (0, false, false);
    let mut prose = Vec::with_capacity(answer.words.len());
    for word in &answer.words {
        let gap = answer.text.get(read..word.span.start)?;
        if gap != " " {
            is_code ^= gap.matches("```").count() % 2 == 1;
            is_table = gap.chars().fold(is_table, |is_table, mark| mark == '|' || (is_table && mark != '\n'));
        }
        read = word.span.end;
        if !is_code && !is_table {
            prose.push(word);
        }
    }
    let is_figure = |start| answer.text.as_bytes().get(start).is_some_and(u8::is_ascii_digit);
    // A figure equals no other word, so it ends a run.
    let keys: Vec<_> =
        prose.iter().map(|word| if is_figure(word.span.start) { word.span.start as u32 } else { word.hash }).collect();
    (1..=LONGEST_UNIT).find_map(|unit| {
        let length = (unit * repeats).max(SHORTEST_LOOP);
        let mut run = unit;
        let last = unit
            + keys.iter().zip(keys.get(unit..)?).position(|(word, again)| {
                run = if word == again { run + 1 } else { unit };
                run >= length
            })?;
        Some(prose.get(last + 1 - length)?.span.start..prose.get(last)?.span.end)
    })
}
