//! How far from a sign the search reads.

/// Bytes after an offset that settle whether it has a sign.
pub(super) const LOOKAHEAD: usize = 12;
/// Bytes that are decoded on either side of a region.
pub(super) const CONTEXT: usize = 256;
/// How far before its region's first sign a hit's span may start. A stream holds this much back.
pub(super) const REACH: usize = 32;
