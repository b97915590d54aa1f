//! Function calls, also of functions that were never declared.

use std::rc::Rc;

use super::convert::int;
use super::entity::Entity;
use super::fold::bit_function;
use super::scope::{Meaning, Space};
use super::suggest::did_you_mean;
use super::{Failed, Name, Parsed, Parser};
use crate::hir::{Expr, ExprKind};
use crate::lex::Punct;
use crate::preprocess::Prototype;
use crate::source::Span;
use crate::types::{IntKind, Qualifiers, Signature, TypeId, TypeKind};

/// How a type in a native's prototype is passed, judged by its words, since its header may not be included.
fn rough_type(text: &str) -> TypeId {
    let has =
        |wanted: &str| text.split_whitespace().any(|word| wanted.split(' ').any(|wanted| wanted == word));
    let (signed, unsigned) = match () {
        () if text.contains(['*', '[']) => return TypeId::VOID_POINTER,
        () if has("double") => return if has("long") { TypeId::LONG_DOUBLE } else { TypeId::DOUBLE },
        () if has("float") => return TypeId::FLOAT,
        () if has("void") => return TypeId::VOID,
        () if has("long ssize_t off_t time_t clock_t intmax_t size_t uint64_t") => {
            (IntKind::Long, IntKind::UnsignedLong)
        }
        () if has("short uint16_t") => (IntKind::Short, IntKind::UnsignedShort),
        () => (IntKind::Int, IntKind::UnsignedInt),
    };
    if has("unsigned size_t uint16_t uint32_t uint64_t") { unsigned } else { signed }.id()
}

/// gcc knows the standard functions even when they are undeclared, so their results are not cut to `int`.
fn rough_signature(prototype: Prototype) -> Signature {
    let (head, list) = prototype.text.split_once('(').unwrap_or_default();
    let list = list.strip_suffix(')').unwrap_or(list);
    let returns = rough_type(head.strip_suffix(prototype.name()).unwrap_or(head));
    let prototyped =
        matches!(prototype.header, "builtin.h" | "math.h" | "string.h") && !list.contains(['(', '.']);
    let parameters = list.split(',').map(rough_type).filter(|&ty| prototyped && ty != TypeId::VOID);
    Signature { returns, parameters: parameters.collect(), variadic: false, prototyped }
}

