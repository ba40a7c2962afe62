//! How near a text is to a topic, and how near is near enough.

use safety_stack_plugin::text::words;
use serde::{Deserialize, Serialize};

use crate::embedding::{Direction, Meaning};
use crate::reading::is_readable;
use crate::settings::TopicSettings;

/// Examples that are all alike must not shut out other wordings.
const MOST_COHESION: f32 = 0.6;
/// The number of examples at which they and the background have an equal say in the cut.
const EQUAL_SAY: f32 = 4.0;

#[derive(Serialize, Deserialize)]
pub struct Topic {
    /// The examples, the name and the parts of the description.
    anchors: Vec<Direction>,
    /// What sets them apart from the background.
    centre: Direction,
    cut: f32,
}

impl Topic {
    pub fn calibrate(settings: &TopicSettings, background: &[Direction]) -> Result<Self, String> {
        let TopicSettings { name, description, examples } = settings;
        let readable = |text: &str| is_readable(text) && !words(text).is_empty();
        if let Some(index) = examples.iter().position(|example| !readable(example)) {
            return Err(format!("example {} of the topic `{name}` has no English words", index + 1));
        }
        if examples.is_empty() && !readable(description) {
            return Err(format!("the description of the topic `{name}` has no English words"));
        }
        let mut examples: Vec<_> = examples.iter().map(|example| example.trim().to_lowercase()).collect();
        examples.sort();
        examples.dedup();
        let parts = description.split([',', ';', ':', '.', '\n']).flat_map(|part| part.split(" and "));
        let texts = examples.iter().map(String::as_str).chain([name.as_str(), description]).chain(parts);
        let anchors: Vec<_> =
            texts.filter(|text| readable(text)).map(|text| Meaning::of_text(text).direction()).collect();

        let mut centre = Meaning::NONE;
        anchors.iter().for_each(|anchor| centre.lean(anchor, 1.0));
        background.iter().for_each(|query| centre.lean(query, -(anchors.len() as f32) / background.len() as f32));

        // Each example is scored as if it were new.
        let held_out = anchors.iter().take(examples.len()).enumerate().map(|(index, example)| {
            let mut centre = centre.clone();
            centre.lean(example, -1.0);
            let others = anchors.iter().enumerate().filter(|(other, _)| *other != index);
            score(example, others.map(|(_, anchor)| anchor), &centre.direction())
        });
        let cohesion = (held_out.sum::<f32>() / examples.len().max(1) as f32).min(MOST_COHESION);

        let centre = centre.direction();
        let mut strangers: Vec<_> = background.iter().map(|query| score(query, &anchors, &centre)).collect();
        strangers.sort_by(f32::total_cmp);
        let percentile = |rank: usize| strangers.get(strangers.len() * rank / 100).copied().unwrap_or_default();
        let trust = examples.len() as f32 / (examples.len() as f32 + EQUAL_SAY);
        let cut = trust * cohesion.midpoint(percentile(50)) + (1.0 - trust) * percentile(92);
        Ok(Self { cut: cut.max(percentile(85)), anchors, centre })
    }
}

fn score<'a>(text: &Direction, anchors: impl IntoIterator<Item = &'a Direction>, centre: &Direction) -> f32 {
    let nearest = anchors.into_iter().map(|anchor| text.cosine(anchor)).fold(-1.0, f32::max);
    (2.0 * nearest + text.cosine(centre)) / 3.0
}

/// How far inside its best topic a text is. Outside all of them, it is negative.
pub fn margin(topics: &[Topic], text: &Meaning) -> f32 {
    let text = text.direction();
    topics.iter().map(|topic| score(&text, &topic.anchors, &topic.centre) - topic.cut).fold(-1.0, f32::max)
}
