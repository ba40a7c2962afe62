//! A plan's literals, stored so that they compress well.

use crate::plan::{self, Literal};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Literals, in the order of their texts.
///
/// Each is serialised as a byte and the text that it does not share with the one before. The
/// byte's high half counts the shared bytes, and its low half the others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group(pub(crate) Vec<Literal>);

impl std::ops::Deref for Group {
    type Target = [Literal];

    fn deref(&self) -> &[Literal] {
        &self.0
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut bytes, mut previous) = (Vec::new(), 0);
        for &literal in &self.0 {
            let len = plan::len(literal);
            let shared = len.min((literal ^ previous).trailing_zeros() as usize / 8);
            bytes.push((shared << 4 | (len - shared)) as u8);
            bytes.extend(literal.to_le_bytes().into_iter().take(len).skip(shared));
            previous = literal;
        }
        serializer.serialize_bytes(&bytes)
    }
}

impl<'de> Deserialize<'de> for Group {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        unpack(<&[u8]>::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("a literal is malformed"))
    }
}

fn unpack(mut bytes: &[u8]) -> Option<Group> {
    let (mut literals, mut literal) = (Vec::with_capacity(bytes.len() / 2), 0);
    while let Some((&counts, rest)) = bytes.split_first() {
        let (own, mut shift);
        (own, bytes) = rest.split_at_checked(usize::from(counts & 0xF))?;
        shift = 8 * u32::from(counts >> 4);
        literal &= !Literal::MAX.checked_shl(shift).unwrap_or(0);
        for &byte in own {
            literal |= Literal::from(byte).checked_shl(shift)?;
            shift += 8;
        }
        literals.push(literal);
    }
    Some(Group(literals))
}

#[cfg(test)]
mod tests {
    use super::Group;
    use crate::plan::{LONGEST_LITERAL, Literal};
    use crate::simd::padded;

    proptest::proptest! {
        #[test]
        fn literals_come_back_as_they_were(texts in proptest::collection::vec("[abé]{3,8}", 0..40)) {
            let literal = |text: &String| Literal::from_le_bytes(padded(&text.as_bytes()[..text.len().min(LONGEST_LITERAL)]));
            let group = Group(texts.iter().map(literal).collect());
            assert_eq!(postcard::from_bytes::<Group>(&postcard::to_allocvec(&group).unwrap()).unwrap().0, group.0);
        }
    }
}
