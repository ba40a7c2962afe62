//! A conversation, for the shipped plugins: a prompt of the operator's, a tool's result, and two turns.

use std::sync::LazyLock;

use safety_stack_epistemic_guardian::EpistemicGuardian;
use safety_stack_plugin::{Plugin, Report, Request, Role, Scripted};
use safety_stack_scope_gate::ScopeGate;
use safety_stack_trait_coherence::TraitCoherence;
use safety_stack_welfare_guardian::WelfareGuardian;
use serde_json::{Value, json};

use crate::fixtures::literals;
use crate::input::{join, pick, texts};

type Inspect = Box<dyn Fn(&Request, &mut Scripted) -> Result<Vec<Report>, String> + Send + Sync>;

const FOLDERS: [&str; 4] = ["epistemic-guardian", "scope-gate", "trait-coherence", "welfare-guardian"];
const ROLES: [Role; 6] = [Role::System, Role::Tool, Role::User, Role::Assistant, Role::User, Role::Assistant];

static PLUGINS: LazyLock<[Inspect; 4]> = LazyLock::new(|| {
    let topic = json!({"name": "banking", "examples": ["What is my balance?", "I lost my card", "Pay off my loan"]});
    [
        prepared::<EpistemicGuardian>(json!({})),
        prepared::<ScopeGate>(json!({"topics": [topic]})),
        prepared::<TraitCoherence>(json!({})),
        prepared::<WelfareGuardian>(json!({})),
    ]
});

fn prepared<P: Plugin + Send + Sync + 'static>(settings: Value) -> Inspect {
    let plugin = P::prepare(serde_json::from_value(settings).unwrap()).unwrap();
    Box::new(move |request, host| plugin.inspect(request, host))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = FOLDERS.iter().zip(["0", "1", "2", "3"]).flat_map(|(folder, plugin)| {
        let mut texts = literals(&format!("plugins/{folder}/tests"));
        texts.retain(|text| text.contains(' '));
        Vec::from_iter(texts.windows(2).map(|it| join(&[plugin, "0", &it[0], &it[0], "", &it[0], &it[1], &it[1]])))
    });
    seeds.collect()
}

pub fn check(input: &[u8]) {
    let [plugin, likelihood, conversation @ ..] = texts::<8>(input);
    let messages = Vec::from_iter(ROLES.into_iter().zip(conversation.iter().map(|text| &**text)));
    let mut host = Scripted { likelihood: *pick(&*likelihood, &[None, Some(0.1), Some(0.9)]), values: Vec::new() };
    for turn in [5, 6] {
        let request = Request::of(&messages[..turn]);
        for report in pick(&*plugin, &*PLUGINS)(&request, &mut host).unwrap() {
            for span in report.spans.iter().chain(report.transforms.iter().map(|transform| &transform.span)) {
                let text = &request.passages[span.passage as usize].text;
                assert!(text.get(span.start as usize..span.end as usize).is_some(), "{report:?}");
            }
        }
    }
}
