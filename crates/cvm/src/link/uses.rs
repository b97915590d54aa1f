//! Which functions and variables the program really uses.

use std::collections::{BTreeSet, VecDeque};

use super::{Linker, Strength};
use crate::hir::{Body, Expr, ExprKind, FunctionId, Stmt, Symbol};
use crate::source::Span;

impl Linker {
    /// Where each symbol is first used. As under gcc, a `static` function that nothing uses counts for nothing.
    pub(super) fn first_uses(&self) -> Vec<(Symbol, Span)> {
        let mut uses = Uses::default();
        let mut roots: Vec<FunctionId> = self.external_functions.values().copied().collect();
        roots.sort_unstable();
        uses.waiting = roots
            .into_iter()
            .filter(|&id| self.defined.get(&Symbol::Function(id)) == Some(&Strength::Strong))
            .collect();
        for global in &self.globals {
            global.relocations.iter().for_each(|relocation| uses.add(relocation.target, global.span));
        }
        while let Some(id) = uses.waiting.pop_front() {
            if let Body::Defined(definition) = &self.function(id).body {
                uses.visit_statements(&definition.body);
            }
        }
        uses.first
    }
}

#[derive(Default)]
struct Uses {
    seen: BTreeSet<Symbol>,
    first: Vec<(Symbol, Span)>,
    waiting: VecDeque<FunctionId>,
}

impl Uses {
    fn add(&mut self, symbol: Symbol, span: Span) {
        if self.seen.insert(symbol) {
            self.first.push((symbol, span));
            if let Symbol::Function(id) = symbol {
                self.waiting.push_back(id);
            }
        }
    }

    fn visit_statements(&mut self, body: &[Stmt]) {
        for stmt in body {
            match (stmt, stmt.operand()) {
                (Stmt::Block { body, .. }, _) => self.visit_statements(body),
                (_, Some(operand)) => self.visit(operand),
                _ => {}
            }
        }
    }

    fn visit(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Function(id) => self.add(Symbol::Function(*id), expr.span),
            ExprKind::Global(id) => self.add(Symbol::Global(*id), expr.span),
            ExprKind::Block { body, .. } => self.visit_statements(body),
            _ => {}
        }
        expr.for_each_operand(|operand| self.visit(operand));
    }
}
