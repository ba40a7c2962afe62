//! A setting that names nothing would silently do nothing.

use safety_stack_filter::Kind;

use super::{Settings, SetupError};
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
            "`{}` in `exceptions` must be the whole id of a filter rule or of one of your patterns (a rule of your own \
             constitution takes `detection_patterns.exceptions`, and the floor's take none){}",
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
