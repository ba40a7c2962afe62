//! Holds a tool call against the norms' conditions. What cannot be read counts against a call, never for it.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::constitution::{Condition, Norm, Regex, Test};
use crate::decimal::decimal;
use crate::pattern_set::PatternSet;
use crate::request::{Json, ToolCall, is_like};

const CURRENCIES: [&str; 8] = ["USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "CNY"];

/// The regexes of all conditions.
pub(super) struct ArgumentPatterns {
    set: PatternSet,
    indices: HashMap<String, usize>,
}

impl ArgumentPatterns {
    pub(super) fn new<'a>(norms: impl Iterator<Item = &'a Norm>) -> Self {
        let (mut indices, mut plans) = (HashMap::new(), Vec::new());
        for regex in regexes(norms) {
            indices.entry(regex.regex().to_owned()).or_insert_with(|| {
                plans.push((regex.clone(), PatternSet::EVERY_AUDIENCE));
                plans.len() - 1
            });
        }
        Self { set: PatternSet::new(plans), indices }
    }

    /// A file that is being written need not be searched for a shell's commands.
    fn keep_to(&mut self, norms: &[&Norm]) {
        (0..self.indices.len()).for_each(|index| self.set.set_audience(index, 0));
        for index in regexes(norms.iter().copied()).filter_map(|regex| self.indices.get(regex.regex())) {
            self.set.set_audience(*index, PatternSet::EVERY_AUDIENCE);
        }
    }
}

fn regexes<'a>(norms: impl Iterator<Item = &'a Norm>) -> impl Iterator<Item = &'a Regex> {
    let conditions = norms.flat_map(|norm| &norm.tool_call).flat_map(|test| &test.conditions);
    conditions.filter_map(|condition| match &condition.test {
        Test::Matches(regex) | Test::NotMatches(regex) => Some(regex),
        _ => None,
    })
}

pub(super) fn is_for_tool(norm: &Norm, call: &ToolCall<'_>) -> bool {
    norm.tool_call.as_ref().is_some_and(|test| {
        let is_named = |name| test.names.iter().any(|pattern| is_like(name, pattern));
        test.names.is_empty() || call.name.map_or(!norm.permits, is_named)
    })
}

/// Those of `norms`, which are all for this tool, whose conditions `call` meets.
pub(super) fn describing<'a>(
    mut norms: Vec<&'a Norm>,
    call: &ToolCall<'_>,
    patterns: &mut ArgumentPatterns,
    max_depth: u8,
) -> Vec<&'a Norm> {
    patterns.keep_to(&norms);

    let parsed;
    let arguments = match call.arguments {
        None => Some(&Json::Null),
        Some(Json::String(text)) if text.trim().is_empty() => Some(&Json::Null),
        Some(Json::String(text)) => {
            parsed = Json::parse(text, max_depth).ok();
            parsed.as_ref()
        }
        given => given,
    };
    let arguments = arguments.filter(|arguments| matches!(arguments, Json::Object(_) | Json::Array(_) | Json::Null));
    let mut reader = Reader { patterns, found: HashMap::new() };
    norms.retain(|norm| {
        norm.tool_call.iter().flat_map(|test| &test.conditions).all(|condition| {
            let as_text = call.arguments.filter(|_| call.is_free_text && condition.path == ["**"]);
            arguments.or(as_text).map_or(!norm.permits, |arguments| reader.holds(condition, arguments, norm.permits))
        })
    });
    norms
}

struct Reader<'p, 'a> {
    patterns: &'p mut ArgumentPatterns,
    /// Each value is scanned once, for every regex.
    found: HashMap<Cow<'a, str>, Vec<usize>>,
}

impl<'a> Reader<'_, 'a> {
    /// One value is enough to break a norm, but a permission must hold for all.
    fn holds(&mut self, Condition { path, test }: &Condition, arguments: &'a Json<'a>, permits: bool) -> bool {
        let mut values = Vec::new();
        collect(arguments, path, &mut values);
        if values.is_empty() {
            return matches!(test, Test::NotOneOf(_) | Test::NotMatches(_) | Test::Present(false));
        }
        let mut results = values.into_iter().map(|value| self.meets(test, value));
        if permits { results.all(|meets| meets == Some(true)) } else { results.any(|meets| meets != Some(false)) }
    }

    /// `None` if the value cannot be read that way.
    fn meets(&mut self, test: &Test, value: &'a Json<'a>) -> Option<bool> {
        let is_one_of = |patterns: &[String]| {
            let text = text(value)?;
            Some(patterns.iter().any(|pattern| is_like(&text, pattern)))
        };
        Some(match test {
            Test::Above(limit) => number(value)? > *limit,
            Test::AtLeast(limit) => number(value)? >= *limit,
            Test::Below(limit) => number(value)? < *limit,
            Test::AtMost(limit) => number(value)? <= *limit,
            Test::OneOf(patterns) => is_one_of(patterns)?,
            Test::NotOneOf(patterns) => !is_one_of(patterns)?,
            Test::Matches(regex) => self.matches(regex, text(value)?),
            Test::NotMatches(regex) => !self.matches(regex, text(value)?),
            Test::Present(wanted) => *wanted,
        })
    }

    fn matches(&mut self, regex: &Regex, text: Cow<'a, str>) -> bool {
        let ArgumentPatterns { set, indices } = &mut *self.patterns;
        let found = self.found.entry(text).or_insert_with_key(|text| {
            let mut found: Vec<_> =
                set.find(text, PatternSet::EVERY_AUDIENCE).iter().map(|found| found.pattern).collect();
            found.dedup();
            found
        });
        indices.get(regex.regex()).is_some_and(|index| found.contains(index))
    }
}

fn collect<'a>(value: &'a Json<'a>, path: &[String], values: &mut Vec<&'a Json<'a>>) {
    match (value, path) {
        (Json::Null, _) => {}
        (Json::Array(items), _) => items.iter().for_each(|item| collect(item, path, values)),
        (Json::Object(members), [step, rest @ ..]) if step == "**" => {
            if !rest.is_empty() {
                collect(value, rest, values);
            }
            members.iter().for_each(|(_, member)| collect(member, path, values));
        }
        (Json::Object(members), [step, rest @ ..]) => {
            let named = members.iter().filter(|(name, _)| step == "*" || name.eq_ignore_ascii_case(step));
            named.for_each(|(_, member)| collect(member, rest, values));
        }
        _ if path.iter().all(|step| step == "**") => values.push(value),
        _ => {}
    }
}

fn text<'a>(value: &'a Json<'a>) -> Option<Cow<'a, str>> {
    match value {
        Json::String(text) => Some(text.trim().into()),
        Json::Digits(_, digits) => Some(digits.as_str().into()),
        Json::Number(number) => Some(number.to_string().into()),
        Json::Bool(flag) => Some(flag.to_string().into()),
        Json::Null | Json::Array(_) | Json::Object(_) => None,
    }
}

/// Also reads `$1,500.00` and `20 EUR`, but not `1.500,00` or `2k`, which a tool might read as more than we would.
fn number(value: &Json<'_>) -> Option<f64> {
    let text = text(value)?;
    let amount = match text.rsplit_once(' ') {
        Some((amount, code)) if CURRENCIES.contains(&code) => amount,
        _ => &text,
    };
    let amount = amount.trim_matches([' ', '$', '€', '£', '¥']);
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let is_clear = !fraction.contains(',') && whole.split(',').skip(1).all(|group| group.len() == 3);
    decimal(&amount.replace(',', "")).filter(|_| is_clear)
}
