//! Evaluates a watched expression with C's integer types, and shifts as x86-64 does them.

use std::fmt;

use super::expression::{BaseType, Expression, Node, TypeName};
use super::object::{Inspector, Object, Site, Type};
use crate::hir::GlobalKind;
use crate::host::ThreadId;
use crate::lex::Punct;
use crate::machine::Machine;
use crate::types::{Scalar, TypeId, TypeKind};

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Value {
    /// Integers and pointers have one.
    pub number: Option<i128>,
    /// The width of its type.
    pub bits: u32,
    /// As the variables panel prints it.
    pub text: String,
}

/// Why an expression has no value now.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Unavailable {
    /// The program has no such variable, constant, member or type.
    UnknownName(String),
    OutOfScope(String),
    Uninitialised,
    /// A pointer on the way is null or dangling.
    Unreadable,
    Invalid(String),
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unavailable::UnknownName(name) => write!(f, "the program has no '{name}'"),
            Unavailable::OutOfScope(name) => write!(f, "'{name}' is not in scope"),
            Unavailable::Uninitialised => f.write_str("uninitialised"),
            Unavailable::Unreadable => f.write_str("unreadable"),
            Unavailable::Invalid(problem) => f.write_str(problem),
        }
    }
}

impl std::error::Error for Unavailable {}

impl Machine {
    /// Names are looked for in every frame from the innermost outwards, then among globals and statics, then
    /// among enum constants.
    pub fn evaluate(&self, thread: ThreadId, expression: &Expression) -> Result<Value, Unavailable> {
        let inspector = Inspector { machine: self, thread };
        let object = inspector.evaluate(&expression.0)?;
        let text = inspector.text(&object)?;
        let is_number = inspector.scalar(object.ty).is_some_and(|scalar| !scalar.is_float());
        let number = is_number.then(|| inspector.operand(object.clone())?.number).transpose()?;
        let bits = inspector.size(object.ty).unwrap_or(0).saturating_mul(8);
        Ok(Value { number, bits: u32::try_from(bits).unwrap_or(u32::MAX), text })
    }
}

type Outcome<T> = Result<T, Unavailable>;

fn invalid<T>(problem: &str) -> Outcome<T> {
    Err(Unavailable::Invalid(problem.to_owned()))
}

/// An integer after promotion, or a pointer.
struct Operand {
    ty: Type,
    scalar: Scalar,
    number: Outcome<i128>,
}

fn integer_type(scalar: Scalar) -> Type {
    Type::from(match scalar {
        Scalar::U64 => TypeId::ULONG,
        Scalar::I64 => TypeId::LONG,
        Scalar::U32 => TypeId::UINT,
        _ => TypeId::INT,
    })
}

/// The usual arithmetic conversions.
fn common(left: Scalar, right: Scalar) -> Scalar {
    let ranked = [Scalar::U64, Scalar::I64, Scalar::U32];
    ranked.into_iter().find(|&scalar| scalar == left || scalar == right).unwrap_or(Scalar::I32)
}

