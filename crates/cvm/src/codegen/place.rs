//! Places: taking their addresses, reading them and writing them.

use super::function::Generator;
use crate::bytecode::{Op, Reg};
use crate::hir::{Expr, ExprKind, GlobalId, LocalId, Part};
use crate::program::Storage;
use crate::source::Span;
use crate::types::{BitField, Scalar, TypeId};

/// `offset` bytes past the address in `base`.
#[derive(Clone, Copy)]
struct Address {
    base: Reg,
    offset: u64,
    bits: Option<BitField>,
    within: Within,
}

/// What is known about the object that an address leads to.
#[derive(Clone, Copy)]
enum Within {
    Local(LocalId),
    /// No other thread writes to it or sees it change.
    Private,
    Unknown,
}

impl Address {
    fn new(base: Reg, within: Within) -> Address {
        Address { base, offset: 0, bits: None, within }
    }

    fn plus(self, offset: u64) -> Address {
        Address { offset: self.offset.wrapping_add(offset), ..self }
    }
}

/// Finding places.
impl Generator<'_, '_> {
    fn register_of(&self, place: &Expr) -> Option<Reg> {
        match place.kind {
            ExprKind::Local(id) if !self.in_memory(self.local(id)) => Some(id.0 as Reg),
            _ => None,
        }
    }

    fn locate(&mut self, place: &Expr) -> Address {
        match &place.kind {
            ExprKind::Local(id) => Address::new(id.0 as Reg, Within::Local(*id)),
            ExprKind::Global(id) => self.global(*id, place.span),
            ExprKind::Deref(pointer) => self.follow(pointer),
            ExprKind::Member { base, offset, bits } => {
                Address { bits: *bits, ..self.locate(base).plus(*offset) }
            }
            // A struct value, which is held by its address.
            ExprKind::Load(place) => self.locate(place),
            ExprKind::Call { .. } | ExprKind::Block { .. } => {
                Address::new(self.value(place), Within::Private)
            }
            _ => Address::new(self.value(place), Within::Unknown),
        }
    }

    fn global(&mut self, id: GlobalId, span: Span) -> Address {
        let dst = self.temporary();
        let op = match self.unit.storage[id.index()] {
            Storage::Address(value) => Op::Const { dst, value },
            Storage::PerThread(index) => Op::ThreadLocal { dst, index },
        };
        self.emit(op, span);
        Address::new(
            dst,
            if self.unit.globals[id.index()].read_only { Within::Private } else { Within::Unknown },
        )
    }

    /// Sees through `array[index]`, so that indexing a local array does not let its address escape.
    fn follow(&mut self, pointer: &Expr) -> Address {
        match &pointer.kind {
            ExprKind::AddressOf(place) => self.locate(place),
            ExprKind::Convert(inner) if self.unit.types.pointee(inner.ty).is_some() => self.follow(inner),
            ExprKind::Offset { pointer: start, index, scale } => {
                let (mark, scale) = (self.next, *scale as u64);
                let start = self.follow(start);
                if let Some(index) = self.constant(index) {
                    return start.plus(index.wrapping_mul(scale));
                }
                let b = self.value(index);
                let dst = self.result(mark, None);
                self.emit(Op::Index { dst, a: start.base, b, scale }, pointer.span);
                Address { base: dst, ..start }
            }
            _ => Address::new(self.value(pointer), Within::Unknown),
        }
    }

    fn is_shared(&self, address: Address) -> bool {
        match address.within {
            Within::Local(local) => self.may_be_shared(local),
            Within::Private => false,
            Within::Unknown => true,
        }
    }

    /// A register that holds the whole address.
    fn flatten(&mut self, address: Address, span: Span, wanted: Option<Reg>) -> Reg {
        if address.offset == 0 {
            return address.base;
        }
        let dst = self.result(self.next, wanted);
        self.emit(Op::Offset { dst, a: address.base, value: address.offset }, span);
        dst
    }

    pub(super) fn address_of(&mut self, place: &Expr, wanted: Option<Reg>) -> Reg {
        let address = self.locate(place);
        if let Within::Local(local) = address.within {
            self.mark_escaped(local);
        }
        self.flatten(address, place.span, wanted)
    }
}

/// Reading them.
impl Generator<'_, '_> {
    pub(super) fn load(&mut self, place: &Expr, wanted: Option<Reg>) -> Reg {
        if let Some(register) = self.register_of(place) {
            return register;
        }
        let mark = self.next;
        let address = self.locate(place);
        if self.unit.types.scalar(place.ty).is_none() {
            return self.flatten(address, place.span, wanted);
        }
        self.read(address, place, mark, wanted)
    }

