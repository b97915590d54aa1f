//! Calls, and reading unnamed arguments.

use super::function::Generator;
use crate::bytecode::{Class, Op, Reg, Shape};
use crate::hir::{Expr, ExprKind};
use crate::types::Scalar;

impl Generator<'_, '_> {
    pub(super) fn call(
        &mut self,
        callee: &Expr,
        arguments: &[Expr],
        expr: &Expr,
        wanted: Option<Reg>,
    ) -> Reg {
        let returns = self.unit.class(expr.ty);
        let parameters = arguments.iter().map(|argument| self.unit.class(argument.ty)).collect();
        let shape = self.unit.shape(Shape { returns, parameters, variadic: false });
        let record = match returns {
            Class::Record { size } => Some(self.buffer(size, expr.span)),
            _ => None,
        };

        let mark = self.next;
        let direct = if let ExprKind::Function(function) = callee.kind { Some(function) } else { None };
        let pointer = if direct.is_some() { 0 } else { self.value(callee) };
        let (first, count) = (self.next as Reg, arguments.len() as u16);
        let registers: Vec<Reg> = arguments.iter().map(|_| self.temporary()).collect();
        // Last to first, as gcc does it.
        for (argument, &register) in arguments.iter().zip(&registers).rev() {
            self.argument(argument, register);
        }
        let dst = self.result(mark, record.or(wanted));
        let op = match direct {
            Some(function) => Op::Call { dst, first, count, shape, function },
            None => Op::CallPointer { dst, first, count, shape, pointer },
        };
        self.emit(op, expr.span);
        dst
    }

    fn argument(&mut self, argument: &Expr, dst: Reg) {
        let is_own_copy = matches!(argument.kind, ExprKind::Call { .. });
        if is_own_copy || !self.is_aggregate(argument.ty) {
            return self.value_into(argument, dst);
        }
        let buffer = self.buffer(self.size(argument.ty), argument.span);
        let src = self.copy_into(buffer, argument);
        self.emit(Op::Move { dst, src }, argument.span);
    }

    pub(super) fn start_arguments(&mut self, list: &Expr) -> Reg {
        let base = self.value(list);
        if let Some(src) = self.code.unnamed_arguments {
            self.emit(Op::Store { ty: Scalar::U64, shared: false, src, base, offset: 0 }, list.span);
        }
        base
    }

    /// Each argument is eight bytes, just as a register held it.
    pub(super) fn next_argument(&mut self, list: &Expr, expr: &Expr) -> Reg {
        let (list, dst) = (self.value(list), self.temporary());
        let ty = Some(self.scalar(expr.ty)).filter(|ty| !ty.is_float()).unwrap_or(Scalar::F64);
        self.emit(Op::NextArgument { dst, list }, expr.span);
        self.emit(Op::Load { ty, shared: false, dst, base: dst, offset: 0 }, expr.span);
        dst
    }
}
