//! The settings that only the wasmtime host can honour.

use safety_stack_engine::settings::{PluginLimits, RuntimeSettings};
use safety_stack_engine::{Settings, SetupError};

/// The error for a setting that this host cannot honour. `reason` follows "since".
pub fn unsupported(key: &str, reason: &str) -> SetupError {
    SetupError(format!("this host cannot honour `{key}`, since {reason}"))
}

/// Refuses what none of these hosts can honour.
pub fn check_support(settings: &Settings) -> Result<(), SetupError> {
    let Settings { runtime, guardian, tier1, tier2, embeddings, .. } = settings;
    let usual = RuntimeSettings::default();
    let runtime = [
        ("instances", runtime.instances != usual.instances),
        ("memory_mib", runtime.memory_mib != usual.memory_mib),
        ("deadline_ms", runtime.deadline_ms != usual.deadline_ms),
    ];
    refuse_set("runtime", runtime, "its own runtime bounds the engine")?;
    refuse_set("egress", [("enabled", settings.egress.enabled)], "it cannot choose the address that it connects to")?;
    refuse_set("audit", [("strict", !settings.audit.strict)], "it has nowhere to note the records that it missed")?;

    let tiers = [("tier1", tier1), ("tier2", tier2), ("embeddings", embeddings)];
    let tiers = tiers.map(|(layer, tier)| (layer, tier.max_calls, tier.max_tokens, &tier.backends));
    let guardian = ("guardian", guardian.max_calls, guardian.max_tokens, &guardian.backends);
    for (layer, calls, tokens, backends) in tiers.into_iter().chain([guardian]) {
        let bounds =
            [("max_calls", calls.is_some()), ("max_tokens", tokens.is_some()), ("backends", !backends.is_empty())];
        refuse_set(layer, bounds, "its instances share no count of the calls in flight")?;
    }

    let usual = PluginLimits::default();
    settings.plugins.iter().try_for_each(|(name, plugin)| {
        let sandbox = [
            ("path", plugin.path.is_some()),
            ("sha256", plugin.sha256.is_some()),
            ("limits.memory_mib", plugin.limits.memory_mib != usual.memory_mib),
            ("limits.time_ms", plugin.limits.time_ms != usual.time_ms),
        ];
        refuse_set(&format!("plugins.{name}"), sandbox, "its plugins are linked in, not loaded into a sandbox")
    })
}

fn refuse_set<const N: usize>(table: &str, keys: [(&str, bool); N], reason: &str) -> Result<(), SetupError> {
    match keys.into_iter().find(|(_, is_set)| *is_set) {
        Some((key, _)) => Err(unsupported(&format!("{table}.{key}"), reason)),
        None => Ok(()),
    }
}
