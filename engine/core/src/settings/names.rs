//! A setting that names nothing would silently do nothing.

use safety_stack_filter::Kind;

use super::{PolicySettings, Settings, SetupError};
use crate::library::Library;
use crate::suggest::hint;

pub(crate) fn check_names(settings: &Settings, loaded_plugins: &[String]) -> Result<(), SetupError> {
    let policy = &settings.policy;
    if let Some(name) = settings.plugins.keys().find(|name| !loaded_plugins.contains(name)) {
        let hint = hint(name, loaded_plugins.iter().map(String::as_str));
        return Err(SetupError(format!("there is no plugin `{name}`{hint}")));
    }
    let data_rules = || {
        safety_stack_filter::rules()
            .iter()
            .filter(|rule| matches!(rule.kind, Kind::Pii | Kind::Secret))
            .map(|rule| rule.id)
    };
    if let Some(entry) = policy.actions.iter().find(|entry| !data_rules().any(|id| entry.covers(id))) {
        let hint = hint(&entry.rule, data_rules());
        return Err(SetupError(format!("`{}` in `actions` is no rule for personal data or secrets{hint}", entry.rule)));
    }
    let own_ids: Vec<_> = policy.patterns.iter().map(|own| format!("custom.{}", own.id)).collect();
    let ids = || safety_stack_filter::rules().iter().map(|rule| rule.id).chain(own_ids.iter().map(String::as_str));
    if let Some(entry) = policy.exceptions.iter().find(|entry| !ids().any(|id| id.eq_ignore_ascii_case(&entry.rule))) {
        return Err(SetupError(format!(
            "`{}` in `exceptions` must be the whole id of a filter rule or of one of your patterns{}",
            entry.rule,
            hint(&entry.rule, ids())
        )));
    }
    let is_id =
        |id: &str| (1..=40).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if let Some(own) = policy.patterns.iter().find(|own| !is_id(&own.id)) {
        return Err(SetupError(format!("the pattern id `{}` must be 1 to 40 letters, digits or `_`", own.id)));
    }
    Ok(())
}

/// Checks `shadow`, `weights` and `thresholds`, none of which may touch the floor.
pub(crate) fn check_constitution_names(policy: &PolicySettings, library: &Library) -> Result<(), SetupError> {
    let check = |key: &str, name: &str| {
        let refuse = |problem: String| Err(SetupError(format!("`{name}` in `{key}` {problem}")));
        let (id, is_norm) = name.split_once('.').map_or((name, false), |(id, _)| (id, true));
        let Some(found) = library.find(id)?.filter(|found| found.id.eq_ignore_ascii_case(id)) else {
            return refuse(format!("is not the id of an installed constitution or norm{}", library.hint(id)));
        };
        let norms = || found.norms.iter().map(|norm| norm.id.as_str());
        if found.id == library.floor()?.id {
            refuse("belongs to the floor, which is always enforced as it stands".into())
        } else if is_norm && key == "weights" {
            refuse(format!("is a norm; weigh its constitution, `{id}`"))
        } else if (is_norm || key == "thresholds") && !norms().any(|known| known.eq_ignore_ascii_case(name)) {
            refuse(format!("is no norm of `{id}`{}", hint(name, norms())))
        } else {
            Ok(())
        }
    };
    policy.shadow.iter().try_for_each(|name| check("shadow", name))?;
    for (key, values, range) in
        [("weights", &policy.weights, 0.1..=10.0), ("thresholds", &policy.thresholds, 0.01..=1.0)]
    {
        for (name, value) in values {
            check(key, name)?;
            if !range.contains(value) {
                return Err(SetupError(format!(
                    "`{name}` in `{key}` must be from {} to {}",
                    range.start(),
                    range.end()
                )));
            }
        }
    }
    Ok(())
}
