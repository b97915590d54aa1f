//! The first half of a declaration: storage class, qualifiers and the base type.

use super::attribute::Attributes;
use super::declarator::Naming;
use super::keyword::{Basic, Keyword, Storage};
use super::scope::Meaning;
use super::{Failed, Parsed, Parser};
use crate::hir::ExprKind;
use crate::lex::{Punct, TokenKind};
use crate::source::Span;
use crate::types::{IntKind, Length, Member, Qualifiers, TypeId, TypeKind};

#[derive(Clone, Copy, Debug)]
pub(super) struct Specifiers {
    pub ty: TypeId,
    pub storage: Option<Storage>,
    pub thread_local: bool,
    pub inline: bool,
    /// `__auto_type`: `ty` holds only the qualifiers.
    pub inferred: bool,
    /// No type was written, so it is `int`.
    pub defaulted: bool,
    /// The type is a struct, union or enum whose body was written here.
    pub has_body: bool,
    pub attributes: Attributes,
    pub span: Span,
}

fn combine(words: &mut [Basic]) -> Option<TypeId> {
    use Basic::*;
    words.sort_unstable();
    let (sign, rest) = match &*words {
        [sign @ (Signed | Unsigned), rest @ ..] => (Some(*sign), rest),
        rest => (None, rest),
    };
    let (signed, unsigned) = match (rest, sign) {
        ([Void], None) => return Some(TypeId::VOID),
        ([Bool], None) => return Some(TypeId::BOOL),
        ([Char], None) => return Some(TypeId::CHAR),
        ([Float], None) => return Some(TypeId::FLOAT),
        ([Double], None) => return Some(TypeId::DOUBLE),
        ([Long, Double], None) => return Some(TypeId::LONG_DOUBLE),
        ([Char], _) => (IntKind::SignedChar, IntKind::UnsignedChar),
        ([Short] | [Short, Int], _) => (IntKind::Short, IntKind::UnsignedShort),
        ([] | [Int], _) => (IntKind::Int, IntKind::UnsignedInt),
        ([Long] | [Long, Int], _) => (IntKind::Long, IntKind::UnsignedLong),
        ([Long, Long] | [Long, Long, Int], _) => (IntKind::LongLong, IntKind::UnsignedLongLong),
        _ => return None,
    };
    Some(if sign == Some(Unsigned) { unsigned } else { signed }.id())
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut found = Specifiers {
            ty: TypeId::INT,
            storage: None,
            thread_local: false,
            inline: false,
            inferred: false,
            defaulted: false,
            has_body: false,
            attributes: Attributes::default(),
            span: self.peek().span,
        };
        let (mut words, mut whole, mut qualifiers) = (Vec::new(), None, Qualifiers::NONE);
        loop {
            let token = self.peek();
            let has_type = whole.is_some() || !words.is_empty();
            let is_atomic_type = self.keyword() == Some(Keyword::Qualifier(Qualifiers::ATOMIC))
                && self.peek_ahead(1).is(Punct::LeftParen);
            match self.keyword() {
                // The `;` after a struct's body was forgotten. The caller says so.
                Some(Keyword::Basic(_) | Keyword::Struct | Keyword::Union | Keyword::Enum)
                    if found.has_body =>
                {
                    break;
                }
                Some(Keyword::Storage(_)) if found.has_body && self.starts_new_line() => break,
                Some(Keyword::Basic(word)) if whole.is_none() => words.push(word),
                Some(Keyword::Qualifier(qualifier)) if !is_atomic_type => {
                    qualifiers = qualifiers.with(qualifier)
                }
                Some(Keyword::Storage(storage)) => {
                    if found.storage.replace(storage).is_some() {
                        self.error(token.span, "a declaration can have only one storage class");
                    }
                }
                Some(Keyword::ThreadLocal) => found.thread_local = true,
                Some(Keyword::Inline) => found.inline = true,
                Some(Keyword::Noreturn) => found.attributes.noreturn = true,
                Some(Keyword::Extension) => {}
                Some(Keyword::Attribute) => {
                    self.attributes(&mut found.attributes)?;
                    continue;
                }
                Some(Keyword::Alignas) => {
                    found.attributes.align = found.attributes.align.max(self.nested(Self::alignas)?);
                    continue;
                }
                Some(Keyword::Unmodelled) => {
                    self.unmodelled(token.span, &format!("'{}'", token.spelling(self.symbols)));
                    whole = Some(TypeId::ERROR);
                }
                Some(Keyword::Basic(_)) if whole == Some(TypeId::ERROR) => {}
                Some(keyword) if keyword.starts_type() => {
                    if has_type {
                        return Err(self.error(token.span, "this declaration already has a type"));
                    }
                    whole = Some(self.nested(|parser| parser.whole_type(keyword, &mut found))?);
                    continue;
                }
                None if !has_type => match (self.typedef_named(token), self.name_of(token)) {
                    (Some(ty), _) => whole = Some(ty),
                    (None, Some(name)) if self.looks_like_unknown_type(0) => {
                        whole = Some(self.unknown_type(name))
                    }
                    _ => break,
                },
                _ => break,
            }
            self.advance();
        }
        found.span = self.since(found.span);
        found.defaulted = whole.is_none() && words.is_empty();
        let ty = whole.or_else(|| combine(&mut words)).unwrap_or_else(|| {
            self.error(found.span, "these words do not make a type together");
            TypeId::ERROR
        });
        found.ty = self.types.qualified(ty, qualifiers);
        Ok(found)
    }

    /// Whether the token `distance` ahead is an undeclared name followed by what could be a declarator.
    pub(super) fn looks_like_unknown_type(&self, distance: usize) -> bool {
        let Some(name) = self.name_of(self.peek_ahead(distance)) else { return false };
        let next = self.peek_ahead(distance + 1);
        let declarator_follows = match next.kind {
            TokenKind::Identifier(_) => {
                self.keyword_of(next).is_none_or(|word| matches!(word, Keyword::Qualifier(_)))
            }
            _ => next.is(Punct::Star),
        };
        declarator_follows && matches!(self.meaning(name.symbol), None | Some(Meaning::Unknown))
    }

    /// A type specifier that combines with no other.
    fn whole_type(&mut self, keyword: Keyword, found: &mut Specifiers) -> Parsed<TypeId> {
        self.advance();
        match keyword {
            Keyword::Struct | Keyword::Union => self.record_specifier(keyword, &mut found.has_body),
            Keyword::Enum => self.enum_specifier(&mut found.has_body),
            Keyword::VaList => Ok(self.va_list_type()),
            Keyword::AutoType => {
                found.inferred = true;
                Ok(TypeId::INT)
            }
            _ => {
                let open = self.expect(Punct::LeftParen)?;
                let ty = if self.starts_type(self.peek()) {
                    self.type_name()?
                } else {
                    self.unevaluated(Self::expression)?.ty
                };
                self.close(Punct::RightParen, open)?;
                Ok(if keyword == Keyword::Typeof { ty } else { self.types.qualified(ty, Qualifiers::ATOMIC) })
            }
        }
    }

    fn alignas(&mut self) -> Parsed<Option<u64>> {
        self.advance();
        let open = self.expect(Punct::LeftParen)?;
        let align = if self.starts_type(self.peek()) {
            let ty = self.type_name()?;
            Some(self.types.align(ty))
        } else {
            self.alignment()?
        };
        self.close(Punct::RightParen, open)?;
        Ok(align)
    }

    /// type-name: specifiers abstract-declarator
    pub(super) fn type_name(&mut self) -> Parsed<TypeId> {
        if let Some(name) = self.name_of(self.peek()).filter(|_| !self.starts_type(self.peek())) {
            self.unknown_type(name);
            return Err(Failed);
        }
        if !self.starts_type(self.peek()) {
            return Err(self.expected("a type"));
        }
        let specifiers = self.specifiers()?;
        if specifiers.storage.is_some() || specifiers.inferred {
            return Err(self.error(specifiers.span, "only a type can be written here"));
        }
        let ty = self.declarator(&specifiers, Naming::Abstract)?.ty;
        self.sound(ty)
    }

    /// The System V `va_list`: an array of one 24-byte struct.
    pub(super) fn va_list_type(&mut self) -> TypeId {
        if let Some(ty) = self.linker.va_list {
            return ty;
        }
        let member = |(name, ty, offset): (&str, TypeId, u64)| Member {
            name: Some(name.into()),
            ty,
            offset,
            bits: None,
            span: Span::default(),
        };
        let id = self.types.new_record(Some("__va_list_tag".into()), false);
        let record = self.types.record_mut(id);
        let members = [
            ("gp_offset", TypeId::UINT, 0),
            ("fp_offset", TypeId::UINT, 4),
            ("overflow_arg_area", TypeId::VOID_POINTER, 8),
            ("reg_save_area", TypeId::VOID_POINTER, 16),
        ];
        record.members = members.map(member).into();
        (record.size, record.align, record.complete) = (24, 8, true);
        let element = self.types.intern(TypeKind::Record(id));
        *self.linker.va_list.insert(self.types.array_of(element, Length::Fixed(1)))
    }

    /// static-assertion: `_Static_assert` `(` constant [`,` string] `)` `;`
    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        self.advance();
        let open = self.expect(Punct::LeftParen)?;
        let (value, span) = self.integer_constant("a static assertion")?;
        let mut message = String::from("static assertion failed");
        if self.eat(Punct::Comma)
            && let ExprKind::Global(text) = self.string_literal()?.kind
        {
            let bytes = self.initial_bytes(text, 0, self.linker.global(text).size - 1);
            message = format!("{message}: {}", String::from_utf8_lossy(&bytes));
        }
        self.close(Punct::RightParen, open)?;
        if value == 0 {
            self.error(span, message);
        }
        self.semicolon("the static assertion")
    }
}
