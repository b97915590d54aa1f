//! Partition keys: 15 bits that name a partition, and one for full membership.

pub(crate) const FULL_MEMBER: u16 = 0x8000;
pub(crate) const DEFAULT_PKEY: u16 = 0xffff;

/// Both must name the same partition, and two limited members never talk.
pub(crate) fn pkeys_match(one: u16, other: u16) -> bool {
    let partition = one & !FULL_MEMBER;
    partition != 0 && partition == other & !FULL_MEMBER && (one | other) & FULL_MEMBER != 0
}
