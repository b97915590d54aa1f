//! The `__sync_` and `__atomic_` functions, as loads, stores and indivisible updates.
//!
//! Threads take turns, so every memory order behaves as sequential consistency and a fence does nothing.

use super::convert::{assign, int, sequence};
use super::{Name, Parsed, Parser};
use crate::hir::{BinaryOp, CompareOp, Expr, ExprKind, UnaryOp};
use crate::source::Span;
use crate::types::{IntKind, TypeId};

#[derive(Clone, Copy)]
pub(super) enum Atomic {
    Fence,
    IsLockFree,
    Load(Passing),
    Store(Passing),
    Exchange(Passing),
    CompareExchange(Passing),
    CompareAndSwap {
        gives_old: bool,
    },
    /// `None` is "not and".
    Fetch {
        op: Option<BinaryOp>,
        gives_old: bool,
    },
    TestAndSet,
    Clear {
        whole: bool,
    },
}

/// How values go in and out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passing {
    Direct,
    ByPointer,
}

impl Atomic {
    pub(super) fn find(name: &str) -> Option<Atomic> {
        let (name, joint) = match name.strip_prefix("__sync_") {
            Some(name) => (name, "_and_"),
            None => (name.strip_prefix("__atomic_")?, "_"),
        };
        let passing = if name.ends_with("_n") { Passing::Direct } else { Passing::ByPointer };
        Some(match name.strip_suffix("_n").unwrap_or(name) {
            "synchronize" | "thread_fence" | "signal_fence" => Atomic::Fence,
            "is_lock_free" | "always_lock_free" => Atomic::IsLockFree,
            "load" => Atomic::Load(passing),
            "store" => Atomic::Store(passing),
            "exchange" => Atomic::Exchange(passing),
            "lock_test_and_set" => Atomic::Exchange(Passing::Direct),
            "compare_exchange" => Atomic::CompareExchange(passing),
            "val_compare_and_swap" => Atomic::CompareAndSwap { gives_old: true },
            "bool_compare_and_swap" => Atomic::CompareAndSwap { gives_old: false },
            "test_and_set" => Atomic::TestAndSet,
            "clear" => Atomic::Clear { whole: false },
            "lock_release" => Atomic::Clear { whole: true },
            _ => {
                let (word, gives_old) = match name.split_once(joint)? {
                    ("fetch", word) => (word, true),
                    (word, "fetch") => (word, false),
                    _ => return None,
                };
                let op = match word {
                    "add" => Some(BinaryOp::Add),
                    "sub" => Some(BinaryOp::Subtract),
                    "and" => Some(BinaryOp::And),
                    "or" => Some(BinaryOp::Or),
                    "xor" => Some(BinaryOp::Xor),
                    "nand" => None,
                    _ => return None,
                };
                Atomic::Fetch { op, gives_old }
            }
        })
    }
}

fn update(target: Expr, value: Expr, gives_old: bool, span: Span) -> Expr {
    let ty = value.ty;
    Expr::new(
        ExprKind::Update { target: Box::new(target), value: Box::new(value), gives_old, atomic: true },
        ty,
        span,
    )
}

fn equal(left: Expr, right: Expr, span: Span) -> Expr {
    Expr::new(ExprKind::Compare(CompareOp::Equal, Box::new(left), Box::new(right)), TypeId::INT, span)
}

