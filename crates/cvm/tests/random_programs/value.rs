//! Expressions with bounds on their values. An operator is applied only if the bounds show that C defines it.

use crate::types::{BOOL, DOUBLE, INT, Kind, LONG, Scalar};

pub const CONDITIONAL: u8 = 0;
pub const UNARY: u8 = 11;

/// Far from where a `float` overflows, and above every integer.
const MOST_FLOATING: i128 = 1 << 70;

#[derive(Clone)]
pub struct Value {
    pub text: String,
    pub ty: Scalar,
    pub range: (i128, i128),
    /// How tightly its outermost operator binds.
    pub binding: u8,
}

fn binding_of(operator: &str) -> u8 {
    match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        _ => 10,
    }
}

fn within((low, high): (i128, i128), ty: Scalar) -> bool {
    ty.range().0 <= low && high <= ty.range().1
}

/// The bounds after a conversion to `ty`.
fn converted((low, high): (i128, i128), ty: Scalar) -> (i128, i128) {
    if ty.is_floating() {
        return (
            low.saturating_sub(low.saturating_abs() / 1024),
            high.saturating_add(high.saturating_abs() / 1024),
        );
    }
    let wrap = |number: i128| number.wrapping_sub(ty.range().0).rem_euclid(1 << ty.bits) + ty.range().0;
    let wraps_as_one = high.checked_sub(low) == Some(wrap(high) - wrap(low));
    if wraps_as_one && ty.name != BOOL.name { (wrap(low), wrap(high)) } else { ty.range() }
}

fn corners(a: (i128, i128), b: (i128, i128), apply: fn(i128, i128) -> i128) -> (i128, i128) {
    let all = [apply(a.0, b.0), apply(a.0, b.1), apply(a.1, b.0), apply(a.1, b.1)];
    all.into_iter().fold((i128::MAX, i128::MIN), |(low, high), corner| (low.min(corner), high.max(corner)))
}

impl Value {
    /// Needs no parentheses, and may be anything that a variable of the type holds.
    pub fn any(text: String, ty: Scalar) -> Value {
        Value { text, ty, range: ty.range(), binding: UNARY }
    }

    pub fn between(text: String, ty: Scalar, low: i128, high: i128) -> Value {
        Value { range: (low, high), ..Value::any(text, ty) }
    }

    /// A decimal constant, whose magnitude a `long` holds.
    pub fn number(number: i128) -> Value {
        let ty = if within((0, number.abs()), INT) { INT } else { LONG };
        Value::between(number.to_string(), ty, number, number)
    }

    /// Its text, with parentheses only if it binds less tightly than this.
    pub fn operand(&self, binding: u8) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn tamed(self) -> Value {
        Value::between(format!("tame({})", self.text), DOUBLE, -1_000_000, 1_000_000)
    }

    /// The value or one derived from it, which a variable of the type may be given with no cast.
    pub fn suited_to(self, ty: Scalar) -> Value {
        if within(self.range, ty) || ty.name == BOOL.name || !(ty.is_floating() || self.ty.is_floating()) {
            self
        } else if ty.is_floating() {
            self.tamed()
        } else if within(self.range, LONG) {
            self.cast(LONG)
        } else {
            self.tamed().suited_to(ty)
        }
    }

    pub fn cast(self, ty: Scalar) -> Value {
        let from = if ty.is_floating() { self } else { self.suited_to(ty) };
        let text = format!("({}){}", ty.name, from.operand(UNARY));
        Value { text, ty, range: converted(from.range, ty), binding: UNARY }
    }

    pub fn integer(self) -> Value {
        if self.ty.is_floating() { self.cast(LONG) } else { self }
    }

    pub fn unary(&self, operator: &str) -> Option<Value> {
        let ((low, high), ty) = (self.range, if operator == "!" { INT } else { self.ty.promoted() });
        let range = match operator {
            "!" => (0, 1),
            "+" => self.range,
            "-" => (-high, -low),
            _ if ty.is_floating() => return None,
            _ => (!high, !low),
        };
        Value::result(format!("{operator} {}", self.operand(UNARY)), ty, range, UNARY)
    }

    pub fn binary(&self, operator: &str, right: &Value) -> Option<Value> {
        let binding = binding_of(operator);
        let text = format!("{} {operator} {}", self.operand(binding), right.operand(binding + 1));
        let ty = self.ty.common(right.ty);
        let (a, b) = (converted(self.range, ty), converted(right.range, ty));
        let (ty, range) = match operator {
            "||" | "&&" | "==" | "!=" | "<" | ">" | "<=" | ">=" => (INT, (0, 1)),
            "+" => (ty, corners(a, b, i128::saturating_add)),
            "-" => (ty, corners(a, b, i128::saturating_sub)),
            "*" => (ty, corners(a, b, i128::saturating_mul)),
            "/" | "%" if b.0 <= 0 && 0 <= b.1 => return None,
            "/" if ty.is_floating() => {
                (ty, corners((a.0.min(0), a.1.max(0)), (b.0.signum(), b.1.signum()), i128::wrapping_div))
            }
            "/" => (ty, corners(a, b, i128::wrapping_div)),
            _ if ty.is_floating() => return None,
            "%" if b.1 == -1 && a.0 == ty.range().0 => return None,
            "%" => {
                let most = b.0.abs().max(b.1.abs()) - 1;
                (ty, (a.0.clamp(-most, 0), a.1.clamp(0, most)))
            }
            "&" if b.0 >= 0 => (ty, (0, b.1)),
            "&" | "|" | "^" => (ty, ty.range()),
            _ => (self.ty.promoted(), self.shifted(operator, right.range)?),
        };
        Value::result(text, ty, range, binding)
    }

    fn shifted(&self, operator: &str, count: (i128, i128)) -> Option<(i128, i128)> {
        match operator {
            _ if count.0 < 0 || count.1 >= self.ty.promoted().bits.into() => None,
            ">>" => Some(corners(self.range, count, |value, count| value >> count)),
            _ if self.range.0 < 0 => None,
            _ => Some(corners(self.range, count, |value, count| value.saturating_mul(1 << count))),
        }
    }

    pub fn choose(&self, then: &Value, otherwise: &Value) -> Value {
        let ty = then.ty.common(otherwise.ty);
        let (a, b) = (converted(then.range, ty), converted(otherwise.range, ty));
        let text = format!("{} ? {} : {}", self.operand(CONDITIONAL + 1), then.text, otherwise.text);
        Value { text, ty, range: (a.0.min(b.0), a.1.max(b.1)), binding: CONDITIONAL }
    }

    fn result(text: String, ty: Scalar, exact: (i128, i128), binding: u8) -> Option<Value> {
        let is_defined = match ty.kind {
            Kind::Signed => within(exact, ty),
            Kind::Unsigned => true,
            Kind::Floating => -MOST_FLOATING <= exact.0 && exact.1 <= MOST_FLOATING,
        };
        // A product that has saturated says nothing of where it wraps to.
        let range = if exact.1 == i128::MAX { ty.range() } else { converted(exact, ty) };
        is_defined.then_some(Value { text, ty, range, binding })
    }
}
