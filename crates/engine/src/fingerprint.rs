//! 128-bit state hashes that are the same on every target.

use std::hash::{Hash, Hasher};

use siphasher::sip128::{Hasher128, SipHasher13};

/// Hashes `value`. A slice of `usize` would be hashed as raw bytes, so state must not hold one.
pub(crate) fn of(value: &impl Hash) -> u128 {
    of_parts(|hasher| value.hash(hasher))
}

pub(crate) fn of_parts(feed: impl FnOnce(&mut Portable)) -> u128 {
    let mut hasher = Portable(SipHasher13::new());
    feed(&mut hasher);
    hasher.0.finish128().as_u128()
}

/// SipHash needs no 128-bit multiplication, which wasm32 lacks. Lengths and enum tags reach a hasher
/// as `usize` and `isize`, so those are widened here.
pub(crate) struct Portable(SipHasher13);

impl Hasher for Portable {
    fn finish(&self) -> u64 {
        self.0.finish()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn write_u8(&mut self, value: u8) {
        self.0.write_u8(value);
    }

    fn write_u16(&mut self, value: u16) {
        self.0.write_u16(value);
    }

    fn write_u32(&mut self, value: u32) {
        self.0.write_u32(value);
    }

    fn write_u64(&mut self, value: u64) {
        self.0.write_u64(value);
    }

    fn write_u128(&mut self, value: u128) {
        self.write_u64(value as u64);
        self.write_u64((value >> 64) as u64);
    }

    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }

    fn write_isize(&mut self, value: isize) {
        self.write_i64(value as i64);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::of;

    #[test]
    fn pointer_sized_integers_count_as_64_bits() {
        assert_eq!(of(&7usize), of(&7u64));
        assert_eq!(of(&-7isize), of(&-7i64));
        assert_eq!(of(&vec![1u8, 2]), of(&(2u64, 1u8, 2u8)));
        assert_eq!(of(&Some(5u32)), of(&(1u64, 5u32)));
    }

    #[test]
    fn both_halves_tell_near_values_apart() {
        let hashes: Vec<u128> = (0..100u32).flat_map(|a| (0..100u32).map(move |b| of(&(a, b)))).collect();
        for shift in [0, 64] {
            let halves: BTreeSet<u64> = hashes.iter().map(|hash| (hash >> shift) as u64).collect();
            assert_eq!(halves.len(), hashes.len());
        }
    }
}
