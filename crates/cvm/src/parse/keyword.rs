//! The keywords of GNU C11, in all their spellings.

use crate::lex::{Symbol, Symbols};
use crate::types::Qualifiers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// The words that combine into arithmetic types and `void`, in the order they are usually written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Basic {
    Signed,
    Unsigned,
    Short,
    Long,
    Void,
    Bool,
    Char,
    Int,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Storage(Storage),
    Basic(Basic),
    Qualifier(Qualifiers),
    ThreadLocal,
    Inline,
    Noreturn,
    Alignas,
    Struct,
    Union,
    Enum,
    Typeof,
    AutoType,
    VaList,
    Attribute,
    /// Part of a type that the lab does not model.
    Unmodelled,
    Extension,
    StaticAssert,
    Asm,
    LocalLabel,
    If,
    Else,
    Switch,
    Case,
    Default,
    While,
    Do,
    For,
    Goto,
    Break,
    Continue,
    Return,
    Sizeof,
    Alignof,
    Generic,
}

const SPELLINGS: &[(&str, Keyword)] = &[
    ("typedef", Keyword::Storage(Storage::Typedef)),
    ("extern", Keyword::Storage(Storage::Extern)),
    ("static", Keyword::Storage(Storage::Static)),
    ("auto", Keyword::Storage(Storage::Auto)),
    ("register", Keyword::Storage(Storage::Register)),
    ("signed __signed __signed__", Keyword::Basic(Basic::Signed)),
    ("unsigned", Keyword::Basic(Basic::Unsigned)),
    ("short", Keyword::Basic(Basic::Short)),
    ("long", Keyword::Basic(Basic::Long)),
    ("void", Keyword::Basic(Basic::Void)),
    ("_Bool", Keyword::Basic(Basic::Bool)),
    ("char", Keyword::Basic(Basic::Char)),
    ("int", Keyword::Basic(Basic::Int)),
    ("float", Keyword::Basic(Basic::Float)),
    ("double", Keyword::Basic(Basic::Double)),
    ("const __const __const__", Keyword::Qualifier(Qualifiers::CONST)),
    ("volatile __volatile __volatile__", Keyword::Qualifier(Qualifiers::VOLATILE)),
    ("restrict __restrict __restrict__", Keyword::Qualifier(Qualifiers::NONE)),
    ("_Atomic", Keyword::Qualifier(Qualifiers::ATOMIC)),
    ("_Thread_local __thread", Keyword::ThreadLocal),
    ("inline __inline __inline__", Keyword::Inline),
    ("_Noreturn", Keyword::Noreturn),
    ("_Alignas", Keyword::Alignas),
    ("struct", Keyword::Struct),
    ("union", Keyword::Union),
    ("enum", Keyword::Enum),
    ("typeof __typeof __typeof__", Keyword::Typeof),
    ("__auto_type", Keyword::AutoType),
    ("__builtin_va_list", Keyword::VaList),
    ("__attribute __attribute__", Keyword::Attribute),
    (
        "_Complex __complex__ _Imaginary __real__ __imag__ __int128 __int128_t __uint128_t",
        Keyword::Unmodelled,
    ),
    ("__float128 _Float16 _Float128 _Decimal32 _Decimal64 _Decimal128", Keyword::Unmodelled),
    ("__extension__", Keyword::Extension),
    ("_Static_assert", Keyword::StaticAssert),
    ("asm __asm __asm__", Keyword::Asm),
    ("__label__", Keyword::LocalLabel),
    ("if", Keyword::If),
    ("else", Keyword::Else),
    ("switch", Keyword::Switch),
    ("case", Keyword::Case),
    ("default", Keyword::Default),
    ("while", Keyword::While),
    ("do", Keyword::Do),
    ("for", Keyword::For),
    ("goto", Keyword::Goto),
    ("break", Keyword::Break),
    ("continue", Keyword::Continue),
    ("return", Keyword::Return),
    ("sizeof", Keyword::Sizeof),
    ("_Alignof __alignof __alignof__", Keyword::Alignof),
    ("_Generic", Keyword::Generic),
];

impl Keyword {
    pub(super) fn starts_declaration(self) -> bool {
        use Keyword::*;
        self.starts_type()
            || matches!(self, Storage(_) | ThreadLocal | Inline | Noreturn | Alignas | StaticAssert)
    }

    pub(super) fn starts_type(self) -> bool {
        use Keyword::*;
        matches!(
            self,
            Basic(_)
                | Qualifier(_)
                | Struct
                | Union
                | Enum
                | Typeof
                | AutoType
                | VaList
                | Attribute
                | Unmodelled
        )
    }
}

/// The usual spelling of each keyword that `wanted` accepts.
pub(super) fn spellings<'a>(wanted: fn(Keyword) -> bool) -> impl Iterator<Item = &'a str> {
    SPELLINGS
        .iter()
        .filter(move |(_, keyword)| wanted(*keyword))
        .filter_map(|(words, _)| words.split(' ').next())
}

/// Which symbols are keywords.
pub(crate) struct Keywords(Vec<Option<Keyword>>);

impl Keywords {
    pub(crate) fn new(symbols: &mut Symbols) -> Keywords {
        let mut table = Vec::new();
        for &(words, keyword) in SPELLINGS {
            for word in words.split(' ') {
                let index = symbols.intern(word).index();
                table.resize(table.len().max(index + 1), None);
                table[index] = Some(keyword);
            }
        }
        Keywords(table)
    }

    pub(super) fn get(&self, symbol: Symbol) -> Option<Keyword> {
        self.0.get(symbol.index()).copied().flatten()
    }
}