    fn read(&mut self, address: Address, place: &Expr, mark: usize, wanted: Option<Reg>) -> Reg {
        let (ty, shared) = (self.scalar(place.ty), self.is_shared(address));
        let base =
            if address.bits.is_some() { self.flatten(address, place.span, None) } else { address.base };
        let dst = self.result(mark, wanted);
        let op = match address.bits {
            Some(bits) => Op::LoadBits { bits, signed: ty.is_signed(), shared, dst, base },
            None => Op::Load { ty, shared, dst, base, offset: address.offset },
        };
        self.emit(op, place.span);
        dst
    }

    /// The address of a struct value, copied first if another thread might change it.
    pub(super) fn private_record(&mut self, value: &Expr) -> Reg {
        let from = self.locate(value);
        if !self.is_shared(from) {
            return self.flatten(from, value.span, None);
        }
        let buffer = self.buffer(self.size(value.ty), value.span);
        self.copy(Address::new(buffer, Within::Private), from, value.ty, value.span)
    }

    /// Copies a struct value to the buffer that `buffer` points to, and gives `buffer`.
    pub(super) fn copy_into(&mut self, buffer: Reg, value: &Expr) -> Reg {
        let from = self.locate(value);
        self.copy(Address::new(buffer, Within::Private), from, value.ty, value.span)
    }

    fn copy(&mut self, to: Address, from: Address, ty: TypeId, span: Span) -> Reg {
        let shared = self.is_shared(to) || self.is_shared(from);
        let (to, from) = (self.flatten(to, span, None), self.flatten(from, span, None));
        self.emit(Op::Copy { shared, to, from, size: self.size(ty) }, span);
        to
    }
}

/// Writing them.
impl Generator<'_, '_> {
    pub(super) fn assign(&mut self, target: &Expr, value: &Expr) -> Reg {
        let stored = if let Some(register) = self.register_of(target) {
            self.value_into(value, register);
            register
        } else if self.is_aggregate(target.ty) {
            let (to, from) = (self.locate(target), self.locate(value));
            self.copy(to, from, target.ty, target.span.to(value.span))
        } else {
            // Like gcc, find the target before a bare call and after anything else.
            let early = matches!(value.kind, ExprKind::Call { .. }).then(|| self.locate(target));
            let src = self.value(value);
            let address = early.unwrap_or_else(|| self.locate(target));
            self.write(address, self.scalar(target.ty), src, target.span)
        };
        self.narrate(target, stored);
        stored
    }

    pub(super) fn update(&mut self, target: &Expr, value: &Expr, gives_old: bool, atomic: bool) -> Reg {
        let (old, new);
        if let Some(register) = self.register_of(target) {
            (old, new) = (if gives_old { self.temporary() } else { register }, register);
            if gives_old {
                self.emit(Op::Move { dst: old, src: register }, target.span);
            }
            self.current.push(old);
            self.value_into(value, register);
        } else {
            let mut address = self.locate(target);
            old = self.read(address, target, self.next, None);
            self.current.push(old);
            let src = self.value(value);
            if atomic {
                // The load was the shared operation, and no run stops before a private store.
                address.within = Within::Private;
            }
            new = self.write(address, self.scalar(target.ty), src, target.span);
        }
        self.current.pop();
        self.narrate(target, new);
        if gives_old { old } else { new }
    }

    /// Gives the register that holds what the place now reads as.
    fn write(&mut self, address: Address, ty: Scalar, src: Reg, span: Span) -> Reg {
        let shared = self.is_shared(address);
        let Some(bits) = address.bits else {
            self.emit(Op::Store { ty, shared, src, base: address.base, offset: address.offset }, span);
            return src;
        };
        let (base, dst) = (self.flatten(address, span, None), self.temporary());
        self.emit(Op::StoreBits { bits, shared, src, base }, span);
        self.emit(Op::Cut { width: bits.width, signed: ty.is_signed(), dst, src }, span);
        dst
    }

    pub(super) fn initialise(&mut self, id: LocalId, parts: &[Part]) -> Reg {
        let (local, base) = (self.local(id), id.0 as Reg);
        // A compound literal is not declared, and is as new as a variable that has just been.
        let within = if local.name.is_some() { Within::Local(id) } else { Within::Private };
        self.emit(Op::Zero { base, size: self.size(local.ty) }, local.span);
        for Part { offset, bits, value } in parts {
            let to = Address { base, offset: *offset, bits: *bits, within };
            self.self_contained(|this| {
                if this.is_aggregate(value.ty) {
                    let from = this.locate(value);
                    this.copy(to, from, value.ty, value.span);
                } else {
                    let src = this.value(value);
                    this.write(to, this.scalar(value.ty), src, value.span);
                }
            });
        }
        if self.unit.narrate && local.name.is_some() {
            self.emit(Op::Assigned { src: base, ty: local.ty }, local.span);
        }
        base
    }

    fn narrate(&mut self, target: &Expr, src: Reg) {
        let unnamed = matches!(target.kind, ExprKind::Local(id) if self.local(id).name.is_none());
        if self.unit.narrate && !unnamed {
            self.emit(Op::Assigned { src, ty: target.ty }, target.span);
        }
    }
}
