//! Typed objects of a paused program, and the steps from one to another.

use super::Unavailable;
use super::text::{is_text, pointer_text, scalar_text, string_text};
use crate::host::ThreadId;
use crate::machine::{Machine, Place};
use crate::types::{BitField, Length, Member, Scalar, TypeId, TypeKind, Types};

/// A type of the program under some extra `*`s, since `&x` may have a type that the program never made.
#[derive(Clone, Copy)]
pub(super) struct Type {
    pub base: TypeId,
    pub stars: u32,
    /// The frame that knows the lengths of its variable-length arrays.
    pub frame: usize,
}

impl From<TypeId> for Type {
    fn from(base: TypeId) -> Type {
        Type { base, stars: 0, frame: 0 }
    }
}

impl Type {
    pub(super) fn pointer(self) -> Type {
        Type { stars: self.stars + 1, ..self }
    }

    fn part(self, base: TypeId) -> Type {
        Type { base, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Site {
    /// As in `Place::Value`.
    Value(u64),
    Memory(u64, Option<BitField>),
}

/// An object keeps its type when it cannot be read, so `sizeof *p` and `p && p->next` work for any `p`.
#[derive(Clone)]
pub(super) struct Object {
    pub ty: Type,
    pub site: Result<Site, Unavailable>,
}

impl Object {
    pub(super) fn variable(ty: TypeId, place: Place, frame: usize) -> Object {
        let site = match place {
            Place::Value(value) => Ok(Site::Value(value)),
            Place::Address(address) => Ok(Site::Memory(address, None)),
            Place::Uninitialised => Err(Unavailable::Uninitialised),
        };
        Object { ty: Type { base: ty, stars: 0, frame }, site }
    }

    pub(super) fn at(ty: Type, address: Result<u64, Unavailable>) -> Object {
        Object { ty, site: address.map(|address| Site::Memory(address, None)) }
    }

    pub(super) fn address(&self) -> Result<u64, Unavailable> {
        match self.site.clone()? {
            Site::Memory(address, None) => Ok(address),
            _ => Err(Unavailable::Invalid("this value has no address".to_owned())),
        }
    }

    pub(super) fn member(&self, member: &Member) -> Object {
        let site =
            self.address().map(|address| Site::Memory(address.wrapping_add(member.offset), member.bits));
        Object { ty: self.ty.part(member.ty), site }
    }
}

/// A machine as one of its threads sees it.
#[derive(Clone, Copy)]
pub(super) struct Inspector<'a> {
    pub machine: &'a Machine,
    pub thread: ThreadId,
}

impl<'a> Inspector<'a> {
    pub(super) fn types(self) -> &'a Types {
        &self.machine.program().types
    }

    /// `None` for a type with extra stars.
    pub(super) fn kind(self, ty: Type) -> Option<&'a TypeKind> {
        (ty.stars == 0).then(|| self.types().kind(ty.base))
    }

    pub(super) fn scalar(self, ty: Type) -> Option<Scalar> {
        if ty.stars > 0 { Some(Scalar::U64) } else { self.types().scalar(ty.base) }
    }

    pub(super) fn pointee(self, ty: Type) -> Option<Type> {
        match ty.stars {
            0 => self.types().pointee(ty.base).map(|target| ty.part(target)),
            stars => Some(Type { stars: stars - 1, ..ty }),
        }
    }

    /// An array's element type, and its length if that is known.
    pub(super) fn array(self, ty: Type) -> Option<(Type, Option<u64>)> {
        let &TypeKind::Array(element, length) = self.kind(ty)? else { return None };
        let length = match length {
            Length::Fixed(length) => Some(length),
            Length::Unknown => None,
            Length::Variable(local) => self
                .machine
                .frame_views(self.thread)
                .nth(ty.frame)
                .and_then(|frame| frame.array_length(local)),
        };
        Some((ty.part(element), length))
    }

    pub(super) fn size(self, ty: Type) -> Option<u64> {
        match self.array(ty) {
            Some((element, length)) => self.size(element)?.checked_mul(length?),
            None if ty.stars > 0 => Some(8),
            None => self.types().size(ty.base),
        }
    }

    /// A scalar's value, as in `Place::Value`.
    pub(super) fn read(self, object: &Object) -> Result<u64, Unavailable> {
        let scalar = self.scalar(object.ty).ok_or(Unavailable::Unreadable)?;
        let (address, bits) = match object.site.clone()? {
            Site::Value(value) => return Ok(value),
            Site::Memory(address, bits) => (address, bits),
        };
        let bits = bits.unwrap_or(BitField { shift: 0, width: 8 * scalar.size() });
        let word = self.machine.memory().load(address, bits.bytes()).map_err(|_| Unavailable::Unreadable)?;
        let unused = 64 - bits.width;
        let at_top = |word: u64| word >> bits.shift << unused;
        match scalar {
            _ if at_top(word.undefined) != 0 => Err(Unavailable::Uninitialised),
            Scalar::F32 => Ok(f64::from(f32::from_bits(word.value as u32)).to_bits()),
            _ if scalar.is_signed() => Ok((at_top(word.value) as i64 >> unused) as u64),
            _ => Ok(at_top(word.value) >> unused),
        }
    }

    pub(super) fn text(self, object: &Object) -> Result<String, Unavailable> {
        let (program, memory, ty) = (self.machine.program(), self.machine.memory(), object.ty);
        if ty.stars > 0 {
            return Ok(pointer_text(
                program,
                memory,
                ty.stars == 1 && is_text(program, ty.base),
                self.read(object)?,
            ));
        }
        if self.scalar(ty).is_some() {
            return Ok(scalar_text(program, memory, ty.base, self.read(object)?));
        }
        let address = object.address()?;
        memory
            .check(address, self.size(ty).unwrap_or(0).min(1), false)
            .map_err(|_| Unavailable::Unreadable)?;
        match self.array(ty) {
            Some((element, length)) if is_text(program, element.base) => {
                string_text(memory, address, length.unwrap_or(u64::MAX)).ok_or(Unavailable::Uninitialised)
            }
            _ => Ok("{…}".to_owned()),
        }
    }
}
