//! Function definitions, and the locals, scopes and statements gathered while one is parsed.

use std::collections::BTreeSet;

use super::convert::{assign, int, load};
use super::declarator::{Declarator, Naming, Parameter, Parameters};
use super::jump::Jumps;
use super::keyword::Storage;
use super::scope::Meaning;
use super::specifier::Specifiers;
use super::{Failed, Name, Parsed, Parser};
use crate::hir::{Body, Definition, Expr, ExprKind, Function, Local, LocalId, Scope, ScopeId, Stmt};
use crate::lex::{Punct, Symbol};
use crate::source::Span;
use crate::types::TypeId;

pub(super) struct FunctionState {
    pub name: Option<Name>,
    pub returns: TypeId,
    /// Its `body` is the innermost open block.
    pub definition: Definition,
    pub scope: ScopeId,
    pub jumps: Jumps,
    /// Already reported as undeclared in this function.
    pub unknown_names: BTreeSet<Symbol>,
    /// The position after the latest expression statement.
    pub last_expression_end: usize,
    /// Some statement was skipped, so nothing can be said about the flow of control.
    pub has_gaps: bool,
}

impl Default for FunctionState {
    fn default() -> FunctionState {
        FunctionState {
            name: None,
            returns: TypeId::ERROR,
            definition: Definition {
                scopes: vec![Scope { parent: None, statics: Vec::new() }],
                ..Definition::default()
            },
            scope: ScopeId(0),
            jumps: Jumps::default(),
            unknown_names: BTreeSet::new(),
            last_expression_end: 0,
            has_gaps: false,
        }
    }
}

