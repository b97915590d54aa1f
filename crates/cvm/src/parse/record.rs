//! Struct and union definitions, laid out as gcc lays them out for x86-64.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;

use super::attribute::Attributes;
use super::declarator::Naming;
use super::keyword::Keyword;
use super::scope::{Meaning, Space};
use super::specifier::Specifiers;
use super::suggest::did_you_mean;
use super::{Failed, Name, Parsed, Parser};
use crate::lex::Punct;
use crate::limits::MAX_OBJECT_BYTES;
use crate::source::Span;
use crate::types::{BitField, Length, Member, Qualifiers, RecordId, TypeId, TypeKind};

/// A record with more members than this gets an index of their names.
const MOST_SEARCHED: usize = 32;
/// For each name in an index. Anonymous members can put one name in many.
const INDEX_WORK: u64 = 32;

/// A member as declared, before it has a place.
struct Field {
    name: Option<Rc<str>>,
    ty: TypeId,
    width: Option<u8>,
    attributes: Attributes,
    span: Span,
}

impl Parser<'_> {
    /// Reads what follows `struct`, `union` or `enum` up to any `{`, and finds or makes the type.
    pub(super) fn tagged_type(&mut self, keyword: Keyword, attributes: &mut Attributes) -> Parsed<TypeId> {
        self.attributes(attributes)?;
        let tag = self.eat_name();
        let defines = self.at(Punct::LeftBrace);
        if tag.is_none() && !defines {
            return Err(self.expected("a tag or '{'"));
        }
        let earlier = tag.and_then(|tag| match defines || self.at(Punct::Semicolon) {
            true => self.scopes.find_innermost(Space::Tag, tag.symbol),
            false => self.scopes.find(Space::Tag, tag.symbol),
        });
        if let (Some(tag), Some(earlier)) = (tag, earlier)
            && let Meaning::Tag(ty) = earlier.meaning
        {
            let earlier_keyword = match self.types.kind(ty) {
                TypeKind::Record(id) if self.types.record(*id).is_union => Keyword::Union,
                TypeKind::Record(_) => Keyword::Struct,
                _ => Keyword::Enum,
            };
            if earlier_keyword != keyword {
                self.error(
                    tag.span,
                    format!("'{}' is already the tag of {}", self.text(tag.symbol), self.show(ty)),
                );
            } else if defines && self.is_complete(ty) {
                self.error(tag.span, format!("redefinition of {}", self.show(ty)));
            } else {
                return Ok(ty);
            }
            self.note(earlier.span, "it was first declared here");
            if !defines {
                return Ok(TypeId::ERROR);
            }
        }
        let text = tag.map(|tag| self.text(tag.symbol).into());
        let kind = match keyword {
            Keyword::Enum => TypeKind::Enum(self.types.new_enum(text)),
            _ => TypeKind::Record(self.types.new_record(text, keyword == Keyword::Union)),
        };
        let ty = self.types.intern(kind);
        if let Some(tag) = tag {
            self.scopes.bind(Space::Tag, tag, Meaning::Tag(ty));
        }
        Ok(ty)
    }

    /// record: (`struct` | `union`) [tag] [`{` member-declaration* `}`]
    pub(super) fn record_specifier(&mut self, keyword: Keyword, has_body: &mut bool) -> Parsed<TypeId> {
        let mut attributes = Attributes::default();
        let ty = self.tagged_type(keyword, &mut attributes)?;
        let (&TypeKind::Record(id), true) = (self.types.kind(ty), self.at(Punct::LeftBrace)) else {
            return Ok(ty);
        };
        *has_body = true;
        let open = self.advance();
        let mut fields = Vec::new();
        while !self.at(Punct::RightBrace) && !self.at_end() {
            let start = self.position;
            if self.member_declaration(&mut fields).is_err() {
                self.skip_statement(start);
            }
        }
        let packing = self.unit.packing_at(self.position).map(u64::from);
        self.close(Punct::RightBrace, open)?;
        self.attributes(&mut attributes)?;
        if self.types.record(id).complete {
            return Err(self.error(open, format!("{} is defined again inside itself", self.show(ty))));
        }
        self.lay_out(id, fields, attributes, packing);
        self.index_members(id)?;
        Ok(ty)
    }

    fn member_declaration(&mut self, fields: &mut Vec<Field>) -> Parsed<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if specifiers.defaulted {
            return Err(self.expected("a member's type"));
        }
        if specifiers.storage.is_some() || specifiers.inferred {
            self.error(specifiers.span, "a member can have only a type, with no storage class");
        }
        if self.eat(Punct::Semicolon) {
            let Specifiers { ty, attributes, span, .. } = specifiers;
            match self.types.kind(ty) {
                TypeKind::Record(id) if specifiers.has_body && self.types.record(*id).tag.is_none() => {
                    fields.push(Field { name: None, ty, width: None, attributes, span });
                }
                _ => self.warn(span, "this declares no member"),
            }
            return Ok(());
        }
        loop {
            fields.push(self.field(&specifiers)?);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        if self.at(Punct::RightBrace) {
            self.warn(self.previous(), "the last member has no ';' after it");
            return Ok(());
        }
        if self.at(Punct::Assign) {
            return Err(self.error(self.peek().span, "in C a member cannot have a default value"));
        }
        self.semicolon("the member")
    }

    fn field(&mut self, specifiers: &Specifiers) -> Parsed<Field> {
        let naming = if self.at(Punct::Colon) { Naming::Abstract } else { Naming::Named };
        let declarator = self.declarator(specifiers, naming)?;
        let mut field = Field {
            name: declarator.name.map(|name| self.text(name.symbol).into()),
            ty: declarator.ty,
            width: None,
            attributes: declarator.attributes,
            span: declarator.name.map_or(specifiers.span, |name| name.span),
        };
        let width =
            if self.eat(Punct::Colon) { Some(self.integer_constant("a bit-field's width")?) } else { None };
        self.attributes(&mut field.attributes)?;
        if self.check_field(&mut field, width).is_err() {
            field.ty = TypeId::ERROR;
        }
        Ok(field)
    }

    fn check_field(&mut self, field: &mut Field, width: Option<(i128, Span)>) -> Parsed<()> {
        let ty = self.sound(field.ty)?;
        if self.is_variably_modified(ty) {
            return Err(self.unmodelled(field.span, "members whose size is not a constant"));
        }
        if self.types.signature(ty).is_some() {
            return Err(self.error(field.span, "a member cannot be a function; use a pointer to one"));
        }
        if !self.is_complete(ty) && !matches!(self.types.kind(ty), TypeKind::Array(..)) {
            return Err(self.error(field.span, format!("this member has {}", self.show_incomplete(ty))));
        }
        let Some((width, span)) = width else { return Ok(()) };
        let Some(kind) = self.types.integer(ty) else {
            return Err(
                self.error(field.span, format!("a bit-field must be an integer, not {}", self.show(ty)))
            );
        };
        let least = i128::from(field.name.is_some());
        let most = if kind.id() == TypeId::BOOL { 1 } else { 8 * i128::from(kind.scalar().size()) };
        if !(least..=most).contains(&width) {
            return Err(
                self.error(span, format!("a bit-field of type {} has {least} to {most} bits", self.show(ty)))
            );
        }
        field.width = Some(width as u8);
        Ok(())
    }

    fn lay_out(&mut self, id: RecordId, fields: Vec<Field>, attributes: Attributes, packing: Option<u64>) {
        let is_union = self.types.record(id).is_union;
        let (mut members, mut end_bit, mut record_align) = (Vec::new(), 0u64, attributes.align.unwrap_or(1));
        let count = fields.len();
        for (index, Field { name, ty, width, attributes: own, span }) in fields.into_iter().enumerate() {
            if matches!(self.types.kind(ty), TypeKind::Array(_, Length::Unknown))
                && (is_union || index == 0 || index + 1 < count)
            {
                self.error(
                    span,
                    "an array member with no size must come last in a struct that has other members",
                );
            }
            let (size, natural) = (self.types.size(ty).unwrap_or(0), self.types.align(ty));
            let packed = attributes.packed || own.packed;
            let cap = |align: u64| align.min(packing.unwrap_or(u64::MAX));
            let align = cap(own.align.unwrap_or(1).max(if packed { 1 } else { natural }));
            let mut bit = if is_union { 0 } else { end_bit };
            match width.map(u64::from) {
                None => bit = bit.next_multiple_of(8 * align),
                Some(0) => bit = bit.next_multiple_of(8 * natural),
                Some(width) => {
                    bit = bit.next_multiple_of(own.align.map_or(1, |align| 8 * cap(align)));
                    if !packed && packing.is_none() && bit % (8 * natural) + width > 8 * size {
                        bit = bit.next_multiple_of(8 * natural);
                    }
                    if bit % 8 + width > 64 {
                        self.unmodelled(span, "a packed bit-field that touches nine bytes");
                    }
                }
            }
            end_bit = end_bit.max(bit + width.map_or(8 * size, u64::from));
            if end_bit > 8 * MAX_OBJECT_BYTES {
                self.too_large(span);
                end_bit = 0;
            }
            if self.has_constant_part(ty) {
                self.constant_records.insert(id);
            }
            if name.is_some() || width.is_none() {
                // Under `#pragma pack`, gcc aligns the record for a bit-field's type even if it is also packed.
                let for_bits = if width.is_some() && packing.is_some() { cap(natural) } else { 1 };
                record_align = record_align.max(align).max(for_bits);
                let bits = width.map(|width| BitField { shift: (bit % 8) as u8, width });
                members.push(Member { name, ty, offset: bit / 8, bits, span });
            }
        }
        let record = self.types.record_mut(id);
        record.size = end_bit.div_ceil(8).next_multiple_of(record_align);
        (record.members, record.align, record.complete) = (members, record_align, true);
    }

    pub(super) fn has_constant_part(&self, ty: TypeId) -> bool {
        self.types.qualifiers(ty).contains(Qualifiers::CONST)
            || match self.types.kind(ty) {
                TypeKind::Array(element, _) => self.has_constant_part(*element),
                TypeKind::Record(id) => self.constant_records.contains(id),
                _ => false,
            }
    }

    /// Reports names that are used twice, and keeps an index of them if there are many.
    fn index_members(&mut self, id: RecordId) -> Parsed<()> {
        let mut index = HashMap::default();
        for (name, span, position) in self.member_names(id) {
            match index.entry(name) {
                Entry::Vacant(free) => _ = free.insert(position),
                Entry::Occupied(taken) => {
                    self.error(span, format!("there is already a member named '{}'", taken.key()));
                }
            }
        }
        if self.types.record(id).members.len() > MOST_SEARCHED {
            self.spend(INDEX_WORK * index.len() as u64)?;
            self.types.record_mut(id).index = Some(index);
        }
        Ok(())
    }

    /// Each comes with the position of the member that is it, or holds it.
    fn member_names(&self, id: RecordId) -> Vec<(Rc<str>, Span, usize)> {
        let mut names = Vec::new();
        for (position, member) in self.types.record(id).members.iter().enumerate() {
            match (&member.name, self.types.kind(member.ty)) {
                (Some(name), _) => names.push((name.clone(), member.span, position)),
                (None, TypeKind::Record(inner)) => {
                    names.extend(
                        self.member_names(*inner).into_iter().map(|(name, span, _)| (name, span, position)),
                    );
                }
                (None, _) => {}
            }
        }
        names
    }

    /// The members that lead to `name`, with their indices: any anonymous ones, then the member itself.
    pub(super) fn member_path(&mut self, ty: TypeId, name: Name) -> Parsed<Vec<(usize, Member)>> {
        let text = self.text(name.symbol);
        let &TypeKind::Record(id) = self.types.kind(self.sound(ty)?) else {
            let message = format!("{} is not a struct or union, so it has no member '{text}'", self.show(ty));
            return Err(self.error(name.span, message));
        };
        if !self.is_complete(ty) {
            return Err(
                self.error(name.span, format!("cannot find '{text}' in {}", self.show_incomplete(ty)))
            );
        }
        let (mut path, mut work) = (Vec::new(), 0);
        if !self.search_members(id, text, &mut path, &mut work) {
            let names = self.member_names(id);
            let hint = did_you_mean(text, &mut names.iter().map(|(name, ..)| &**name));
            return Err(
                self.error(name.span, format!("{} has no member named '{text}'{hint}", self.show(ty)))
            );
        }
        self.spend(work)?;
        path.reverse();
        if path.iter().any(|(_, member)| member.ty == TypeId::ERROR) { Err(Failed) } else { Ok(path) }
    }

    fn search_members(
        &self,
        id: RecordId,
        name: &str,
        path: &mut Vec<(usize, Member)>,
        work: &mut u64,
    ) -> bool {
        let record = self.types.record(id);
        let first = record.index.as_ref().map_or(0, |index| index.get(name).copied().unwrap_or(usize::MAX));
        let found = record.members.iter().enumerate().skip(first).find(|(_, member)| {
            *work += 1;
            match (&member.name, self.types.kind(member.ty)) {
                (Some(own), _) => **own == *name,
                (None, TypeKind::Record(inner)) => self.search_members(*inner, name, path, work),
                (None, _) => false,
            }
        });
        path.extend(found.map(|(index, member)| (index, member.clone())));
        found.is_some()
    }
}
