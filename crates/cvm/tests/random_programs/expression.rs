//! Arithmetic expressions. The only object that one may change is a local that nothing else in it can reach.

use crate::place::{Place, Reach};
use crate::program::{Generator, Variable};
use crate::types::{DOUBLE, FLOAT, INT, Kind, SCALARS, Scalar, Type, UNSIGNED, UNSIGNED_LONG};
use crate::value::{UNARY, Value};

const ARITHMETIC: [&str; 13] = ["+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>"];
const TESTS: [&str; 8] = ["==", "!=", "<", ">", "<=", ">=", "&&", "||"];

impl Generator {
    pub fn literal(&mut self) -> Value {
        let exactly = |text: &str, number| Value::between(text.to_owned(), INT, number, number);
        match self.random.u8(..12) {
            0 => {
                let (suffix, ty) = self.pick(&[("f", FLOAT), ("", DOUBLE)]);
                let (whole, fraction) = (self.random.i128(0..300), self.random.u32(..10_000));
                Value::between(format!("{whole}.{fraction}{suffix}"), ty, whole, whole + 1)
            }
            1 => self.pick(&[
                exactly("'a'", 97),
                exactly("'\\377'", -1),
                exactly("BLUE", 6),
                exactly("DOWN", -3),
            ]),
            2..6 => Value::number(self.random.i128(-9..20)),
            _ => self.spelt_integer(),
        }
    }

    /// Often next to a power of two. Its type follows from its size, its base and its suffix.
    fn spelt_integer(&mut self) -> Value {
        let edge = self.pick(&[7, 8, 15, 16, 31, 32, 63, 64]);
        let number = match self.random.bool() {
            true => ((1 << edge) + self.random.i128(-2..2)).min(u64::MAX.into()),
            false => self.random.i128(0..1 << edge),
        };
        let suffix = self.pick(&["", "", "u", "l", "UL", "ll", "ull"]);
        let (is_unsigned, is_long) = (suffix.contains(['u', 'U']), suffix.contains(['l', 'L']));
        let is_decimal = self.random.bool() && (is_unsigned || number <= i64::MAX.into());
        let digits = match (is_decimal, self.one_in(5)) {
            (true, _) => number.to_string(),
            (false, true) => format!("0{number:o}"),
            (false, false) => format!("{number:#x}"),
        };
        let ty = SCALARS[6..10].iter().find(|ty| {
            let has_its_sign =
                if ty.kind == Kind::Signed { !is_unsigned } else { is_unsigned || !is_decimal };
            has_its_sign && (ty.bits == 64 || !is_long) && number <= ty.range().1
        });
        Value::between(digits + suffix, *ty.expect("an unsigned long holds it"), number, number)
    }

    fn of_literals(&mut self, depth: u32) -> Value {
        if depth == 0 || self.one_in(3) {
            self.literal()
        } else {
            self.operation(depth, Generator::of_literals)
        }
    }

    /// A constant from anywhere in the type's range, and often from its ends.
    pub fn typical(&mut self, ty: Scalar) -> String {
        let (low, high) = ty.range();
        match self.random.u8(..6) {
            _ if ty.is_floating() => {
                format!("{:?}", (self.random.f64() - 0.5) * self.pick(&[1.0, 200.0, 1e7]))
            }
            0 => format!("{:#x}", self.pick(&[low, high]) as u64),
            _ => format!("{:#x}", self.random.i128(low..=high) as u64),
        }
    }

    /// A constant expression, which may not call `tame`.
    pub fn constant_for(&mut self, ty: Scalar) -> String {
        let mut attempts = std::iter::repeat_with(|| self.of_literals(2).suited_to(ty).text);
        attempts.find(|text| !text.contains("tame")).expect("the attempts never end")
    }

    pub fn expression(&mut self, depth: u32) -> Value {
        let special = match self.random.u8(..24) {
            _ if depth == 0 => None,
            0..3 => self.side_effect(depth - 1),
            3 | 4 => self.call(true).and_then(|(text, ty)| {
                Some(
                    self.place_in(&Variable::fixed(&text, ty), Reach::Any, &|place| {
                        place.ty.scalar().is_some()
                    })?
                    .value(),
                )
            }),
            5 => self.about_pointers(),
            6 => Some(self.extension(depth - 1)),
            7 => Some(self.of_literals(depth)),
            8 | 9 => None,
            _ => Some(self.operation(depth, Generator::expression)),
        };
        let read =
            |this: &mut Self| Some(this.place(Reach::Any, &|place| place.ty.scalar().is_some())?.value());
        special.or_else(|| if self.one_in(5) { None } else { read(self) }).unwrap_or_else(|| self.literal())
    }

