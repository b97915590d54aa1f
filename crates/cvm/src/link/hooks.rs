//! Functions with the `constructor` or `destructor` attribute, arranged by statements at the top of `main`.

use std::rc::Rc;

use super::Linker;
use crate::diagnostic::Reports;
use crate::hir::{Body, Expr, ExprKind, FunctionId, Stmt, Symbol};
use crate::source::Span;
use crate::types::{Signature, TypeId, TypeKind, Types};

/// Destructors sort first: they are passed to `atexit` before any constructor can add to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hook {
    Destructor,
    Constructor,
}

impl Linker {
    pub(crate) fn add_hook(&mut self, hook: Hook, function: FunctionId, priority: u16) {
        self.hooks.insert((hook, function), priority);
    }

    fn address(&self, id: FunctionId, types: &mut Types, span: Span) -> Expr {
        Expr::new(ExprKind::Function(id), types.pointer_to(self.function(id).ty), span)
    }

    pub(super) fn install_hooks(&mut self, main: FunctionId, types: &mut Types, reports: &mut Reports) {
        if self.hooks.is_empty() {
            return;
        }
        let mut hooks: Vec<_> = self
            .hooks
            .iter()
            .map(|(&(hook, id), &priority)| (hook, priority, self.function(id).span, id))
            .collect();
        hooks.sort_unstable();
        let mut statements = Vec::new();
        for (hook, _, span, id) in hooks {
            let address = self.address(id, types, span);
            let (callee, arguments) = if hook == Hook::Constructor {
                (id, Vec::new())
            } else {
                let signature = Signature {
                    returns: TypeId::INT,
                    parameters: Vec::new(),
                    variadic: false,
                    prototyped: false,
                };
                let ty = types.intern(TypeKind::Function(Rc::new(signature)));
                (self.mention_function("atexit", ty, span, false), vec![address])
            };
            let returns =
                types.signature(self.function(callee).ty).map_or(TypeId::VOID, |signature| signature.returns);
            let call = ExprKind::Call { callee: Box::new(self.address(callee, types, span)), arguments };
            statements.extend([Stmt::Step(span), Stmt::Expr(Expr::new(call, returns, span))]);
        }
        if let Body::Defined(definition) = &mut self.functions[main.index()].body {
            definition.body.splice(..0, statements);
        }
        if let Some((_, span)) =
            self.first_uses().into_iter().find(|&(symbol, _)| symbol == Symbol::Function(main))
        {
            reports.error(
                span,
                "the lab does not model calling 'main' in a program with constructors or destructors",
            );
        }
    }
}
