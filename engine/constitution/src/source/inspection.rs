//! What tools can learn about a constitution file.

use super::diagnostic::Span;
use super::reader::Reader;
use super::{Diagnostic, Example};
use crate::{Judge, Norm};

/// A constitution file, read as the engine reads it. If it has errors, the other fields hold what could be read.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// Its id.
    pub id: String,
    /// Its other names.
    pub aliases: Vec<String>,
    /// Its title.
    pub title: Option<String>,
    /// What it is for.
    pub description: Option<String>,
    /// The constitutions that it activates.
    pub requires: Vec<String>,
    /// Whether it records without enforcing.
    pub is_shadow: bool,
    /// Its norms.
    pub norms: Vec<NormSummary>,
    /// Its tests.
    pub examples: Vec<Example>,
    /// Its errors and warnings, in the order of the file.
    pub diagnostics: Vec<Diagnostic>,
    name: String,
    text: String,
    shadow_switches: Vec<(Span, &'static str)>,
}

/// One norm of an [`Inspection`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NormSummary {
    /// Its id, as decisions cite it.
    pub id: String,
    /// What it says.
    pub text: String,
    /// Whether it counts as unenforced without a model.
    pub needs_model: bool,
}

impl Inspection {
    /// Reads `text` in the format that the extension of `name` stands for.
    pub fn new(name: &str, text: &str) -> Self {
        let text = super::clean(text);
        let read =
            super::read(name, Reader { is_linting: true, is_floor: super::is_floor(&text), ..Reader::new(&text) });
        let summary =
            |norm: Norm| NormSummary { id: norm.id, text: norm.text, needs_model: norm.judge == Judge::Model };
        Self {
            id: read.constitution.id,
            aliases: read.constitution.aliases,
            title: read.title,
            description: read.description,
            requires: read.constitution.requires,
            is_shadow: read.constitution.is_shadow,
            norms: read.constitution.norms.into_iter().map(summary).collect(),
            examples: read.examples,
            diagnostics: read.diagnostics,
            shadow_switches: read.shadow_switches,
            name: name.into(),
            text,
        }
    }

    /// Whether the engine would refuse the file.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The diagnostics, each with its line and an underline.
    pub fn report(&self) -> String {
        super::diagnostic::render(&self.name, &self.text, &self.diagnostics)
    }

    /// The file's text with shadow mode turned off, if it is on anywhere.
    pub fn without_shadow(&self) -> Option<String> {
        let switches: std::collections::BTreeMap<_, _> =
            self.shadow_switches.iter().map(|(span, off)| (span.start, (span.end, *off))).collect();
        let mut text = self.text.clone();
        switches.iter().rev().for_each(|(&start, &(end, off))| text.replace_range(start..end, off));
        (!switches.is_empty()).then_some(text)
    }
}
