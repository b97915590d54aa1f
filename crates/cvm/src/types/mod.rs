//! C types, interned in one table for the whole program, with gcc's layouts for x86-64.
//!
//! A [`TypeId`] includes qualifiers and the typedef name it was spelt with. [`Types::kind`] sees through both.

mod spell;

use std::rc::Rc;

use foldhash::HashMap;

use crate::hir::LocalId;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RecordId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EnumId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    Void,
    Int(IntKind),
    Float,
    Double,
    /// Takes 16 bytes, of which the first 8 hold a `double`.
    LongDouble,
    Enum(EnumId),
    Pointer(TypeId),
    Array(TypeId, Length),
    Record(RecordId),
    Function(Rc<Signature>),
    /// Stands for something already reported. No program that compiles has it.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum IntKind {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(u64),
    Unknown,
    /// The element count is in this `unsigned long` temporary of the declaring function.
    Variable(LocalId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub returns: TypeId,
    pub parameters: Vec<TypeId>,
    pub variadic: bool,
    /// False for `f()` and old-style definitions.
    pub prototyped: bool,
}

/// How the machine holds a value. A pointer is a `U64`; an enum is its underlying type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Qualifiers(u8);

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub tag: Option<Rc<str>>,
    pub is_union: bool,
    pub complete: bool,
    /// Unnamed bit-fields are left out.
    pub members: Vec<Member>,
    /// For a record with many members: by name, the position of the one that is it or holds it.
    pub index: Option<HashMap<Rc<str>, usize>>,
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// `None` for an anonymous struct or union.
    pub name: Option<Rc<str>>,
    pub ty: TypeId,
    pub offset: u64,
    pub bits: Option<BitField>,
    pub span: Span,
}

/// `width` bits that start `shift` (0 to 7) bits into the byte at the member's offset, and end within
/// eight bytes of it. Signed if the member's type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BitField {
    pub shift: u8,
    pub width: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct Enum {
    pub tag: Option<Rc<str>>,
    pub complete: bool,
    pub underlying: IntKind,
    pub constants: Vec<(Rc<str>, i128)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Key {
    kind: TypeKind,
    qualifiers: Qualifiers,
    alias: Option<Rc<str>>,
    /// From an `aligned` attribute on a typedef.
    align: Option<u64>,
}

#[derive(Clone, Debug)]
struct Entry {
    key: Key,
    /// How many types a walk over this one can meet, counting repeats. Records count as one.
    weight: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Types {
    entries: Vec<Entry>,
    ids: HashMap<Key, TypeId>,
    records: Vec<Record>,
    enums: Vec<Enum>,
}

impl TypeId {
    pub(crate) const BOOL: TypeId = IntKind::Bool.id();
    pub(crate) const CHAR: TypeId = IntKind::Char.id();
    pub(crate) const INT: TypeId = IntKind::Int.id();
    pub(crate) const UINT: TypeId = IntKind::UnsignedInt.id();
    pub(crate) const LONG: TypeId = IntKind::Long.id();
    pub(crate) const ULONG: TypeId = IntKind::UnsignedLong.id();
    pub(crate) const VOID: TypeId = TypeId(12);
    pub(crate) const FLOAT: TypeId = TypeId(13);
    pub(crate) const DOUBLE: TypeId = TypeId(14);
    pub(crate) const LONG_DOUBLE: TypeId = TypeId(15);
    pub(crate) const ERROR: TypeId = TypeId(16);
    pub(crate) const VOID_POINTER: TypeId = TypeId(17);
}

impl IntKind {
    const ALL: [(IntKind, Scalar, &str); 12] = [
        (IntKind::Bool, Scalar::Bool, "_Bool"),
        (IntKind::Char, Scalar::I8, "char"),
        (IntKind::SignedChar, Scalar::I8, "signed char"),
        (IntKind::UnsignedChar, Scalar::U8, "unsigned char"),
        (IntKind::Short, Scalar::I16, "short"),
        (IntKind::UnsignedShort, Scalar::U16, "unsigned short"),
        (IntKind::Int, Scalar::I32, "int"),
        (IntKind::UnsignedInt, Scalar::U32, "unsigned int"),
        (IntKind::Long, Scalar::I64, "long"),
        (IntKind::UnsignedLong, Scalar::U64, "unsigned long"),
        (IntKind::LongLong, Scalar::I64, "long long"),
        (IntKind::UnsignedLongLong, Scalar::U64, "unsigned long long"),
    ];

    pub(crate) const fn id(self) -> TypeId {
        TypeId(self as u32)
    }

    pub(crate) fn scalar(self) -> Scalar {
        Self::ALL[self as usize].1
    }
}

impl Scalar {
    /// In bytes.
    #[inline(always)]
    pub(crate) fn size(self) -> u8 {
        match self {
            Scalar::Bool | Scalar::I8 | Scalar::U8 => 1,
            Scalar::I16 | Scalar::U16 => 2,
            Scalar::I32 | Scalar::U32 | Scalar::F32 => 4,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 8,
        }
    }

    /// True only of the signed integers.
    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }

    /// What `value` becomes when converted to this integer type.
    pub(crate) fn wrap(self, value: i128) -> i128 {
        let unused = 128 - 8 * u32::from(self.size());
        match self {
            Scalar::Bool => i128::from(value != 0),
            _ if self.is_signed() => (value << unused) >> unused,
            _ => ((value as u128) << unused >> unused) as i128,
        }
    }
}

impl Qualifiers {
    pub(crate) const NONE: Qualifiers = Qualifiers(0);
    pub(crate) const CONST: Qualifiers = Qualifiers(1);
    pub(crate) const VOLATILE: Qualifiers = Qualifiers(2);
    pub(crate) const ATOMIC: Qualifiers = Qualifiers(4);

    pub(crate) fn contains(self, other: Qualifiers) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) fn with(self, other: Qualifiers) -> Qualifiers {
        Qualifiers(self.0 | other.0)
    }
}

