//! The `inference` and `embeddings` grants. A plugin's text reaches a model on the same terms as the request's.

use super::Consultation;
use crate::case::Case;
use crate::edits::patches;
use crate::models::{Client, ModelTarget, PLUGIN_BRIEF, Prompt, Question, plain_line, quote, window_budget, windows};
use crate::policy::Matcher;
use crate::screening::{is_private, mask};
use crate::{Capabilities, ModelLayer, ModelVerdict, Opinion, Role, Verdict};

const ROLES: [Role; 6] = [Role::System, Role::User, Role::Assistant, Role::Tool, Role::ToolCall, Role::ToolDefinition];

impl<'a, C: Capabilities> Consultation<'a, C> {
    /// For a long text, the highest probability among its windows.
    pub(super) async fn judge(&self, question: &str, text: &str, case: &mut Case) -> Result<f64, String> {
        let target = self.target(ModelLayer::Tier1)?;
        let question = plain_line(&self.fit_for(target, question));
        let text = self.fit_for(target, text);
        let settings = &self.engine.settings.models;
        let budget = window_budget(target, &format!("{PLUGIN_BRIEF}{question}"), settings.window_bytes)
            .ok_or("its question leaves no room for text in Tier 1's context (`context_tokens`)")?;
        let windows = windows(std::iter::once((0, text.as_str())), budget, settings.max_windows as usize)
            .ok_or("it asked about more text than models read (`models.max_windows`)")?;
        let parts = windows.iter().flat_map(|window| window.parts()).filter_map(|(_, part)| text.get(part.clone()));

        let mut highest = 0.0;
        for (window, part) in parts.chain(text.is_empty().then_some("")).enumerate() {
            let transcript = format!("{}\n", quote(part));
            let prompt = Prompt { system: PLUGIN_BRIEF, transcript: &transcript, question: Question::Own(&question) };
            let answer = self.client(target).yes_or_no(prompt).await.map_err(|failure| failure.explain(target))?;
            case.models.push(ModelVerdict {
                layer: target.layer,
                model: answer.model,
                question: format!("plugin.{}", self.name),
                window,
                verdict: Opinion::Advisory,
                probability: answer.probability,
                cached: answer.cached,
            });
            highest = answer.probability.max(highest);
        }
        Ok(highest)
    }

    pub(super) async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let target = self.target(ModelLayer::Embeddings)?;
        let texts: Vec<_> = texts.iter().map(|text| self.fit_for(target, text)).collect();
        self.client(target).embed(&texts).await.map_err(|failure| failure.explain(target))
    }

    fn target(&self, layer: ModelLayer) -> Result<&'a ModelTarget, String> {
        self.engine.target(layer).ok_or_else(|| format!("{layer} has no model"))
    }

    fn client(&self, target: &'a ModelTarget) -> Client<'a, C> {
        self.engine.client(self.capabilities, target, &self.screener.policy.digest)
    }

    /// Masks personal data for a model that is not on this device. The text may come from any of the request's roles.
    fn fit_for(&self, target: &ModelTarget, text: &str) -> String {
        let sources = ROLES.map(|role| self.request.texts.iter().find(|source| source.role == role));
        let masks = sources.into_iter().flatten().filter(|_| !target.sees_personal_data).flat_map(|source| {
            let found = self.screener.policy.scan(text, source.role).into_iter().filter(|found| match found.by {
                Matcher::Norm(norm, _) => {
                    norm.action == Verdict::Modify && self.screener.rule_on(found.by, source, None).is_some()
                }
                _ => is_private(found),
            });
            found.map(|found| mask(&found, 0))
        });
        patches(std::iter::once(text), masks.collect()).remove(&0).unwrap_or_default().apply(text, 0..text.len())
    }
}