impl Parser<'_> {
    pub(super) fn atomic(&mut self, atomic: Atomic, name: Name, mut arguments: Vec<Expr>) -> Parsed<Expr> {
        let (span, mut steps) = (self.since(name.span), Vec::new());
        let result = match atomic {
            Atomic::Fence => {
                self.take_arguments(name, &mut arguments, 1).map(|[]| int(0, TypeId::VOID, span))?
            }
            Atomic::IsLockFree => {
                let [size, _] = self.take_arguments(name, &mut arguments, 0)?;
                int(matches!(self.literal_integer(&size), Some(1 | 2 | 4 | 8)).into(), TypeId::BOOL, span)
            }
            _ => {
                let [mut pointer] = self.take_arguments(name, &mut arguments, 5)?;
                if matches!(atomic, Atomic::TestAndSet | Atomic::Clear { whole: false })
                    && self.is_pointer(pointer.ty)
                {
                    pointer.ty = self.types.pointer_to(IntKind::UnsignedChar.id());
                }
                let target = self.scalar_behind(pointer)?;
                if !matches!(atomic, Atomic::Load(_)) {
                    self.require_modifiable(&target)?;
                }
                self.atomic_access(atomic, name, target, &mut arguments, &mut steps)?
            }
        };
        // What is left is memory orders.
        steps.extend(arguments.into_iter().filter(|order| self.literal_number(order).is_none()));
        Ok(sequence(steps, result))
    }

    fn scalar_behind(&mut self, pointer: Expr) -> Parsed<Expr> {
        let span = pointer.span;
        match self.types.pointee(pointer.ty) {
            Some(ty) if self.is_record(ty) => Err(self.unmodelled(span, "atomic operations on structs")),
            Some(ty) if self.types.scalar(ty).is_some() => self.dereference(pointer, span),
            _ => Err(self.error(
                span,
                format!("this must point at a number or a pointer, but is {}", self.show(pointer.ty)),
            )),
        }
    }

    /// An argument as a value of type `ty` that can be used inside an update.
    fn atomic_operand(
        &mut self,
        mut value: Expr,
        passing: Passing,
        ty: TypeId,
        steps: &mut Vec<Expr>,
    ) -> Parsed<Expr> {
        if passing == Passing::ByPointer {
            value = self.scalar_behind(value).and_then(|place| self.value(place))?;
        }
        let span = value.span;
        let value = self.cast(value, ty, span)?;
        Ok(self.hold(value, steps))
    }

    fn deliver(&mut self, pointer: Expr, value: Expr, span: Span) -> Parsed<Expr> {
        let target = self.scalar_behind(pointer)?;
        self.require_modifiable(&target)?;
        let value = self.cast(value, target.ty, span)?;
        Ok(self.convert(assign(target, value, span), TypeId::VOID))
    }

    fn atomic_access(
        &mut self,
        atomic: Atomic,
        name: Name,
        target: Expr,
        rest: &mut Vec<Expr>,
        steps: &mut Vec<Expr>,
    ) -> Parsed<Expr> {
        let (ty, span) = (self.types.unqualified(target.ty), self.since(name.span));
        let current = Expr::new(ExprKind::Current, ty, target.span);
        match atomic {
            Atomic::Load(Passing::ByPointer) => {
                let ([destination], value) = (self.take_arguments(name, rest, 1)?, self.value(target)?);
                self.deliver(destination, value, span)
            }
            Atomic::Load(_) | Atomic::Fence | Atomic::IsLockFree => self.value(target),
            Atomic::Store(passing) => {
                let [value] = self.take_arguments(name, rest, 1)?;
                let value = self.atomic_operand(value, passing, ty, steps)?;
                Ok(self.convert(assign(target, value, span), TypeId::VOID))
            }
            Atomic::Clear { .. } => {
                let zero = self.convert(int(0, TypeId::INT, span), ty);
                Ok(self.convert(assign(target, zero, span), TypeId::VOID))
            }
            Atomic::TestAndSet => {
                Ok(self.convert(update(target, int(1, ty, span), true, span), TypeId::BOOL))
            }
            Atomic::Exchange(passing) => {
                let [value] = self.take_arguments(name, rest, 2)?;
                let old = update(target, self.atomic_operand(value, passing, ty, steps)?, true, span);
                if passing == Passing::Direct {
                    return Ok(old);
                }
                let [destination] = self.take_arguments(name, rest, 1)?;
                self.deliver(destination, old, span)
            }
            Atomic::Fetch { op, gives_old } => {
                if self.types.scalar(ty).is_some_and(|scalar| scalar.is_float()) {
                    return Err(self.error(target.span, "this must point at an integer or a pointer"));
                }
                let [value] = self.take_arguments(name, rest, 1)?;
                let value = self.atomic_operand(value, Passing::Direct, TypeId::ULONG, steps)?;
                let mut value =
                    self.arithmetic(op.unwrap_or(BinaryOp::And), current, value, TypeId::ULONG, span);
                if op.is_none() {
                    value =
                        Expr::new(ExprKind::Unary(UnaryOp::Complement, Box::new(value)), TypeId::ULONG, span);
                }
                Ok(update(target, self.convert(value, ty), gives_old, span))
            }
            Atomic::CompareAndSwap { gives_old } => {
                let [expected, desired] = self.take_arguments(name, rest, 0)?;
                let expected = self.atomic_operand(expected, Passing::Direct, ty, steps)?;
                let desired = self.atomic_operand(desired, Passing::Direct, ty, steps)?;
                let old = self.swap_if_equal(target, &expected, desired, span)?;
                Ok(if gives_old { old } else { self.convert(equal(old, expected, span), TypeId::BOOL) })
            }
            Atomic::CompareExchange(passing) => {
                let [slot, desired] = self.take_arguments(name, rest, 3)?;
                let slot = self.hold(slot, steps);
                let expected = self.atomic_operand(slot.clone(), Passing::ByPointer, ty, steps)?;
                let desired = self.atomic_operand(desired, passing, ty, steps)?;
                let old = self.swap_if_equal(target, &expected, desired, span)?;
                let old = self.hold(old, steps);
                let failure =
                    sequence(vec![self.deliver(slot, old.clone(), span)?], int(0, TypeId::INT, span));
                let swapped =
                    self.choose(equal(old, expected, span), int(1, TypeId::INT, span), failure, span)?;
                Ok(self.convert(swapped, TypeId::BOOL))
            }
        }
    }

    /// Gives the old value.
    fn swap_if_equal(&mut self, target: Expr, expected: &Expr, desired: Expr, span: Span) -> Parsed<Expr> {
        let current = Expr::new(ExprKind::Current, expected.ty, target.span);
        let value = self.choose(equal(current.clone(), expected.clone(), span), desired, current, span)?;
        Ok(update(target, self.convert(value, expected.ty), true, span))
    }
}
