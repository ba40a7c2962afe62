//! The settings that name a constitution or a norm, held against what is installed.

use crate::SetupError;
use crate::library::Library;
use crate::settings::PolicySettings;
use crate::suggest::hint;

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
