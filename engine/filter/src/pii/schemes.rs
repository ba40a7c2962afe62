//! How each country writes and checks its ids.

use super::checksum::{luhn, mod_11_2, mod_11_10, number, verhoeff, weighted};
use crate::format::Format;

/// In a shape, `9` is a digit, `A` a letter and `X` either. Anything else stands for itself.
pub(super) struct Scheme {
    pub(super) format: Format,
    /// Shapes that count anywhere.
    pub(super) distinctive: &'static [&'static str],
    /// Shapes that count only after one of `cues`.
    pub(super) plain: &'static [&'static str],
    pub(super) cues: &'static [&'static str],
    /// Given the letters and digits alone.
    pub(super) is_valid: fn(&[u8]) -> bool,
}

pub(super) const SCHEMES: &[Scheme] = &[
    Scheme {
        format: Format::UsSsn,
        distinctive: &["999-99-9999"],
        plain: &["999 99 9999", "999.99.9999", "999999999"],
        cues: &["ssn", "social security", "social_security", "socialsecurity"],
        is_valid: |id| !matches!(number(id, 0..3), 0 | 666 | 900..) && number(id, 3..5) != 0 && number(id, 5..9) != 0,
    },
    Scheme {
        format: Format::UsItin,
        distinctive: &["999-99-9999"],
        plain: &["999 99 9999", "999999999"],
        cues: &["itin", "tin", "taxpayer", "tax id", "tax_id"],
        is_valid: |id| number(id, 0..1) == 9 && matches!(number(id, 3..5), 50..=65 | 70..=88 | 90..=92 | 94..),
    },
    Scheme {
        format: Format::UkNino,
        distinctive: &["AA999999A", "AA 99 99 99 A", "AA 999999 A"],
        plain: &[],
        cues: &["ni", "nino", "insurance"],
        is_valid: is_nino,
    },
    Scheme {
        format: Format::UkNhs,
        distinctive: &[],
        plain: &["999 999 9999", "999-999-9999", "9999999999"],
        cues: &["nhs"],
        is_valid: |id| weighted(id, (1..=10).rev()).is_multiple_of(11),
    },
    Scheme {
        format: Format::CaSin,
        distinctive: &[],
        plain: &["999 999 999", "999-999-999", "999999999"],
        cues: &["sin", "nas", "social insurance", "social_insurance", "assurance sociale"],
        is_valid: |id| luhn(id.iter().copied()),
    },
    Scheme {
        format: Format::EsDni,
        distinctive: &["99999999A", "99999999-A", "99.999.999-A", "A9999999A"],
        plain: &[],
        cues: &["dni", "nie", "nif", "identidad"],
        is_valid: is_dni,
    },
    Scheme {
        format: Format::ItFiscal,
        distinctive: &["AAAAAA99A99AXXXA"],
        plain: &[],
        cues: &[],
        is_valid: is_codice_fiscale,
    },
    Scheme {
        format: Format::FrNir,
        distinctive: &["9 99 99 9X 999 999 99", "9 99 99 9X 999 999/99"],
        plain: &["999999999999999", "9999999999999 99", "999999A99999999"],
        cues: &["nir", "insee", "secu", "securite sociale", "social security", "vitale"],
        is_valid: is_nir,
    },
    Scheme {
        format: Format::DeTax,
        distinctive: &[],
        plain: &["99 999 999 999", "99999999999"],
        cues: &["steuer", "idnr", "identifikationsnummer", "tin", "tax id", "tax_id"],
        is_valid: |id| number(id, 0..1) != 0 && mod_11_10(id),
    },
    Scheme {
        format: Format::NlBsn,
        distinctive: &[],
        plain: &["999999999", "9999.99.999", "999 999 999", "999.999.999"],
        cues: &["bsn", "burgerservice", "sofinummer", "citizen service"],
        is_valid: |id| weighted(id, [9, 8, 7, 6, 5, 4, 3, 2, 10]).is_multiple_of(11),
    },
    Scheme {
        format: Format::BrCpf,
        distinctive: &["999.999.999-99"],
        plain: &["99999999999", "999999999-99"],
        cues: &["cpf"],
        is_valid: is_cpf,
    },
    Scheme {
        format: Format::InAadhaar,
        distinctive: &[],
        plain: &["9999 9999 9999", "9999-9999-9999", "999999999999"],
        cues: &["aadhaar", "aadhar", "uidai", "आधार"],
        is_valid: |id| number(id, 0..1) >= 2 && verhoeff(id),
    },
    Scheme {
        format: Format::InPan,
        distinctive: &["AAApA9999A"],
        plain: &["AAAAA9999A"],
        cues: &["pan", "permanent account"],
        is_valid: |id| number(id, 5..9) != 0,
    },
    Scheme {
        format: Format::CnResident,
        distinctive: &["999999999999999999", "99999999999999999x"],
        plain: &[],
        cues: &[],
        is_valid: is_resident_id,
    },
    Scheme {
        format: Format::PlPesel,
        distinctive: &[],
        plain: &["99999999999"],
        cues: &["pesel"],
        is_valid: |id| weighted(id, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1]).is_multiple_of(10),
    },
    Scheme {
        format: Format::SePersonal,
        distinctive: &[],
        plain: &["999999-9999", "99999999-9999", "9999999999", "999999999999"],
        cues: &["personnummer", "personnr", "personal identity"],
        is_valid: |id| luhn(id.iter().copied().skip(id.len() - 10)),
    },
    Scheme {
        format: Format::AuTfn,
        distinctive: &[],
        plain: &["999 999 999", "999999999"],
        cues: &["tfn", "tax file"],
        is_valid: |id| weighted(id, [1, 4, 3, 7, 5, 8, 6, 9, 10]).is_multiple_of(11),
    },
];

