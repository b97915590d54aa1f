//! Building typed nodes, and the conversions that C makes without being asked.

use super::{Failed, Parsed, Parser};
use crate::hir::{BinaryOp, Expr, ExprKind, Part};
use crate::source::Span;
use crate::types::{BitField, IntKind, Length, Scalar, TypeId, TypeKind};

/// Names the destination of a conversion, for a message.
pub(super) type Destination<'a> = &'a dyn Fn(&Parser<'_>) -> String;

/// `value` must already be in the range of `ty`.
pub(super) fn int(value: i128, ty: TypeId, span: Span) -> Expr {
    Expr::new(ExprKind::Int(value as u64), ty, span)
}

pub(super) fn load(place: Expr) -> Expr {
    let (ty, span) = (place.ty, place.span);
    Expr::new(ExprKind::Load(Box::new(place)), ty, span)
}

pub(super) fn assign(target: Expr, value: Expr, span: Span) -> Expr {
    let ty = value.ty;
    Expr::new(ExprKind::Assign { target: Box::new(target), value: Box::new(value) }, ty, span)
}

/// Runs `steps`, then gives the value `last`.
pub(super) fn sequence(mut steps: Vec<Expr>, last: Expr) -> Expr {
    if steps.is_empty() {
        return last;
    }
    let (ty, span) = (last.ty, last.span);
    steps.push(last);
    Expr::new(ExprKind::Sequence(steps), ty, span)
}

pub(super) fn bit_field(place: &Expr) -> Option<BitField> {
    if let ExprKind::Member { bits, .. } = place.kind { bits } else { None }
}

impl Parser<'_> {
    /// Reads a place. An array or a function gives its address instead.
    pub(super) fn value(&mut self, expr: Expr) -> Parsed<Expr> {
        let (ty, span) = (self.sound(expr.ty)?, expr.span);
        if !expr.is_place() {
            return Ok(expr);
        }
        match self.types.kind(ty) {
            TypeKind::Array(..) | TypeKind::Function(_) => {
                Ok(Expr { ty: self.decayed(ty), ..self.address_of(expr)? })
            }
            TypeKind::Void => {
                self.warn(span, "a 'void *' points at nothing that can be read");
                let address = self.address_of(expr)?;
                Ok(self.convert(address, TypeId::VOID))
            }
            _ if !self.is_complete(ty) => {
                Err(self.error(span, format!("this has {}", self.show_incomplete(ty))))
            }
            _ => {
                let bits = bit_field(&expr);
                let value = Expr { ty: self.types.unqualified(ty), ..load(expr) };
                Ok(self.widen_bit_field(value, bits))
            }
        }
    }

    /// A bit-field is promoted by its width, whatever type it was declared with.
    pub(super) fn widen_bit_field(&mut self, value: Expr, bits: Option<BitField>) -> Expr {
        match (bits, self.types.scalar(value.ty)) {
            (Some(BitField { width: ..32, .. }), Some(scalar)) if scalar.size() >= 4 => {
                self.convert(value, TypeId::INT)
            }
            (Some(BitField { width: 32, .. }), Some(Scalar::I64)) => self.convert(value, TypeId::INT),
            (Some(BitField { width: 32, .. }), Some(Scalar::U64)) => self.convert(value, TypeId::UINT),
            _ => value,
        }
    }

    pub(super) fn address_of(&mut self, place: Expr) -> Parsed<Expr> {
        let span = place.span;
        if !place.is_place() {
            return Err(
                self.error(span, "this is only a value, so it has no address; store it in a variable first")
            );
        }
        if bit_field(&place).is_some() {
            return Err(self.error(span, "a bit-field has no address"));
        }
        let ty = self.types.pointer_to(self.sound(place.ty)?);
        let ty = self.within_type_limit(ty, span)?;
        let root = if let ExprKind::Member { base, .. } = &place.kind { base } else { &place };
        if let ExprKind::Local(local) = root.kind
            && let Some(local) = self.function.definition.locals.get_mut(local.index())
        {
            local.address_taken = true;
        }
        Ok(match place.kind {
            ExprKind::Deref(pointer) => Expr { ty, span, ..*pointer },
            _ => Expr::new(ExprKind::AddressOf(Box::new(place)), ty, span),
        })
    }

    /// Converts a value with no questions asked.
    pub(super) fn convert(&mut self, value: Expr, ty: TypeId) -> Expr {
        let (ty, span) = (self.types.unqualified(ty), value.span);
        let (from, to) = (self.types.kind(value.ty), self.types.kind(ty));
        if from == to || matches!((from, to), (TypeKind::Pointer(_), TypeKind::Pointer(_))) {
            return Expr { ty, ..value };
        }
        // `(void)unused` is no read of the variable.
        if *to == TypeKind::Void
            && matches!(&value.kind, ExprKind::Load(place) if matches!(place.kind, ExprKind::Local(_)))
        {
            return int(0, ty, span);
        }
        self.fold(ExprKind::Convert(Box::new(value)), ty, span)
    }

    pub(super) fn promote(&mut self, value: Expr) -> Expr {
        let ty = self.promoted(value.ty);
        self.convert(value, ty)
    }

    pub(super) fn require_value(&mut self, value: &Expr) -> Parsed<()> {
        if self.types.is_void(value.ty) {
            return Err(self.error(value.span, "this has the type 'void', so there is no value to use"));
        }
        Ok(())
    }

    /// A value that can be tested against zero.
    pub(super) fn truth_value(&mut self, expr: Expr) -> Parsed<Expr> {
        let value = self.value(expr)?;
        self.require_value(&value)?;
        if self.types.scalar(value.ty).is_none() {
            return Err(self.error(
                value.span,
                format!("a condition must be a number or a pointer, not {}", self.show(value.ty)),
            ));
        }
        Ok(value)
    }

    pub(super) fn is_null(&self, value: &Expr) -> bool {
        let is_void_pointer = self.alike(value.ty, TypeId::VOID_POINTER);
        matches!(value.kind, ExprKind::Int(0)) && (self.is_integer(value.ty) || is_void_pointer)
    }

    /// Converts as assignment does.
    pub(super) fn coerce(&mut self, value: Expr, ty: TypeId, destination: Destination<'_>) -> Parsed<Expr> {
        self.require_value(&value)?;
        let (from, to, span) = (value.ty, self.types.unqualified(self.sound(ty)?), value.span);
        let mismatch = |parser: &Self, advice: &str| {
            format!(
                "{} has the type {}, but is given {}{advice}",
                destination(parser),
                parser.show(to),
                parser.show(from)
            )
        };
        match (self.types.pointee(from), self.types.pointee(to)) {
            _ if self.is_arithmetic(from) && self.is_arithmetic(to) => self.check_constant_fits(&value, to),
            _ if self.is_record(to) && self.alike(from, to) => {}
            (_, Some(_)) if self.is_null(&value) => {}
            (Some(_), None) if self.types.integer(to) == Some(IntKind::Bool) => {}
            (Some(source), Some(target)) => {
                let is_untyped = self.types.is_void(source) || self.types.is_void(target);
                if !is_untyped && !self.alike(source, target) && !self.differ_only_in_sign(source, target) {
                    self.warn(span, mismatch(self, ", an incompatible pointer"));
                } else if !self.types.qualifiers(target).contains(self.types.qualifiers(source)) {
                    self.warn(span, mismatch(self, ", which loses a qualifier"));
                }
            }
            (Some(_), None) if self.is_integer(to) => {
                self.warn(span, mismatch(self, ": a pointer used as an integer, with no cast"))
            }
            (None, Some(_)) if self.is_integer(from) => {
                self.warn(span, mismatch(self, ": an integer used as a pointer, with no cast"))
            }
            (None, Some(target)) if self.alike(from, target) => {
                return Err(self.error(span, mismatch(self, "; take its address with '&'")));
            }
            (Some(source), None) if self.alike(source, to) => {
                return Err(self.error(span, mismatch(self, "; follow the pointer with '*'")));
            }
            _ => return Err(self.error(span, mismatch(self, ""))),
        }
        Ok(self.convert(value, to))
    }

    fn differ_only_in_sign(&self, a: TypeId, b: TypeId) -> bool {
        let rank = |ty| match self.types.integer(ty)? {
            IntKind::Char | IntKind::SignedChar | IntKind::UnsignedChar => Some(1),
            kind => Some(kind as u8 / 2),
        };
        rank(a).is_some() && rank(a) == rank(b)
    }

    /// A constant may change its sign in silence, but not lose bits.
    fn check_constant_fits(&mut self, value: &Expr, to: TypeId) {
        let (Some(number), Some(kind)) = (self.literal_integer(value), self.types.integer(to)) else {
            return;
        };
        let (scalar, bits) = (kind.scalar(), 8 * kind.scalar().size());
        if kind != IntKind::Bool && !(-(1 << bits)..1 << bits).contains(&number) {
            self.warn(
                value.span,
                format!("{number} does not fit in {}, and becomes {}", self.show(to), scalar.wrap(number)),
            );
        }
    }

    pub(super) fn cast(&mut self, value: Expr, ty: TypeId, span: Span) -> Parsed<Expr> {
        if let TypeKind::Record(id) = *self.types.kind(ty)
            && self.types.record(id).is_union
        {
            self.spend(self.types.record(id).members.len() as u64)?;
            if self
                .types
                .record(id)
                .members
                .iter()
                .any(|member| member.bits.is_none() && self.alike(member.ty, value.ty))
            {
                let local = self.new_local(None, ty, span);
                let parts = vec![Part { offset: 0, bits: None, value }];
                let filled = Expr::new(ExprKind::Initialise { local, parts }, TypeId::VOID, span);
                return Ok(sequence(vec![filled], self.value(self.local_place(local, span))?));
            }
        }
        if !self.types.is_void(ty) {
            self.require_value(&value)?;
            let allowed = match (self.types.scalar(value.ty), self.types.scalar(ty)) {
                (Some(from), Some(to)) => {
                    !(from.is_float() && self.is_pointer(ty) || to.is_float() && self.is_pointer(value.ty))
                }
                _ => self.is_record(ty) && self.alike(value.ty, ty),
            };
            if !allowed {
                return Err(
                    self.error(span, format!("{} cannot be cast to {}", self.show(value.ty), self.show(ty)))
                );
            }
            if self.is_pointer(value.ty)
                && self.types.scalar(ty).is_some_and(|to| to.size() < 8 && to != Scalar::Bool)
            {
                self.warn(
                    span,
                    format!("a pointer has 64 bits, so the cast to {} loses some", self.show(ty)),
                );
            }
        }
        Ok(self.convert(Expr { span, ..value }, ty))
    }

    /// The size in bytes, as an `unsigned long`. As in gcc, `void` and functions have the size 1.
    pub(super) fn size_of(&mut self, ty: TypeId, span: Span) -> Parsed<Expr> {
        if let Some(size) = self.types.size(ty) {
            return Ok(int(size.into(), TypeId::ULONG, span));
        }
        let (element, count) = match *self.types.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) => return Ok(int(1, TypeId::ULONG, span)),
            TypeKind::Array(element, Length::Fixed(count)) => {
                (element, int(count.into(), TypeId::ULONG, span))
            }
            TypeKind::Array(element, Length::Variable(local)) => {
                let count = self.local_place(local, span);
                if !self.alike(count.ty, TypeId::ULONG) {
                    return Err(self.unmodelled(span, "this use of a variable-length array's type"));
                }
                (element, load(count))
            }
            TypeKind::Error => return Err(Failed),
            _ => return Err(self.error(span, format!("this needs the size of {}", self.show_incomplete(ty)))),
        };
        let element = self.nested(|parser| parser.size_of(element, span))?;
        Ok(self.arithmetic(BinaryOp::Multiply, count, element, TypeId::ULONG, span))
    }
}
