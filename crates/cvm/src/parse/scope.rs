//! What each name means at this point of the unit.

use std::collections::BTreeMap;

use super::keyword::Keyword;
use super::{Name, Parsed, Parser};
use crate::hir::{GlobalId, LocalId};
use crate::lex::{Symbol, Token};
use crate::source::Span;
use crate::types::TypeId;

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Local(LocalId),
    StaticLocal(GlobalId),
    /// The function or file-scope variable of this name.
    Entity,
    Constant(i128, TypeId),
    Typedef(TypeId),
    Tag(TypeId),
    /// Already reported as undeclared.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Space {
    Ordinary,
    Tag,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    pub meaning: Meaning,
    pub span: Span,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Scopes {
    /// Innermost last.
    bindings: BTreeMap<(Space, Symbol), Vec<Binding>>,
    /// What each open scope other than the file's has bound.
    open: Vec<Vec<(Space, Symbol)>>,
}

impl Scopes {
    pub(super) fn at_file_scope(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn enter(&mut self) {
        self.open.push(Vec::new());
    }

    pub(super) fn leave(&mut self) {
        for key in self.open.pop().unwrap_or_default() {
            self.bindings.get_mut(&key).and_then(Vec::pop);
        }
    }

    pub(super) fn find(&self, space: Space, symbol: Symbol) -> Option<Binding> {
        self.bindings.get(&(space, symbol))?.last().copied()
    }

    pub(super) fn find_innermost(&self, space: Space, symbol: Symbol) -> Option<Binding> {
        self.find(space, symbol).filter(|binding| binding.depth == self.open.len())
    }

    pub(super) fn bind(&mut self, space: Space, name: Name, meaning: Meaning) {
        let binding = Binding { meaning, span: name.span, depth: self.open.len() };
        self.bindings.entry((space, name.symbol)).or_default().push(binding);
        if let Some(scope) = self.open.last_mut() {
            scope.push((space, name.symbol));
        }
    }

    pub(super) fn visible(&self, space: Space) -> impl Iterator<Item = (Symbol, Meaning)> {
        let bindings = self.bindings.iter().filter(move |((own, _), _)| *own == space);
        bindings.filter_map(|(&(_, symbol), stack)| Some((symbol, stack.last()?.meaning)))
    }
}

impl Parser<'_> {
    pub(super) fn meaning(&self, symbol: Symbol) -> Option<Meaning> {
        self.scopes.find(Space::Ordinary, symbol).map(|binding| binding.meaning)
    }

    /// Binds a name that may be declared only once in a scope.
    pub(super) fn declare(&mut self, name: Name, meaning: Meaning) {
        if let Some(earlier) = self.scopes.find_innermost(Space::Ordinary, name.symbol) {
            match (earlier.meaning, meaning) {
                (Meaning::Unknown, _) | (Meaning::Entity, Meaning::Entity) => {}
                (Meaning::Typedef(old), Meaning::Typedef(new)) if self.compatible(old, new) => {}
                _ => {
                    self.error(name.span, format!("redefinition of '{}'", self.text(name.symbol)));
                    self.note(earlier.span, "it was first declared here");
                }
            }
        }
        self.scopes.bind(Space::Ordinary, name, meaning);
    }

    pub(super) fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.enter();
        let result = rule(self);
        self.scopes.leave();
        result
    }

    pub(super) fn typedef_named(&self, token: Token) -> Option<TypeId> {
        match self.meaning(token.identifier()?)? {
            Meaning::Typedef(ty) => Some(ty),
            _ => None,
        }
    }

    pub(super) fn starts_type(&self, token: Token) -> bool {
        self.keyword_of(token).is_some_and(Keyword::starts_type) || self.typedef_named(token).is_some()
    }
}
