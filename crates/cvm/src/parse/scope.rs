//! What each name means at this point of the unit.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// By symbol, then by space: the index in `entries` of the innermost binding.
    innermost: Vec<[Option<u32>; 2]>,
    /// The bindings of all open scopes, outermost first.
    entries: Vec<Entry>,
    depth: usize,
}

struct Entry {
    space: Space,
    symbol: Symbol,
    binding: Binding,
    hides: Option<u32>,
}

impl Scopes {
    pub(super) fn at_file_scope(&self) -> bool {
        self.depth == 0
    }

    pub(super) fn enter(&mut self) {
        self.depth += 1;
    }

    pub(super) fn leave(&mut self) {
        while let Some(entry) = self.entries.pop_if(|entry| entry.binding.depth == self.depth) {
            self.innermost[entry.symbol.index()][entry.space as usize] = entry.hides;
        }
        self.depth -= 1;
    }

    pub(super) fn find(&self, space: Space, symbol: Symbol) -> Option<Binding> {
        let index = self.innermost.get(symbol.index())?[space as usize]?;
        Some(self.entries[index as usize].binding)
    }

    pub(super) fn find_innermost(&self, space: Space, symbol: Symbol) -> Option<Binding> {
        self.find(space, symbol).filter(|binding| binding.depth == self.depth)
    }

    pub(super) fn bind(&mut self, space: Space, name: Name, meaning: Meaning) {
        let Name { symbol, span } = name;
        if self.innermost.len() <= symbol.index() {
            self.innermost.resize(symbol.index() + 1, [None; 2]);
        }
        let hides = self.innermost[symbol.index()][space as usize].replace(self.entries.len() as u32);
        self.entries.push(Entry {
            space,
            symbol,
            binding: Binding { meaning, span, depth: self.depth },
            hides,
        });
    }

    pub(super) fn visible(&self, space: Space) -> impl Iterator<Item = (Symbol, Meaning)> {
        let entries = self
            .innermost
            .iter()
            .filter_map(move |spaces| self.entries.get(spaces[space as usize]? as usize));
        entries.map(|entry| (entry.symbol, entry.binding.meaning))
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
