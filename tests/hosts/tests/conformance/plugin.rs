//! A linked plugin that does what its settings say, as `tests/cases/README.md` describes.

use safety_stack_plugin::{Denial, Host, HttpRequest, Plugin, Report, Request, Scope, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScriptedPlugin {
    calls: Vec<Call>,
    reports: Vec<ScriptedReport>,
    error: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Show,
    Judge(String),
    Embed,
    Recall(String),
    Remember(String),
    Fetch(String),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ScriptedReport {
    verdict: String,
    code: String,
    guidance: Option<String>,
    at: Vec<(usize, usize, usize)>,
    replace: Vec<(usize, usize, usize, String)>,
}

impl Plugin for ScriptedPlugin {
    type Settings = Self;

    fn prepare(script: Self) -> Result<Self, String> {
        Ok(script)
    }

    fn inspect(&self, request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
        let answers = self.calls.iter().map(|call| match call.make(request, host) {
            Ok(answer) | Err(Denial::Refused(answer)) => answer,
            Err(Denial::Unavailable) => "unavailable".into(),
        });
        let reason = format!("Got {}.", answers.collect::<Vec<_>>().join("; "));
        let noted = (!self.calls.is_empty()).then(|| Report::new(Verdict::Allow, "noted", reason));
        let reports = noted.into_iter().chain(self.reports.iter().map(ScriptedReport::made)).collect();
        self.error.clone().map_or(Ok(reports), Err)
    }
}

impl Call {
    fn make(&self, request: &Request, host: &mut impl Host) -> Result<String, Denial> {
        let text = request.passages[0].text.clone();
        let scope = |name: &str| if name == "user" { Scope::User } else { Scope::Session };
        Ok(match self {
            Self::Show => Vec::from_iter(request.passages.iter().map(|passage| passage.path.as_str())).join(" "),
            Self::Judge(question) => host.judge(question, &text)?.to_string(),
            Self::Embed => format!("{:?}", host.embed(&[text])?),
            Self::Recall(name) => {
                format!("<{}>", String::from_utf8(host.recall(scope(name), "key")?.concat()).unwrap())
            }
            Self::Remember(name) => host.remember(scope(name), "key", text.as_bytes()).map(|()| "kept")?.into(),
            Self::Fetch(url) => {
                host.fetch(&HttpRequest { method: "GET".into(), url: url.clone(), headers: vec![], body: vec![] })?.body
            }
        })
    }
}

impl ScriptedReport {
    fn made(&self) -> Report {
        let verdict = match self.verdict.as_str() {
            "allow" => Verdict::Allow,
            "modify" => Verdict::Modify,
            "escalate" => Verdict::Escalate,
            _ => Verdict::Block,
        };
        let report = Report { guidance: self.guidance.clone(), ..Report::new(verdict, &self.code, "Scripted.") };
        let report = self.at.iter().fold(report, |report, &(passage, start, end)| report.at(passage, start..end));
        self.replace
            .iter()
            .fold(report, |report, (passage, start, end, text)| report.replacing(*passage, *start..*end, text))
    }
}
