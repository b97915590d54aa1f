//! SplitMix64. Every seed is fixed or given, so that a run or a verdict can be repeated.

const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Default)]
pub(crate) struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        let value = scramble(self.0);
        self.0 = self.0.wrapping_add(STRIDE);
        value
    }

    pub fn up_to(&mut self, max: u64) -> u64 {
        ((u128::from(self.next()) * (u128::from(max) + 1)) >> 64) as u64
    }
}

/// The first number that `seed` gives.
pub(crate) fn scramble(seed: u64) -> u64 {
    let value = seed.wrapping_add(STRIDE);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
