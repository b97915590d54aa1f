//! 128-bit state hashes that are the same on every target.

use std::hash::{Hash, Hasher};

use siphasher::sip128::{Hasher128, SipHasher13};

/// Hashes `value`. A slice of `usize` would be hashed as raw bytes, so state must not hold one.
pub(crate) fn of(value: &impl Hash) -> u128 {
    let mut hasher = Portable { sip: SipHasher13::new(), pending: [0; PENDING_BYTES], length: 0 };
    value.hash(&mut hasher);
    hasher.flush();
    hasher.sip.finish128().as_u128()
}

const PENDING_BYTES: usize = 128;
/// Comes before the eight bytes of a number that does not fit in one.
const WIDE: u8 = u8::MAX;

/// SipHash needs no 128-bit multiplication, which wasm32 lacks. It is slow to take a few bytes at a time, so they
/// are gathered first. Most of a state is small numbers, which take one byte whatever their type.
struct Portable {
    sip: SipHasher13,
    pending: [u8; PENDING_BYTES],
    length: usize,
}

impl Portable {
    #[inline(never)]
    fn flush(&mut self) {
        self.sip.write(&self.pending[..std::mem::take(&mut self.length)]);
    }

    #[inline(always)]
    fn gather<const N: usize>(&mut self, bytes: [u8; N]) {
        if self.length > PENDING_BYTES - N {
            self.flush();
        }
        self.pending[self.length..][..N].copy_from_slice(&bytes);
        self.length += N;
    }
}

impl Hasher for Portable {
    fn finish(&self) -> u64 {
        let mut sip = self.sip;
        sip.write(&self.pending[..self.length]);
        sip.finish()
    }

    fn write(&mut self, bytes: &[u8]) {
        if let Some(room) = self.pending.get_mut(self.length..self.length + bytes.len()) {
            room.copy_from_slice(bytes);
            self.length += bytes.len();
        } else {
            self.flush();
            self.sip.write(bytes);
        }
    }

    fn write_u8(&mut self, value: u8) {
        self.gather([value]);
    }

    fn write_u16(&mut self, value: u16) {
        self.write_u64(value.into());
    }

    fn write_u32(&mut self, value: u32) {
        self.write_u64(value.into());
    }

    fn write_u64(&mut self, value: u64) {
        self.gather([value.min(WIDE.into()) as u8]);
        if value >= WIDE.into() {
            self.gather(value.to_le_bytes());
        }
    }

    fn write_u128(&mut self, value: u128) {
        self.gather(value.to_le_bytes());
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
    fn numbers_of_any_width_stay_apart_wherever_the_buffer_fills() {
        let numbers = [0, 1, 254, 255, 256, 0xffff, 0xff00, u64::MAX];
        let pairs = || numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b)));
        let hashes: BTreeSet<u128> =
            (100..140).flat_map(|lead| pairs().map(move |pair| of(&(vec![0u8; lead], pair)))).collect();
        assert_eq!(hashes.len(), 40 * pairs().count());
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
