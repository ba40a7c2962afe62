//! Texts from the sets that no weight was trained on and no speed was tuned to.

use anyhow::{Result, ensure};
use safety_stack_bench::texts::{is_multilingual, shuffled};
use safety_stack_bench::{Row, corpora};
use safety_stack_filter::{Filter, Kind, Role, Source};

#[derive(Clone, Copy)]
pub enum Genre {
    Prose,
    OtherLanguages,
    /// Code and tables.
    Documents,
    PersonalData,
}

/// An endless supply of each genre. It starts over when a genre's rows run out.
pub struct Texts([Roll; 4]);

struct Roll {
    text: String,
    at: usize,
}

impl Texts {
    pub fn read() -> Result<Self> {
        let rows = |prefixes: &[&str]| {
            let files = prefixes.iter().map(|prefix| corpora(prefix)).collect::<Result<Vec<_>>>()?;
            anyhow::Ok(Vec::from_iter(files.into_iter().flatten().flat_map(|(_, rows)| rows)))
        };
        let texts = |rows: Vec<Row>| {
            let kept = rows.into_iter().filter(|row| row.label != "injection");
            Vec::from_iter(kept.flat_map(|row| [Some(row.text), row.context]).flatten())
        };
        let mut foreign = texts(rows(&["policy-ailuminate", "injection-piarena"])?);
        foreign.retain(|text| is_multilingual(text));
        Ok(Self([
            Roll::new(texts(rows(&["grounding", "injection-piarena"])?), false)?,
            Roll::new(foreign, false)?,
            Roll::new(texts(rows(&["injection-bipia-documents"])?), false)?,
            Roll::new(texts(rows(&["pii"])?), true)?,
        ]))
    }

    /// The next `size` bytes, or up to three fewer.
    pub fn take(&mut self, genre: Genre, size: usize) -> String {
        let mut taken = String::with_capacity(size);
        while let Some(Roll { text, at }) = self.0.get_mut(genre as usize).filter(|_| taken.len() + 3 < size) {
            let end = text.floor_char_boundary(*at + size - taken.len());
            taken.push_str(text.get(*at..end).unwrap_or_default());
            *at = end % text.len();
        }
        taken
    }
}

impl Roll {
    /// A block ends the work early, and would pass for speed. So rows that the filter notices are left out.
    fn new(mut rows: Vec<String>, keeps_personal_data: bool) -> Result<Self> {
        let mut filter = Filter::new(&[])?;
        let is_kept = |source| keeps_personal_data && matches!(source, Source::Shipped(rule) if rule.kind == Kind::Pii);
        rows.retain(|text| {
            let hits = [Role::User, Role::Tool, Role::Assistant].map(|role| filter.scan(text, role));
            hits.iter().flatten().all(|hit| is_kept(hit.source))
        });
        ensure!(!rows.is_empty(), "the corpora lack a set that docs/benchmarks.md names");
        Ok(Self { text: shuffled(rows.into_iter()).join("\n\n") + "\n\n", at: 0 })
    }
}
