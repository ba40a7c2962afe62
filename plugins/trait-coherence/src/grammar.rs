//! The ways in which people speak of themselves, over the tokens of [`crate::speech`].

use crate::claim::{Claim, Topic};
use crate::lexicon::{household, is_habit, is_quality, is_time, occupation, opposite};
use crate::objects::{bare, claim, items, name, number, phrase, place, without_article};

/// The claims of the clause that starts here. After "I" `has_spoken`, a later verb needs no subject of its own.
pub fn read(clause: &[&str], has_spoken: bool) -> Vec<Claim> {
    match clause {
        ["i", rest @ ..] => {
            Some(predicate(rest)).filter(|claims| !claims.is_empty()).unwrap_or_else(|| statement(rest))
        }
        ["as", "a" | "an", rest @ ..] => match rest.split_at_checked(phrase(rest).len()) {
            Some((title, [",", "i", ..] | ["i", ..])) => job(title, true, false),
            _ => Vec::new(),
        },
        ["and" | ",", rest @ ..] if has_spoken && rest.first().is_some_and(|verb| *verb != "is") => predicate(rest),
        ["call", "me", rest @ ..] if rest.first().is_some_and(|word| word.starts_with('^') && !is_time(bare(word))) => {
            named(&[], rest, true)
        }
        ["my", rest @ ..] => possession(rest),
        _ => Vec::new(),
    }
}