impl Parser<'_> {
    pub(super) fn function_definition(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        mut declarator: Declarator,
    ) -> Parsed<()> {
        if !self.scopes.at_file_scope() {
            let message = "the lab does not model nested functions; is a '}' missing above this one?";
            return Err(self.abandon(name.span, message));
        }
        if specifiers.storage == Some(Storage::Typedef) {
            return Err(self.error(name.span, "a typedef cannot have a body"));
        }
        declarator.ty = self.earlier_prototype(name, &declarator).unwrap_or(declarator.ty);
        self.declare_function(specifiers, name, &declarator);
        let strength = self.start_definition(name);
        let returns =
            self.types.signature(declarator.ty).map_or(TypeId::ERROR, |signature| signature.returns);
        self.function = FunctionState { name: Some(name), returns, ..FunctionState::default() };
        if returns != TypeId::ERROR && !self.types.is_void(returns) && !self.is_complete(returns) {
            self.error(name.span, format!("this function returns {}", self.show_incomplete(returns)));
            self.function.returns = TypeId::ERROR;
        }
        let result = self.scoped(|parser| {
            declarator.parameters.map_or(Ok(()), |parameters| parser.receive_parameters(parameters))?;
            parser.function_body(name)
        });
        let definition = std::mem::take(&mut self.function).definition;
        result?;
        if let (Ok(strength), Ok(id)) = (strength, self.function_id(name.symbol)) {
            let body = Body::Defined(Box::new(definition));
            let function =
                Function { name: self.text(name.symbol).into(), ty: declarator.ty, span: name.span, body };
            self.linker.define_function(id, function, strength);
        }
        Ok(())
    }

    /// gcc lets a prototype stand for the old-style definition that follows it.
    fn earlier_prototype(&self, name: Name, declarator: &Declarator) -> Option<TypeId> {
        let names = declarator.parameters.as_ref().filter(|parameters| !parameters.prototyped)?.list.len();
        let earlier = self.entities.get(&name.symbol)?.ty;
        let (old, new) = (self.types.signature(earlier)?, self.types.signature(declarator.ty)?);
        (old.parameters.len() == names && self.alike(old.returns, new.returns)).then_some(earlier)
    }

    fn receive_parameters(&mut self, mut parameters: Parameters) -> Parsed<()> {
        self.function.definition.parameters = parameters.list.len();
        self.function.definition.variadic = parameters.variadic;
        for parameter in &parameters.list {
            self.new_local(None, parameter.ty, parameter.span);
        }
        if !parameters.prototyped {
            self.old_style_parameters(&parameters.list)?;
        } else if parameters.list.iter().any(|parameter| self.is_variably_modified(parameter.ty)) {
            // The lengths are worked out on entry, so this time they must refer to the real parameters.
            let body = std::mem::replace(&mut self.position, parameters.position);
            let again = self.parameters(true);
            self.position = body;
            parameters = again?;
        } else {
            for (index, &parameter) in parameters.list.iter().enumerate() {
                self.bind_parameter(LocalId(index as u32), parameter);
            }
        }
        self.run_pending_lengths(0);
        for (index, parameter) in parameters.list.iter().enumerate().take(self.function.definition.parameters)
        {
            let local = LocalId(index as u32);
            let ty = self.function.definition.locals[index].ty;
            if parameter.name.is_some_and(|name| self.require_complete(name, ty).is_err()) {
                self.retype_local(local, TypeId::ERROR);
            } else if ty != TypeId::ERROR && !self.is_complete(ty) {
                self.error(parameter.span, format!("this parameter has {}", self.show_incomplete(ty)));
            }
        }
        Ok(())
    }

    /// The declarations between `f(a, b)` and its body.
    fn old_style_parameters(&mut self, names: &[Parameter]) -> Parsed<()> {
        let mut declared = vec![false; names.len()];
        while self.starts_declaration() {
            let specifiers = self.specifiers()?;
            loop {
                let Declarator { name, ty, .. } = self.declarator(&specifiers, Naming::Named)?;
                let name = name.ok_or(Failed)?;
                self.spend(names.len() as u64)?;
                let listed =
                    |listed: &Parameter| listed.name.is_some_and(|listed| listed.symbol == name.symbol);
                let Some(index) = names.iter().position(listed) else {
                    return Err(
                        self.error(name.span, format!("'{}' is not a parameter", self.text(name.symbol)))
                    );
                };
                declared[index] = true;
                let ty = self.decayed(ty);
                self.old_style_parameter(LocalId(index as u32), name, ty);
                if !self.eat(Punct::Comma) {
                    break;
                }
            }
            self.semicolon("the declaration")?;
        }
        for (index, &parameter) in names.iter().enumerate().filter(|&(index, _)| !declared[index]) {
            self.warn(parameter.span, "this parameter is declared with no type, so C assumes 'int'");
            self.bind_parameter(LocalId(index as u32), parameter);
        }
        Ok(())
    }

    /// Callers promote the argument, so a narrower parameter is a local converted from it.
    fn old_style_parameter(&mut self, incoming: LocalId, name: Name, ty: TypeId) {
        let (passed, span) = (self.promoted_argument(ty), name.span);
        let prototype =
            self.function.name.and_then(|own| self.types.signature(self.entities.get(&own.symbol)?.ty));
        let prototyped = prototype.and_then(|signature| signature.parameters.get(incoming.index()));
        if self.alike(*prototyped.unwrap_or(&passed), ty) {
            return self.bind_parameter(incoming, Parameter { name: Some(name), ty, span });
        }
        self.bind_parameter(incoming, Parameter { name: None, ty: passed, span });
        let local = self.new_local(Some(name), ty, span);
        self.declare(name, Meaning::Local(local));
        let value = self.convert(load(self.local_place(incoming, span)), ty);
        self.emit(Stmt::Declare { local, size: None });
        self.emit(Stmt::Expr(assign(self.local_place(local, span), value, span)));
    }

    fn function_body(&mut self, name: Name) -> Parsed<()> {
        let open = self.expect(Punct::LeftBrace)?;
        self.function.jumps.body_start = self.position;
        self.block_items(open)?;
        let span = self.previous();
        self.run_cleanups(0)?;
        let (text, returns) = (self.text(name.symbol), self.function.returns);
        let value = (text == "main" && self.is_integer(returns)).then(|| int(0, returns, span));
        let owes_value = value.is_none() && !self.types.is_void(returns) && returns != TypeId::ERROR;
        if owes_value && !self.function.has_gaps && self.can_reach_end() {
            self.warn(span, format!("'{text}' can reach its end without returning a value"));
        }
        self.finish_labels();
        self.emit(Stmt::Return { value, span });
        Ok(())
    }

    pub(super) fn emit(&mut self, stmt: Stmt) {
        self.function.definition.body.push(stmt);
    }

    pub(super) fn describe_local(&self, name: Option<Name>, ty: TypeId, span: Span) -> Local {
        Local {
            name: name.map(|name| self.text(name.symbol).into()),
            ty,
            align: self.types.align(ty),
            span,
            scope: self.function.scope,
            address_taken: false,
        }
    }

    pub(super) fn new_local(&mut self, name: Option<Name>, ty: TypeId, span: Span) -> LocalId {
        let local = self.describe_local(name, ty, span);
        self.function.definition.locals.push(local);
        LocalId(self.function.definition.locals.len() as u32 - 1)
    }

    pub(super) fn local_place(&self, local: LocalId, span: Span) -> Expr {
        let ty = self.function.definition.locals.get(local.index()).map_or(TypeId::ERROR, |local| local.ty);
        Expr::new(ExprKind::Local(local), ty, span)
    }

    /// Adds to `steps` the storing of `value` in a new temporary.
    pub(super) fn hold_in_local(&mut self, value: Expr, steps: &mut Vec<Expr>) -> LocalId {
        let (local, span) = (self.new_local(None, value.ty, value.span), value.span);
        steps.push(assign(self.local_place(local, span), value, span));
        local
    }

    /// Evaluates `value` once, in `steps`, and gives an expression that can be repeated.
    pub(super) fn hold(&mut self, value: Expr, steps: &mut Vec<Expr>) -> Expr {
        let span = value.span;
        match value.kind {
            ExprKind::Int(_) | ExprKind::Float(_) => value,
            _ if self.types.is_void(value.ty) => {
                steps.push(value);
                int(0, TypeId::VOID, span)
            }
            _ => {
                let local = self.hold_in_local(value, steps);
                load(self.local_place(local, span))
            }
        }
    }

    /// Discards the locals that `rule` makes.
    pub(super) fn with_scratch_locals<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.function.definition.locals.len();
        let result = rule(self);
        self.function.definition.locals.truncate(count);
        result
    }

    /// Runs `rule` in a new block, and gives the block's scope and statements.
    pub(super) fn in_block<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(ScopeId, Vec<Stmt>, T)> {
        let function = &mut self.function;
        let scope = ScopeId(function.definition.scopes.len() as u32);
        let parent = std::mem::replace(&mut function.scope, scope);
        function.definition.scopes.push(Scope { parent: Some(parent), statics: Vec::new() });
        let outer = std::mem::take(&mut function.definition.body);
        let mark = function.jumps.mark();
        let result = self.scoped(rule).and_then(|value| self.run_cleanups(mark.cleanups).map(|()| value));
        self.function.jumps.restore(mark);
        self.function.scope = parent;
        let body = std::mem::replace(&mut self.function.definition.body, outer);
        Ok((scope, body, result?))
    }
}
