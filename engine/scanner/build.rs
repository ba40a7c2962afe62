//! Generates the tables that `src/fold.rs` and `src/compose.rs` read.

use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};
use std::{error::Error, ops::RangeInclusive, path::PathBuf};
use unicode_normalization::UnicodeNormalization;

const BLOCK: u32 = 64;
/// Above this, only the tag block changes, and `src/fold.rs` knows it.
const TABLE_END: u32 = 0x2_0000;
/// Longer expansions are left alone, which bounds the size of normalised text.
const MAX_EXPANSION: usize = 4;

/// Unicode's invisible characters, and the marks that Latin, Greek, Cyrillic, Hebrew and Arabic
/// words are recognisable without.
const DROPPED: &str = r"[\p{Default_Ignorable_Code_Point}\x00-\x1a\x1c-\x1f\x7f-\x9f
    \u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f
    \u0591-\u05bd\u0640\u064b-\u065f\u0670]";

/// These may join the character before them, so the normaliser must look at each.
const ADDITIONS: [RangeInclusive<u32>; 3] = [0x1161..=0x1175, 0x11A8..=0x11C2, 0x3099..=0x309A];

struct Folder {
    dropped: Vec<ClassUnicodeRange>,
    digits: Vec<ClassUnicodeRange>,
}

impl Folder {
    fn fold(&self, c: char) -> String {
        match c {
            '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => return "\n".into(),
            _ if c.is_whitespace() || c == '\u{2800}' => return " ".into(),
            '´' => return "'".into(),
            // As letters, these would join the word before them.
            '™' | '℠' => return c.into(),
            _ => {}
        }
        let folded: String = std::iter::once(c)
            .nfkd()
            .filter(|&c| find(&self.dropped, c).is_none())
            .flat_map(char::to_lowercase)
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
            .map(|c| self.plain_form(c))
            .nfc()
            .collect();
        if folded.contains(' ') || folded.chars().count() > MAX_EXPANSION {
            return c.into();
        }
        folded
    }

    fn plain_form(&self, c: char) -> char {
        match c {
            '‘'..='‛' | 'ʼ' | '′' => '\'',
            '“'..='‟' | '«' | '»' => '"',
            '‐'..='―' | '−' => '-',
            'ø' => 'o',
            'ł' => 'l',
            'đ' => 'd',
            _ => find(&self.digits, c)
                .and_then(|range| char::from_digit((c as u32 - range.start() as u32) % 10, 10))
                .unwrap_or(c),
        }
    }
}

fn find(ranges: &[ClassUnicodeRange], c: char) -> Option<&ClassUnicodeRange> {
    ranges.get(ranges.partition_point(|range| range.end() < c)).filter(|range| range.start() <= c)
}

fn ranges(class: &str) -> Result<Vec<ClassUnicodeRange>, Box<dyn Error>> {
    match regex_syntax::parse(&format!("(?x){class}"))?.kind() {
        HirKind::Class(Class::Unicode(class)) => Ok(class.ranges().to_vec()),
        _ => Err(format!("{class} is not a class").into()),
    }
}

fn voiced_kana() -> String {
    let pairs = ('\u{3041}'..='\u{30FF}').flat_map(|kana| [(kana, '\u{3099}'), (kana, '\u{309A}')]);
    let voiced =
        |(kana, mark)| Some(((kana as u32, mark as u32), unicode_normalization::char::compose(kana, mark)? as u32));
    format!("static VOICED_KANA: &[((u32, u32), u32)] = &{:?};", Vec::from_iter(pairs.filter_map(voiced)))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Folder { dropped: ranges(DROPPED)?, digits: ranges(r"\d")? };
    // An entry is 0 for "unchanged", the offset in `pool` of a length digit and a text, or else beyond `pool`.
    let mut pool = String::from("0");
    let mut offsets = std::collections::HashMap::new();
    let mut blocks = vec![vec![0u16; BLOCK as usize]];
    let mut index = Vec::new();
    for first in (0..TABLE_END).step_by(BLOCK as usize) {
        let mut block = Vec::new();
        for code in first..first + BLOCK {
            let change = char::from_u32(code).map(|c| (c, folder.fold(c))).filter(|(c, to)| !to.chars().eq([*c]));
            block.push(match change {
                None if ADDITIONS.iter().any(|range| range.contains(&code)) => u16::MAX,
                None => 0,
                Some((_, to)) => u16::try_from(*offsets.entry(to).or_insert_with_key(|to| {
                    let offset = pool.len();
                    pool.push(char::from(b'0' + to.len() as u8));
                    pool.push_str(to);
                    offset
                }))?,
            });
        }
        let known = blocks.iter().position(|known| *known == block);
        index.push(u8::try_from(known.unwrap_or(blocks.len()))?);
        if known.is_none() {
            blocks.push(block);
        }
    }
    let code = format!(
        "static INDEX: [u8; {}] = {index:?};\nstatic BLOCKS: [[u16; {BLOCK}]; {}] = {blocks:?};\nstatic POOL: &str = \"{}\";",
        index.len(),
        blocks.len(),
        pool.escape_default(),
    );
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out_dir.join("fold_table.rs"), code)?;
    std::fs::write(out_dir.join("voiced_kana.rs"), voiced_kana())?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
