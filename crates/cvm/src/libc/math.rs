//! `math.h`. The `float` forms compute in double precision and are rounded on return.

use std::num::FpCategory;

use super::errno::{EDOM, ERANGE};
use super::{Context, Outcome, Row, Table, real, signed};

pub(super) const TABLES: &[Table] =
    &[Table::new("math.h", UNARY), Table::new("math.h", BINARY), Table::new("math.h", OTHERS)];

/// What x86-64 makes of an invalid operation. WebAssembly leaves its sign open.
const INVALID: f64 = f64::from_bits(0xfff8 << 48);

/// Rows for the `double` and `float` forms of functions that `libm` has under the same name.
macro_rules! both_forms {
    ($apply:ident, $doubles:literal, $floats:literal, $($name:ident)*) => {
        &[$(
            (concat!("double ", stringify!($name), $doubles), |c| $apply(c, libm::$name)),
            (concat!("float ", stringify!($name), "f", $floats), |c| $apply(c, libm::$name)),
        )*]
    };
}

const UNARY: &[Row] = both_forms! {
    unary, "(double)", "(float)",
    fabs floor ceil trunc round rint sqrt cbrt exp exp2 expm1 log log2 log10 log1p
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
};

const BINARY: &[Row] = both_forms! {
    binary, "(double, double)", "(float, float)",
    pow fmod remainder atan2 hypot fmin fmax fdim copysign
};

const OTHERS: &[Row] = &[
    ("long double fabsl(long double)", |c| unary(c, libm::fabs)),
    ("long double floorl(long double)", |c| unary(c, libm::floor)),
    ("long double ceill(long double)", |c| unary(c, libm::ceil)),
    ("long double roundl(long double)", |c| unary(c, libm::round)),
    ("long double sqrtl(long double)", |c| unary(c, libm::sqrt)),
    ("long double expl(long double)", |c| unary(c, libm::exp)),
    ("long double logl(long double)", |c| unary(c, libm::log)),
    ("long double powl(long double, long double)", |c| binary(c, libm::pow)),
    ("long double fmodl(long double, long double)", |c| binary(c, libm::fmod)),
    ("double nearbyint(double)", |c| unary(c, libm::rint)),
    ("float nearbyintf(float)", |c| unary(c, libm::rint)),
    ("double nextafter(double, double)", |c| binary(c, libm::nextafter)),
    ("float nextafterf(float, float)", |c| {
        real(libm::nextafterf(c.double(0)? as f32, c.double(1)? as f32).into())
    }),
    ("long lround(double)", |c| to_long(c, libm::round)),
    ("long lroundf(float)", |c| to_long(c, libm::round)),
    ("long long llround(double)", |c| to_long(c, libm::round)),
    ("long lrint(double)", |c| to_long(c, libm::rint)),
    ("long lrintf(float)", |c| to_long(c, libm::rint)),
    ("long long llrint(double)", |c| to_long(c, libm::rint)),
    ("double fma(double, double, double)", fma),
    ("float fmaf(float, float, float)", fma),
    ("double ldexp(double, int)", ldexp),
    ("float ldexpf(float, int)", ldexp),
    ("double scalbn(double, int)", ldexp),
    ("double frexp(double, int *)", frexp),
    ("float frexpf(float, int *)", frexp),
    ("int ilogb(double)", |c| signed(libm::ilogb(c.double(0)?))),
    ("double modf(double, double *)", |c| {
        let (fraction, whole) = libm::modf(c.double(0)?);
        c.set64(c.arg(1)?, whole.to_bits()).and(real(fraction))
    }),
    ("float modff(float, float *)", |c| {
        let (fraction, whole) = libm::modf(c.double(0)?);
        c.set32(c.arg(1)?, (whole as f32).to_bits()).and(real(fraction))
    }),
    ("double nan(const char *)", |_| real(-INVALID)),
    ("float nanf(const char *)", |_| real(-INVALID)),
    ("int __fpclassify(double, unsigned long)", |c| {
        let value = c.double(0)?;
        signed(match if c.arg(1)? == 4 { (value as f32).classify() } else { value.classify() } {
            FpCategory::Nan => 0,
            FpCategory::Infinite => 1,
            FpCategory::Zero => 2,
            FpCategory::Subnormal => 3,
            FpCategory::Normal => 4,
        })
    }),
];

fn unary(c: &mut Context, function: fn(f64) -> f64) -> Outcome {
    let x = c.double(0)?;
    checked(c, function(x), &[x])
}

fn binary(c: &mut Context, function: fn(f64, f64) -> f64) -> Outcome {
    let (x, y) = (c.double(0)?, c.double(1)?);
    checked(c, function(x, y), &[x, y])
}

/// Sets `errno` for a result that is out of the function's domain or range.
fn checked(c: &mut Context, result: f64, operands: &[f64]) -> Outcome {
    if result.is_nan() {
        return match operands.iter().find(|operand| operand.is_nan()) {
            Some(_) if c.call.name().starts_with("fabs") || c.call.name().starts_with("copysign") => {
                real(result)
            }
            Some(&operand) => real(operand),
            None => {
                c.call.set_errno(EDOM);
                real(INVALID)
            }
        };
    }
    if result.is_infinite() && operands.iter().all(|operand| operand.is_finite()) {
        c.call.set_errno(ERANGE);
    }
    real(result)
}

fn to_long(c: &Context, round: fn(f64) -> f64) -> Outcome {
    let rounded = round(c.double(0)?);
    signed(if rounded.abs() < -(i64::MIN as f64) { rounded as i64 } else { i64::MIN })
}

fn fma(c: &mut Context) -> Outcome {
    let [x, y, z] = c.args()?.map(f64::from_bits);
    checked(c, libm::fma(x, y, z), &[x, y, z])
}

fn ldexp(c: &mut Context) -> Outcome {
    let x = c.double(0)?;
    checked(c, libm::scalbn(x, c.int(1)?), &[x])
}

fn frexp(c: &mut Context) -> Outcome {
    let (fraction, exponent) = libm::frexp(c.double(0)?);
    c.set32(c.arg(1)?, exponent as u32).and(real(fraction))
}