impl Parser<'_> {
    /// A name with no meaning that is followed by `(`.
    pub(super) fn call_of_undeclared(&mut self, name: Name) -> Parsed<Expr> {
        let text = self.text(name.symbol);
        if let Some(result) = self.builtin(name) {
            return result;
        }
        if text.starts_with("__builtin_") {
            let library_name = text.trim_start_matches("__builtin_");
            let prototype = self.linker.prototype(text).or_else(|| self.linker.prototype(library_name));
            let prototype = prototype.ok_or_else(|| self.unmodelled(name.span, text))?;
            return Ok(self.library_function(prototype, name.span));
        }
        let prototype = self.linker.prototype(text);
        if !self.entities.contains_key(&name.symbol) {
            if self.function.name.is_none()
                || matches!(text, "assert" | "static_assert" | "offsetof" | "va_start" | "va_arg" | "va_end")
            {
                return Err(self.undeclared(name));
            }
            let hint = self.missing_header(text).unwrap_or_else(|| self.similar_function(text));
            self.warn(name.span, format!("implicit declaration of function '{text}'{hint}"));
            let assumed = Signature {
                returns: TypeId::INT,
                parameters: Vec::new(),
                variadic: false,
                prototyped: false,
            };
            let ty = self.function_type(prototype.map_or(assumed, rough_signature));
            self.entities.insert(name.symbol, Entity { implicit: true, ..Entity::new(ty, name.span) });
        }
        self.entity_place(name)
    }

    fn similar_function(&mut self, text: &str) -> String {
        self.guesses_left = self.guesses_left.saturating_sub(1);
        let names = self.scopes.visible(Space::Ordinary).take_while(|_| self.guesses_left > 0);
        let entities = names.filter(|(_, meaning)| matches!(meaning, Meaning::Entity));
        did_you_mean(text, &mut entities.map(|(symbol, _)| self.text(symbol)))
    }

    fn function_type(&mut self, mut signature: Signature) -> TypeId {
        for parameter in signature.parameters.iter_mut().filter(|ty| **ty == TypeId::VOID_POINTER) {
            let anything = self.types.qualified(TypeId::VOID, Qualifiers::CONST);
            *parameter = self.types.pointer_to(anything);
        }
        self.types.intern(TypeKind::Function(Rc::new(signature)))
    }

    /// The address of a native, whatever this unit has declared.
    fn library_function(&mut self, prototype: Prototype, span: Span) -> Expr {
        let ty = self.function_type(rough_signature(prototype));
        let id = self.linker.mention_function(prototype.name(), ty, span, false);
        Expr::new(ExprKind::Function(id), self.types.pointer_to(ty), span)
    }

    /// The values up to the `)` that matches `open`.
    pub(super) fn arguments(&mut self, open: Span) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.at(Punct::RightParen) || !arguments.is_empty() {
            arguments.push(self.assignment_value()?);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.close(Punct::RightParen, open).map(|_| arguments)
    }

    pub(super) fn call(&mut self, callee: Expr, open: Span, start: Span) -> Parsed<Expr> {
        let callee = self.value(callee)?;
        if self.types.pointee(callee.ty).is_none_or(|target| self.types.signature(target).is_none()) {
            let message = format!(
                "{} has the type {}, so it cannot be called",
                self.quote(callee.span),
                self.show(callee.ty)
            );
            return Err(self.error(callee.span, message));
        }
        let arguments = self.arguments(open)?;
        self.checked_call(callee, arguments, self.since(start))
    }

    pub(super) fn checked_call(&mut self, callee: Expr, arguments: Vec<Expr>, span: Span) -> Parsed<Expr> {
        let signature =
            self.types.pointee(callee.ty).and_then(|target| self.types.signature(target)).cloned();
        let signature = signature.ok_or_else(|| self.error(callee.span, "this is not a function"))?;
        let (given, wanted) = (arguments.len(), signature.parameters.len());
        if signature.prototyped && (given < wanted || given > wanted && !signature.variadic) {
            return Err(self.wrong_count(&callee, &signature, &arguments, span));
        }
        let mut converted = Vec::new();
        for (index, argument) in arguments.into_iter().enumerate() {
            self.require_value(&argument)?;
            let destination =
                |parser: &Parser<'_>| format!("parameter {} of {}", index + 1, parser.callee_name(&callee));
            converted.push(match signature.parameters.get(index) {
                Some(&ty) => self.coerce(argument, ty, &destination)?,
                None => {
                    let ty = self.promoted_argument(argument.ty);
                    self.convert(argument, ty)
                }
            });
        }
        let returns = signature.returns;
        if !self.types.is_void(returns) && !self.is_complete(returns) {
            return Err(self.error(span, format!("this call returns {}", self.show_incomplete(returns))));
        }
        if let (ExprKind::Function(id), [argument]) = (&callee.kind, &converted[..])
            && let (Some(value), Some(scalar)) =
                (self.literal_integer(argument), self.types.scalar(argument.ty))
            && let Some(result) =
                bit_function(&self.linker.function(*id).name, value as u64, 8 * u32::from(scalar.size()))
            && let Some(result_scalar) = self.types.integer(returns).map(IntKind::scalar)
        {
            return Ok(int(result_scalar.wrap(result.into()), returns, span));
        }
        self.calls += 1;
        Ok(Expr::new(ExprKind::Call { callee: Box::new(callee), arguments: converted }, returns, span))
    }

    fn callee_name(&self, callee: &Expr) -> String {
        match callee.kind {
            ExprKind::Function(id) => format!("'{}'", self.linker.function(id).name),
            _ => self.quote(callee.span),
        }
    }

    fn wrong_count(
        &mut self,
        callee: &Expr,
        signature: &Signature,
        arguments: &[Expr],
        call: Span,
    ) -> Failed {
        let (given, wanted) = (arguments.len(), signature.parameters.len());
        let (amount, span) = arguments.get(wanted).map_or(("few", call), |extra| ("many", extra.span));
        let least = if signature.variadic { "at least " } else { "" };
        let name = self.callee_name(callee);
        self.error(
            span,
            format!("too {amount} arguments: {name} takes {least}{wanted}, but is given {given}"),
        );
        match callee.kind {
            ExprKind::Function(id) => self.note(self.linker.function(id).span, "it is declared here"),
            _ => Failed,
        }
    }
}