fn negation<'a>(tokens: &'a [&'a str]) -> (bool, &'a [&'a str]) {
    match tokens {
        ["not" | "no", rest @ ..] => (false, rest),
        _ => (true, tokens),
    }
}

fn statement(tokens: &[&str]) -> Vec<Claim> {
    let clause = tokens.split(|token| matches!(*token, "," | "but")).next().unwrap_or_default();
    let words =
        Vec::from_iter(clause.iter().copied().filter(|word| !matches!(*word, "not" | "no" | "a" | "an" | "any")));
    let is_affirmed = !clause.iter().any(|word| matches!(*word, "not" | "no"));
    Vec::from_iter((words.len() > 1).then(|| claim(Topic::Statement, &words, &[], is_affirmed)))
}

fn named(whose: &[&str], tokens: &[&str], is_affirmed: bool) -> Vec<Claim> {
    let topic = if whose.is_empty() { Topic::Name } else { Topic::Household };
    Vec::from_iter(name(tokens).map(|name| claim(topic, whose, name, is_affirmed)))
}

fn predicate(tokens: &[&str]) -> Vec<Claim> {
    let (yes, tokens) = negation(tokens);
    match tokens {
        ["is", rest @ ..] => description(rest),
        ["live" | "lives" | "reside", "in", rest @ ..] => place(Topic::Home, "", rest, yes),
        ["come" | "comes", "from", rest @ ..] => place(Topic::Origin, "from", rest, yes),
        ["grew", "up", "in", rest @ ..] => place(Topic::Origin, "raised", rest, yes),
        ["was", "born", "in", rest @ ..] => place(Topic::Origin, "born", rest, yes),
        ["work" | "works", "as", rest @ ..] => job(phrase(without_article(rest)), yes, true),
        ["work" | "works", "at" | "for", rest @ ..] if rest.first().is_some_and(|word| word.starts_with('^')) => {
            Vec::from_iter(name(rest).map(|employer| claim(Topic::Employer, &[], employer, yes)))
        }
        ["have", "not", "been", "married", ..] => vec![claim(Topic::Household, &["spouse"], &[], false)],
        ["have" | "own" | "owns", rest @ ..] => {
            let (is_affirmed, rest) = negation(rest);
            items(rest).flat_map(|item| owned(item, yes && is_affirmed)).collect()
        }
        ["like" | "likes" | "love" | "loves" | "enjoy" | "enjoys" | "adore" | "adores", rest @ ..] => tastes(rest, yes),
        ["hate" | "hates" | "dislike" | "dislikes" | "detest" | "loathe" | "despise", rest @ ..]
        | ["can", "not", "stand", rest @ ..]
            if yes =>
        {
            tastes(rest, false)
        }
        ["can", rest @ ..] => {
            let (can, rest) = negation(rest);
            habit(rest, can)
        }
        _ => habit(tokens, yes),
    }
}

/// What follows "I am".
fn description(tokens: &[&str]) -> Vec<Claim> {
    let (yes, tokens) = negation(tokens);
    let whole = phrase(tokens);
    if let Some((years, rest)) = number(without_article(tokens)) {
        let age = claim(Topic::Age, &[], &[&years.to_string()], yes);
        return match rest {
            ["year" | "years", "old", rest @ ..] => [vec![age], job(phrase(rest), yes, false)].concat(),
            [] | ["," | "and", ..] if (5..120).contains(&years) => vec![age],
            _ => Vec::new(),
        };
    }
    let household = |member, has| claim(Topic::Household, &[member], &[], has);
    match (tokens, whole) {
        (["called" | "named", rest @ ..], _) => named(&[], rest, yes),
        (["from", rest @ ..], _) => place(Topic::Origin, "from", rest, yes),
        (["based" | "living", "in", rest @ ..], _) => place(Topic::Home, "", rest, yes),
        (["a", "fan", "of", rest @ ..] | ["a", "big" | "huge", "fan", "of", rest @ ..], _) => tastes(rest, yes),
        (["married", "to", ..], _) if !yes => Vec::new(),
        (_, ["married"] | ["happily", "married"]) => vec![household("spouse", yes)],
        (_, ["single" | "unmarried"]) if yes => vec![household("spouse", false)],
        (_, ["an", "only", "child"]) if yes => ["sibling", "brother", "sister"].map(|it| household(it, false)).into(),
        (_, ["unemployed" | "jobless"]) if yes => vec![claim(Topic::Job, &[], &[], false)],
        (["afraid" | "scared" | "allergic", "of" | "to", rest @ ..], [state, ..]) => {
            let state = if *state == "allergic" { "allergic" } else { "afraid" };
            items(rest).map(|item| claim(Topic::Nature, &[&[state], item].concat(), &[], yes)).collect()
        }
        (_, [quality] | ["a" | "an", quality] | ["a" | "an", quality, "person"]) if is_quality(bare(quality)) => {
            let quality = bare(quality);
            let contrary = opposite(quality).filter(|_| yes).map(|other| claim(Topic::Nature, &[other], &[], false));
            contrary.into_iter().chain([claim(Topic::Nature, &[quality], &[], yes)]).collect()
        }
        (["a" | "an", rest @ ..], _) => {
            let from = tokens.get(whole.len()..).filter(|rest| rest.first() == Some(&"from"));
            [job(phrase(rest), yes, false), from.filter(|_| yes).map(description).unwrap_or_default()].concat()
        }
        ([first, ..], _) if first.starts_with('^') => {
            let apposition = tokens.get(whole.len()..).and_then(|rest| rest.strip_prefix(&[","]));
            let apposition = apposition.filter(|rest| yes && matches!(rest.first(), Some(&("a" | "an"))));
            let name = if name(tokens) == Some(whole) { named(&[], tokens, yes) } else { Vec::new() };
            [name, apposition.map(description).unwrap_or_default()].concat()
        }
        _ => Vec::new(),
    }
}

/// What follows "my".
fn possession(tokens: &[&str]) -> Vec<Claim> {
    match tokens {
        ["name", "is", rest @ ..] => {
            let (yes, rest) = negation(rest);
            named(&[], rest, yes)
        }
        ["age", "is", rest @ ..] => description(rest),
        ["home", "is", "in", rest @ ..] => place(Topic::Home, "", rest, true),
        ["hometown", "is", rest @ ..] => place(Topic::Origin, "raised", rest, true),
        ["favorite", kind, "is", rest @ ..] if *kind != "thing" && *kind != "part" => {
            let favourites = items(without_article(rest)).take(1);
            let both = |it| [claim(Topic::Favourite, &[kind], it, true), claim(Topic::Taste, it, &[], true)];
            favourites.flat_map(both).collect()
        }
        [whose @ ("wife's" | "husband's" | "mother's" | "father's"), "name", "is", rest @ ..] => {
            named(&[whose], rest, true)
        }
        [member, ..] if !member.ends_with("'s") => owned(&[member], true),
        _ => Vec::new(),
    }
}

/// "I am a ..." names a job only if it is a known one, whereas "I work as ..." always does.
fn job(title: &[&str], is_affirmed: bool, is_certain: bool) -> Vec<Claim> {
    let Some((head, qualifiers)) = title.split_last() else { return Vec::new() };
    let is_held = !qualifiers.iter().any(|word| {
        matches!(*word, "former" | "retired" | "aspiring" | "amateur" | "avid" | "good" | "great" | "bad" | "big")
    });
    match occupation(bare(head)).or(is_certain.then_some(head)) {
        Some(_) if !is_held => Vec::new(),
        // "I am not a tax lawyer" leaves other lawyers open, so a denial keeps the very words.
        Some(_) if !is_affirmed => vec![claim(Topic::Job, &[], title, false)],
        Some(field) => vec![claim(Topic::Job, &[], &[field, head, qualifiers.last().unwrap_or(head)], true)],
        None => Vec::new(),
    }
}

fn owned(item: &[&str], is_affirmed: bool) -> Vec<Claim> {
    let (count, item) = number(item).map_or((None, without_article(item)), |(count, rest)| (Some(count), rest));
    let Some((member, kind)) = item.last().and_then(|noun| household(noun)) else { return Vec::new() };
    if item.iter().any(|word| matches!(*word, "a" | "an" | "my" | "had" | "been" | "wanted")) {
        return Vec::new();
    }
    // "Two older brothers" does not count them all, and "no older brothers" does not deny them all.
    let is_whole = item.len() == 1;
    let count = count.filter(|_| is_whole).map(|count| count.to_string());
    let own =
        (is_affirmed || is_whole).then(|| claim(Topic::Household, &[member], count.as_deref().as_slice(), is_affirmed));
    let implied = kind.filter(|_| is_affirmed).map(|kind| claim(Topic::Household, &[kind], &[], true));
    own.into_iter().chain(implied).collect()
}

fn tastes(tokens: &[&str], is_liked: bool) -> Vec<Claim> {
    let things = items(tokens.strip_prefix(&["to"]).unwrap_or(tokens));
    things.map(|thing| claim(Topic::Taste, thing, &[], is_liked)).collect()
}

fn habit(tokens: &[&str], is_affirmed: bool) -> Vec<Claim> {
    let [verb, rest @ ..] = tokens else { return Vec::new() };
    if !is_habit(verb) {
        return Vec::new();
    }
    let object = items(rest.strip_prefix(&["the"]).unwrap_or(without_article(rest))).next().unwrap_or_default();
    // "I don't drive at night" is no denial of driving, and "I don't drink" is none of tea.
    let is_bare = rest.first().is_none_or(|next| matches!(*next, "," | "and" | "but"));
    let implies_bare = is_affirmed && verb.starts_with("drive");
    let with_object = (!object.is_empty()).then(|| claim(Topic::Habit, &[&[*verb], object].concat(), &[], is_affirmed));
    with_object
        .into_iter()
        .chain((is_bare || implies_bare).then(|| claim(Topic::Habit, &[verb], &[], is_affirmed)))
        .collect()
}
