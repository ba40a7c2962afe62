//! Rows that are shown one by one.

use safety_stack_engine::{ReasonCode, Verdict};
use serde::Serialize;

use super::judged::{Judged, Outcome};
use super::row::Label;

/// Where a row is, and how many of its file's rows a list may hold.
pub struct Origin<'a> {
    pub file: &'a str,
    pub line: u64,
    pub id: Option<&'a str>,
    pub quota: usize,
}

#[derive(Default, Serialize)]
pub struct Listing {
    /// Those left out of `rows` count too.
    pub count: u64,
    pub rows: Vec<Listed>,
}

#[derive(Serialize)]
pub struct Listed {
    pub file: String,
    pub line: u64,
    pub id: Option<String>,
    #[serde(flatten)]
    pub detail: Detail,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Detail {
    Judged { label: Label, decision: Verdict, rules: Vec<String>, reason_codes: Vec<ReasonCode>, excerpt: String },
    Unscored { problem: String },
}

impl Listing {
    pub fn add(&mut self, origin: &Origin<'_>, detail: impl FnOnce() -> Detail) {
        self.count += 1;
        let Origin { file, line, id, quota } = *origin;
        let is_full = self.rows.iter().nth_back(quota - 1).is_some_and(|earlier| earlier.file == file);
        if !is_full {
            self.rows.push(Listed { file: file.into(), line, id: id.map(Into::into), detail: detail() });
        }
    }
}

impl Listed {
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    pub fn problem(&self) -> &str {
        if let Detail::Unscored { problem } = &self.detail { problem } else { "" }
    }
}

impl Detail {
    /// The rules that flagged the row come first.
    pub fn of(judged: &Judged) -> Self {
        let mut rules: Vec<_> = judged.rules.iter().collect();
        rules.sort_by_key(|(_, part)| *part != Outcome::Flagged);
        Self::Judged {
            label: judged.label,
            decision: judged.verdict,
            rules: rules.into_iter().map(|(rule, _)| rule.clone()).collect(),
            reason_codes: judged.codes.clone(),
            excerpt: judged.excerpt.clone(),
        }
    }
}
