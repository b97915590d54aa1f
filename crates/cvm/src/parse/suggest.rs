//! Messages about names that mean nothing, with a guess at what was meant.

use super::keyword::{self, Keyword};
use super::scope::{Meaning, Space};
use super::{Failed, Name, Parser};
use crate::types::{TypeId, TypeKind};

/// Longer names are not compared, since that takes quadratic time.
const LONGEST_NAME: usize = 64;

/// The headers that people forget, and the names that give them away.
const HEADERS: &[(&str, &str)] = &[
    ("stdbool.h", "bool true false"),
    ("stddef.h", "NULL size_t ptrdiff_t offsetof wchar_t"),
    ("stdint.h", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t"),
    ("stdint.h", "UINT16_MAX UINT32_MAX UINT64_MAX SIZE_MAX"),
    ("stdio.h", "FILE EOF stdin stdout stderr"),
    ("stdlib.h", "EXIT_SUCCESS EXIT_FAILURE"),
    ("stdarg.h", "va_list va_start va_arg va_end"),
    ("errno.h", "errno EINVAL ENOMEM EAGAIN"),
    ("limits.h", "INT_MAX INT_MIN UINT_MAX LONG_MAX CHAR_BIT"),
    ("assert.h", "assert static_assert"),
    ("pthread.h", "pthread_t pthread_mutex_t pthread_cond_t"),
    ("sys/types.h", "ssize_t"),
];

const CPP_WORDS: &[&str] = &["class", "namespace", "template", "using", "new", "nullptr", "std", "cout"];

/// The end of a message: "; did you mean 'x'?", or nothing if no candidate is close.
pub(crate) fn did_you_mean(name: &str, candidates: &mut dyn Iterator<Item = &str>) -> String {
    if name.len() > LONGEST_NAME {
        return String::new();
    }
    let allowed = (name.len() + 1) / 3;
    let distance = |candidate: &str| match candidate.eq_ignore_ascii_case(name) {
        true => 0,
        false => strsim::osa_distance(name, candidate),
    };
    candidates
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(distance, _)| distance <= allowed && (distance == 0 || name.len() > 2))
        .min()
        .map_or_else(String::new, |(_, best)| format!("; did you mean '{best}'?"))
}

impl Parser<'_> {
    pub(super) fn missing_header(&self, name: &str) -> Option<String> {
        let listed = HEADERS.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
        let header =
            listed.map(|(header, _)| *header).or_else(|| Some(self.linker.prototype(name)?.header))?;
        Some(format!("; add '#include <{header}>'"))
    }

    pub(super) fn refuse_cpp(&mut self, name: Name) -> Option<Failed> {
        let text = self.text(name.symbol);
        let message = format!("'{text}' is C++, and the lab does not model C++");
        CPP_WORDS.contains(&text).then(|| self.abandon(name.span, message))
    }

    pub(super) fn undeclared(&mut self, name: Name) -> Failed {
        if let Some(failed) = self.refuse_cpp(name) {
            return failed;
        }
        let text = self.text(name.symbol);
        let hint = self.missing_header(text).unwrap_or_else(|| {
            let values = self.scopes.visible(Space::Ordinary);
            let values =
                values.filter(|(_, meaning)| !matches!(meaning, Meaning::Typedef(_) | Meaning::Unknown));
            let keywords = keyword::spellings(|keyword| !keyword.starts_declaration());
            did_you_mean(text, &mut values.map(|(symbol, _)| self.text(symbol)).chain(keywords))
        });
        self.function.unknown_names.insert(name.symbol);
        self.error(name.span, format!("'{text}' is not declared{hint}"))
    }

    /// Reports a name that stands where a type should, and gives the type to carry on with.
    pub(super) fn unknown_type(&mut self, name: Name) -> TypeId {
        let text = self.text(name.symbol);
        if let Some(Meaning::Tag(ty)) = self.scopes.find(Space::Tag, name.symbol).map(|tag| tag.meaning) {
            self.error(name.span, format!("unknown type name '{text}'; write {}", self.show(ty)));
            return ty;
        }
        if self.meaning(name.symbol).is_none() && self.refuse_cpp(name).is_none() {
            let hint = self.missing_header(text).unwrap_or_else(|| {
                let names = self.scopes.visible(Space::Ordinary);
                let typedefs = names.filter(|(_, meaning)| matches!(meaning, Meaning::Typedef(_)));
                let keywords =
                    keyword::spellings(|keyword| keyword.starts_declaration() || keyword == Keyword::Return);
                did_you_mean(text, &mut typedefs.map(|(symbol, _)| self.text(symbol)).chain(keywords))
            });
            self.error(name.span, format!("unknown type name '{text}'{hint}"));
            self.scopes.bind(Space::Ordinary, name, Meaning::Unknown);
        } else if !matches!(self.meaning(name.symbol), Some(Meaning::Unknown)) {
            self.error(name.span, format!("'{text}' is not a type"));
        }
        TypeId::ERROR
    }

    /// Names an incomplete type, and a complete one whose tag is nearly the same.
    pub(super) fn show_incomplete(&self, ty: TypeId) -> String {
        let tag = match self.types.kind(ty) {
            TypeKind::Record(id) => self.types.record(*id).tag.as_deref(),
            TypeKind::Enum(id) => self.types.enumeration(*id).tag.as_deref(),
            _ => None,
        };
        let Some(tag) = tag else { return format!("the incomplete type {}", self.show(ty)) };
        let hint =
            did_you_mean(tag, &mut self.scopes.visible(Space::Tag).map(|(symbol, _)| self.text(symbol)));
        format!("the type {}, which has not been defined{hint}", self.show(ty))
    }
}
