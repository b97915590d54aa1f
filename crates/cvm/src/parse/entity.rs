//! Functions and file-scope variables: merging their declarations, and passing them to the linker.

use super::scope::Meaning;
use super::{Failed, Name, Parsed, Parser};
use crate::hir::{self, Expr, ExprKind, FunctionId, Global, GlobalKind};
use crate::lex::Symbol;
use crate::link::Strength;
use crate::source::Span;
use crate::types::{Length, Qualifiers, TypeId, TypeKind};

/// All that this unit has said about one name with linkage.
#[derive(Clone, Debug)]
pub(super) struct Entity {
    pub ty: TypeId,
    /// The first declaration.
    pub span: Span,
    pub internal: bool,
    pub thread_local: bool,
    pub align: Option<u64>,
    pub noreturn: bool,
    pub weak: bool,
    /// Every declaration so far is `inline` and none is `extern`.
    pub only_inline: bool,
    /// Declared only by being called.
    pub implicit: bool,
    /// A declaration that becomes the definition if no initialiser turns up.
    pub tentative: Option<Span>,
    pub defined: Option<Span>,
    /// Given out at the first use, so that the many unused prototypes cost nothing later.
    pub linked: Option<hir::Symbol>,
}

impl Entity {
    pub(super) fn new(ty: TypeId, span: Span) -> Entity {
        Entity {
            ty,
            span,
            internal: false,
            thread_local: false,
            align: None,
            noreturn: false,
            weak: false,
            only_inline: false,
            implicit: false,
            tentative: None,
            defined: None,
            linked: None,
        }
    }
}

