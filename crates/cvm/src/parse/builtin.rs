//! The `__builtin_` functions that need the compiler. The others are ordinary natives.

use super::atomic::Atomic;
use super::constant::Constant;
use super::convert::{assign, int, sequence};
use super::{Failed, Name, Parsed, Parser};
use crate::hir::{BinaryOp, Expr, ExprKind, GlobalKind};
use crate::lex::Punct;
use crate::source::Span;
use crate::types::{IntKind, Scalar, TypeId};

#[derive(Clone, Copy)]
enum Builtin {
    Offsetof,
    TypesCompatible,
    Choose,
    VaArg,
    /// The rest take only values.
    VaStart,
    VaEnd,
    VaCopy,
    /// Gives its first argument, converted.
    Hint(TypeId),
    IsConstant,
    ObjectSize,
    Trap(&'static str),
    Alloca,
    /// With the type that the operands are converted to, unless it is the generic form.
    Overflow(BinaryOp, Option<TypeId>),
    Float(f64, TypeId),
    Atomic(Atomic),
}

fn overflow_builtin(name: &str) -> Option<Builtin> {
    use IntKind::*;
    let name = name.strip_suffix("_overflow")?;
    let operations = [("add", BinaryOp::Add), ("sub", BinaryOp::Subtract), ("mul", BinaryOp::Multiply)];
    let (around, op) = operations.into_iter().find_map(|(word, op)| Some((name.split_once(word)?, op)))?;
    let kind = match around {
        ("", "") => return Some(Builtin::Overflow(op, None)),
        ("s", "") => Int,
        ("s", "l") => Long,
        ("s", "ll") => LongLong,
        ("u", "") => UnsignedInt,
        ("u", "l") => UnsignedLong,
        ("u", "ll") => UnsignedLongLong,
        _ => return None,
    };
    Some(Builtin::Overflow(op, Some(kind.id())))
}

fn find(name: &str) -> Option<Builtin> {
    let Some(name) = name.strip_prefix("__builtin_").or((name == "alloca").then_some(name)) else {
        return Atomic::find(name).map(Builtin::Atomic);
    };
    Some(match name {
        "offsetof" => Builtin::Offsetof,
        "types_compatible_p" => Builtin::TypesCompatible,
        "choose_expr" => Builtin::Choose,
        "va_arg" => Builtin::VaArg,
        "va_start" => Builtin::VaStart,
        "va_end" => Builtin::VaEnd,
        "va_copy" => Builtin::VaCopy,
        "expect" | "expect_with_probability" => Builtin::Hint(TypeId::LONG),
        "assume_aligned" => Builtin::Hint(TypeId::VOID_POINTER),
        "prefetch" => Builtin::Hint(TypeId::VOID),
        "ia32_pause" | "ia32_mfence" | "ia32_sfence" | "ia32_lfence" => Builtin::Atomic(Atomic::Fence),
        "constant_p" => Builtin::IsConstant,
        "object_size" => Builtin::ObjectSize,
        "trap" => Builtin::Trap("__builtin_trap() was called"),
        "unreachable" => Builtin::Trap("__builtin_unreachable() was reached"),
        "alloca" => Builtin::Alloca,
        "inf" | "huge_val" => Builtin::Float(f64::INFINITY, TypeId::DOUBLE),
        "inff" | "huge_valf" => Builtin::Float(f64::INFINITY, TypeId::FLOAT),
        "infl" | "huge_vall" => Builtin::Float(f64::INFINITY, TypeId::LONG_DOUBLE),
        "nan" => Builtin::Float(f64::NAN, TypeId::DOUBLE),
        "nanf" => Builtin::Float(f64::NAN, TypeId::FLOAT),
        "nanl" => Builtin::Float(f64::NAN, TypeId::LONG_DOUBLE),
        _ => return overflow_builtin(name),
    })
}

pub(crate) fn is_builtin(name: &str) -> bool {
    let native = name.strip_prefix("__builtin_");
    find(name).is_some()
        || native.is_some_and(|bare| {
            crate::libc::prototypes().iter().any(|native| [name, bare].contains(&native.name()))
        })
}

impl Parser<'_> {
    /// Reads the call, if `name` is one of the compiler's own.
    pub(super) fn builtin(&mut self, name: Name) -> Option<Parsed<Expr>> {
        let builtin = find(self.text(name.symbol))?;
        Some(self.nested(|parser| {
            let open = parser.advance();
            let rule = match builtin {
                Builtin::Offsetof => Self::offset_of,
                Builtin::TypesCompatible => Self::types_compatible,
                Builtin::Choose => Self::choose_at_compile_time,
                Builtin::VaArg => Self::next_argument,
                _ => {
                    let arguments = parser.arguments(open)?;
                    return parser.builtin_on_values(builtin, name, arguments);
                }
            };
            let result = rule(parser)?;
            parser.close(Punct::RightParen, open)?;
            Ok(Expr { span: parser.since(name.span), ..result })
        }))
    }

