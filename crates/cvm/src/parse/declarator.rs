//! The second half of a declaration: the name, and the pointers, arrays and parameter lists around it.

use std::rc::Rc;

use super::attribute::Attributes;
use super::convert::sequence;
use super::keyword::{Keyword, Storage};
use super::scope::Meaning;
use super::specifier::Specifiers;
use super::{Failed, Name, Parsed, Parser};
use crate::hir::{Expr, LocalId};
use crate::lex::Punct;
use crate::limits::{MAX_OBJECT_BYTES, MAX_TYPE_PARTS};
use crate::source::Span;
use crate::types::{Length, Qualifiers, Signature, TypeId, TypeKind};

/// Stands for a length that was wrong and has been reported.
const FAILED_LENGTH: u64 = u64::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Named,
    Abstract,
    Either,
}

pub(super) struct Declarator {
    pub name: Option<Name>,
    pub ty: TypeId,
    /// With those of the specifiers.
    pub attributes: Attributes,
    /// Present if this declares a function with a parameter list, rather than through a typedef.
    pub parameters: Option<Parameters>,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub span: Span,
}

pub(super) struct Parameters {
    pub list: Vec<Parameter>,
    pub variadic: bool,
    pub prototyped: bool,
    /// The position after the `(`.
    pub position: usize,
}

