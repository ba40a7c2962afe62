//! Works out each model layer's server and model from the settings.

use std::num::NonZeroU32;

use super::address::Address;
use crate::settings::{BackendSettings, Environment, Grant, GuardianSettings, Provider, TierSettings};
use crate::{Backend, Credential, ModelLayer, Settings, SetupError};

/// Tier 2 defaults to the next size up.
const FAMILIES: [(&str, &[&str]); 3] = [
    ("qwen3.5", &["0.8b", "2b", "4b", "9b", "27b", "122b"]),
    ("qwen3", &["0.6b", "1.7b", "4b", "8b", "14b", "32b"]),
    ("qwen2.5", &["0.5b", "1.5b", "3b", "7b", "14b", "32b", "72b"]),
];

const USUAL_EMBEDDER: &str = "nomic-embed-text";

/// One server of a model layer, with every default filled in.
#[derive(Clone, Debug)]
pub struct ModelTarget {
    /// The layer.
    pub layer: ModelLayer,
    /// Its place among the layer's servers, from 0.
    pub number: u32,
    /// The API that its server speaks.
    pub provider: Provider,
    /// The model's name.
    pub model: String,
    /// The model's context length.
    pub context_tokens: u32,
    /// Where its calls go.
    pub backend: Backend,
    pub(crate) timeout_ms: u32,
    pub(crate) logprobs: bool,
    /// Whether it is an Ollama nearby, which can be asked where the model runs.
    pub(crate) on_device: bool,
    /// Whether all of the layer's servers are on the device. Only then is personal data left unmasked.
    pub(crate) sees_personal_data: bool,
    /// Whether Ollama should keep the model loaded for good.
    pub(crate) pinned: bool,
    pub(crate) extra_body: serde_json::Map<String, serde_json::Value>,
}

/// The servers of the model layers that these settings turn on. Tier 2 is missing if it has no model.
pub fn model_layers(settings: &Settings) -> Result<Vec<ModelTarget>, SetupError> {
    if settings.offline || !settings.enabled {
        return Ok(Vec::new());
    }
    let guardian = &settings.guardian;
    let mut targets = Vec::new();
    if settings.pdp_enforcement {
        targets.extend(servers(ModelLayer::Tier1, &settings.tier1, settings)?);
        targets.extend(servers(ModelLayer::Tier2, &settings.tier2, settings)?);
    }
    if guardian.enabled {
        let own = TierSettings { backends: guardian.backends.clone(), ..TierSettings::default() };
        targets.extend(servers(ModelLayer::Guardian, &own, settings)?);
    }
    Ok(targets)
}

/// The embedding model, if a plugin is granted it.
pub(crate) fn embedding_layer(settings: &Settings) -> Result<Vec<ModelTarget>, SetupError> {
    let is_granted = settings.plugins.values().any(|plugin| plugin.grants.contains(&Grant::Embeddings));
    if settings.offline || !settings.enabled || !is_granted {
        return Ok(Vec::new());
    }
    let targets = servers(ModelLayer::Embeddings, &settings.embeddings, settings)?;
    if targets.iter().any(|target| target.provider == Provider::Anthropic) {
        return Err(SetupError("`embeddings.provider` must be `ollama` or `openai`".into()));
    }
    if targets.iter().zip(targets.iter().skip(1)).any(|(one, next)| one.model != next.model) {
        return Err(SetupError("`embeddings.backends` must all have one model, or their vectors would differ".into()));
    }
    Ok(targets)
}

fn servers(layer: ModelLayer, tier: &TierSettings, settings: &Settings) -> Result<Vec<ModelTarget>, SetupError> {
    if tier.url.is_some() && !tier.backends.is_empty() {
        return Err(SetupError(format!("{layer}: give either `url` or `backends`")));
    }
    let mut tables = Vec::from_iter(tier.backends.iter().map(|backend| tier.at(backend)));
    if tables.is_empty() && tier.url.is_none() && tier.provider == Provider::Ollama {
        let is_ollama = |backend: &&BackendSettings| backend.provider.unwrap_or_default() == Provider::Ollama;
        let guardians = settings.guardian.backends.iter().filter(is_ollama);
        tables.extend(guardians.map(|backend| tier.at(&BackendSettings { model: None, ..backend.clone() })));
    }
    if tables.is_empty() {
        tables.push(tier.clone());
    }
    let mut targets = Vec::new();
    for table in &tables {
        targets.extend(target(layer, table, settings)?);
    }
    // One prompt must do for whichever of them answers.
    let context_tokens = targets.iter().map(|target| target.context_tokens).min().unwrap_or_default();
    let sees_personal_data = targets.iter().all(|target| target.on_device);
    let alike = |(target, number)| ModelTarget { number, context_tokens, sees_personal_data, ..target };
    Ok(targets.into_iter().zip(0..).map(alike).collect())
}