fn is_nino(id: &[u8]) -> bool {
    let [first, second, .., b'a'..=b'd'] = *id else { return false };
    !b"dfiquv".contains(&first)
        && !b"dfioquv".contains(&second)
        && !matches!(&[first, second], b"bg" | b"gb" | b"kn" | b"nk" | b"nt" | b"tn" | b"zz")
}

/// A foreigner's number (NIE) has `x`, `y` or `z` for its first digit.
fn is_dni(id: &[u8]) -> bool {
    let first = match id.first() {
        Some(letter @ b'x'..=b'z') => letter - b'x',
        Some(digit @ b'0'..=b'9') => digit - b'0',
        _ => return false,
    };
    b"trwagmyfpdxbnjzsqvhlcke".get((u64::from(first) * 10_000_000 + number(id, 1..8)) as usize % 23) == id.last()
}

fn is_codice_fiscale(id: &[u8]) -> bool {
    const ODD_PLACES: &[u8] = b"bafhjnprtvcesuldgimoqkwzyx";
    let weigh = |(place, &byte): (usize, &u8)| {
        let rank = byte - if byte.is_ascii_digit() { b'0' } else { b'a' };
        u32::from(if place % 2 == 0 { ODD_PLACES.get(usize::from(rank)).map_or(0, |to| to - b'a') } else { rank })
    };
    id.last() == Some(&(b'a' + (id.iter().take(15).enumerate().map(weigh).sum::<u32>() % 26) as u8))
}

fn is_nir(id: &[u8]) -> bool {
    let department = match id.get(5..7) {
        Some(b"2a") => 19,
        Some(b"2b") => 18,
        _ => number(id, 5..7),
    };
    let body = (number(id, 0..5) * 100 + department) * 1_000_000 + number(id, 7..13);
    matches!(number(id, 0..1), 1..=4 | 7 | 8) && 97 - body % 97 == number(id, 13..15)
}

fn is_cpf(id: &[u8]) -> bool {
    let checks =
        |len: usize| u64::from(weighted(id, (2..=len as u32 + 1).rev()) * 10 % 11 % 10) == number(id, len..len + 1);
    checks(9) && checks(10) && id.iter().any(|digit| Some(digit) != id.first())
}

/// A province, a date of birth and a check digit.
fn is_resident_id(id: &[u8]) -> bool {
    matches!(number(id, 0..2), 11..=15 | 21..=23 | 31..=37 | 41..=46 | 50..=54 | 61..=65 | 71 | 81..=83)
        && matches!((number(id, 6..10), number(id, 10..12), number(id, 12..14)), (1900..=2099, 1..=12, 1..=31))
        && mod_11_2(id)
}
