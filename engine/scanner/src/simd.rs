//! Sixteen bytes at a time, with WebAssembly's SIMD or a portable twin.
//! Bit `i` of a mask stands for byte `i`.

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
use portable as lanes;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use wasm as lanes;

pub(crate) use lanes::{lowercase, spaced};

/// Sixteen bytes of text.
pub type Block = [u8; 16];

/// Marks the bytes that lie in `low..=high`.
#[inline]
pub fn mask(block: &Block, low: u8, high: u8) -> u32 {
    mask_any(block, [(low, high)])
}

/// Marks the bytes that lie in any of the inclusive `ranges`.
#[inline(always)]
pub fn mask_any<const N: usize>(block: &Block, ranges: [(u8, u8); N]) -> u32 {
    lanes::mask(block, ranges)
}

/// The first sixteen bytes, filled up with zeros.
#[inline]
pub fn block(bytes: &[u8]) -> Block {
    bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes))
}

/// The first `N` bytes, filled up with zeros.
pub fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut padded = [0; N];
    padded.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
    padded
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm {
    use super::Block;
    use core::arch::wasm32::*;

    #[inline]
    fn load(block: &Block) -> v128 {
        let bits = u128::from_le_bytes(*block);
        u64x2(bits as u64, (bits >> 64) as u64)
    }

    #[inline]
    fn store(bytes: v128) -> Block {
        let (low, high) = (u64x2_extract_lane::<0>(bytes), u64x2_extract_lane::<1>(bytes));
        (u128::from(low) | u128::from(high) << 64).to_le_bytes()
    }

    #[inline]
    fn within(bytes: v128, low: u8, high: u8) -> v128 {
        u8x16_le(u8x16_sub(bytes, u8x16_splat(low)), u8x16_splat(high - low))
    }

    /// Sets the top bit of the bytes in a range. On x86 this takes two instructions, and an unsigned comparison five.
    #[inline(always)]
    fn mark(bytes: v128, low: u8, high: u8) -> v128 {
        match (low, high) {
            (0x80, 0xFF) => bytes,
            _ if low == high => u8x16_eq(bytes, u8x16_splat(low)),
            _ => u8x16_avgr(u8x16_sub(u8x16_splat(low.wrapping_sub(1)), bytes), u8x16_splat(high - low)),
        }
    }

    #[inline(always)]
    pub(super) fn mask<const N: usize>(block: &Block, ranges: [(u8, u8); N]) -> u32 {
        let bytes = load(block);
        let any = ranges.iter().fold(u8x16_splat(0), |any, &(low, high)| v128_or(any, mark(bytes, low, high)));
        u8x16_bitmask(any).into()
    }

    #[inline]
    pub(crate) fn lowercase(block: &Block) -> Block {
        let bytes = load(block);
        store(v128_or(bytes, v128_and(within(bytes, b'A', b'Z'), u8x16_splat(0x20))))
    }

    #[inline]
    pub(crate) fn spaced(block: &Block) -> Block {
        store(u8x16_max(load(block), u8x16_splat(b' ')))
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
mod portable {
    use super::Block;

    #[inline(always)]
    pub(super) fn mask<const N: usize>(block: &Block, ranges: [(u8, u8); N]) -> u32 {
        let within = |byte: &u8| ranges.iter().any(|&(low, high)| (low..=high).contains(byte));
        block.iter().rev().fold(0, |mask, byte| mask << 1 | u32::from(within(byte)))
    }

    #[inline]
    pub(crate) fn lowercase(block: &Block) -> Block {
        block.map(|byte| byte.to_ascii_lowercase())
    }

    #[inline]
    pub(crate) fn spaced(block: &Block) -> Block {
        block.map(|byte| byte.max(b' '))
    }
}