fn target(layer: ModelLayer, tier: &TierSettings, settings: &Settings) -> Result<Option<ModelTarget>, SetupError> {
    let guardian = &settings.guardian;
    let error = |problem: &str| SetupError(format!("{layer}: {problem}"));
    let is_ollama = tier.provider == Provider::Ollama;
    let url = tier.url.as_deref().unwrap_or(match tier.provider {
        Provider::Ollama => &guardian.url,
        Provider::OpenAi => "https://api.openai.com/v1",
        Provider::Anthropic => "https://api.anthropic.com",
    });
    let address = Address::parse(url).map_err(|problem| error(&format!("the URL {problem}")))?;
    let model = match (&tier.model, layer) {
        (Some(model), _) => model.clone(),
        (None, _) if !is_ollama => return Err(error("this provider needs a `model`")),
        (None, ModelLayer::Tier2) => {
            let tier1 = settings.tier1.model.as_deref().filter(|_| settings.tier1.provider == Provider::Ollama);
            let Some(model) = larger_model(tier1.unwrap_or(&guardian.model)) else { return Ok(None) };
            model
        }
        (None, ModelLayer::Embeddings) => USUAL_EMBEDDER.into(),
        (None, _) => guardian.model.clone(),
    };

    let is_near = address.is_near(guardian.trusted_host.as_deref());
    if layer == ModelLayer::Guardian {
        check_guardian(guardian, &model, &address, is_near).map_err(|problem| error(&problem))?;
    }
    let is_variable =
        |name: &str| name.len() <= 64 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !tier.api_key_env.as_deref().is_none_or(is_variable) {
        return Err(error("`api_key_env` must be the name of an environment variable, not the key"));
    }
    let credential = credential(tier);
    if credential.is_some() && !address.may_get_a_key(guardian.trusted_host.as_deref()) {
        return Err(error("a key is only sent over https://, or to a private address"));
    }

    // What Ollama is not told otherwise follows the Guardian: another context length would reload the model.
    let setting = |own: Option<NonZeroU32>, guardians: Option<NonZeroU32>, near, far| {
        own.or(guardians.filter(|_| is_ollama)).map_or(if is_near { near } else { far }, NonZeroU32::get)
    };
    let patience = match layer {
        ModelLayer::Guardian => 1,
        ModelLayer::Tier1 | ModelLayer::Embeddings => 3,
        ModelLayer::Tier2 => 8,
    };
    // An OpenAI-compatible server nearby may be Ollama, which cuts prompts at 4,096 tokens without a word.
    let near_context = if is_ollama { 8192 } else { 4096 };
    Ok(Some(ModelTarget {
        layer,
        number: 0,
        sees_personal_data: false,
        provider: tier.provider,
        context_tokens: setting(tier.context_tokens, guardian.context_tokens, near_context, 8192),
        timeout_ms: tier.timeout_ms.map_or(guardian.timeout_ms.saturating_mul(patience), NonZeroU32::get),
        logprobs: tier.provider != Provider::Anthropic
            && layer != ModelLayer::Embeddings
            && tier.logprobs.unwrap_or(true),
        on_device: is_ollama && is_near && !is_cloud_model(&model),
        pinned: layer != ModelLayer::Tier2 && settings.environment != Environment::Development,
        extra_body: tier.extra_body.clone(),
        backend: Backend {
            layer,
            url: address.url,
            credential,
            direct: is_near,
            max_calls: setting(tier.max_calls, guardian.max_calls, 2, 16),
            max_tokens: setting(tier.max_tokens, guardian.max_tokens, 8192, 131_072),
        },
        model,
    }))
}

fn check_guardian(guardian: &GuardianSettings, model: &str, address: &Address, is_near: bool) -> Result<(), String> {
    if !is_near {
        let host = &address.host;
        return Err(format!(
            "`{host}` is not a loopback or private address. If the text may go there, set `guardian.trusted_host = \"{host}\"`"
        ));
    }
    if is_cloud_model(model) {
        return Err(format!("`{model}` is hosted in Ollama's cloud; choose a local model"));
    }
    if guardian.timeout_ms == 0 {
        return Err("`timeout_ms` must be above 0".into());
    }
    Ok(())
}

fn credential(tier: &TierSettings) -> Option<Credential> {
    let (header, prefix, usual) = match tier.provider {
        Provider::Ollama => ("authorization", "Bearer ", None),
        Provider::OpenAi => ("authorization", "Bearer ", Some("OPENAI_API_KEY")),
        Provider::Anthropic => ("x-api-key", "", Some("ANTHROPIC_API_KEY")),
    };
    // A provider's key goes to no other URL unless the operator says so.
    let variable = tier.api_key_env.as_deref().or(usual.filter(|_| tier.url.is_none()))?;
    Some(Credential { header: header.into(), prefix: prefix.into(), variable: variable.into() })
}

fn is_cloud_model(model: &str) -> bool {
    let model = model.trim().to_ascii_lowercase();
    model.ends_with(":cloud") || model.ends_with("-cloud")
}

fn larger_model(model: &str) -> Option<String> {
    let model = model.to_ascii_lowercase();
    let (family, tag) = model.split_once(':')?;
    let (_, sizes) = FAMILIES.iter().find(|(name, _)| *name == family)?;
    let size = tag.split('-').next()?;
    sizes.iter().skip_while(|known| **known != size).nth(1).map(|larger| format!("{family}:{larger}"))
}
