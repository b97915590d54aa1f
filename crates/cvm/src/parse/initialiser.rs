//! Initialisers, flattened to a list of stores by offset.
//!
//! Inside a pair of braces a *cursor* holds the path to the next part to fill. A designator moves it, and
//! a value that has no braces of its own takes it down to the first part that the value fits.

use std::collections::BTreeMap;

use super::convert::{assign, int, load, sequence};
use super::{Parsed, Parser};
use crate::hir::{Expr, ExprKind, GlobalKind, LocalId, Part};
use crate::lex::Punct;
use crate::limits::{MAX_CHECKING_WORK, MAX_OBJECT_BYTES};
use crate::source::Span;
use crate::types::{BitField, Length, TypeId, TypeKind};

/// What one copy of a value costs when a range repeats it.
const REPEAT_WORK: u64 = 128;

pub(super) struct Initialiser {
    /// With the length filled in, if the array had none.
    pub ty: TypeId,
    /// Counting the elements of a flexible array member.
    pub size: u64,
    /// What must be evaluated first: values that a range repeats, and those with no bytes.
    prelude: Vec<Expr>,
    /// In order of offset.
    pub parts: Vec<Part>,
}

#[derive(Default)]
struct Stores {
    /// By first bit. A whole struct or string comes before a scalar that overwrites its start.
    parts: BTreeMap<(u64, bool), Part>,
    prelude: Vec<Expr>,
    /// Which member each union, known by offset and type, was last given.
    union_members: BTreeMap<(u64, TypeId), u64>,
    /// The end of the furthest element of an array with no length.
    extent: u64,
}

/// A part of the object being initialised.
#[derive(Clone, Copy)]
struct Slot {
    ty: TypeId,
    offset: u64,
    bits: Option<BitField>,
}

/// An aggregate, and the index of one of its elements or members.
#[derive(Clone, Copy)]
struct Level {
    slot: Slot,
    index: u64,
}

/// `[first ... last]` at one level of the cursor.
struct Range {
    level: usize,
    extra: u64,
    element: Slot,
}

fn count_nodes(expr: &Expr) -> u64 {
    let mut count = if let ExprKind::Block { .. } = expr.kind { MAX_CHECKING_WORK } else { 1 };
    expr.for_each_operand(|operand| count = MAX_CHECKING_WORK.min(count + count_nodes(operand)));
    count
}

impl Stores {
    fn take(&mut self, offset: u64, size: u64) -> Vec<Part> {
        let range = (8 * offset, false)..(8 * (offset + size), false);
        self.parts.extract_if(range, |_, _| true).map(|(_, part)| part).collect()
    }
}

