//! Statements, blocks and conditional jumps.

use super::function::{Generator, Label};
use crate::bytecode::{Op, Reg, SwitchTable, Test};
use crate::hir::{Case, Expr, ExprKind, LabelId, LocalId, ScopeId, Stmt, UnaryOp};
use crate::source::Span;
use crate::types::Scalar;

impl Generator<'_, '_> {
    pub(super) fn statements(&mut self, body: &[Stmt]) {
        for statement in body {
            self.self_contained(|this| this.statement(statement));
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Step(span) => {
                self.fresh = None;
                self.emit(Op::Statement { file: span.file }, *span);
            }
            Stmt::Expr(expr) => self.discard(expr),
            Stmt::Declare { local, size } => self.declare(*local, size.as_ref()),
            Stmt::Block { scope, body } => self.block(*scope, |this| this.statements(body)),
            Stmt::Label(label) => {
                self.pristine = false;
                self.bind(Label(label.0));
            }
            Stmt::Goto(label) => {
                let span = self.code.spans.last().copied().unwrap_or_default();
                let target = self.route(*label, span);
                self.jump(target, span);
            }
            Stmt::Branch { condition, when, target } => self.test(condition, *when, *target),
            Stmt::Switch { value, cases, default } => self.switch(value, cases, *default),
            Stmt::Return { value, span } => self.leave(value.as_ref(), *span),
        }
    }

    pub(super) fn block<T>(&mut self, scope: ScopeId, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, shown) = (self.scope, self.code.locals.len());
        self.change_scope(scope);
        self.show_statics();
        let pristine = std::mem::replace(&mut self.pristine, true);
        let result = inside(self);
        self.pristine &= pristine;
        let end = self.here();
        for local in &mut self.code.locals[shown..] {
            local.visible.end = local.visible.end.min(end);
        }
        self.change_scope(outer);
        result
    }

    fn declare(&mut self, id: LocalId, size: Option<&Expr>) {
        let (local, register) = (self.local(id), id.0 as Reg);
        let op = match size {
            Some(size) => Some(Op::Array { dst: register, size: self.value(size) }),
            None if !self.in_memory(local) => Some(Op::Undefine { dst: register }),
            None => (!self.pristine).then(|| Op::Forget { base: register, size: self.size(local.ty) }),
        };
        if let Some(op) = op {
            self.emit(op, local.span);
        }
        self.show(id);
        self.fresh = Some(id);
    }

    fn leave(&mut self, value: Option<&Expr>, span: Span) {
        let op = match value {
            None => Op::ReturnNothing,
            Some(value) if self.unit.types.is_void(value.ty) => {
                self.discard(value);
                Op::ReturnNothing
            }
            Some(value) if self.is_aggregate(value.ty) => {
                Op::ReturnRecord { src: self.private_record(value), size: self.size(value.ty) }
            }
            Some(value) => Op::Return { src: self.value(value) },
        };
        self.emit(op, span);
    }

    fn switch(&mut self, value: &Expr, cases: &[Case], default: LabelId) {
        let src = self.value(value);
        let bias = u64::from(self.scalar(value.ty).is_signed()) << 63;
        let cases = (cases.iter())
            .map(|case| {
                (case.low as u64 ^ bias, case.high as u64 ^ bias, self.route(case.target, value.span).0)
            })
            .collect();
        let default = self.route(default, value.span).0;
        self.emit(Op::Switch { src, table: self.code.switches.len() as u32 }, value.span);
        self.code.switches.push(SwitchTable { bias, cases, default });
    }

    fn test(&mut self, condition: &Expr, when: bool, target: LabelId) {
        let source = condition.span;
        let target = self.route(target, source);
        if !self.unit.narrate {
            return self.branch(condition, when, target);
        }
        let stay = self.label();
        self.branch(condition, !when, stay);
        self.emit(Op::Branched { taken: when }, source);
        self.jump(target, source);
        self.bind(stay);
        self.emit(Op::Branched { taken: !when }, source);
    }

    /// Jumps to `target` if the truth of `condition` is `when`.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, target: Label) {
        let (mark, span) = (self.next, condition.span);
        match &condition.kind {
            ExprKind::Int(value) if (*value != 0) == when => self.jump(target, span),
            ExprKind::Int(_) => {}
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch(operand, !when, target),
            ExprKind::Convert(operand) if self.scalar(condition.ty) == Scalar::Bool => {
                self.branch(operand, when, target);
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let decisive = matches!(condition.kind, ExprKind::Or(..));
                let past = self.label();
                self.branch(left, decisive, if decisive == when { target } else { past });
                self.branch(right, when, target);
                self.bind(past);
            }
            ExprKind::Compare(op, left, right) if !self.scalar(left.ty).is_float() => {
                let (test, a) = (Test::new(*op, self.scalar(left.ty)).is(when), self.value(left));
                let op = match self.constant(right) {
                    Some(value) => Op::JumpIfConst { test, a, value, target: target.0 },
                    None => Op::JumpIf { test, a, b: self.value(right), target: target.0 },
                };
                self.emit(op, span);
            }
            _ => {
                let a = self.truth(condition);
                self.emit(
                    Op::JumpIfConst { test: Test::NOT_EQUAL.is(when), a, value: 0, target: target.0 },
                    span,
                );
            }
        }
        self.next = mark;
    }

    /// A register that is zero just when the scalar is, as it is not for `-0.0`.
    pub(super) fn truth(&mut self, expr: &Expr) -> Reg {
        let (src, from) = (self.value(expr), self.scalar(expr.ty));
        if !from.is_float() {
            return src;
        }
        let dst = self.temporary();
        self.emit(Op::Convert { from, to: Scalar::Bool, dst, src }, expr.span);
        dst
    }
}
