//! Reviews, for a person.

use safety_stack_engine::{Ground, ReviewOutcome, ReviewPart, ReviewRecord, ReviewView};
use safety_stack_host::{Review, now};

use crate::render::{Align, BAD, HEADING, harmless_lines, plain_section, section, table};

pub fn list(pending: &[Review]) -> String {
    if pending.is_empty() {
        return "No review is pending.\n".into();
    }
    let (left, right) = (Align::Left, Align::Right);
    let columns = [
        ("Review", left),
        ("Waiting", right),
        ("Expires in", right),
        ("Caller", left),
        ("Repeats", right),
        ("Held by", left),
    ];
    let rows = pending.iter().map(|review| {
        [
            review.summary.review_id.clone(),
            from_now(review.created),
            review.summary.expires.map(from_now).unwrap_or_default(),
            review.caller.clone(),
            if review.repeats > 0 { review.repeats.to_string() } else { String::new() },
            review.grounds.iter().map(name).collect::<Vec<_>>().join(", "),
        ]
    });
    table(columns, rows)
}

pub fn review(review: &Review) -> String {
    let mut page = format!("{HEADING}{}{HEADING:#}\n", review.summary.status.as_str().to_uppercase());
    plain_section(&mut page, "Review", [&review.summary.review_id]);
    plain_section(&mut page, "Caller", Some(&review.caller).filter(|caller| !caller.is_empty()));
    plain_section(&mut page, "Opened", [format!("{} ago", from_now(review.created))]);
    plain_section(&mut page, "Expires in", review.summary.expires.map(from_now));
    plain_section(&mut page, "Held by", review.grounds.iter().map(explained));
    if let Some(ruling) = &review.ruling {
        let label = if ruling.outcome == ReviewOutcome::Approved { "Approved by" } else { "Rejected by" };
        plain_section(&mut page, label, [&ruling.reviewer]);
        plain_section(&mut page, "Reason", [&ruling.reason]);
    }
    match &review.view {
        Some(view) => request(&mut page, view),
        None => plain_section(&mut page, "Text", ["Erased."]),
    }
    page
}

pub fn resolved(record: &ReviewRecord) -> String {
    let effect = match record.ruling.outcome {
        ReviewOutcome::Approved => "Approved: the same request may now go through once.",
        ReviewOutcome::Rejected => "Rejected.",
    };
    format!("{effect} Recorded as {}\n", record.id)
}

fn request(page: &mut String, view: &ReviewView) {
    for part in &view.parts {
        let role = serde_json::json!(part.role);
        // The longest role's name would fill its column.
        let label = role.as_str().unwrap_or("value").replace("tool_definition", "definition");
        plain_section(page, &label, [&part.path]);
        // The bar keeps a line of the text from passing for another part's path.
        section(page, "", marked(part).lines().map(|line| format!("│ {line}")));
    }
    let notes = [
        (view.omitted_bytes > 0).then(|| format!("{} bytes of the request were cut.", view.omitted_bytes)),
        view.flagged_cut.then(|| "More was flagged than fits here.".into()),
        (view.unread_parts > 0).then(|| format!("Parts that are not text: {}.", view.unread_parts)),
    ];
    plain_section(page, "Not shown", notes.into_iter().flatten());
}

fn marked(ReviewPart { text, flagged, .. }: &ReviewPart) -> String {
    let piece = |start, end| harmless_lines(text.get(start..end).unwrap_or_default());
    let (mut marked, mut at) = (String::new(), 0);
    for &[start, end] in flagged {
        marked += &format!("{}{BAD}»{BAD:#}{}{BAD}«{BAD:#}", piece(at, start), piece(start, end));
        at = end;
    }
    marked + &piece(at, text.len())
}

/// A norm's reason names it already.
fn explained(ground: &Ground) -> String {
    let (name, reason) = (name(ground), &ground.reason);
    if reason.contains(name) { reason.clone() } else { format!("{name}: {reason}") }
}

fn name(ground: &Ground) -> &str {
    ground.rule.as_ref().unwrap_or(&ground.code)
}

/// How far a time lies from now, either way, in its largest fitting unit.
fn from_now(time: f64) -> String {
    let seconds = (now() - time).abs();
    let units = [(86_400.0, "d"), (3600.0, "h"), (60.0, "min")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2.0 * size).unwrap_or((1.0, "s"));
    format!("{:.0} {unit}", seconds / size)
}
