//! Enum definitions, with the underlying types that gcc picks.

use super::attribute::Attributes;
use super::keyword::Keyword;
use super::scope::{Meaning, Space};
use super::{Name, Parsed, Parser};
use crate::lex::Punct;
use crate::types::{IntKind, TypeId, TypeKind};

fn fits(kind: IntKind, value: i128) -> bool {
    kind.scalar().wrap(value) == value
}

/// The first of these that holds every value is the enum's type. Only a packed enum tries the first four.
const UNDERLYING: [IntKind; 8] = [
    IntKind::UnsignedChar,
    IntKind::SignedChar,
    IntKind::UnsignedShort,
    IntKind::Short,
    IntKind::UnsignedInt,
    IntKind::Int,
    IntKind::UnsignedLong,
    IntKind::Long,
];

impl Parser<'_> {
    /// enum: `enum` [tag] [`{` enumerator (`,` enumerator)* [`,`] `}`]
    pub(super) fn enum_specifier(&mut self, has_body: &mut bool) -> Parsed<TypeId> {
        let mut attributes = Attributes::default();
        let ty = self.tagged_type(Keyword::Enum, &mut attributes)?;
        let (&TypeKind::Enum(id), true) = (self.types.kind(ty), self.at(Punct::LeftBrace)) else {
            return Ok(ty);
        };
        *has_body = true;
        let open = self.advance();
        let start = self.position;
        let mut constants = Vec::new();
        if self.enumerators(&mut constants).is_err() {
            self.position = self.end_of_group(start);
        }
        self.close(Punct::RightBrace, open)?;
        self.attributes(&mut attributes)?;
        let mut candidates = UNDERLYING.into_iter().skip(if attributes.packed { 0 } else { 4 });
        let underlying = candidates.find(|&kind| constants.iter().all(|&(_, value)| fits(kind, value)));
        let underlying =
            underlying.ok_or_else(|| self.error(open, "no integer type holds all these values"))?;
        for &(name, value) in constants.iter().filter(|&&(_, value)| !fits(IntKind::Int, value)) {
            self.scopes.bind(Space::Ordinary, name, Meaning::Constant(value, ty));
        }
        let constants =
            constants.into_iter().map(|(name, value)| (self.text(name.symbol).into(), value)).collect();
        let definition = self.types.enumeration_mut(id);
        (definition.constants, definition.underlying, definition.complete) = (constants, underlying, true);
        Ok(ty)
    }

    fn end_of_enumerator(&mut self, start: usize) -> usize {
        if self.skip_initialiser(start).is_ok() { self.position } else { self.end_of_group(start) }
    }

    fn enumerators(&mut self, constants: &mut Vec<(Name, i128)>) -> Parsed<()> {
        let mut value = 0;
        loop {
            let name = self.expect_name("the name of a constant")?;
            self.attributes(&mut Attributes::default())?;
            if self.eat(Punct::Assign) {
                let start = self.position;
                match self.integer_constant("an enum's value") {
                    Ok((given, _)) => value = given,
                    Err(_) => self.position = self.end_of_enumerator(start),
                }
            } else if value == i128::from(i32::MAX) + 1 {
                self.error(name.span, "this enum's values overflow 'int'");
            }
            let kinds = [IntKind::Int, IntKind::UnsignedInt, IntKind::Long];
            let kind = kinds.into_iter().find(|&kind| fits(kind, value)).unwrap_or(IntKind::UnsignedLong);
            self.declare(name, Meaning::Constant(value, kind.id()));
            constants.push((name, value));
            value += 1;
            if !self.at(Punct::RightBrace)
                && let Err(failed) = self.expect(Punct::Comma)
                && self.name_of(self.peek()).is_none()
            {
                return Err(failed);
            }
            if self.at(Punct::RightBrace) {
                return Ok(());
            }
        }
    }
}