    fn offset_of(&mut self) -> Parsed<Expr> {
        let (start, ty) = (self.peek().span, self.type_name()?);
        self.expect(Punct::Comma)?;
        let (null, name) = (int(0, self.types.pointer_to(ty), start), self.expect_name("a member's name")?);
        let member = self.dereference(null, start).and_then(|record| self.select(record, name, name.span))?;
        let address = self.postfix(member, name.span).and_then(|place| self.address_of(place))?;
        let offset = self.convert(address, TypeId::ULONG);
        Ok(self.try_integer(&offset).map_or(offset, |offset| int(offset, TypeId::ULONG, start)))
    }

    fn types_compatible(&mut self) -> Parsed<Expr> {
        let first = self.type_name()?;
        let (span, second) = (self.expect(Punct::Comma)?, self.type_name()?);
        Ok(int(self.alike(first, second).into(), TypeId::INT, span))
    }

    fn choose_at_compile_time(&mut self) -> Parsed<Expr> {
        let (condition, _) = self.integer_constant("the first argument")?;
        let then = self.expect(Punct::Comma).and_then(|_| self.assignment())?;
        let otherwise = self.expect(Punct::Comma).and_then(|_| self.assignment())?;
        Ok(if condition != 0 { then } else { otherwise })
    }

    fn va_list_address(&mut self, value: Expr) -> Parsed<Box<Expr>> {
        let list = self.va_list_type();
        let pointer = self.decayed(list);
        if !self.alike(value.ty, pointer) {
            return Err(
                self.error(value.span, format!("a 'va_list' is needed here, not {}", self.show(value.ty)))
            );
        }
        Ok(Box::new(value))
    }

    fn next_argument(&mut self) -> Parsed<Expr> {
        let list = self.assignment_value().and_then(|list| self.va_list_address(list))?;
        self.expect(Punct::Comma)?;
        let (start, ty) = (self.peek().span, self.type_name()?);
        let (span, passed) = (self.since(start), self.promoted_argument(ty));
        if self.types.size(ty).is_none() || self.is_array(ty) {
            return Err(self.error(span, format!("no argument can have the type {}", self.show(ty))));
        }
        if self.types.size(passed) != self.types.size(ty) {
            self.warn(span, format!("{} is passed as {}, so ask for that", self.show(ty), self.show(passed)));
        }
        self.calls += 1;
        Ok(self.convert(Expr::new(ExprKind::VaArg(list), passed, span), ty))
    }

    /// Splits off the first `N` arguments, after which up to `optional` more may follow.
    pub(super) fn take_arguments<const N: usize>(
        &mut self,
        name: Name,
        arguments: &mut Vec<Expr>,
        optional: usize,
    ) -> Parsed<[Expr; N]> {
        if !(N..=N + optional).contains(&arguments.len()) {
            return Err(
                self.error(name.span, format!("wrong number of arguments for '{}'", self.text(name.symbol)))
            );
        }
        let rest = arguments.split_off(N);
        std::mem::replace(arguments, rest).try_into().map_err(|_| Failed)
    }

    pub(super) fn argument_as(&mut self, value: Expr, ty: TypeId) -> Parsed<Expr> {
        self.coerce(value, ty, &|_| "this parameter".to_owned())
    }

