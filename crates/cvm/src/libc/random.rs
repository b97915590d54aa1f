//! Random numbers, in the same sequences as glibc's.

use std::collections::VecDeque;

use super::state::Feed;
use super::{Context, Outcome, Row, Table, done, real, signed};
use crate::fault::Fault;

pub(super) const TABLES: &[Table] = &[Table::new("stdlib.h", ROWS)];

const ROWS: &[Row] = &[
    ("int rand(void)", rand),
    ("long random(void)", rand),
    ("void srand(unsigned)", srand),
    ("void srandom(unsigned)", srand),
    ("int rand_r(unsigned *)", rand_r),
    ("void srand48(long)", |c| {
        c.state.random.linear = u64::from(c.arg(0)? as u32) << 16 | 0x330e;
        done(0)
    }),
    ("unsigned short *seed48(unsigned short[3])", seed48),
    ("double drand48(void)", |c| fraction(c.state.random.next_linear())),
    ("long lrand48(void)", |c| done(c.state.random.next_linear() >> 17)),
    ("long mrand48(void)", |c| signed((c.state.random.next_linear() >> 16) as i32)),
    ("double erand48(unsigned short[3])", |c| fraction(next_in_argument(c)?)),
    ("long nrand48(unsigned short[3])", |c| done(next_in_argument(c)? >> 17)),
    ("long jrand48(unsigned short[3])", |c| signed((next_in_argument(c)? >> 16) as i32)),
];

/// Each number of `rand` is the sum of those this many places before it.
const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

#[derive(Clone, Default)]
pub(super) struct Random {
    /// The latest numbers of `rand`, oldest first. Empty until it is seeded.
    recent: VecDeque<u32>,
    /// The 48 bits behind `drand48` and its kin.
    linear: u64,
}

impl Random {
    pub(super) fn feed(&self, feed: &mut Feed) {
        feed.list(self.recent.iter().map(|&word| word.into()));
        feed.word(self.linear);
    }

    fn seed(&mut self, seed: u32) {
        let next = |&word: &i32| Some((i64::from(word) * 16807).rem_euclid(i32::MAX.into()) as i32);
        let words = std::iter::successors(Some(seed.max(1) as i32), next);
        self.recent = words.take(LONG_LAG).map(|word| word as u32).collect();
        self.recent.rotate_left(SHORT_LAG);
        for _ in 0..10 * LONG_LAG {
            self.next_additive();
        }
    }

    fn next_additive(&mut self) -> u32 {
        if self.recent.is_empty() {
            self.seed(1);
        }
        let sum = self.recent[0].wrapping_add(self.recent[LONG_LAG - SHORT_LAG]);
        self.recent.pop_front();
        self.recent.push_back(sum);
        sum >> 1
    }

    fn next_linear(&mut self) -> u64 {
        self.linear = advance(self.linear);
        self.linear
    }
}

fn advance(linear: u64) -> u64 {
    linear.wrapping_mul(0x5_deec_e66d).wrapping_add(11) % (1 << 48)
}

fn fraction(linear: u64) -> Outcome {
    real(linear as f64 / (1u64 << 48) as f64)
}

fn rand(c: &mut Context) -> Outcome {
    signed(c.state.random.next_additive())
}

fn srand(c: &mut Context) -> Outcome {
    let seed = c.arg(0)? as u32;
    c.state.random.seed(seed);
    done(0)
}

fn rand_r(c: &mut Context) -> Outcome {
    let address = c.arg(0)?;
    let (mut seed, mut result) = (c.get32(address)?, 0);
    for bits in [11, 10, 10] {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12345);
        result = result << bits | ((seed >> 16) % (1 << bits));
    }
    c.set32(address, seed)?;
    signed(result)
}

fn next_in_argument(c: &mut Context) -> Result<u64, Fault> {
    let address = c.arg(0)?;
    let next = advance(c.memory().read_uint(address, 6)?);
    c.memory_mut().write_uint(address, 6, next)?;
    Ok(next)
}

fn seed48(c: &mut Context) -> Outcome {
    let seed = c.memory().read_uint(c.arg(0)?, 6)?;
    let old = std::mem::replace(&mut c.state.random.linear, seed);
    let buffer = c.static_buffer("the result of seed48", 6)?;
    c.memory_mut().write_uint(buffer, 6, old).and(done(buffer))
}
