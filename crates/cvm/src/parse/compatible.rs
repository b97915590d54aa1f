//! Relations between types: compatibility, completeness, promotion and the common type.

use super::Parser;
use crate::types::{IntKind, Length, Signature, TypeId, TypeKind};

impl Parser<'_> {
    pub(super) fn compatible(&self, a: TypeId, b: TypeId) -> bool {
        let reported = a == TypeId::ERROR || b == TypeId::ERROR;
        reported || self.types.qualifiers(a) == self.types.qualifiers(b) && self.alike(a, b)
    }

    /// Compatible but for the outermost qualifiers.
    pub(super) fn alike(&self, a: TypeId, b: TypeId) -> bool {
        use TypeKind::*;
        match (self.types.kind(a), self.types.kind(b)) {
            (a, b) if a == b => true,
            (Enum(_), Int(_)) | (Int(_), Enum(_)) => self.types.integer(a) == self.types.integer(b),
            (Pointer(a), Pointer(b)) => self.compatible(*a, *b),
            (Array(_, Length::Fixed(a)), Array(_, Length::Fixed(b))) if a != b => false,
            (Array(a, _), Array(b, _)) => self.alike(*a, *b),
            (Function(a), Function(b)) => self.alike(a.returns, b.returns) && self.parameters_agree(a, b),
            _ => false,
        }
    }

    fn parameters_agree(&self, a: &Signature, b: &Signature) -> bool {
        if a.prototyped && b.prototyped {
            let same_shape = a.variadic == b.variadic && a.parameters.len() == b.parameters.len();
            return same_shape && a.parameters.iter().zip(&b.parameters).all(|(&a, &b)| self.alike(a, b));
        }
        let survives_promotion = |&ty: &TypeId| self.alike(ty, self.promoted_argument(ty));
        !a.variadic && !b.variadic && a.parameters.iter().chain(&b.parameters).all(survives_promotion)
    }

    /// Of two compatible types, the one that says more.
    pub(super) fn composite(&self, old: TypeId, new: TypeId) -> TypeId {
        match self.types.kind(new) {
            TypeKind::Array(_, Length::Unknown) => old,
            TypeKind::Function(signature) if !signature.prototyped => old,
            _ => new,
        }
    }

    /// Whether objects of the type have a size, if only at run time.
    pub(super) fn is_complete(&self, ty: TypeId) -> bool {
        match self.types.kind(ty) {
            TypeKind::Array(_, length) => *length != Length::Unknown,
            _ => self.types.size(ty).is_some(),
        }
    }

    pub(super) fn is_variably_modified(&self, ty: TypeId) -> bool {
        match self.types.kind(ty) {
            TypeKind::Array(_, Length::Variable(_)) => true,
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => self.is_variably_modified(*inner),
            _ => false,
        }
    }

    pub(super) fn is_integer(&self, ty: TypeId) -> bool {
        self.types.integer(ty).is_some()
    }

    pub(super) fn is_pointer(&self, ty: TypeId) -> bool {
        self.types.pointee(ty).is_some()
    }

    pub(super) fn is_arithmetic(&self, ty: TypeId) -> bool {
        self.types.scalar(ty).is_some() && !self.is_pointer(ty)
    }

    pub(super) fn is_array(&self, ty: TypeId) -> bool {
        matches!(self.types.kind(ty), TypeKind::Array(..))
    }

    pub(super) fn is_record(&self, ty: TypeId) -> bool {
        matches!(self.types.kind(ty), TypeKind::Record(_))
    }

    /// Arrays and functions become pointers.
    pub(super) fn decayed(&mut self, ty: TypeId) -> TypeId {
        match *self.types.kind(ty) {
            TypeKind::Array(element, _) => self.types.pointer_to(element),
            TypeKind::Function(_) => self.types.pointer_to(ty),
            _ => ty,
        }
    }

    pub(super) fn promoted(&self, ty: TypeId) -> TypeId {
        self.types.integer(ty).map_or(ty, |kind| kind.max(IntKind::Int).id())
    }

    /// What a value becomes when it is passed with no prototype to go by.
    pub(super) fn promoted_argument(&self, ty: TypeId) -> TypeId {
        if *self.types.kind(ty) == TypeKind::Float { TypeId::DOUBLE } else { self.promoted(ty) }
    }

    /// The usual arithmetic conversions.
    pub(super) fn common_type(&self, a: TypeId, b: TypeId) -> TypeId {
        let (Some(a), Some(b)) = (self.types.integer(a), self.types.integer(b)) else {
            let involved = |&float: &TypeId| self.alike(a, float) || self.alike(b, float);
            return [TypeId::LONG_DOUBLE, TypeId::DOUBLE].into_iter().find(involved).unwrap_or(TypeId::FLOAT);
        };
        // The kinds are in order of rank, and only this pair needs a type that neither has.
        match (a.min(b), a.max(b)) {
            (IntKind::UnsignedLong, IntKind::LongLong) => IntKind::UnsignedLongLong.id(),
            (_, higher) => higher.max(IntKind::Int).id(),
        }
    }
}