enum Derivation {
    Pointer(Qualifiers),
    Array(Length),
    Function(Parameters),
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let start = self.peek().span;
        let mut found =
            Declarator { name: None, ty: specifiers.ty, attributes: specifiers.attributes, parameters: None };
        let mut derivations = Vec::new();
        self.derivations(naming, &mut found, &mut derivations)?;
        if self.keyword() == Some(Keyword::Asm) && !self.starts_new_line() {
            return Err(self.unmodelled(self.peek().span, "assembler names"));
        }
        self.attributes(&mut found.attributes)?;
        let span = found.name.map_or(self.since(start), |name| name.span);
        if found.attributes.refused {
            found.ty = TypeId::ERROR;
        }
        for derivation in derivations.into_iter().rev() {
            found.ty = self.derive(found.ty, &derivation, span).unwrap_or(TypeId::ERROR);
            found.parameters = if let Derivation::Function(list) = derivation { Some(list) } else { None };
        }
        Ok(found)
    }

    /// declarator: (`*` qualifiers)* (name | `(` declarator `)`) (`[` length `]` | `(` parameters `)`)*
    ///
    /// Lists the derivations from the name outwards.
    fn derivations(
        &mut self,
        naming: Naming,
        found: &mut Declarator,
        into: &mut Vec<Derivation>,
    ) -> Parsed<()> {
        let mut pointers = Vec::new();
        self.attributes(&mut found.attributes)?;
        while self.eat(Punct::Star) {
            pointers.push(Derivation::Pointer(self.qualifier_list(&mut found.attributes)?));
        }
        if self.at(Punct::LeftParen) && (naming == Naming::Named || self.parenthesised_declarator_follows()) {
            let open = self.advance();
            self.nested(|parser| parser.derivations(naming, found, into))?;
            self.close(Punct::RightParen, open)?;
        } else if naming == Naming::Named {
            found.name = Some(self.expect_name("a name")?);
        } else if naming == Naming::Either {
            found.name = self.eat_name();
        }
        loop {
            let open = self.peek().span;
            if self.eat(Punct::LeftBracket) {
                into.push(Derivation::Array(self.array_length()?));
                self.close(Punct::RightBracket, open)?;
            } else if self.eat(Punct::LeftParen) {
                into.push(Derivation::Function(self.nested(Self::prototype)?));
                self.close(Punct::RightParen, open)?;
            } else {
                break;
            }
        }
        into.extend(pointers.into_iter().rev());
        Ok(())
    }

    /// Tells `(*p)` from the parameter list `(int)`.
    fn parenthesised_declarator_follows(&self) -> bool {
        let mut position = self.position + 1;
        while self.keyword_of(self.token_at(position)) == Some(Keyword::Attribute) {
            position = self.end_of_group(position + 2) + 1;
        }
        let next = self.token_at(position);
        !next.is(Punct::RightParen) && !self.starts_type(next) && self.keyword_of(next).is_none()
    }

    fn qualifier_list(&mut self, attributes: &mut Attributes) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            let Some(Keyword::Qualifier(qualifier)) = self.keyword() else { return Ok(qualifiers) };
            qualifiers = qualifiers.with(qualifier);
            self.advance();
        }
    }

    fn array_length(&mut self) -> Parsed<Length> {
        while let Some(Keyword::Qualifier(_) | Keyword::Storage(Storage::Static)) = self.keyword() {
            self.advance();
        }
        if self.at(Punct::RightBracket) {
            return Ok(Length::Unknown);
        }
        if self.at(Punct::Star) && self.peek_ahead(1).is(Punct::RightBracket) {
            let span = self.advance();
            return Ok(Length::Variable(self.new_local(None, TypeId::ULONG, span)));
        }
        let start = self.position;
        // Carrying on with some length keeps the array's name declared.
        self.given_length().or_else(|failed| {
            self.position = self.end_of_group(start);
            self.spend((self.position - start) as u64)?;
            if self.at(Punct::RightBracket) { Ok(Length::Fixed(FAILED_LENGTH)) } else { Err(failed) }
        })
    }

    fn given_length(&mut self) -> Parsed<Length> {
        let length = self.assignment_value()?;
        let span = length.span;
        if self.types.integer(length.ty).is_none() {
            return Err(
                self.error(span, format!("an array's size must be an integer, not {}", self.show(length.ty)))
            );
        }
        if let Some(count) = self.try_integer(&length) {
            let count =
                u64::try_from(count).map_err(|_| self.error(span, "an array's size cannot be negative"))?;
            return Ok(Length::Fixed(count.min(FAILED_LENGTH - 1)));
        }
        if self.scopes.at_file_scope() {
            return Err(self.error(
                span,
                "outside a function, an array's size must be a constant (use #define or enum)",
            ));
        }
        let length = self.convert(length, TypeId::ULONG);
        let mut assignments = Vec::new();
        let count = self.hold_in_local(length, &mut assignments);
        self.pending_lengths.append(&mut assignments);
        Ok(Length::Variable(count))
    }

    fn derive(&mut self, ty: TypeId, derivation: &Derivation, span: Span) -> Parsed<TypeId> {
        self.sound(ty)?;
        let derived = match derivation {
            Derivation::Pointer(qualifiers) => {
                let pointer = self.types.pointer_to(ty);
                self.types.qualified(pointer, *qualifiers)
            }
            Derivation::Array(Length::Fixed(FAILED_LENGTH)) => return Err(Failed),
            Derivation::Array(length) => self.checked_array(ty, *length, span)?,
            Derivation::Function(parameters) => {
                if matches!(self.types.kind(ty), TypeKind::Array(..) | TypeKind::Function(_)) {
                    return Err(self.error(span, format!("a function cannot return {}", self.show(ty))));
                }
                let returns = self.types.unqualified(ty);
                let mut list = Vec::new();
                for parameter in parameters.list.iter().filter(|_| parameters.prototyped) {
                    list.push(self.types.unqualified(self.sound(parameter.ty)?));
                }
                let Parameters { variadic, prototyped, .. } = *parameters;
                self.types.intern(TypeKind::Function(Rc::new(Signature {
                    returns,
                    parameters: list,
                    variadic,
                    prototyped,
                })))
            }
        };
        self.within_type_limit(derived, span)
    }

    pub(super) fn within_type_limit(&mut self, ty: TypeId, span: Span) -> Parsed<TypeId> {
        if self.types.weight(ty) > MAX_TYPE_PARTS {
            return Err(self.abandon(
                span,
                format!("this type has more than the lab's limit of {MAX_TYPE_PARTS} parts"),
            ));
        }
        Ok(ty)
    }

    pub(super) fn checked_array(&mut self, element: TypeId, length: Length, span: Span) -> Parsed<TypeId> {
        if !self.is_complete(element) {
            return Err(self
                .error(span, format!("an array's elements cannot have {}", self.show_incomplete(element))));
        }
        if let Length::Fixed(count) = length
            && count.saturating_mul(self.types.size(element).unwrap_or(1).max(1)) > MAX_OBJECT_BYTES
        {
            return Err(self.too_large(span));
        }
        Ok(self.types.array_of(element, length))
    }

    pub(super) fn too_large(&mut self, span: Span) -> Failed {
        self.error(
            span,
            format!("this is too large: the lab's limit for a type is {} GiB", MAX_OBJECT_BYTES >> 30),
        )
    }

    /// A parameter list whose names, and whatever their array lengths need, are forgotten at its end.
    fn prototype(&mut self) -> Parsed<Parameters> {
        let lengths = self.pending_lengths.len();
        let parameters = self.with_scratch_locals(|parser| parser.scoped(|parser| parser.parameters(false)));
        self.pending_lengths.truncate(lengths);
        parameters
    }

    /// parameters: nothing | `void` | names | parameter (`,` parameter)* [`,` `...`]
    ///
    /// In a `definition` the first locals have been set aside for them.
    pub(super) fn parameters(&mut self, definition: bool) -> Parsed<Parameters> {
        let mut found =
            Parameters { list: Vec::new(), variadic: false, prototyped: false, position: self.position };
        if self.at(Punct::RightParen) {
            return Ok(found);
        }
        if self.old_style_names_follow() {
            while let Some(name) = self.eat_name() {
                found.list.push(Parameter { name: Some(name), ty: TypeId::INT, span: name.span });
                self.eat(Punct::Comma);
            }
            return Ok(found);
        }
        found.prototyped = true;
        loop {
            let parameter = self.parameter()?;
            if self.types.is_void(parameter.ty) {
                if found.list.is_empty() && parameter.name.is_none() && self.at(Punct::RightParen) {
                    return Ok(found);
                }
                return Err(self.error(parameter.span, "a parameter cannot have the type 'void'"));
            }
            let local = match definition {
                true => LocalId(found.list.len() as u32),
                false => self.new_local(None, parameter.ty, parameter.span),
            };
            self.bind_parameter(local, parameter);
            found.list.push(parameter);
            if !self.eat(Punct::Comma) {
                return Ok(found);
            }
            if self.eat(Punct::Ellipsis) {
                return Ok(Parameters { variadic: true, ..found });
            }
        }
    }

    pub(super) fn bind_parameter(&mut self, local: LocalId, parameter: Parameter) {
        let described = self.describe_local(parameter.name, parameter.ty, parameter.span);
        if let Some(slot) = self.function.definition.locals.get_mut(local.index()) {
            *slot = described;
            if let Some(name) = parameter.name {
                self.declare(name, Meaning::Local(local));
            }
        }
    }

    fn old_style_names_follow(&self) -> bool {
        let mut position = self.position;
        while self.name_of(self.token_at(position)).is_some() && !self.starts_type(self.token_at(position)) {
            if !self.token_at(position + 1).is(Punct::Comma) {
                return self.token_at(position + 1).is(Punct::RightParen);
            }
            position += 2;
        }
        false
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let start = self.position;
        if self.peek().identifier().is_none() {
            return Err(self.expected("a parameter's type"));
        }
        let mut specifiers = self.specifiers()?;
        if self.position == start {
            let name = self.name_of(self.peek()).ok_or_else(|| self.expected("a parameter's type"))?;
            self.error(name.span, format!("the parameter '{}' needs a type", self.text(name.symbol)));
            specifiers.ty = TypeId::ERROR;
        }
        if specifiers.storage.is_some_and(|storage| storage != Storage::Register) || specifiers.inferred {
            self.error(specifiers.span, "a parameter can have only a type, and 'register'");
        }
        let Declarator { name, ty, .. } = self.declarator(&specifiers, Naming::Either)?;
        let span = name.map_or(self.since(specifiers.span), |name| name.span);
        Ok(Parameter { name, ty: self.decayed(ty), span })
    }

    /// Prefixes `value` with the array lengths met since there were `mark` of them.
    pub(super) fn after_lengths(&mut self, mark: usize, value: Expr) -> Expr {
        sequence(self.take_lengths(mark), value)
    }

    pub(super) fn take_lengths(&mut self, mark: usize) -> Vec<Expr> {
        self.pending_lengths.split_off(mark.min(self.pending_lengths.len()))
    }
}