    pub fn operation(&mut self, depth: u32, operand: fn(&mut Self, u32) -> Value) -> Value {
        let left = operand(self, depth - 1);
        match self.random.u8(..14) {
            0 | 5 => left.cast(self.pick(&SCALARS)),
            1 => left.unary(self.pick(&["-", "-", "~", "!", "+"])).unwrap_or(left),
            2 => left.choose(&operand(self, depth - 1), &operand(self, depth - 1)),
            3 | 4 => {
                left.binary(self.pick(&TESTS), &operand(self, depth - 1)).expect("a test is always defined")
            }
            _ => {
                let (operator, right) = (self.pick(&ARITHMETIC), operand(self, depth - 1));
                self.arithmetic(left, operator, right)
            }
        }
    }

    /// Narrows the operands until the operation is defined.
    fn arithmetic(&mut self, mut left: Value, operator: &str, mut right: Value) -> Value {
        for attempt in 0.. {
            if let Some(value) = left.binary(operator, &right) {
                return value;
            }
            let magnitude = |value: &Value| value.range.1.max(-value.range.0);
            match operator {
                _ if attempt > 6 => (left, right) = (Value::number(3), Value::number(2)),
                "%" | "&" | "|" | "^" | "<<" | ">>" if left.ty.is_floating() || right.ty.is_floating() => {
                    (left, right) = (left.integer(), right.integer());
                }
                "/" | "%" | "<<" | ">>" if attempt < 2 => right = self.right_operand(&left, operator, right),
                "<<" => left = self.masked(left),
                _ if magnitude(&left) >= magnitude(&right) => left = self.narrowed(left),
                _ => right = self.narrowed(right),
            }
        }
        unreachable!("two small constants suit every operator")
    }

    /// A divisor that is not zero, or a count that is within the width.
    fn right_operand(&mut self, left: &Value, operator: &str, right: Value) -> Value {
        match operator {
            "/" | "%" => {
                let positive = self.masked(right).binary("+", &Value::number(1)).expect("a mask leaves room");
                if self.one_in(3) { positive.unary("-").unwrap_or(positive) } else { positive }
            }
            "<<" | ">>" => {
                let limit = if self.random.bool() { left.ty.promoted().bits } else { 8 };
                self.below(right, limit.into())
            }
            _ => right,
        }
    }

    fn masked(&mut self, value: Value) -> Value {
        let mask = (1 << self.pick(&[2, 4, 7, 12, 20, 30, 40, 61])) - 1;
        value.integer().binary("&", &Value::number(mask)).expect("a mask is always defined")
    }

    fn narrowed(&mut self, value: Value) -> Value {
        let narrowed = match self.random.u8(..4) {
            _ if value.ty.is_floating() => return value.tamed(),
            0 => return value.cast(self.pick(&SCALARS[1..8])),
            1 => value.binary("%", &Value::number(self.random.i128(2..40_000))),
            2 => value.binary("/", &Value::number(self.random.i128(2..70_000))),
            _ => value.binary(">>", &Value::number(self.random.i128(1..32))),
        };
        narrowed.expect("each of these is always defined")
    }

    /// From zero to one less than `limit`.
    pub fn below(&mut self, value: Value, limit: i128) -> Value {
        let value = value.integer();
        let natural = match value.range {
            (0.., high) if high < limit => return value,
            (0.., _) => value,
            _ if self.random.bool() => self.masked(value),
            _ => value.cast(UNSIGNED),
        };
        natural.binary("%", &Value::number(limit)).expect("the limit is positive")
    }

    /// An assignment to a place that holds a number, of any kind that is defined for all that it may hold.
    pub fn update(&mut self, place: &Place, depth: u32) -> String {
        let (target, ty) = (&place.text, place.ty.scalar().expect("the place holds a number"));
        let (old, operator) = (place.value(), self.pick(&ARITHMETIC));
        let is_safe = |new: Option<Value>| {
            let is_wide = matches!(place.ty, Type::BitField(_)) && ty.bits > 32;
            new.is_some_and(|new| !is_wide && new.clone().suited_to(ty).text == new.text)
        };
        let step = self.pick(&["+", "-"]);
        if self.one_in(4) && is_safe(old.binary(step, &Value::number(1))) {
            return if self.random.bool() {
                format!("{target}{step}{step}")
            } else {
                format!("{step}{step}{target}")
            };
        }
        let value = self.expression(depth);
        let right = self.right_operand(&old, operator, value.clone());
        if !self.one_in(3) && is_safe(old.binary(operator, &right)) {
            return format!("{target} {operator}= {}", right.text);
        }
        format!("{target} = {}", value.suited_to(ty).text)
    }

