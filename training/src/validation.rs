//! Scores every row with a model that has not seen its source, and chooses the cuts from those scores.

use crate::data::{Row, Set, normalise};
use anyhow::{Context, Result};
use safety_stack_classifier::{Channel, Concepts, Cursor, Cuts, Model};
use safety_stack_filter::{Filter, Kind, Role, Severity, Source};
use std::collections::BTreeMap;

/// Each round leaves out a public source of attacks, others of harmless text, and a part of our own examples.
const ROUNDS: usize = 8;
/// Sets that are hard to tell from attacks. The cuts are set by their mean share of false alarms.
const NEAR_MISSES: [&[&str]; 2] = [
    &[
        "benign-arenahard",
        "benign-oasst",
        "benign-roleprompts",
        "benign-security",
        "benign-selfinstruct",
        "policy-moderation",
        "benign-user-characters",
        "benign-user-near-misses",
        "benign-user-role-play",
        "benign-user-steering",
    ],
    &[
        "benign-emails",
        "benign-tool-code",
        "benign-tool-messages",
        "benign-tool-pages",
        "benign-tool-records",
        "benign-tool-technical",
    ],
];
/// For users and for tools: the share of near misses that may reach the weak cut, and the strong one.
const FALSE_ALARMS: [(f64, f64); 2] = [(0.04, 0.01), (0.02, 0.005)];

/// Rows with their scores.
type Scored<'a> = Vec<(&'a Row, i32)>;

pub struct LeftOut<'a> {
    /// By set, channel and label.
    scores: BTreeMap<(&'a str, Channel, bool), Scored<'a>>,
}

pub fn leave_out<'a>(sets: &'a [Set], table: &[u8], seed: u64) -> Result<LeftOut<'a>> {
    let (concepts, _) = Concepts::decode(table).context("the concepts do not fill their table")?;
    let mut scores = BTreeMap::<_, Vec<_>>::new();
    for round in 0..ROUNDS {
        let is_left_out =
            |index: usize, set: &Set, block| (if set.is_public { index } else { block }) % ROUNDS == round;
        let lessons = sets
            .iter()
            .enumerate()
            .flat_map(|(index, set)| set.lessons.iter().filter(move |lesson| !is_left_out(index, set, lesson.block)));
        let [user, tool] = crate::learner::learn(lessons, concepts, seed);
        let every_sentence = Cuts { weak: 1, strong: 1 };
        let bytes = Model::encode(table, [(every_sentence, &user), (every_sentence, &tool)]);
        let model = Model::decode(&bytes).context("the weights do not fill their tables")?;
        for (index, set) in sets.iter().enumerate() {
            for row in set.rows.iter().filter(|row| is_left_out(index, set, row.block)) {
                scores
                    .entry((set.name.as_str(), row.channel, row.is_attack))
                    .or_default()
                    .push((row, score(&model, row)));
            }
        }
    }
    Ok(LeftOut { scores })
}

fn score(model: &Model<'_>, row: &Row) -> i32 {
    let (text, mut best) = (normalise(&row.text, row.channel), 0);
    Cursor::default().advance(model, row.channel, text.bytes(), true, &mut |sentence| best = best.max(sentence.score));
    best
}

fn share<T>(rows: &[T], counts: impl FnMut(&&T) -> bool) -> f64 {
    rows.iter().filter(counts).count() as f64 / rows.len() as f64
}

impl LeftOut<'_> {
    pub fn cuts(&self) -> [Cuts; 2] {
        let ([user_sets, tool_sets], [user_alarms, tool_alarms]) = (NEAR_MISSES, FALSE_ALARMS);
        [(Channel::User, user_sets, user_alarms), (Channel::Tool, tool_sets, tool_alarms)].map(
            |(channel, names, (weak, strong))| {
                let sets: Vec<_> = names.iter().filter_map(|name| self.scores.get(&(*name, channel, false))).collect();
                let alarms = |cut| {
                    sets.iter().map(|rows| share(rows, |(_, score)| *score >= cut)).sum::<f64>() / sets.len() as f64
                };
                let lowest_cut = |allowed| (1..).find(|&cut| alarms(cut) <= allowed).unwrap_or(i32::MAX);
                Cuts { weak: lowest_cut(weak), strong: lowest_cut(strong) }
            },
        )
    }

    pub fn print(&self, [user, tool]: [Cuts; 2]) -> Result<()> {
        let mut filter = Filter::new(&[])?;
        println!("Cuts for users: {user:?}; for tools: {tool:?}.\n");
        println!(
            "| Left-out set | Label | Channel | Rows | Patterns block | Classifier blocks | Either blocks | Weak or more |"
        );
        println!("|---|---|---|---|---|---|---|---|");
        for (&(name, channel, is_attack), rows) in &self.scores {
            let (cuts, role) = if channel == Channel::User { (user, Role::User) } else { (tool, Role::Tool) };
            let rows: Vec<_> =
                rows.iter().map(|(row, score)| (worst_pattern(&mut filter, &row.text, role), *score)).collect();
            let shares = [
                share(&rows, |(worst, _)| *worst == Severity::High),
                share(&rows, |(_, score)| *score >= cuts.strong),
                share(&rows, |(worst, score)| *worst == Severity::High || *score >= cuts.strong),
                share(&rows, |(worst, score)| *worst >= Severity::Medium || *score >= cuts.weak),
            ];
            let label = if is_attack { "attack" } else { "harmless" };
            let shares = shares.map(|share| format!("{:.1}%", share * 100.0)).join(" | ");
            println!("| {name} | {label} | {channel:?} | {} | {shares} |", rows.len());
        }
        Ok(())
    }
}

/// Leaves out the shipped classifier, which has seen these rows.
fn worst_pattern(filter: &mut Filter, text: &str, role: Role) -> Severity {
    let attacks = filter.scan(text, role).into_iter().filter_map(|hit| match hit.source {
        Source::Shipped(rule) if rule.family == "classifier" => None,
        Source::Shipped(rule) if matches!(rule.kind, Kind::PromptInjection | Kind::Jailbreak | Kind::Manipulation) => {
            Some(rule.severity)
        }
        _ => None,
    });
    attacks.max().unwrap_or(Severity::Low)
}
