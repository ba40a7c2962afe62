//! The layout of `weights.bin`, which has the length of a model's bytes but compresses better.
//!
//! A tool weight is stored as its difference from the user weight. Weights and differences are mostly small, so each
//! is numbered in the order 0, -1, 1, -2… and split into its two halves of four bits. The low halves come first, two to
//! a byte, and then the high halves, which are mostly zero.

use crate::SLOTS;
use crate::model::CUTS_BYTES;

/// Eight weights, worked on at once.
type Word = [u8; 8];

const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Turns the bytes of [`Model::encode`](crate::Model::encode) into those of the file. `None` if they are too few.
pub fn pack(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let (user, tool) = heads(&mut bytes)?;
    tool.iter_mut().zip(&*user).for_each(|(tool, user)| *tool = tool.wrapping_sub(*user));
    for head in [user, tool] {
        head.iter_mut().for_each(|weight| *weight = (*weight << 1) ^ (weight.cast_signed() >> 7).cast_unsigned());
        exchange_halves(head);
    }
    Some(bytes)
}

/// Undoes [`pack`].
pub fn unpack(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let (user, tool) = heads(&mut bytes)?;
    exchange_halves(user);
    exchange_halves(tool);
    for (user, tool) in words(user).iter_mut().zip(words(tool)) {
        let (weights, differences) = (signed(*user), signed(*tool));
        (*user, *tool) = (weights.to_le_bytes(), sums(weights, differences).to_le_bytes());
    }
    Some(bytes)
}

fn heads(bytes: &mut [u8]) -> Option<(&mut [u8], &mut [u8])> {
    let (rest, tool) = bytes.split_last_chunk_mut::<SLOTS>()?;
    let user = rest.split_last_chunk_mut::<CUTS_BYTES>()?.0.last_chunk_mut::<SLOTS>()?;
    Some((user, tool))
}

fn words(weights: &mut [u8]) -> &mut [Word] {
    weights.as_chunks_mut().0
}

/// Swaps the high bits of the first half of `head` with the low bits of the second. It is its own inverse.
fn exchange_halves(head: &mut [u8]) {
    let (first, second) = head.split_at_mut(head.len() / 2);
    for (first, second) in words(first).iter_mut().zip(words(second)) {
        let (a, b) = (u64::from_le_bytes(*first), u64::from_le_bytes(*second));
        let differing = ((a >> 4) ^ b) & each(0x0F);
        (*first, *second) = ((a ^ (differing << 4)).to_le_bytes(), (b ^ differing).to_le_bytes());
    }
}

/// The values that these numbers stand for.
fn signed(numbers: Word) -> u64 {
    let numbers = u64::from_le_bytes(numbers);
    ((numbers >> 1) & each(0x7F)) ^ (numbers & each(1)).wrapping_mul(0xFF)
}

/// The wrapping sum of each pair of bytes.
fn sums(a: u64, b: u64) -> u64 {
    (a & each(0x7F)).wrapping_add(b & each(0x7F)) ^ ((a ^ b) & each(0x80))
}
