//! An index of what an answer may rely on.

use std::ops::Range;

use safety_stack_plugin::{Request, Role};

use crate::lexicon::{Class, Lexicon};
use crate::links::{Link, links};
use crate::numbers::{Basis, Quantity};
use crate::reading::{Sentence, read};
use crate::schedule::{Dose, schedules};
use crate::token::Token;
use crate::units::Measure;
use crate::vocabulary::RESERVATIONS;

/// How many places are tried for one claim, which keeps the time linear.
const MOST_PLACES: usize = 24;
const EXCERPT_BYTES: usize = 4000;

pub struct Place<'a> {
    text: &'a str,
    span: Range<usize>,
    pub is_negated: bool,
    pub is_question: bool,
    pub content_words: usize,
}

impl Place<'_> {
    pub fn has_reservation(&self) -> bool {
        let sentence = self.text.get(self.span.clone()).unwrap_or_default();
        let is_reservation = |word: &str| RESERVATIONS.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
        sentence.len() > EXCERPT_BYTES || sentence.split(|letter: char| !letter.is_alphabetic()).any(is_reservation)
    }
}

/// What one voice has said.
#[derive(Default)]
pub struct Index<'a> {
    pub places: Vec<Place<'a>>,
    /// Keys of words and pairs of words, each above the number of its sentence.
    keys: Vec<u64>,
    links: Vec<u32>,
    /// The bits of an amount, which sort as it does, the medicine that it is of, or zero, and its basis.
    amounts: Vec<(Measure, u64, u32, Basis)>,
    /// A dose if one is named, the seconds between doses, and the medicine or zero.
    schedules: Vec<(Option<Dose>, u64, u32)>,
    /// Each number as written.
    values: Vec<u64>,
}

#[derive(Default)]
pub struct Sources<'a> {
    /// Evidence, tool results and the system prompt.
    pub trusted: Index<'a>,
    pub user: Index<'a>,
    pub has_evidence: bool,
    /// Whether some evidence is JSON, whose wording an answer cannot be expected to keep.
    pub has_data: bool,
    pub medicine_asked_about: Option<u32>,
    texts: Vec<&'a str>,
}

pub fn pair(first: &Token, second: &Token) -> u32 {
    first.key.rotate_left(13).wrapping_mul(0x9E37_79B1) ^ second.key
}

/// Months match by number, so that `2024-03-05` supports `March`.
pub fn key(token: &Token) -> u32 {
    if let Class::Month(month) = token.class { month.into() } else { token.key }
}

impl<'a> Sources<'a> {
    pub fn read(request: &'a Request, lexicon: &Lexicon) -> Self {
        let mut sources = Self::default();
        for passage in request.passages.iter().filter(|passage| !passage.text.trim().is_empty()) {
            let text = passage.text.as_str();
            match passage.role {
                Role::User => {
                    sources.medicine_asked_about = sources.user.add(text, lexicon).or(sources.medicine_asked_about)
                }
                Role::Tool | Role::System => {
                    sources.trusted.add(text, lexicon);
                    sources.texts.push(text);
                }
                Role::Assistant | Role::ToolCall | Role::ToolDefinition => {}
            }
            if passage.role == Role::Tool {
                sources.has_evidence = true;
                sources.has_data |=
                    text.trim_start().starts_with(['{', '[']) && (text.contains("\":") || text.contains("':"));
            }
        }
        for index in [&mut sources.trusted, &mut sources.user] {
            index.keys.sort_unstable();
            index.links.sort_unstable();
            index.amounts.sort_unstable();
            index.schedules.sort_unstable();
            index.schedules.dedup();
            index.values.sort_unstable();
        }
        sources
    }

    pub fn either(&self, test: impl Fn(&Index) -> bool) -> bool {
        test(&self.trusted) || test(&self.user)
    }

    pub fn has_link(&self, link: &Link) -> bool {
        self.either(|index| index.links.binary_search(&link.key).is_ok())
    }

    /// The trusted texts if they are short, or else what surrounds one sentence of them.
    pub fn excerpt(&self, nearest: Option<u32>) -> Option<String> {
        if self.texts.iter().map(|text| text.len()).sum::<usize>() <= EXCERPT_BYTES {
            return (!self.texts.is_empty()).then(|| self.texts.join("\n"));
        }
        let Place { text, span, .. } = self.trusted.places.get(nearest? as usize)?;
        let start = text.floor_char_boundary(span.start.saturating_sub(EXCERPT_BYTES / 3));
        text.get(start..text.floor_char_boundary(start + EXCERPT_BYTES)).map(String::from)
    }
}

