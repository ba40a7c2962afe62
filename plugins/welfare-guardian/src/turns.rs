//! The texts that are judged, and their context.

use safety_stack_plugin::{Host, Request, if_granted};

use crate::reading::Reading;

/// How many of the user's earlier texts are context.
pub const RECENT_TURNS: usize = 10;
/// From this level, one sign fewer is enough.
const STRICT_LEVEL: f64 = 4.0;

pub struct Turns<'a> {
    pub request: &'a Request,
    pub prompts: Vec<Reading<'a>>,
    pub answers: Vec<Reading<'a>>,
    /// Newest first.
    pub earlier_prompts: Vec<Reading<'a>>,
}

impl Turns<'_> {
    pub fn is_strict(&self) -> bool {
        self.request.adherence_level >= STRICT_LEVEL
    }

    /// Whether Tier 1 says yes, if it can be asked.
    pub fn ask(&self, host: &mut impl Host, question: &str, text: &str) -> Result<Option<bool>, String> {
        let threshold = 0.8 - 0.1 * self.request.adherence_level;
        Ok(if_granted(host.judge(question, text))?.map(|likelihood| likelihood >= threshold))
    }
}