impl BitField {
    /// How many bytes the field touches.
    pub(crate) fn bytes(self) -> u8 {
        (self.shift + self.width).div_ceil(8)
    }
}

impl Default for Types {
    fn default() -> Types {
        use TypeKind::*;
        let mut types =
            Types { entries: Vec::new(), ids: HashMap::default(), records: Vec::new(), enums: Vec::new() };
        // In the order of the constants on `TypeId`.
        let integers = IntKind::ALL.into_iter().map(|(kind, ..)| Int(kind));
        for kind in integers.chain([Void, Float, Double, LongDouble, Error, Pointer(TypeId::VOID)]) {
            types.intern(kind);
        }
        types
    }
}

/// Making types.
impl Types {
    pub(crate) fn intern(&mut self, kind: TypeKind) -> TypeId {
        self.intern_key(Key { kind, qualifiers: Qualifiers::NONE, alias: None, align: None })
    }

    fn intern_key(&mut self, key: Key) -> TypeId {
        if let Some(&id) = self.ids.get(&key) {
            return id;
        }
        let inner = match &key.kind {
            TypeKind::Error if self.entries.len() > TypeId::ERROR.0 as usize => return TypeId::ERROR,
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => self.weight(*inner),
            TypeKind::Function(signature) => (signature.parameters.iter())
                .fold(self.weight(signature.returns), |sum, &ty| sum.saturating_add(self.weight(ty))),
            _ => 0,
        };
        let id = TypeId(self.entries.len() as u32);
        self.ids.insert(key.clone(), id);
        self.entries.push(Entry { key, weight: inner.saturating_add(1) });
        id
    }

    pub(crate) fn pointer_to(&mut self, target: TypeId) -> TypeId {
        self.intern(TypeKind::Pointer(target))
    }

    pub(crate) fn array_of(&mut self, element: TypeId, length: Length) -> TypeId {
        self.intern(TypeKind::Array(element, length))
    }

    /// Qualifying an array qualifies its elements.
    pub(crate) fn qualified(&mut self, ty: TypeId, qualifiers: Qualifiers) -> TypeId {
        if self.key(ty).qualifiers.contains(qualifiers) {
            return ty;
        }
        let mut key = self.key(ty).clone();
        key.qualifiers = key.qualifiers.with(qualifiers);
        if let TypeKind::Array(element, _) = &mut key.kind {
            *element = self.qualified(*element, qualifiers);
        }
        self.intern_key(key)
    }

    pub(crate) fn unqualified(&mut self, ty: TypeId) -> TypeId {
        if self.key(ty).qualifiers == Qualifiers::NONE {
            return ty;
        }
        self.intern_key(Key { qualifiers: Qualifiers::NONE, ..self.key(ty).clone() })
    }

    pub(crate) fn aliased(&mut self, ty: TypeId, name: Rc<str>, align: Option<u64>) -> TypeId {
        let key = self.key(ty).clone();
        self.intern_key(Key { alias: Some(name), align: align.or(key.align), ..key })
    }