impl Inspector<'_> {
    fn evaluate(self, node: &Node) -> Outcome<Object> {
        match node {
            Node::Integer(value, kind) => Ok(Object { ty: kind.id().into(), site: Ok(Site::Value(*value)) }),
            Node::Name(name) => self.look_up(name),
            Node::Member(whole, name) => {
                let whole = self.evaluate(whole)?;
                let Some(&TypeKind::Record(id)) = self.kind(whole.ty) else {
                    return invalid("only a struct or a union has members");
                };
                let member =
                    self.types().member(id, name).ok_or_else(|| Unavailable::UnknownName(name.clone()))?;
                Ok(whole.member(&member))
            }
            Node::Unary(operator, operand) => self.unary(*operator, self.evaluate(operand)?),
            Node::Binary(operator, operands) => {
                self.binary(*operator, self.operand_of(&operands[0])?, self.operand_of(&operands[1])?)
            }
            Node::Conditional(parts) => self.conditional(parts),
            Node::Cast(name, operand) => match self.resolve(name)? {
                ty if self.scalar(ty).is_none_or(Scalar::is_float) => {
                    invalid("casts here are to integers and pointers")
                }
                ty => Ok(self.number(ty, self.operand_of(operand)?.number)),
            },
            Node::SizeOfType(name) => self.size_of(self.resolve(name)?),
            Node::SizeOf(operand) => match (self.evaluate(operand), &**operand) {
                (Err(Unavailable::UnknownName(_)), Node::Name(name)) => {
                    self.size_of(self.typedef(name)?.into())
                }
                (object, _) => self.size_of(object?.ty),
            },
        }
    }

    fn look_up(self, name: &str) -> Outcome<Object> {
        for (index, frame) in self.machine.frame_views(self.thread).enumerate() {
            if let Some(local) = frame.locals().rev().find(|local| *local.name == *name) {
                return Ok(Object::variable(local.ty, frame.place(local), index));
            }
        }
        let program = self.machine.program();
        // Several files may each have a static of this name. The one where the thread is wins.
        let globals = program
            .globals
            .iter()
            .filter(|global| *global.name == *name && global.kind != GlobalKind::String);
        let here = || self.machine.frame_spans(self.thread).next().map(|span| span.file);
        let nearest = globals.reduce(|best, other| {
            let rank = |kind, file| (kind == GlobalKind::StaticLocal, Some(file) != here());
            if rank(other.kind, other.span.file) < rank(best.kind, best.span.file) { other } else { best }
        });
        if let Some(global) = nearest {
            return Ok(Object::variable(global.ty, self.machine.global_place(self.thread, global), 0));
        }
        for enumeration in self.types().enumerations() {
            if let Some(&(_, value)) = enumeration.constants.iter().find(|(constant, _)| **constant == *name)
            {
                let ty = if i32::try_from(value).is_ok() { TypeId::INT } else { enumeration.underlying.id() };
                return Ok(self.number(ty.into(), Ok(value)));
            }
        }
        match name {
            "NULL" => Ok(self.number(TypeId::VOID_POINTER.into(), Ok(0))),
            "true" | "false" => Ok(self.number(TypeId::BOOL.into(), Ok((name == "true").into()))),
            _ if program.locals().any(|local| *local.name == *name) => {
                Err(Unavailable::OutOfScope(name.to_owned()))
            }
            _ => Err(Unavailable::UnknownName(name.to_owned())),
        }
    }

    fn resolve(self, name: &TypeName) -> Outcome<Type> {
        let types = self.types();
        let base = match &name.base {
            BaseType::BuiltIn(ty) => *ty,
            BaseType::Typedef(alias) => self.typedef(alias)?,
            BaseType::Tag(tag) => {
                let has_tag = |&ty: &TypeId| match *types.kind(ty) {
                    TypeKind::Record(id) => types.record(id).tag.as_deref() == Some(tag),
                    TypeKind::Enum(id) => types.enumeration(id).tag.as_deref() == Some(tag),
                    _ => false,
                };
                let complete = types.all().filter(has_tag).find(|&ty| types.size(ty).is_some());
                complete.ok_or_else(|| Unavailable::UnknownName(tag.clone()))?
            }
        };
        Ok(Type { stars: name.stars, ..base.into() })
    }

    fn typedef(self, name: &str) -> Outcome<TypeId> {
        let found = self.types().all().find(|&ty| self.types().alias(ty) == Some(name));
        found.ok_or_else(|| Unavailable::UnknownName(name.to_owned()))
    }

    fn size_of(self, ty: Type) -> Outcome<Object> {
        let Some(size) = self.size(ty) else { return invalid("the size of this type is not known") };
        Ok(self.number(TypeId::ULONG.into(), Ok(size.into())))
    }

    /// A number converted to an integer or pointer type.
    fn number(self, ty: Type, number: Outcome<i128>) -> Object {
        let scalar = self.scalar(ty).unwrap_or(Scalar::U64);
        Object { ty, site: number.map(|number| Site::Value(scalar.wrap(number) as u64)) }
    }

    fn operand_of(self, node: &Node) -> Outcome<Operand> {
        self.operand(self.evaluate(node)?)
    }

    fn operand(self, object: Object) -> Outcome<Operand> {
        if let Some((element, _)) = self.array(object.ty) {
            return Ok(Operand {
                ty: element.pointer(),
                scalar: Scalar::U64,
                number: object.address().map(i128::from),
            });
        }
        let Some(own) = self.scalar(object.ty).filter(|scalar| !scalar.is_float()) else {
            return invalid("operators here work on integers and pointers");
        };
        let number = self.read(&object).map(|value| own.wrap(value.into()));
        let is_narrow_field = matches!(object.site, Ok(Site::Memory(_, Some(bits))) if bits.width < 32);
        let scalar = if is_narrow_field { Scalar::I32 } else { common(own, Scalar::I32) };
        let ty = if self.pointee(object.ty).is_some() { object.ty } else { integer_type(scalar) };
        Ok(Operand { ty, scalar, number })
    }

    fn unary(self, operator: Punct, object: Object) -> Outcome<Object> {
        if operator == Punct::Amp {
            return Ok(self.number(object.ty.pointer(), object.address().map(i128::from)));
        }
        let Operand { ty, number, .. } = self.operand(object)?;
        match (operator, self.pointee(ty)) {
            (Punct::Bang, _) => {
                Ok(self.number(TypeId::INT.into(), number.map(|number| (number == 0).into())))
            }
            (Punct::Star, Some(target)) => Ok(Object::at(target, number.map(|address| address as u64))),
            (Punct::Star, None) => invalid("*, -> and [] need a pointer or an array"),
            (_, Some(_)) => invalid("this operator does not work on a pointer"),
            (Punct::Minus, None) => Ok(self.number(ty, number.map(|number| -number))),
            (Punct::Tilde, None) => Ok(self.number(ty, number.map(|number| !number))),
            (_, None) => Ok(self.number(ty, number)),
        }
    }

    fn conditional(self, [test, yes, no]: &[Node; 3]) -> Outcome<Object> {
        let (taken, other) = if self.operand_of(test)?.number? != 0 { (yes, no) } else { (no, yes) };
        let taken = self.evaluate(taken)?;
        // The branch that is not taken only lends its type, so it need not be available.
        Ok(match (self.operand(taken.clone()), self.operand_of(other)) {
            (Ok(taken), Ok(other)) if self.pointee(taken.ty).is_none() => {
                self.number(integer_type(common(taken.scalar, other.scalar)), taken.number)
            }
            _ => taken,
        })
    }

    fn binary(self, operator: Punct, left: Operand, right: Operand) -> Outcome<Object> {
        let scalar = common(left.scalar, right.scalar);
        let both = || Ok::<_, Unavailable>((left.number.clone()?, right.number.clone()?));
        let converted = || both().map(|(a, b)| (scalar.wrap(a), scalar.wrap(b)));
        let truth = |truth: Outcome<bool>| self.number(TypeId::INT.into(), truth.map(i128::from));
        let stride = |operand: &Operand| {
            self.pointee(operand.ty).map(|target| i128::from(self.size(target).unwrap_or(1).max(1)))
        };
        Ok(match (operator, stride(&left), stride(&right)) {
            (Punct::AmpAmp, ..) => truth(left.number.and_then(|a| Ok(a != 0 && right.number? != 0))),
            (Punct::PipePipe, ..) => truth(left.number.and_then(|a| Ok(a != 0 || right.number? != 0))),
            (Punct::EqualEqual, ..) => truth(converted().map(|(a, b)| a == b)),
            (Punct::BangEqual, ..) => truth(converted().map(|(a, b)| a != b)),
            (Punct::Less, ..) => truth(converted().map(|(a, b)| a < b)),
            (Punct::Greater, ..) => truth(converted().map(|(a, b)| a > b)),
            (Punct::LessEqual, ..) => truth(converted().map(|(a, b)| a <= b)),
            (Punct::GreaterEqual, ..) => truth(converted().map(|(a, b)| a >= b)),
            (Punct::Plus, None, Some(_)) => self.binary(operator, right, left)?,
            (Punct::Plus | Punct::Minus, Some(stride), None) => {
                let step = if operator == Punct::Plus { stride } else { -stride };
                self.number(
                    left.ty,
                    both().map(|(address, count)| address.wrapping_add(count.wrapping_mul(step))),
                )
            }
            (Punct::Minus, Some(stride), Some(_)) => {
                self.number(TypeId::LONG.into(), both().map(|(a, b)| (a - b) / stride))
            }
            (Punct::ShiftLeft | Punct::ShiftRight, None, None) => {
                let mask = i128::from(left.scalar.size()) * 8 - 1;
                let shift =
                    |(a, b)| if operator == Punct::ShiftLeft { a << (b & mask) } else { a >> (b & mask) };
                self.number(left.ty, both().map(shift))
            }
            (_, None, None) => {
                self.number(integer_type(scalar), converted().and_then(|(a, b)| arithmetic(operator, a, b)))
            }
            _ => return invalid("this operator does not work on a pointer"),
        })
    }
}

fn arithmetic(operator: Punct, a: i128, b: i128) -> Outcome<i128> {
    Ok(match operator {
        Punct::Slash | Punct::Percent if b == 0 => return invalid("division by zero"),
        Punct::Slash => a / b,
        Punct::Percent => a % b,
        Punct::Star => a.wrapping_mul(b),
        Punct::Plus => a + b,
        Punct::Minus => a - b,
        Punct::Amp => a & b,
        Punct::Caret => a ^ b,
        _ => a | b,
    })
}