impl Parser<'_> {
    /// The expression that initialises `local`, whose type it may complete.
    pub(super) fn local_initialiser(&mut self, local: LocalId) -> Parsed<Expr> {
        let (start, declared) = (self.peek().span, &self.function.definition.locals[local.index()]);
        let (declared_type, name) = (declared.ty, declared.span);
        let Initialiser { ty, size, prelude, mut parts } = self.initialiser(declared_type)?;
        let span = self.since(name);
        if self.types.size(ty) != Some(size) {
            return Err(self.error(
                start,
                "a flexible array member can be initialised only in a global or 'static' variable",
            ));
        }
        self.retype_local(local, ty);
        let is_whole = |part: &mut Part| !self.is_array(ty) && self.alike(part.value.ty, ty);
        let whole = if parts.len() == 1 { parts.pop_if(is_whole) } else { None };
        let initialisation = match whole {
            Some(part) => assign(self.local_place(local, name), part.value, span),
            None => Expr::new(ExprKind::Initialise { local, parts }, TypeId::VOID, span),
        };
        Ok(sequence(prelude, initialisation))
    }

    /// initialiser: assignment | `{` [[designators] initialiser (`,` ...)* [`,`]] `}`
    pub(super) fn initialiser(&mut self, mut ty: TypeId) -> Parsed<Initialiser> {
        let (start, slot, mut stores) =
            (self.peek().span, Slot { ty, offset: 0, bits: None }, Stores::default());
        if self.is_complete(ty) && self.types.size(ty).is_none() {
            return Err(self.error(start, "an array whose size is not a constant cannot have an initialiser"));
        }
        if self.at(Punct::LeftBrace) {
            self.braced(slot, &mut stores)?;
        } else {
            let value = self.assignment()?;
            if self.is_array(ty) && !self.is_string_for(&value, ty) {
                return Err(self.error(
                    value.span,
                    "an array's initialiser must be a list in '{ }', or a string for an array of characters",
                ));
            }
            self.store(slot, value, &mut stores)?;
        }
        if let TypeKind::Array(element, Length::Unknown) = *self.types.kind(ty) {
            let count = stores.extent.checked_div(self.types.size(element).unwrap_or(0)).unwrap_or(0);
            ty = self.checked_array(element, Length::Fixed(count), start)?;
        }
        let size = self.types.size(ty).unwrap_or(0).max(stores.extent);
        Ok(Initialiser { ty, size, prelude: stores.prelude, parts: stores.parts.into_values().collect() })
    }

    fn braced(&mut self, slot: Slot, stores: &mut Stores) -> Parsed<()> {
        let open = self.advance();
        stores.take(slot.offset, self.slot_size(slot).filter(|_| slot.bits.is_none()).unwrap_or(0));
        let mut cursor = vec![Level { slot, index: 0 }];
        if self.at(Punct::RightBrace) && self.types.scalar(slot.ty).is_some() {
            let zero = self.convert(int(0, TypeId::INT, open), slot.ty);
            self.insert(Part { offset: slot.offset, bits: slot.bits, value: zero }, stores);
        }
        while !self.at(Punct::RightBrace) {
            let before = self.position;
            let ranges = self.designators(&mut cursor)?;
            let is_designated = self.position != before;
            let parts = if ranges.is_empty() { None } else { Some(std::mem::take(&mut stores.parts)) };
            self.nested(|parser| parser.element(&mut cursor, is_designated, stores))?;
            if let Some(earlier) = parts {
                self.repeat(&ranges, earlier, &mut cursor, stores)?;
            }
            self.step(&mut cursor);
            if !self.eat(Punct::Comma) && !self.at(Punct::RightBrace) {
                let punct =
                    if self.at(Punct::Semicolon) || self.at_end() { Punct::RightBrace } else { Punct::Comma };
                self.expect(punct)?;
            }
        }
        self.advance();
        Ok(())
    }

    fn slot_size(&self, slot: Slot) -> Option<u64> {
        self.types.size(slot.ty)
    }

    /// The part that a level points at, or `None` past the end. A scalar in braces is its own only part.
    fn part_at(&self, Level { slot, index }: Level) -> Option<Slot> {
        match *self.types.kind(slot.ty) {
            _ if index >= MAX_OBJECT_BYTES => None,
            TypeKind::Array(_, Length::Fixed(count)) if index >= count => None,
            TypeKind::Array(ty, _) => {
                Some(Slot { ty, offset: slot.offset + index * self.types.size(ty)?, bits: None })
            }
            TypeKind::Record(id) => {
                let member = self.types.record(id).members.get(usize::try_from(index).ok()?)?;
                Some(Slot { ty: member.ty, offset: slot.offset + member.offset, bits: member.bits })
            }
            _ => (index == 0).then_some(slot),
        }
    }

    fn is_union(&self, ty: TypeId) -> bool {
        matches!(self.types.kind(ty), TypeKind::Record(id) if self.types.record(*id).is_union)
    }

    /// Moves to the next part, leaving every aggregate that is full but the outermost.
    fn step(&self, cursor: &mut Vec<Level>) {
        while let Some(level) = cursor.last_mut() {
            level.index = if self.is_union(level.slot.ty) { u64::MAX } else { level.index.saturating_add(1) };
            if self.part_at(*level).is_some() || cursor.len() == 1 {
                return;
            }
            cursor.pop();
        }
    }

    /// designators: (`.` name | `[` constant [`...` constant] `]`)+ `=` | name `:`
    fn designators(&mut self, cursor: &mut Vec<Level>) -> Parsed<Vec<Range>> {
        let mut ranges = Vec::new();
        let is_old_style = self.name_of(self.peek()).is_some() && self.peek_ahead(1).is(Punct::Colon);
        if !is_old_style && !self.at(Punct::Dot) && !self.at(Punct::LeftBracket) {
            return Ok(ranges);
        }
        let mut slot = cursor[0].slot;
        cursor.clear();
        loop {
            let open = self.peek().span;
            if self.eat(Punct::Dot) || is_old_style && cursor.is_empty() {
                let name = self.expect_name("a member's name")?;
                for (index, member) in self.member_path(slot.ty, name)? {
                    cursor.push(Level { slot, index: index as u64 });
                    slot = Slot { ty: member.ty, offset: slot.offset + member.offset, bits: member.bits };
                }
            } else if self.eat(Punct::LeftBracket) {
                let (index, element) = self.designated_index(slot, open)?;
                let last =
                    if self.eat(Punct::Ellipsis) { self.designated_index(slot, open)?.0 } else { index };
                self.close(Punct::RightBracket, open)?;
                let extra = last
                    .checked_sub(index)
                    .ok_or_else(|| self.error(self.since(open), "this range is empty"))?;
                ranges.extend((extra > 0).then_some(Range { level: cursor.len(), extra, element }));
                cursor.push(Level { slot, index });
                slot = element;
            } else {
                if !self.token_at(self.position - 1).is(Punct::RightBracket) || self.at(Punct::Assign) {
                    self.expect(if is_old_style { Punct::Colon } else { Punct::Assign })?;
                }
                return Ok(ranges);
            }
        }
    }

    fn designated_index(&mut self, slot: Slot, open: Span) -> Parsed<(u64, Slot)> {
        let TypeKind::Array(element, _) = *self.types.kind(slot.ty) else {
            return Err(
                self.error(open, format!("{} is not an array, so it has no index", self.show(slot.ty)))
            );
        };
        let (index, span) = self.integer_constant("an index in an initialiser")?;
        let room = MAX_OBJECT_BYTES / self.types.size(element).unwrap_or(1).max(1);
        let index = u64::try_from(index).ok().filter(|&index| index < room);
        let found = index.and_then(|index| Some((index, self.part_at(Level { slot, index })?)));
        found.ok_or_else(|| self.error(span, format!("this index is outside {}", self.show(slot.ty))))
    }

    /// Reads one value or braced list into the part that the cursor is at.
    fn element(&mut self, cursor: &mut Vec<Level>, is_designated: bool, stores: &mut Stores) -> Parsed<()> {
        let start = self.peek().span;
        let value = if self.at(Punct::LeftBrace) { None } else { Some(self.assignment()?) };
        if let ([Level { slot, index: 0 }], Some(text)) = (&cursor[..], &value)
            && !is_designated
            && self.is_string_for(text, slot.ty)
        {
            let slot = *slot;
            cursor[0].index = MAX_OBJECT_BYTES;
            return value.map_or(Ok(()), |text| self.store(slot, text, stores));
        }
        let slot = loop {
            let level = cursor[cursor.len() - 1];
            let Some(slot) = self.part_at(level) else {
                self.warn(
                    start,
                    format!("{} has no room for this value, so it is ignored", self.show(level.slot.ty)),
                );
                if value.is_none() {
                    self.position = self.end_of_group(self.position + 1);
                    self.close(Punct::RightBrace, start)?;
                }
                return Ok(());
            };
            self.sound(slot.ty)?;
            let fits = value.as_ref().is_none_or(|value| match self.types.kind(slot.ty) {
                TypeKind::Array(..) => self.is_string_for(value, slot.ty),
                TypeKind::Record(_) => self.alike(value.ty, slot.ty),
                _ => true,
            });
            if fits {
                break slot;
            }
            cursor.push(Level { slot, index: 0 });
        };
        self.spend(cursor.len() as u64)?;
        for &level in cursor.iter() {
            self.touch(level, stores, start)?;
        }
        match value {
            Some(value) => self.store(slot, value, stores),
            None => self.braced(slot, stores),
        }
    }

    /// Notes that the part at `level` is being written.
    fn touch(&mut self, level: Level, stores: &mut Stores, span: Span) -> Parsed<()> {
        let Level { slot, index } = level;
        if self.is_union(slot.ty)
            && stores.union_members.insert((slot.offset, slot.ty), index).is_some_and(|old| old != index)
        {
            stores.take(slot.offset, self.slot_size(slot).unwrap_or(0));
        }
        if let TypeKind::Array(element, Length::Unknown) = *self.types.kind(slot.ty) {
            let end = slot.offset + (index + 1) * self.types.size(element).unwrap_or(0);
            if end > MAX_OBJECT_BYTES {
                return Err(self.too_large(span));
            }
            stores.extent = stores.extent.max(end);
        }
        Ok(())
    }

    /// Copies the stores just made across `ranges`, and merges them into the `earlier` ones.
    fn repeat(
        &mut self,
        ranges: &[Range],
        earlier: BTreeMap<(u64, bool), Part>,
        cursor: &mut [Level],
        stores: &mut Stores,
    ) -> Parsed<()> {
        let (mut parts, mut nodes) = (Vec::new(), 0);
        for mut part in std::mem::replace(&mut stores.parts, earlier).into_values() {
            if !self.in_static_initialiser && !self.is_array(part.value.ty) {
                part.value = self.hold(part.value, &mut stores.prelude);
            }
            nodes += count_nodes(&part.value);
            parts.push(part);
        }
        let written = self.part_at(cursor[cursor.len() - 1]).filter(|slot| slot.bits.is_none());
        let mut shifts = vec![0];
        for range in ranges {
            self.spend(
                (shifts.len() as u64 * REPEAT_WORK)
                    .saturating_mul(nodes.max(1))
                    .saturating_mul(range.extra + 1),
            )?;
            let stride = self.slot_size(range.element).unwrap_or(0);
            shifts = shifts
                .iter()
                .flat_map(|shift| (0..=range.extra).map(move |index| shift + index * stride))
                .collect();
            cursor[range.level].index += range.extra;
            self.touch(cursor[range.level], stores, self.previous())?;
        }
        for shift in shifts {
            if let Some(slot) = written {
                stores.take(slot.offset + shift, self.slot_size(slot).unwrap_or(0));
            }
            for part in &parts {
                self.insert(Part { offset: part.offset + shift, ..part.clone() }, stores);
            }
        }
        // The levels below a range now describe its last element.
        for depth in 1..cursor.len() {
            cursor[depth].slot = self.part_at(cursor[depth - 1]).unwrap_or(cursor[depth].slot);
        }
        Ok(())
    }

    fn is_string_for(&self, value: &Expr, ty: TypeId) -> bool {
        let element =
            |ty| if let TypeKind::Array(element, _) = *self.types.kind(ty) { Some(element) } else { None };
        let unit_size = |ty| Some(self.types.integer(element(ty)?)?.scalar().size());
        matches!(value.kind, ExprKind::Global(id) if self.linker.global(id).kind == GlobalKind::String)
            && unit_size(ty) == unit_size(value.ty)
    }

    fn store(&mut self, slot: Slot, value: Expr, stores: &mut Stores) -> Parsed<()> {
        let value = if let TypeKind::Array(element, length) = *self.types.kind(slot.ty) {
            let unit = self.types.size(element).unwrap_or(1);
            let given = self.types.size(value.ty).unwrap_or(unit) / unit;
            let room = if let Length::Fixed(room) = length { room } else { given };
            if given - 1 > room {
                self.warn(
                    value.span,
                    format!("this string is too long for {}, so it is cut short", self.show(slot.ty)),
                );
            }
            stores.extent = stores.extent.max(slot.offset + room * unit);
            stores.take(slot.offset, room * unit);
            load(Expr { ty: self.types.array_of(element, Length::Fixed(given.min(room))), ..value })
        } else {
            if self.is_record(slot.ty) {
                stores.take(slot.offset, self.slot_size(slot).unwrap_or(0));
            }
            let value = self.value(value)?;
            self.coerce(value, slot.ty, &|_| "what is initialised here".to_owned())?
        };
        self.insert(Part { offset: slot.offset, bits: slot.bits, value }, stores);
        Ok(())
    }

    fn insert(&self, part: Part, stores: &mut Stores) {
        // An empty part would take the place of the member that starts where it does.
        if self.types.size(part.value.ty) == Some(0) {
            if !self.in_static_initialiser && !self.is_array(part.value.ty) {
                stores.prelude.push(part.value);
            }
            return;
        }
        let bit = 8 * part.offset + part.bits.map_or(0, |bits| bits.shift.into());
        stores.parts.insert((bit, self.types.scalar(part.value.ty).is_some()), part);
    }
}
