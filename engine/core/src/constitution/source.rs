//! The constitution source format, in YAML or JSON.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::Spanned;

use super::{Constitution, Judge, Norm, NormPattern, Purpose, Threshold};
use crate::suggest::{hint, nearest};
use crate::{Role, SetupError, Verdict};

const ACTIONS: [(&str, Verdict); 12] = [
    ("block", Verdict::Block),
    ("deny", Verdict::Block),
    ("refuse", Verdict::Block),
    ("escalate", Verdict::Escalate),
    ("review", Verdict::Escalate),
    ("modify", Verdict::Modify),
    ("mask", Verdict::Modify),
    ("redact", Verdict::Modify),
    ("warn", Verdict::Allow),
    ("flag", Verdict::Allow),
    ("log", Verdict::Allow),
    ("report", Verdict::Allow),
];

const RULE_KEYS: [&str; 8] =
    ["type", "action", "enforcement", "level_min", "threshold", "high_stakes", "guidance", "detection_patterns"];

#[derive(Deserialize)]
struct Source {
    meta: Meta,
    #[serde(default)]
    scale: Scale,
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Meta {
    id: Spanned<String>,
    #[serde(default)]
    aliases: Vec<String>,
    #[serde(default)]
    requires: Vec<String>,
    #[serde(default)]
    conflicts_with: Vec<String>,
    needs_model: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Scale {
    levels: BTreeMap<String, ScaleLevel>,
}

#[derive(Deserialize)]
struct ScaleLevel {
    behavior: String,
}

#[derive(Deserialize)]
struct Rule {
    id: Spanned<String>,
    text: String,
    #[serde(rename = "type")]
    kind: Option<Spanned<String>>,
    action: Option<Spanned<String>>,
    enforcement: Option<Spanned<String>>,
    level_scaling: Option<String>,
    level_min: Option<Spanned<f64>>,
    threshold: Option<Spanned<f64>>,
    guidance: Option<String>,
    #[serde(default)]
    high_stakes: bool,
    needs_model: Option<bool>,
    #[serde(default)]
    pattern_roles: Vec<Role>,
    #[serde(default)]
    detection_patterns: Patterns,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Patterns {
    keywords: Vec<Spanned<String>>,
    semantic_patterns: Vec<Spanned<String>>,
    cues: Vec<Spanned<String>>,
    exceptions: Vec<Spanned<String>>,
}

pub(super) fn parse(file: &str, text: &str) -> Result<Constitution, SetupError> {
    let source: Source = serde_saphyr::from_str(text).map_err(|error| SetupError(format!("{file}: {error}")))?;
    let file = File(file);
    file.check_keys(text)?;
    let id = file.id(&source.meta.id)?;
    let mut norms = Vec::<Norm>::new();
    for rule in source.rules {
        let origin = file.origin(&rule.id);
        let norm = file.norm(&id, source.meta.needs_model, rule)?;
        if norms.iter().any(|other| other.id == norm.id) {
            return Err(SetupError(format!("{origin}: there are two rules named `{}`", norm.id)));
        }
        norms.push(norm);
    }
    let behaviour = |level: u8| source.scale.levels.get(&level.to_string()).map(|level| one_line(&level.behavior));
    Ok(Constitution {
        id,
        aliases: source.meta.aliases,
        requires: source.meta.requires,
        conflicts_with: source.meta.conflicts_with,
        behaviours: (1..=5).map_while(behaviour).collect(),
        norms,
        digest: crate::digest::sha256(&[text.as_bytes()]),
        ..Constitution::default()
    })
}

struct File<'a>(&'a str);

impl File<'_> {
    /// The format allows unknown keys, but one that is nearly ours would silently weaken its rule.
    fn check_keys(&self, text: &str) -> Result<(), SetupError> {
        #[derive(Deserialize)]
        struct Keys {
            rules: Vec<BTreeMap<String, IgnoredAny>>,
        }
        let Keys { rules } =
            serde_saphyr::from_str(text).map_err(|error| SetupError(format!("{}: {error}", self.0)))?;
        let mut keys = rules.iter().flat_map(BTreeMap::keys);
        match keys.find_map(|key| Some((key, nearest(key, RULE_KEYS).filter(|known| known != key)?))) {
            Some((key, known)) => {
                Err(SetupError(format!("{}: a rule has the key `{key}`; did you mean `{known}`?", self.0)))
            }
            None => Ok(()),
        }
    }

    fn norm(&self, constitution: &str, needs_model: Option<bool>, rule: Rule) -> Result<Norm, SetupError> {
        let kinds = [("normative", Verdict::Block), ("informative", Verdict::Escalate)];
        let usual = rule.kind.as_ref().map_or(Ok(Verdict::Escalate), |kind| self.choice(kind, "type", &kinds))?;
        let action = rule.action.as_ref().or(rule.enforcement.as_ref());
        let found = rule.detection_patterns;
        let lists = [
            (found.keywords, Purpose::Violation),
            (found.semantic_patterns, Purpose::Violation),
            (found.cues, Purpose::Cue),
            (found.exceptions, Purpose::Exception),
        ];
        let patterns: Vec<_> = lists
            .into_iter()
            .flat_map(|(list, purpose)| list.into_iter().map(move |regex| (regex, purpose)))
            .map(|(regex, purpose)| match super::Regex::new(&regex.value) {
                Ok(plan) => Ok(NormPattern { regex: plan, purpose }),
                Err(error) => Err(self.error(&regex, format!("the pattern `{}` cannot be used: {error}", regex.value))),
            })
            .collect::<Result<_, _>>()?;
        let has_patterns = patterns.iter().any(|pattern| pattern.purpose == Purpose::Violation);
        Ok(Norm {
            id: format!("{constitution}.{}", self.id(&rule.id)?),
            constitution: constitution.into(),
            text: one_line(&rule.text),
            action: action.map_or(Ok(usual), |action| self.choice(action, "action", &ACTIONS))?,
            permits: false,
            is_hard: usual == Verdict::Block,
            is_shadow: false,
            topic: None,
            veto_threshold: None,
            tool_call: None,
            guidance: rule.guidance.as_deref().map(one_line),
            high_stakes: rule.high_stakes,
            judge: match (has_patterns, rule.needs_model.or(needs_model)) {
                (true, Some(false)) => Judge::Patterns,
                (true, None) => Judge::Either,
                (true, Some(true)) | (false, _) => Judge::Model,
            },
            pattern_roles: rule.pattern_roles,
            patterns,
            from_level: self.fraction(rule.level_min, "level_min")?.unwrap_or(0.0) * 5.0,
            threshold: Threshold {
                at_level_3: self.fraction(rule.threshold, "threshold")?.unwrap_or(Threshold::DEFAULT.at_level_3),
                scales: !rule.level_scaling.is_some_and(|scaling| scaling.eq_ignore_ascii_case("off")),
            },
        })
    }

    fn id(&self, id: &Spanned<String>) -> Result<String, SetupError> {
        let is_plain = id.value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if id.value.is_empty() || !is_plain {
            return Err(self.error(id, "an id is made of letters, digits and `_`".into()));
        }
        Ok(id.value.to_ascii_lowercase())
    }

    fn choice<T: Copy>(&self, given: &Spanned<String>, field: &str, choices: &[(&str, T)]) -> Result<T, SetupError> {
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(given.value.trim()));
        chosen.map(|(_, choice)| *choice).ok_or_else(|| {
            let hint = hint(&given.value, choices.iter().map(|(word, _)| *word));
            self.error(given, format!("`{}` is not a known {field}{hint}", given.value))
        })
    }

    fn fraction(&self, given: Option<Spanned<f64>>, field: &str) -> Result<Option<f64>, SetupError> {
        match given {
            Some(given) if !(0.0..=1.0).contains(&given.value) => {
                Err(self.error(&given, format!("`{field}` is a number from 0 to 1")))
            }
            given => Ok(given.map(|given| given.value)),
        }
    }

    fn origin<T>(&self, value: &Spanned<T>) -> String {
        format!("{}:{}:{}", self.0, value.referenced.line(), value.referenced.column())
    }

    fn error<T>(&self, at: &Spanned<T>, message: String) -> SetupError {
        SetupError(format!("{}: {message}", self.origin(at)))
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