    #[inline(never)]
    fn builtin_on_values(&mut self, builtin: Builtin, name: Name, mut arguments: Vec<Expr>) -> Parsed<Expr> {
        let (span, rest) = (self.since(name.span), &mut arguments);
        let void = |kind| Expr::new(kind, TypeId::VOID, span);
        let result = match builtin {
            Builtin::VaStart => {
                let [list] = self.take_arguments(name, rest, 1)?;
                if !self.function.definition.variadic {
                    return Err(
                        self.error(span, "'va_start' needs a function whose parameters end with '...'")
                    );
                }
                void(ExprKind::VaStart(self.va_list_address(list)?))
            }
            Builtin::VaEnd => {
                let [list] = self.take_arguments(name, rest, 0)?;
                void(ExprKind::Convert(self.va_list_address(list)?))
            }
            Builtin::VaCopy => {
                let [to, from] = self
                    .take_arguments(name, rest, 0)?
                    .map(|list| self.va_list_address(list).and_then(|list| self.dereference(*list, span)));
                void(ExprKind::Convert(Box::new(assign(to?, self.value(from?)?, span))))
            }
            Builtin::Hint(ty) => {
                let [value] = self.take_arguments(name, rest, 2)?;
                arguments.retain(|argument| self.literal_number(argument).is_none());
                sequence(arguments, self.cast(value, ty, span)?)
            }
            Builtin::IsConstant => {
                let [value] = self.take_arguments(name, rest, 0)?;
                let is_string = matches!(&value.kind, ExprKind::AddressOf(place)
                    if matches!(place.kind, ExprKind::Global(id) if self.linker.global(id).kind == GlobalKind::String));
                let is_number = matches!(self.evaluate(&value), Ok(Constant::Number(_)));
                int((is_string || is_number).into(), TypeId::INT, span)
            }
            // The answer for an object that the compiler cannot see.
            Builtin::ObjectSize => {
                let [_, mode] = self.take_arguments(name, rest, 0)?;
                int(
                    if self.literal_integer(&mode) < Some(2) { u64::MAX.into() } else { 0 },
                    TypeId::ULONG,
                    span,
                )
            }
            Builtin::Trap(message) => {
                self.take_arguments(name, rest, 0).map(|[]| void(ExprKind::Trap(message)))?
            }
            Builtin::Float(value, ty) => {
                self.take_arguments(name, rest, 1).map(|[]| Expr::new(ExprKind::Float(value), ty, span))?
            }
            Builtin::Alloca => {
                let [size] = self.take_arguments(name, rest, 0)?;
                Expr::new(
                    ExprKind::Alloca(Box::new(self.argument_as(size, TypeId::ULONG)?)),
                    TypeId::VOID_POINTER,
                    span,
                )
            }
            Builtin::Overflow(op, ty) => {
                let operands = self.take_arguments(name, rest, 0)?;
                self.checked_arithmetic(op, ty, operands, span)?
            }
            Builtin::Atomic(atomic) => self.atomic(atomic, name, arguments)?,
            Builtin::Offsetof | Builtin::TypesCompatible | Builtin::Choose | Builtin::VaArg => {
                return Err(Failed);
            }
        };
        self.calls += 1;
        Ok(Expr { span, ..result })
    }

    fn checked_arithmetic(
        &mut self,
        op: BinaryOp,
        ty: Option<TypeId>,
        [left, right, result]: [Expr; 3],
        span: Span,
    ) -> Parsed<Expr> {
        let mut steps = Vec::new();
        let [left, right] = [left, right].map(|operand| {
            let operand = if let Some(ty) = ty { self.argument_as(operand, ty)? } else { operand };
            let Some(kind) = self.types.integer(operand.ty) else {
                return Err(self.error(
                    operand.span,
                    format!("an integer is needed here, not {}", self.show(operand.ty)),
                ));
            };
            let wide = self
                .convert(operand, if kind.scalar() == Scalar::U64 { TypeId::ULONG } else { TypeId::LONG });
            Ok(self.hold(wide, &mut steps))
        });
        let (left, right, result_span) = (left?, right?, result.span);
        let target = self.dereference(result, result_span)?;
        self.require_modifiable(&target)?;
        let fits = target.ty;
        if !self.is_integer(fits) {
            return Err(self.error(result_span, "this must point at an integer"));
        }
        let wrapped = self.arithmetic(op, left.clone(), right.clone(), TypeId::ULONG, span);
        steps.push(assign(target, self.convert(wrapped, fits), span));
        let overflows = ExprKind::Overflows { op, left: Box::new(left), right: Box::new(right), fits };
        Ok(sequence(steps, Expr::new(overflows, TypeId::BOOL, span)))
    }
}