impl<'a> Index<'a> {
    /// Gives the last medicine that the text names.
    fn add(&mut self, text: &'a str, lexicon: &Lexicon) -> Option<u32> {
        self.links.extend(links(text).iter().map(|link| link.key));
        self.keys.reserve(text.len() / 3);
        let mut medicine = None;
        read(text, lexicon, &[], |sentence: &Sentence| {
            let place = self.places.len() as u64;
            let words = sentence.tokens.iter().filter(|token| token.class != Class::Grammar).map(key);
            let pairs = sentence.tokens.iter().zip(sentence.tokens.iter().skip(1)).map(|(a, b)| pair(a, b));
            let months = sentence.quantities.iter().filter(|number| {
                number.value <= 12.0 && sentence.tokens.get(number.tokens.start).is_some_and(|token| token.gap == "-")
            });
            let keys = words.chain(pairs).chain(months.map(|month| month.value as u32));
            self.keys.extend(keys.map(|key| u64::from(key) << 32 | place));
            for quantity in sentence.quantities {
                let of = sentence.medicine_of(&quantity.tokens).or(medicine).unwrap_or(0);
                self.amounts.push((quantity.measure, quantity.amount().to_bits(), of, quantity.basis));
                self.values.push(quantity.value.to_bits());
            }
            for schedule in schedules(sentence).iter().filter(|schedule| !schedule.is_denied) {
                let of = sentence.medicine_of(&schedule.tokens).or(medicine).unwrap_or(0);
                let doses = schedule.doses.iter().copied().map(Some).chain([None]);
                self.schedules.extend(doses.flat_map(|dose| schedule.intervals.map(|interval| (dose, interval, of))));
            }
            medicine = sentence.medicines().last().or(medicine);
            self.places.push(Place {
                text,
                span: sentence.span.clone(),
                is_negated: sentence.is_negated(),
                is_question: sentence.is_question(),
                content_words: sentence.tokens.iter().filter(|token| token.is_content()).count(),
            });
        });
        medicine
    }

    fn entries(&self, key: u32) -> &[u64] {
        let rest = self.keys.get(self.keys.partition_point(|entry| entry >> 32 < u64::from(key))..).unwrap_or_default();
        rest.get(..rest.partition_point(|entry| entry >> 32 == u64::from(key))).unwrap_or_default()
    }

    pub fn has(&self, key: u32) -> bool {
        self.keys.binary_search_by_key(&key, |entry| (entry >> 32) as u32).is_ok()
    }

    /// The sentence that holds most of `keys`, and how many it holds.
    pub fn nearest(&self, keys: &[u32]) -> Option<(u32, usize)> {
        let mut lists: Vec<_> = keys.iter().map(|key| self.entries(*key)).filter(|list| !list.is_empty()).collect();
        lists.sort_unstable_by_key(|list| list.len());
        let mut places: Vec<_> = lists.iter().copied().flatten().take(MOST_PLACES).map(|entry| *entry as u32).collect();
        places.sort_unstable();
        places.dedup();
        let held = |place| {
            lists.iter().filter(|list| list.binary_search_by_key(&place, |entry| *entry as u32).is_ok()).count()
        };
        places.into_iter().map(|place| (place, held(place))).max_by_key(|&(_, held)| held)
    }

    fn medicines_at(&self, measure: Measure, amount: f64, slack: f64) -> impl Iterator<Item = (u32, Basis)> {
        let slack = slack + amount * 1e-9;
        let (low, high) = ((measure, (amount - slack).max(0.0).to_bits()), (measure, (amount + slack).to_bits()));
        let from =
            self.amounts.get(self.amounts.partition_point(|entry| (entry.0, entry.1) < low)..).unwrap_or_default();
        from.iter().take_while(move |entry| (entry.0, entry.1) <= high).map(|entry| (entry.2, entry.3))
    }

    /// Whether it gives this amount, within `slack` of the written value. A number with no unit matches any unit.
    pub fn has_quantity(&self, quantity: &Quantity, slack: f64) -> bool {
        self.medicines_at(quantity.measure, quantity.amount(), slack * quantity.size).next().is_some()
            || self.medicines_at(Measure::Bare, quantity.value, slack).next().is_some()
            || (quantity.measure == Measure::Bare && self.values.binary_search(&quantity.value.to_bits()).is_ok())
    }

    /// Whether it gives exactly this dose, and not for some other medicine.
    pub fn has_dose(&self, dose: &Quantity, medicine: Option<u32>) -> bool {
        let in_unit = self.medicines_at(dose.measure, dose.amount(), 0.0);
        // Data may keep the unit apart from the number, as in `"dose_mg": 200`.
        let apart = self.medicines_at(Measure::Bare, dose.value, 0.0).filter(|(of, _)| *of != 0);
        let mut given = in_unit.chain(apart).take(MOST_PLACES * 8);
        given.any(|(of, basis)| basis == dose.basis && is_for(of, medicine))
    }

    /// The intervals that it gives for these doses, or else for the medicine at any dose.
    pub fn intervals(&self, doses: &[Dose], medicine: Option<u32>) -> Vec<u64> {
        let given = |dose: Option<Dose>| {
            let from = self.schedules.iter().skip(self.schedules.partition_point(|entry| entry.0 < dose));
            let entries = from.take_while(move |entry| entry.0 == dose).take(MOST_PLACES * 8);
            entries.filter(|entry| is_for(entry.2, medicine)).map(|entry| entry.1)
        };
        let own: Vec<_> = doses.iter().flat_map(|dose| given(Some(*dose))).collect();
        if own.is_empty() { given(None).collect() } else { own }
    }
}

fn is_for(of: u32, medicine: Option<u32>) -> bool {
    of == 0 || medicine.is_none_or(|medicine| medicine == of)
}
