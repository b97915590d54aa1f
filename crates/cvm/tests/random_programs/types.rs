//! The C types that the programs use.

use std::rc::Rc;

/// No floating variable holds more than this, so its conversions can be shown to be defined.
const FLOAT_LIMIT: i128 = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Signed,
    Unsigned,
    Floating,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub name: &'static str,
    pub kind: Kind,
    /// For a bit-field, its width.
    pub bits: u32,
}

const fn scalar(name: &'static str, kind: Kind, bits: u32) -> Scalar {
    Scalar { name, kind, bits }
}

pub const BOOL: Scalar = scalar("_Bool", Kind::Unsigned, 1);
pub const INT: Scalar = scalar("int", Kind::Signed, 32);
pub const UNSIGNED: Scalar = scalar("unsigned", Kind::Unsigned, 32);
pub const LONG: Scalar = scalar("long", Kind::Signed, 64);
pub const UNSIGNED_LONG: Scalar = scalar("unsigned long", Kind::Unsigned, 64);
pub const FLOAT: Scalar = scalar("float", Kind::Floating, 32);
pub const DOUBLE: Scalar = scalar("double", Kind::Floating, 64);

pub const SCALARS: [Scalar; 16] = [
    BOOL,
    scalar("char", Kind::Signed, 8),
    scalar("signed char", Kind::Signed, 8),
    scalar("unsigned char", Kind::Unsigned, 8),
    scalar("short", Kind::Signed, 16),
    scalar("unsigned short", Kind::Unsigned, 16),
    INT,
    UNSIGNED,
    LONG,
    UNSIGNED_LONG,
    scalar("long long", Kind::Signed, 64),
    scalar("unsigned long long", Kind::Unsigned, 64),
    scalar("enum colour", Kind::Unsigned, 32),
    scalar("enum slope", Kind::Signed, 32),
    FLOAT,
    DOUBLE,
];
pub const INTEGERS: &[Scalar] = SCALARS.split_at(14).0;
/// Any bits are a value of these.
pub const PLAIN_INTEGERS: &[Scalar] = INTEGERS.split_at(12).0.split_at(1).1;

impl Scalar {
    pub fn is_floating(self) -> bool {
        self.kind == Kind::Floating
    }

    /// The least and the most that a variable holds.
    pub fn range(self) -> (i128, i128) {
        match self.kind {
            Kind::Signed => (-(1 << (self.bits - 1)), (1 << (self.bits - 1)) - 1),
            Kind::Unsigned => (0, (1 << self.bits) - 1),
            Kind::Floating => (-FLOAT_LIMIT, FLOAT_LIMIT),
        }
    }

    pub fn promoted(self) -> Scalar {
        if self.bits < 32 { INT } else { self }
    }

    /// The usual arithmetic conversions, as far as they decide a range.
    pub fn common(self, other: Scalar) -> Scalar {
        let rank = |ty: Scalar| (ty.is_floating(), ty.bits, ty.kind == Kind::Unsigned);
        let (a, b) = (self.promoted(), other.promoted());
        if rank(a) >= rank(b) { a } else { b }
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    BitField(Scalar),
    Array(Rc<Type>, usize),
    Record(Rc<Record>),
    Pointer(Rc<Type>),
}

#[derive(PartialEq)]
pub struct Record {
    /// With its keyword.
    pub name: String,
    pub members: Vec<(String, Type)>,
    pub is_union: bool,
    pub is_packed: bool,
}

impl Type {
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Type::Scalar(scalar) | Type::BitField(scalar) => Some(*scalar),
            _ => None,
        }
    }

    pub fn declare(&self, name: &str) -> String {
        match self {
            Type::Scalar(scalar) => format!("{} {name}", scalar.name),
            Type::BitField(scalar) => format!("{} {name} : {}", scalar.name, scalar.bits),
            Type::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            Type::Record(record) => format!("{} {name}", record.name),
            Type::Pointer(target) if matches!(**target, Type::Array(..)) => {
                target.declare(&format!("(*{name})"))
            }
            Type::Pointer(target) => target.declare(&format!("*{name}")),
        }
    }

    /// Every number that can be reached from an object of this type called `path`.
    pub fn leaves(&self, path: &str) -> Vec<(String, Scalar)> {
        match self {
            Type::Scalar(scalar) | Type::BitField(scalar) => vec![(path.to_owned(), *scalar)],
            Type::Array(element, length) => {
                (0..*length).flat_map(|index| element.leaves(&format!("{path}[{index}]"))).collect()
            }
            Type::Record(record) => {
                record.members.iter().flat_map(|(name, ty)| ty.leaves(&format!("{path}.{name}"))).collect()
            }
            Type::Pointer(target) => target.leaves(&format!("(*{path})")),
        }
    }
}