    pub(crate) fn new_record(&mut self, tag: Option<Rc<str>>, is_union: bool) -> RecordId {
        self.records.push(Record {
            tag,
            is_union,
            complete: false,
            members: Vec::new(),
            index: None,
            size: 0,
            align: 1,
        });
        RecordId(self.records.len() as u32 - 1)
    }

    pub(crate) fn new_enum(&mut self, tag: Option<Rc<str>>) -> EnumId {
        self.enums.push(Enum {
            tag,
            complete: false,
            underlying: IntKind::UnsignedInt,
            constants: Vec::new(),
        });
        EnumId(self.enums.len() as u32 - 1)
    }

    pub(crate) fn record_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }

    pub(crate) fn enumeration_mut(&mut self, id: EnumId) -> &mut Enum {
        &mut self.enums[id.0 as usize]
    }
}

/// Asking about types.
impl Types {
    fn key(&self, ty: TypeId) -> &Key {
        &self.entries[ty.0 as usize].key
    }

    pub(crate) fn kind(&self, ty: TypeId) -> &TypeKind {
        &self.key(ty).kind
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = TypeId> {
        (0..self.entries.len() as u32).map(TypeId)
    }

    /// The typedef name that the type was spelt with.
    pub(crate) fn alias(&self, ty: TypeId) -> Option<&str> {
        self.key(ty).alias.as_deref()
    }

    pub(crate) fn weight(&self, ty: TypeId) -> u32 {
        self.entries[ty.0 as usize].weight
    }

    /// An array has the qualifiers of its elements.
    pub(crate) fn qualifiers(&self, ty: TypeId) -> Qualifiers {
        match self.kind(ty) {
            TypeKind::Array(element, _) => self.qualifiers(*element),
            _ => self.key(ty).qualifiers,
        }
    }

    pub(crate) fn record(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }

    pub(crate) fn enumeration(&self, id: EnumId) -> &Enum {
        &self.enums[id.0 as usize]
    }

    /// Every enum of every unit, in the order they were declared.
    pub(crate) fn enumerations(&self) -> &[Enum] {
        &self.enums
    }

    /// Enums are integers.
    pub(crate) fn integer(&self, ty: TypeId) -> Option<IntKind> {
        match self.kind(ty) {
            TypeKind::Int(kind) => Some(*kind),
            TypeKind::Enum(id) => Some(self.enumeration(*id).underlying),
            _ => None,
        }
    }

    pub(crate) fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        match self.kind(ty) {
            TypeKind::Float => Some(Scalar::F32),
            TypeKind::Double | TypeKind::LongDouble => Some(Scalar::F64),
            TypeKind::Pointer(_) => Some(Scalar::U64),
            _ => self.integer(ty).map(IntKind::scalar),
        }
    }

    pub(crate) fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        match self.kind(ty) {
            TypeKind::Pointer(target) => Some(*target),
            _ => None,
        }
    }

    pub(crate) fn signature(&self, ty: TypeId) -> Option<&Rc<Signature>> {
        match self.kind(ty) {
            TypeKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub(crate) fn is_void(&self, ty: TypeId) -> bool {
        *self.kind(ty) == TypeKind::Void
    }

    /// `None` for void, functions, incomplete types and variable-length arrays.
    pub(crate) fn size(&self, ty: TypeId) -> Option<u64> {
        match self.kind(ty) {
            TypeKind::LongDouble => Some(16),
            TypeKind::Array(element, Length::Fixed(count)) => self.size(*element)?.checked_mul(*count),
            TypeKind::Record(id) => {
                Some(self.record(*id)).filter(|record| record.complete).map(|record| record.size)
            }
            TypeKind::Enum(id) if !self.enumeration(*id).complete => None,
            _ => self.scalar(ty).map(|scalar| scalar.size().into()),
        }
    }

    pub(crate) fn align(&self, ty: TypeId) -> u64 {
        self.key(ty).align.unwrap_or_else(|| match self.kind(ty) {
            TypeKind::Array(element, _) => self.align(*element),
            TypeKind::Record(id) => self.record(*id).align,
            _ => self.size(ty).unwrap_or(1),
        })
    }

    /// Looks inside anonymous members too. The offset is from the start of `record`.
    pub(crate) fn member(&self, record: RecordId, name: &str) -> Option<Member> {
        self.record(record).members.iter().find_map(|member| match (&member.name, self.kind(member.ty)) {
            (Some(own), _) => (**own == *name).then(|| member.clone()),
            (None, TypeKind::Record(inner)) => self
                .member(*inner, name)
                .map(|found| Member { offset: member.offset + found.offset, ..found }),
            (None, _) => None,
        })
    }
}
