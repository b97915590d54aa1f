//! Expressions that compute a value.
//!
//! Each method may be told which register is `wanted`, and gives the one that holds the result. It writes
//! to `wanted` only as its last act, since that may be a variable the expression reads.

use super::function::Generator;
use crate::bytecode::{Op, Reg, Test};
use crate::hir::{BinaryOp, CompareOp, Expr, ExprKind, ScopeId, Stmt, UnaryOp};
use crate::machine::narrow;
use crate::program::address_of;
use crate::types::{Scalar, TypeId};

impl Generator<'_, '_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Reg {
        self.evaluate(expr, None)
    }

    pub(super) fn value_into(&mut self, expr: &Expr, dst: Reg) {
        let mark = self.next;
        let src = self.evaluate(expr, Some(dst));
        if src != dst {
            self.emit(Op::Move { dst, src }, expr.span);
        }
        self.next = mark;
    }

    pub(super) fn discard(&mut self, expr: &Expr) {
        let mark = self.next;
        match &expr.kind {
            ExprKind::Int(_) => {}
            ExprKind::Convert(operand) if self.unit.types.is_void(expr.ty) => self.discard(operand),
            ExprKind::Sequence(items) => items.iter().for_each(|item| self.discard(item)),
            ExprKind::Update { target, value, atomic, .. } => _ = self.update(target, value, false, *atomic),
            _ => _ = self.value(expr),
        }
        self.next = mark;
    }

    pub(super) fn constant(&self, expr: &Expr) -> Option<u64> {
        match &expr.kind {
            ExprKind::Int(value) => Some(*value),
            ExprKind::Convert(operand) if !self.scalar(expr.ty).is_float() => {
                Some(narrow(self.scalar(expr.ty), self.constant(operand)?))
            }
            _ => None,
        }
    }

    pub(super) fn evaluate(&mut self, expr: &Expr, wanted: Option<Reg>) -> Reg {
        use ExprKind::*;
        match &expr.kind {
            Int(value) => self.literal(*value, expr, wanted),
            Float(value) => self.literal(value.to_bits(), expr, wanted),
            Function(id) => self.literal(address_of(*id), expr, wanted),
            Local(_) | Global(_) | Deref(_) | Member { .. } => self.address_of(expr, wanted),
            AddressOf(place) => self.address_of(place, wanted),
            Load(place) => self.load(place, wanted),
            Convert(operand) => self.convert(operand, expr, wanted),
            Unary(op, operand) => self.unary(*op, operand, expr, wanted),
            Binary(op, left, right) => self.binary(*op, left, right, expr, wanted),
            Compare(op, left, right) => self.compare(*op, left, right, expr, wanted),
            Offset { pointer, index, scale } => self.offset(pointer, index, *scale as u64, expr, wanted),
            And(..) | Or(..) => self.logical(expr, wanted),
            Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, wanted)
            }
            Sequence(items) => self.sequence(items, wanted),
            Assign { target, value } => self.assign(target, value),
            Update { target, value, gives_old, atomic } => self.update(target, value, *gives_old, *atomic),
            Current => *self.current.last().expect("`Current` is inside an `Update`"),
            Initialise { local, parts } => self.initialise(*local, parts),
            Call { callee, arguments } => self.call(callee, arguments, expr, wanted),
            Block { scope, body, value } => self.statement_expression(*scope, body, value),
            VaStart(list) => self.start_arguments(list),
            VaArg(list) => self.next_argument(list, expr),
            Alloca(size) => self.alloca(size, expr),
            Overflows { op, left, right, fits } => self.overflows(*op, [left, right], *fits, expr),
            Trap(message) => {
                self.emit(Op::Trap { message: self.code.traps.len() as u32 }, expr.span);
                self.code.traps.push(message);
                self.literal(0, expr, wanted)
            }
        }
    }

    fn literal(&mut self, value: u64, expr: &Expr, wanted: Option<Reg>) -> Reg {
        let dst = self.result(self.next, wanted);
        self.emit(Op::Const { dst, value }, expr.span);
        dst
    }

    fn convert(&mut self, operand: &Expr, expr: &Expr, wanted: Option<Reg>) -> Reg {
        if let Some(value) = self.constant(expr) {
            return self.literal(value, expr, wanted);
        }
        let (from, to) = (self.scalar(operand.ty), self.scalar(expr.ty));
        if self.unit.types.is_void(expr.ty) || keeps_bits(from, to) {
            return self.evaluate(operand, wanted);
        }
        let mark = self.next;
        let src = self.value(operand);
        let dst = self.result(mark, wanted);
        let floating = from.is_float() || to.is_float();
        self.emit(
            if floating { Op::Convert { from, to, dst, src } } else { Op::Narrow { to, dst, src } },
            expr.span,
        );
        dst
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr, expr: &Expr, wanted: Option<Reg>) -> Reg {
        let (mark, ty) = (self.next, self.scalar(expr.ty));
        let a = if op == UnaryOp::Not { self.truth(operand) } else { self.value(operand) };
        let zero = (op == UnaryOp::Not).then(|| self.literal(0, expr, None));
        let dst = self.result(mark, wanted);
        let op = match (op, zero) {
            (_, Some(b)) => Op::Compare { test: Test::NOT_EQUAL.is(false), dst, a, b },
            (UnaryOp::Negate, _) => Op::Negate { ty, dst, src: a },
            _ => Op::IntegerConst { op: BinaryOp::Xor, ty, dst, a, value: narrow(ty, u64::MAX) },
        };
        self.emit(op, expr.span);
        dst
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, expr: &Expr, wanted: Option<Reg>) -> Reg {
        let (mark, ty) = (self.next, self.scalar(expr.ty));
        let a = self.value(left);
        if let Some(value) = self.constant(right) {
            let dst = self.result(mark, wanted);
            self.emit(Op::IntegerConst { op, ty, dst, a, value }, expr.span);
            return dst;
        }
        let b = self.value(right);
        let dst = self.result(mark, wanted);
        let op =
            if ty.is_float() { Op::Float { op, ty, dst, a, b } } else { Op::Integer { op, ty, dst, a, b } };
        self.emit(op, expr.span);
        dst
    }

    fn compare(&mut self, op: CompareOp, left: &Expr, right: &Expr, expr: &Expr, wanted: Option<Reg>) -> Reg {
        let (mark, ty) = (self.next, self.scalar(left.ty));
        let (a, b) = (self.value(left), self.value(right));
        let dst = self.result(mark, wanted);
        let op = match ty.is_float() {
            true => Op::CompareFloat { op, dst, a, b },
            false => Op::Compare { test: Test::new(op, ty), dst, a, b },
        };
        self.emit(op, expr.span);
        dst
    }

    fn offset(&mut self, pointer: &Expr, index: &Expr, scale: u64, expr: &Expr, wanted: Option<Reg>) -> Reg {
        let mark = self.next;
        let a = self.value(pointer);
        if let Some(index) = self.constant(index) {
            let dst = self.result(mark, wanted);
            self.emit(Op::Offset { dst, a, value: index.wrapping_mul(scale) }, expr.span);
            return dst;
        }
        let b = self.value(index);
        let dst = self.result(mark, wanted);
        self.emit(Op::Index { dst, a, b, scale }, expr.span);
        dst
    }

    fn logical(&mut self, expr: &Expr, wanted: Option<Reg>) -> Reg {
        let (otherwise, end) = (self.label(), self.label());
        self.branch(expr, false, otherwise);
        let dst = self.literal(1, expr, wanted);
        self.jump(end, expr.span);
        self.bind(otherwise);
        self.literal(0, expr, Some(dst));
        self.bind(end);
        dst
    }

    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, wanted: Option<Reg>) -> Reg {
        let (second, end) = (self.label(), self.label());
        self.branch(condition, false, second);
        let dst = self.result(self.next, wanted);
        self.value_into(then, dst);
        self.jump(end, then.span);
        self.bind(second);
        self.value_into(otherwise, dst);
        self.bind(end);
        dst
    }

    fn sequence(&mut self, items: &[Expr], wanted: Option<Reg>) -> Reg {
        let (last, others) = items.split_last().expect("a sequence is never empty");
        others.iter().for_each(|item| self.discard(item));
        self.evaluate(last, wanted)
    }

    fn statement_expression(&mut self, scope: ScopeId, body: &[Stmt], value: &Expr) -> Reg {
        // A struct has to be copied out before the block's objects end.
        let copy = self.is_aggregate(value.ty).then(|| self.buffer(self.size(value.ty), value.span));
        self.block(scope, |this| {
            this.statements(body);
            match copy {
                Some(copy) => this.copy_into(copy, value),
                None => this.value(value),
            }
        })
    }

    fn alloca(&mut self, size: &Expr, expr: &Expr) -> Reg {
        self.mark_alloca();
        let (size, dst) = (self.value(size), self.temporary());
        self.emit(Op::Alloca { dst, size }, expr.span);
        dst
    }

    fn overflows(&mut self, op: BinaryOp, operands: [&Expr; 2], fits: TypeId, expr: &Expr) -> Reg {
        let signed = operands.map(|operand| self.scalar(operand.ty).is_signed());
        let [a, b] = operands.map(|operand| self.value(operand));
        let dst = self.temporary();
        self.emit(Op::Overflows { op, signed, fits: self.scalar(fits), dst, a, b }, expr.span);
        dst
    }
}

/// Whether a conversion leaves a register as it is.
fn keeps_bits(from: Scalar, to: Scalar) -> bool {
    match (from, to) {
        _ if from == to => true,
        (Scalar::F32, Scalar::F64) => true,
        _ if from.is_float() || to.is_float() || to == Scalar::Bool => false,
        (Scalar::Bool, _) | (_, Scalar::I64 | Scalar::U64) => true,
        _ => from.size() < to.size() && (to.is_signed() || !from.is_signed()),
    }
}
