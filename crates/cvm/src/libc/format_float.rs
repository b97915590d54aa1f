//! `%f`, `%e`, `%g` and `%a`, with exact digits.

use super::format::{Field, Spec};

/// Past this many digits, every double has only zeros.
const MAX_DIGITS: u64 = 1100;

const FRACTION_BITS: u32 = 52;

/// A number without its sign: digits, then a run of zeros, then an exponent.
struct Digits {
    mantissa: String,
    zeros: u64,
    exponent: String,
}

pub(super) fn field(spec: &Spec, value: f64) -> Field {
    let mut prefix = spec.sign(value.is_sign_negative()).to_string();
    let (magnitude, precision) = (value.abs(), spec.precision.unwrap_or(6));
    let mut digits = match spec.letter.to_ascii_lowercase() {
        _ if !value.is_finite() => Digits {
            mantissa: if value.is_nan() { "nan" } else { "inf" }.into(),
            zeros: 0,
            exponent: String::new(),
        },
        b'f' => fixed(magnitude, precision),
        b'e' => scientific(magnitude, precision).0,
        b'g' => general(magnitude, precision.max(1), spec.alternate),
        _ => {
            prefix.push_str("0x");
            hexadecimal(magnitude, spec.precision)
        }
    };
    if spec.alternate && value.is_finite() && !digits.mantissa.contains('.') {
        digits.mantissa.push('.');
    }
    if spec.letter.is_ascii_uppercase() {
        for part in [&mut prefix, &mut digits.mantissa, &mut digits.exponent] {
            part.make_ascii_uppercase();
        }
    }
    Field {
        prefix,
        leading_zeros: 0,
        body: digits.mantissa.into(),
        trailing_zeros: digits.zeros,
        suffix: digits.exponent,
        pads_with_zeros: value.is_finite(),
    }
}

fn fixed(value: f64, precision: u64) -> Digits {
    let exact = precision.min(MAX_DIGITS);
    Digits {
        mantissa: format!("{value:.*}", exact as usize),
        zeros: precision - exact,
        exponent: String::new(),
    }
}

/// Also returns the power of ten.
fn scientific(value: f64, precision: u64) -> (Digits, i64) {
    let exact = precision.min(MAX_DIGITS);
    let text = format!("{value:.*e}", exact as usize);
    let (mantissa, power) = text.split_once('e').unwrap_or((&text, ""));
    let power: i64 = power.parse().unwrap_or(0);
    (Digits { mantissa: mantissa.into(), zeros: precision - exact, exponent: format!("e{power:+03}") }, power)
}

fn general(value: f64, significant: u64, keeps_zeros: bool) -> Digits {
    let (mut digits, power) = scientific(value, significant - 1);
    if (-4..significant as i64).contains(&power) {
        digits = fixed(value, (significant as i64 - 1 - power) as u64);
    }
    if !keeps_zeros {
        digits.zeros = 0;
        trim_fraction(&mut digits.mantissa);
    }
    digits
}

fn trim_fraction(mantissa: &mut String) {
    if mantissa.contains('.') {
        mantissa.truncate(mantissa.trim_end_matches('0').trim_end_matches('.').len());
    }
}

fn hexadecimal(value: f64, precision: Option<u64>) -> Digits {
    let (biased, fraction) = (value.to_bits() >> FRACTION_BITS, value.to_bits() % (1 << FRACTION_BITS));
    let (bits, power) = match biased {
        0 => (fraction, if fraction == 0 { 0 } else { -1022 }),
        _ => (1 << FRACTION_BITS | fraction, biased as i64 - 1023),
    };
    let shown = precision.unwrap_or(u64::MAX).min((FRACTION_BITS / 4).into()) as u32;
    let dropped = FRACTION_BITS - 4 * shown;
    // Rounds to nearest, and ties to even.
    let rounded = match dropped {
        0 => bits,
        _ => (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped,
    };
    let mut mantissa = format!("{rounded:00$x}", shown as usize + 1);
    if shown > 0 {
        mantissa.insert(1, '.');
    }
    if precision.is_none() {
        trim_fraction(&mut mantissa);
    }
    let zeros = precision.map_or(0, |precision| precision - u64::from(shown));
    Digits { mantissa, zeros, exponent: format!("p{power:+}") }
}
