//! Declarations of typedefs, functions and variables, in a file or in a block.

use super::attribute::Attributes;
use super::convert::assign;
use super::declarator::{Declarator, Naming};
use super::entity::Entity;
use super::keyword::{Keyword, Storage};
use super::scope::Meaning;
use super::specifier::Specifiers;
use super::{Failed, Name, Parsed, Parser};
use crate::hir::{self, Global, GlobalKind, LocalId, Stmt};
use crate::lex::{Punct, TokenKind};
use crate::link::{Hook, Strength};
use crate::types::{Length, TypeId, TypeKind};

/// What reading a token for a second time costs.
const REREAD_WORK: u64 = 256;

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        let token = self.peek();
        match self.keyword() {
            Some(Keyword::Asm) => Err(self.unmodelled(token.span, "inline assembly")),
            Some(Keyword::Storage(Storage::Extern))
                if matches!(self.peek_ahead(1).kind, TokenKind::String(_)) =>
            {
                Err(self.abandon(token.span, "'extern \"C\"' is C++, and the lab does not model C++"))
            }
            Some(keyword) if !keyword.starts_declaration() && keyword != Keyword::Extension => {
                let message = format!(
                    "'{}' is outside any function; is there a '}}' too many above?",
                    token.spelling(self.symbols)
                );
                Err(self.abandon(token.span, message))
            }
            None if token.is(Punct::RightBrace) => {
                self.error(token.span, "this '}' has no opening bracket");
                self.advance();
                Ok(())
            }
            None if token.identifier().is_none() && !token.is(Punct::Star) => {
                Err(self.expected("a declaration"))
            }
            _ => self.declaration(),
        }
    }

    pub(super) fn starts_declaration(&self) -> bool {
        let mut distance = 0;
        while self.keyword_of(self.peek_ahead(distance)) == Some(Keyword::Extension) {
            distance += 1;
        }
        let token = self.peek_ahead(distance);
        self.keyword_of(token).is_some_and(Keyword::starts_declaration)
            || self.typedef_named(token).is_some()
            || self.looks_like_unknown_type(distance)
    }

    /// declaration: specifiers [declarator [`=` initialiser] (`,` ...)*] `;` | function-definition
    pub(super) fn declaration(&mut self) -> Parsed<()> {
        while self.eat_keyword(Keyword::Extension) {}
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let (first_statement, lengths) = (self.function.definition.body.len(), self.pending_lengths.len());
        let specifiers = self.specifiers()?;
        if self.eat(Punct::Semicolon) {
            let is_tag = matches!(self.types.kind(specifiers.ty), TypeKind::Record(_) | TypeKind::Enum(_));
            if !is_tag && !specifiers.defaulted && specifiers.ty != TypeId::ERROR {
                self.warn(specifiers.span, "this declares nothing");
            }
            return Ok(());
        }
        let next_declaration_follows = self.typedef_named(self.peek()).is_some() && self.starts_new_line();
        if specifiers.has_body && (self.keyword().is_some() || self.at_end() || next_declaration_follows) {
            _ = self.semicolon(&format!("the definition of {}", self.show(specifiers.ty)));
            return Ok(());
        }
        for index in 0.. {
            let declarator = self.declarator(&specifiers, Naming::Named)?;
            let name = declarator.name.ok_or(Failed)?;
            if specifiers.defaulted {
                self.warn(
                    name.span,
                    format!("'{}' is declared with no type, so C assumes 'int'", self.text(name.symbol)),
                );
            }
            if index == 0 && self.function_body_follows(&declarator) {
                return self.function_definition(&specifiers, name, declarator);
            }
            self.run_pending_lengths(lengths);
            self.declare_one(&specifiers, name, &declarator)?;
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        let span = self.since(specifiers.span);
        let body = &mut self.function.definition.body;
        if body[first_statement..].iter().any(|stmt| stmt.operand().is_some()) {
            body.insert(first_statement, Stmt::Step(span));
        }
        self.semicolon("the declaration")
    }

    pub(super) fn run_pending_lengths(&mut self, mark: usize) {
        for length in self.pending_lengths.split_off(mark.min(self.pending_lengths.len())) {
            self.emit(Stmt::Expr(length));
        }
    }

    fn function_body_follows(&self, declarator: &Declarator) -> bool {
        declarator.parameters.as_ref().is_some_and(|parameters| {
            let old_style =
                !parameters.prototyped && !parameters.list.is_empty() && self.scopes.at_file_scope();
            self.at(Punct::LeftBrace) || old_style && self.starts_declaration()
        })
    }

    fn declare_one(&mut self, specifiers: &Specifiers, name: Name, declarator: &Declarator) -> Parsed<()> {
        let Declarator { ty, attributes, .. } = *declarator;
        let is_function = self.types.signature(ty).is_some() || declarator.parameters.is_some();
        let at_file_scope = self.scopes.at_file_scope();
        let is_local =
            !at_file_scope && !matches!(specifiers.storage, Some(Storage::Static | Storage::Extern));
        let start = self.position;
        let result = if specifiers.storage == Some(Storage::Typedef) {
            let ty = self.types.aliased(ty, self.text(name.symbol).into(), attributes.align);
            self.declare(name, Meaning::Typedef(ty));
            self.forbid_initialiser("a typedef")
        } else if is_function {
            self.declare_function(specifiers, name, declarator);
            self.forbid_initialiser("a function")
        } else if is_local {
            self.local_variable(specifiers, name, ty, attributes)
        } else {
            let ty = self.static_type(specifiers, name, ty).unwrap_or(TypeId::ERROR);
            if at_file_scope || specifiers.storage == Some(Storage::Extern) {
                self.linked_variable(specifiers, name, ty, attributes)
            } else {
                self.static_local(specifiers, name, ty, attributes)
            }
        };
        result.or_else(|_| self.skip_initialiser(start))
    }

    fn forbid_initialiser(&mut self, what: &str) -> Parsed<()> {
        if self.at(Punct::Assign) {
            return Err(self.error(self.peek().span, format!("{what} cannot have an initialiser")));
        }
        Ok(())
    }

    pub(super) fn declare_function(&mut self, specifiers: &Specifiers, name: Name, declarator: &Declarator) {
        let internal = specifiers.storage == Some(Storage::Static);
        if internal && !self.scopes.at_file_scope() {
            self.error(name.span, "a function declared inside another cannot be 'static'");
        }
        let entity = Entity {
            internal,
            noreturn: declarator.attributes.noreturn,
            weak: declarator.attributes.weak,
            only_inline: specifiers.inline && specifiers.storage != Some(Storage::Extern),
            ..Entity::new(declarator.ty, name.span)
        };
        self.declare_entity(name, entity, true);
        let Attributes { constructor, destructor, .. } = declarator.attributes;
        for (hook, priority) in [(Hook::Constructor, constructor), (Hook::Destructor, destructor)] {
            if let Some(priority) = priority
                && let Ok(id) = self.function_id(name.symbol)
            {
                self.linker.add_hook(hook, id, priority);
            }
        }
    }

    pub(super) fn require_complete(&mut self, name: Name, ty: TypeId) -> Parsed<()> {
        if self.is_complete(self.sound(ty)?) {
            return Ok(());
        }
        let problem = match self.types.kind(ty) {
            TypeKind::Array(..) => "needs a size or an initialiser".to_owned(),
            TypeKind::Void => "cannot have the type 'void'".to_owned(),
            _ => format!("has {}", self.show_incomplete(ty)),
        };
        Err(self.error(name.span, format!("'{}' {problem}", self.text(name.symbol))))
    }

    /// Checks a type that an initialiser may still complete, and reads the `=` if there is one.
    fn starts_initialiser(&mut self, name: Name, ty: TypeId) -> Parsed<bool> {
        let initialised = self.eat(Punct::Assign);
        if !(initialised && self.is_array(ty)) {
            self.require_complete(name, ty)?;
        }
        Ok(initialised)
    }

    /// The type of a variable that lasts for the whole run.
    fn static_type(&mut self, specifiers: &Specifiers, name: Name, mut ty: TypeId) -> Parsed<TypeId> {
        if matches!(specifiers.storage, Some(Storage::Auto | Storage::Register)) {
            self.error(specifiers.span, "a variable outside any function cannot be 'auto' or 'register'");
        }
        if specifiers.inferred {
            let start = self.position;
            let value = self.expect(Punct::Assign).and_then(|_| self.assignment_value());
            // The initialiser is read twice, which would double with each level of nesting.
            self.spend(REREAD_WORK * (self.position - start) as u64)?;
            self.position = start;
            ty = self.types.qualified(value?.ty, self.types.qualifiers(ty));
        }
        let mut element = ty;
        while let TypeKind::Array(inner, length) = *self.types.kind(element) {
            if matches!(length, Length::Variable(_)) {
                return Err(
                    self.error(name.span, "the size of a 'static' or 'extern' array must be a constant")
                );
            }
            element = inner;
        }
        Ok(ty)
    }

    fn linked_variable(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        ty: TypeId,
        attributes: Attributes,
    ) -> Parsed<()> {
        let is_extern = specifiers.storage == Some(Storage::Extern);
        let entity = Entity {
            internal: specifiers.storage == Some(Storage::Static),
            thread_local: specifiers.thread_local,
            align: attributes.align,
            weak: attributes.weak,
            tentative: (!is_extern && !self.at(Punct::Assign)).then_some(name.span),
            ..Entity::new(ty, name.span)
        };
        self.declare_entity(name, entity, is_extern);
        if !self.scopes.at_file_scope() {
            return self.forbid_initialiser("an 'extern' variable inside a function");
        }
        if !self.at(Punct::Assign) {
            return Ok(());
        }
        let mut entity = self.entities[&name.symbol].clone();
        let defined = self.starts_initialiser(name, entity.ty).and_then(|_| {
            let strength = self.start_definition(name)?;
            let mut global = self.describe_entity(name.symbol, &entity, name.span);
            self.static_initialiser(&mut global)?;
            Ok((global, strength))
        });
        entity.ty = defined.as_ref().map_or(TypeId::ERROR, |(global, _)| global.ty);
        self.entities.entry(name.symbol).and_modify(|stored| stored.ty = entity.ty);
        let (global, strength) = defined?;
        if let hir::Symbol::Global(id) = self.link_entity(name.symbol)? {
            self.linker.define_global(id, global, strength);
        }
        Ok(())
    }

    fn static_local(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        ty: TypeId,
        attributes: Attributes,
    ) -> Parsed<()> {
        let global = self.describe_global(self.text(name.symbol), GlobalKind::StaticLocal, ty, name.span);
        let align = global.align.max(attributes.align.unwrap_or(1));
        let mut global = Global { align, thread_local: specifiers.thread_local, ..global };
        let id = self.linker.mention_global(global.clone());
        self.declare(name, Meaning::StaticLocal(id));
        self.function.definition.scopes[self.function.scope.index()].statics.push(id);
        let result = match self.starts_initialiser(name, ty) {
            Ok(true) => self.static_initialiser(&mut global),
            other => other.map(drop),
        };
        if result.is_err() {
            global.ty = TypeId::ERROR;
        }
        self.linker.define_global(id, global, Strength::Strong);
        result
    }

    fn local_variable(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        ty: TypeId,
        attributes: Attributes,
    ) -> Parsed<()> {
        if specifiers.thread_local {
            self.error(name.span, "a thread-local variable inside a function must also be 'static'");
        }
        // An inferred variable is not in scope in its own initialiser.
        let inferred =
            specifiers.inferred.then(|| self.expect(Punct::Assign).and_then(|_| self.assignment_value()));
        let ty = match &inferred {
            Some(Ok(value)) => self.types.qualified(value.ty, self.types.qualifiers(ty)),
            Some(Err(Failed)) => TypeId::ERROR,
            None => ty,
        };
        let local = self.new_local(Some(name), ty, name.span);
        let align = &mut self.function.definition.locals[local.index()].align;
        *align = attributes.align.unwrap_or(1).max(*align);
        self.declare(name, Meaning::Local(local));
        let initialised =
            self.starts_initialiser(name, ty).inspect_err(|_| self.retype_local(local, TypeId::ERROR))?;
        let is_variable_length = self.is_complete(ty) && self.types.size(ty).is_none();
        let size = if is_variable_length { Some(self.size_of(ty, name.span)?) } else { None };
        self.emit(Stmt::Declare { local, size });
        if is_variable_length {
            self.raise_barrier("the scope of a variable-length array");
        }
        if let Some(value) = inferred {
            let assignment = assign(self.local_place(local, name.span), value?, name.span);
            self.emit(Stmt::Expr(assignment));
        } else if initialised {
            let initialisation = self.local_initialiser(local).inspect_err(|_| {
                if !self.is_complete(ty) {
                    self.retype_local(local, TypeId::ERROR);
                }
            })?;
            self.emit(Stmt::Expr(initialisation));
        }
        attributes.cleanup.map_or(Ok(()), |function| self.add_cleanup(local, function))
    }

    pub(super) fn retype_local(&mut self, local: LocalId, ty: TypeId) {
        self.function.definition.locals[local.index()].ty = ty;
    }
}