impl Parser<'_> {
    /// Merges a declaration into the earlier ones. One that `inherits_linkage` agrees with an earlier `static`.
    pub(super) fn declare_entity(&mut self, name: Name, mut new: Entity, inherits_linkage: bool) {
        self.declare(name, Meaning::Entity);
        let text = self.text(name.symbol);
        if let Some(old) = self.entities.get(&name.symbol).cloned() {
            let is_function = self.types.signature(new.ty).is_some();
            let returns_void =
                self.types.signature(new.ty).is_some_and(|new| self.types.is_void(new.returns));
            let forgiven =
                old.implicit && is_function && (returns_void || self.linker.prototype(text).is_some());
            let complaint = if !self.compatible(old.ty, new.ty) && !forgiven {
                Some(format!(
                    "conflicting types for '{text}': {} here, but {} before",
                    self.show(new.ty),
                    self.show(old.ty)
                ))
            } else if new.internal && !old.internal {
                Some(format!("'{text}' is 'static' here, but was not before"))
            } else if !new.internal && old.internal && !inherits_linkage {
                Some(format!("'{text}' is not 'static' here, but was before"))
            } else {
                (new.thread_local != old.thread_local)
                    .then(|| format!("only one declaration of '{text}' is thread-local"))
            };
            if let Some(complaint) = complaint {
                self.error(name.span, complaint);
                let implicit =
                    "this call came first, so C assumed a function that returns 'int'; declare it earlier";
                self.note(old.span, if old.implicit { implicit } else { "it was first declared here" });
            } else if new.ty != TypeId::ERROR && old.ty != TypeId::ERROR {
                new = Entity {
                    ty: if forgiven { new.ty } else { self.composite(old.ty, new.ty) },
                    align: old.align.max(new.align),
                    noreturn: old.noreturn || new.noreturn,
                    weak: old.weak || new.weak,
                    only_inline: old.only_inline && new.only_inline,
                    implicit: false,
                    tentative: old.tentative.or(new.tentative),
                    ..old
                };
            }
        }
        self.entities.insert(name.symbol, new);
    }

    pub(super) fn link_entity(&mut self, symbol: Symbol) -> Parsed<hir::Symbol> {
        let entity = self.entities.get(&symbol).ok_or(Failed)?;
        if let Some(linked) = entity.linked {
            return Ok(linked);
        }
        let (name, ty) = (self.text(symbol), self.sound(entity.ty)?);
        let linked = if self.types.signature(ty).is_some() {
            hir::Symbol::Function(self.linker.mention_function(name, ty, entity.span, entity.internal))
        } else {
            let global = self.describe_entity(symbol, entity, entity.span);
            hir::Symbol::Global(self.linker.mention_global(global))
        };
        self.entities.entry(symbol).and_modify(|entity| entity.linked = Some(linked));
        Ok(linked)
    }

    /// The place that the name denotes. A function is what its address points at.
    pub(super) fn entity_place(&mut self, name: Name) -> Parsed<Expr> {
        let linked = self.link_entity(name.symbol)?;
        let entity = &self.entities[&name.symbol];
        let kind = match linked {
            hir::Symbol::Global(id) => ExprKind::Global(id),
            hir::Symbol::Function(id) => {
                if entity.noreturn {
                    self.linker.mark_noreturn(id);
                }
                let address = Expr::new(ExprKind::Function(id), self.types.pointer_to(entity.ty), name.span);
                ExprKind::Deref(Box::new(address))
            }
        };
        Ok(Expr::new(kind, entity.ty, name.span))
    }

    pub(super) fn describe_global(&self, name: &str, kind: GlobalKind, ty: TypeId, span: Span) -> Global {
        Global {
            name: name.into(),
            kind,
            ty,
            size: self.types.size(ty).unwrap_or(0),
            align: self.types.align(ty),
            span,
            read_only: self.types.qualifiers(ty).contains(Qualifiers::CONST)
                && !self.types.qualifiers(ty).contains(Qualifiers::VOLATILE),
            thread_local: false,
            data: Vec::new(),
            relocations: Vec::new(),
        }
    }

    pub(super) fn describe_entity(&self, symbol: Symbol, entity: &Entity, span: Span) -> Global {
        let kind = if entity.internal { GlobalKind::Internal } else { GlobalKind::External };
        let global = self.describe_global(self.text(symbol), kind, entity.ty, span);
        Global {
            align: global.align.max(entity.align.unwrap_or(1)),
            thread_local: entity.thread_local,
            ..global
        }
    }

    /// Records that `name` is being defined, and says how the definition ranks against those of other units.
    pub(super) fn start_definition(&mut self, name: Name) -> Parsed<Strength> {
        let entity = self.entities.get_mut(&name.symbol).ok_or(Failed)?;
        let yields = entity.weak || entity.only_inline || self.sources.is_system(name.span.file);
        if let Some(earlier) = entity.defined.replace(name.span) {
            self.error(name.span, format!("redefinition of '{}'", self.text(name.symbol)));
            return Err(self.note(earlier, "it was first defined here"));
        }
        Ok(if yields { Strength::Weak } else { Strength::Strong })
    }

    pub(super) fn function_id(&mut self, symbol: Symbol) -> Parsed<FunctionId> {
        match self.link_entity(symbol)? {
            hir::Symbol::Function(id) => Ok(id),
            hir::Symbol::Global(_) => Err(Failed),
        }
    }

    /// Turns what is still tentative into definitions, and tells the linker what the library declared.
    pub(super) fn finish_entities(&mut self) {
        let mut tentative: Vec<Name> = Vec::new();
        for (&symbol, entity) in &self.entities {
            if let Some(linked) = entity.linked.filter(|_| self.sources.is_system(entity.span.file)) {
                self.linker.mark_library(linked);
            }
            if let Some(linked) = entity.linked.filter(|_| entity.weak) {
                self.linker.mark_weak(linked);
            }
            tentative.extend(
                entity.tentative.filter(|_| entity.defined.is_none()).map(|span| Name { symbol, span }),
            );
        }
        tentative.sort_unstable_by_key(|name| name.span);
        for name in tentative {
            _ = self.define_as_zero(name);
        }
    }

    fn define_as_zero(&mut self, name: Name) -> Parsed<()> {
        let mut entity = self.entities[&name.symbol].clone();
        if let TypeKind::Array(element, Length::Unknown) = *self.types.kind(entity.ty) {
            self.warn(name.span, format!("'{}' has no size, so it gets one element", self.text(name.symbol)));
            entity.ty = self.types.array_of(element, Length::Fixed(1));
        }
        self.require_complete(name, entity.ty)?;
        let strength = self.start_definition(name)?;
        if let hir::Symbol::Global(id) = self.link_entity(name.symbol)? {
            let global = self.describe_entity(name.symbol, &entity, name.span);
            self.linker.define_global(id, global, strength);
        }
        Ok(())
    }
}
