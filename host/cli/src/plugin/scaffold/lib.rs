use safety_stack_plugin::text::{Phrases, words};
use safety_stack_plugin::{Host, Plugin, Report, Request, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    phrases: Option<Vec<String>>,
}

/// Holds a message for a person's review if it has one of the phrases.
#[derive(Serialize, Deserialize)]
pub struct Watchlist(Phrases<()>);

impl Plugin for Watchlist {
    type Settings = Settings;

    fn prepare(settings: Settings) -> Result<Self, String> {
        let phrases = settings.phrases.unwrap_or(vec!["legal action".into(), "my|our lawyer|lawyers".into()]);
        Phrases::new(phrases.iter().map(|phrase| ((), phrase.as_str()))).map(Self)
    }

    fn inspect(&self, request: &Request, _host: &mut impl Host) -> Result<Vec<Report>, String> {
        for (index, passage) in request.passages.iter().enumerate().filter(|(_, passage)| passage.is_latest) {
            if let Some(found) = self.0.find(&words(&passage.text)).first() {
                let report = Report::new(Verdict::Escalate, "watchlist", "It has a phrase from the watchlist.");
                return Ok(vec![report.at(index, found.span.clone()).with_guidance("A person will answer you.")]);
            }
        }
        Ok(Vec::new())
    }
}

safety_stack_plugin::export!(Watchlist);
