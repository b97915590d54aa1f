//! Whether control can reach the end of a function.

use super::Parser;
use crate::hir::{Expr, ExprKind, Stmt};

/// Lists the statements in order, with those of blocks and of whole-statement `({ ... })` in line.
fn flatten<'a>(body: &'a [Stmt], into: &mut Vec<&'a Stmt>) {
    for stmt in body {
        if let Stmt::Block { body, .. } | Stmt::Expr(Expr { kind: ExprKind::Block { body, .. }, .. }) = stmt {
            flatten(body, into);
        }
        into.push(stmt);
    }
}

impl Parser<'_> {
    pub(super) fn can_reach_end(&self) -> bool {
        let mut statements = Vec::new();
        flatten(&self.function.definition.body, &mut statements);
        let mut positions = vec![None; self.function.definition.labels.len()];
        for (position, stmt) in statements.iter().enumerate() {
            if let Stmt::Label(label) = stmt {
                positions[label.index()] = Some(position);
            }
        }
        let (mut seen, mut waiting) = (vec![false; statements.len()], vec![0]);
        while let Some(position) = waiting.pop() {
            let Some(&stmt) = statements.get(position) else { return true };
            if std::mem::replace(&mut seen[position], true) {
                continue;
            }
            let falls_through = match stmt {
                Stmt::Return { .. } => false,
                Stmt::Expr(value) => !self.never_finishes(value),
                Stmt::Goto(target) => {
                    waiting.extend(positions[target.index()]);
                    false
                }
                Stmt::Branch { condition, when, target } => {
                    let jumps = if let ExprKind::Int(value) = condition.kind {
                        Some((value != 0) == *when)
                    } else {
                        None
                    };
                    waiting.extend(positions[target.index()].filter(|_| jumps != Some(false)));
                    jumps != Some(true)
                }
                Stmt::Switch { cases, default, .. } => {
                    let targets = cases.iter().map(|case| case.target).chain([*default]);
                    waiting.extend(targets.filter_map(|target| positions[target.index()]));
                    false
                }
                _ => true,
            };
            waiting.extend(falls_through.then_some(position + 1));
        }
        false
    }

    fn never_finishes(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Trap(_) => true,
            ExprKind::Call { callee, .. } => {
                matches!(callee.kind, ExprKind::Function(id) if self.linker.is_noreturn(id))
            }
            ExprKind::Convert(inner) | ExprKind::Block { value: inner, .. } => self.never_finishes(inner),
            ExprKind::Sequence(items) => items.iter().any(|item| self.never_finishes(item)),
            ExprKind::Conditional { then, otherwise, .. } => {
                self.never_finishes(then) && self.never_finishes(otherwise)
            }
            _ => false,
        }
    }
}
