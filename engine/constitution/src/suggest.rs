//! "Did you mean" for misspelt names.

const MAX_EDITS: usize = 3;

/// The known name that `given` most likely stands for.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if given.len() > 80 {
        return None;
    }
    let given = given.to_lowercase();
    known
        .into_iter()
        .filter(|name| name.len() <= given.len() + MAX_EDITS * size_of::<char>())
        .map(|name| (strsim::osa_distance(&given, name), name))
        .filter(|(distance, name)| *distance <= (name.len() / 5).clamp(1, MAX_EDITS))
        .min()
        .map(|(_, name)| name)
}

/// The end of an error message about `given`: a suggestion, or else the choices if they are few.
pub fn hint<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match nearest(given, known.iter().copied()) {
        Some(name) => format!("; did you mean `{name}`?"),
        None if (1..=12).contains(&known.len()) => format!("; the choices are {}", known.join(", ")),
        None => String::new(),
    }
}
