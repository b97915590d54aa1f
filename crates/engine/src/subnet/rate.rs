//! How wide and how fast a link is, and the codes that MADs have for that.

use std::fmt;

use crate::wire::mad::Mad;
use crate::wire::mad::smp::port_info;

/// Lanes, and their bit in PortInfo.
const WIDTHS: [(u8, u8); 5] = [(1, 1), (2, 16), (4, 2), (8, 4), (12, 8)];

/// A lane's speed.
struct Speed {
    name: &'static str,
    /// Its bits in PortInfo's two fields. Where the extended one is set, it counts.
    bits: (u8, u8),
    /// The rate in a path record, for each of [`WIDTHS`].
    path_rates: [u8; 5],
    megabits: u32,
}

/// FDR10 is a vendor's own, and reads as QDR in the standard fields.
const SPEEDS: [Speed; 8] = [
    Speed { name: "SDR", bits: (1, 0), path_rates: [2, 5, 3, 6, 4], megabits: 2_500 },
    Speed { name: "DDR", bits: (2, 0), path_rates: [5, 3, 6, 7, 8], megabits: 5_000 },
    Speed { name: "QDR", bits: (4, 0), path_rates: [3, 6, 7, 9, 10], megabits: 10_000 },
    Speed { name: "FDR10", bits: (4, 0), path_rates: [3, 6, 7, 9, 10], megabits: 10_000 },
    Speed { name: "FDR", bits: (4, 1), path_rates: [11, 19, 12, 13, 14], megabits: 14_000 },
    Speed { name: "EDR", bits: (4, 2), path_rates: [15, 20, 16, 17, 18], megabits: 25_000 },
    Speed { name: "HDR", bits: (4, 4), path_rates: [20, 16, 17, 21, 22], megabits: 50_000 },
    Speed { name: "NDR", bits: (4, 8), path_rates: [16, 17, 21, 23, 24], megabits: 100_000 },
];

/// Indexes into [`WIDTHS`] and [`SPEEDS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rate {
    width: u8,
    speed: u8,
}

impl Default for Rate {
    /// 4xSDR, as in ibsim.
    fn default() -> Rate {
        Rate { width: 2, speed: 0 }
    }
}

impl Rate {
    /// Reads "4xEDR".
    pub fn named(text: &str) -> Option<Rate> {
        let (lanes, name) = text.split_once('x')?;
        let width = WIDTHS.iter().position(|(count, _)| lanes.parse() == Ok(*count))?;
        let speed = SPEEDS.iter().position(|speed| speed.name == name)?;
        Some(Rate { width: width as u8, speed: speed as u8 })
    }

    /// With the widest of the widths in a mask.
    pub(super) fn with_widths(self, mask: u64) -> Option<Rate> {
        let width = WIDTHS.iter().rposition(|(_, bit)| mask & u64::from(*bit) != 0).filter(|_| mask < 32)?;
        Some(Rate { width: width as u8, ..self })
    }

    /// With the fastest of the speeds in a mask.
    pub(super) fn with_speeds(self, mask: u64, is_extended: bool) -> Option<Rate> {
        let bit = u8::try_from(1u64 << mask.checked_ilog2()?).ok()?;
        let bits = if is_extended { (4, bit) } else { (bit, 0) };
        Some(Rate { speed: SPEEDS.iter().position(|speed| speed.bits == bits)? as u8, ..self })
    }

    /// What a link comes up at, when its ends can do these.
    pub(super) fn agreed_with(self, other: Rate) -> Rate {
        Rate { width: self.width.min(other.width), speed: self.speed.min(other.speed) }
    }

    pub fn of_port_info(mad: &Mad) -> Option<Rate> {
        let rate = Rate::default().with_widths(mad.get(port_info::WIDTH_ACTIVE))?;
        let extended = rate.with_speeds(mad.get(port_info::EXTENDED_SPEED_ACTIVE), true);
        extended.or_else(|| rate.with_speeds(mad.get(port_info::SPEED_ACTIVE), false))
    }

    /// The bits for the width, the speed and the extended speed.
    pub(super) fn bits(self) -> (u8, u8, u8) {
        let (speed, extended) = self.lane().bits;
        (WIDTHS[usize::from(self.width)].1, speed, extended)
    }

    pub(super) fn path_rate(self) -> u8 {
        self.lane().path_rates[usize::from(self.width)]
    }

    pub fn megabits(self) -> u32 {
        u32::from(WIDTHS[usize::from(self.width)].0) * self.lane().megabits
    }

    fn lane(self) -> &'static Speed {
        &SPEEDS[usize::from(self.speed)]
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", WIDTHS[usize::from(self.width)].0, self.lane().name)
    }
}