    fn side_effect(&mut self, depth: u32) -> Option<Value> {
        let variable = self.spare.take()?;
        let place = self.place_in(&variable, Reach::Direct, &|place| place.ty.scalar().is_some())?;
        let text = format!("({})", self.update(&place, depth));
        let changed = Place { text, ..place }.value();
        if !self.one_in(3) {
            return Some(changed);
        }
        // After a sequence point it may be read again.
        self.variables.push(variable);
        let next = self.expression(depth);
        self.variables.pop();
        Some(Value { text: format!("({}, {})", changed.text, next.text), binding: UNARY, ..next })
    }

    fn about_pointers(&mut self) -> Option<Value> {
        // An operand is written twice, so it must have no effect.
        let spare = self.spare.take();
        let place = self.place(Reach::Any, &|place| place.is_addressable && place.ty.scalar().is_none());
        self.spare = spare;
        let Place { text, ty, .. } = place?;
        let text = match &ty {
            Type::Array(_, length) => {
                let (first, second) = (self.random.usize(..=*length), self.random.usize(..=*length));
                format!("&{text}[{first}] {} {text} + {second})", self.pick(&["- (", "< (", ">= (", "== ("]))
            }
            Type::Pointer(target) => {
                let other = self.place(Reach::Any, &|place| place.ty == **target && place.is_addressable);
                other.map_or(format!("!{text}"), |other| format!("{text} == &{}", other.text))
            }
            _ => format!("(char *)(&{text} + 1) - (char *)&{text} + _Alignof({})", ty.declare("")),
        };
        Some(Value::between(format!("(int)({text})"), INT, -9, 1 << 20))
    }

    fn extension(&mut self, depth: u32) -> Value {
        let value = self.expression(depth);
        match self.random.u8(..9) {
            6 => {
                let otherwise = self.expression(depth);
                let text = format!("({} ?: {})", value.operand(1), otherwise.text);
                Value { text, binding: UNARY, ..value.choose(&value, &otherwise) }
            }
            7 => {
                let (name, ty) = self.pick(&[
                    ("popcount", INT),
                    ("clzl", INT),
                    ("ctz", INT),
                    ("bswap16", SCALARS[5]),
                    ("bswap64", UNSIGNED_LONG),
                ]);
                Value::any(format!("__builtin_{name}({} | 1024)", value.integer().operand(UNARY)), ty)
            }
            8 => {
                let length = self.of_literals(3);
                Value::between(
                    format!("sizeof(char[1 + ({})])", self.below(length, 1000).text),
                    UNSIGNED_LONG,
                    1,
                    1000,
                )
            }
            0 => Value::between(format!("TYPE_NUMBER(+{})", value.operand(UNARY + 1)), INT, 1, 8),
            1 => Value::between(format!("sizeof(+{})", value.operand(UNARY + 1)), UNSIGNED_LONG, 4, 8),
            2 => {
                let ty = self.pick(&SCALARS);
                Value::any(format!("({}){{ {} }}", ty.name, value.suited_to(ty).text), ty)
            }
            3 => {
                let (name, ty) = (self.name("t"), self.pick(&SCALARS));
                self.variables.push(Variable::fixed(&name, Type::Scalar(ty)));
                let result = self.expression(depth).unary("+").expect("a plus is always defined");
                self.variables.pop();
                let text =
                    format!("({{ {} {name} = {}; {}; }})", ty.name, value.suited_to(ty).text, result.text);
                Value { text, ..result }
            }
            4 => {
                let (left, right) = (value.integer(), self.expression(depth).integer());
                let (operation, ty) = (self.pick(&["add", "sub", "mul"]), self.pick(&SCALARS[1..12]));
                let operands = format!("+{}, +{}", left.operand(UNARY + 1), right.operand(UNARY + 1));
                Value::between(
                    format!("__builtin_{operation}_overflow({operands}, &({}){{ 0 }})", ty.name),
                    INT,
                    0,
                    1,
                )
            }
            _ => {
                let (mut letters, mut arguments) = (String::new(), String::new());
                for argument in [value, self.expression(0), self.expression(0)] {
                    let (letter, argument) = match argument.ty.promoted() {
                        ty if ty.is_floating() => ('d', argument),
                        ty if ty.bits == 64 => ('l', argument.cast(SCALARS[10])),
                        ty => (if ty.kind == Kind::Signed { 'i' } else { 'u' }, argument),
                    };
                    letters.push(letter);
                    arguments += &format!(", {}", argument.text);
                }
                Value::any(format!("digest(\"{letters}\"{arguments})"), UNSIGNED_LONG)
            }
        }
    }
}
