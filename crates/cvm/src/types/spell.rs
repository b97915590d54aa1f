//! Writing a type as C spells it.

use std::rc::Rc;

use super::{IntKind, Length, Qualifiers, Signature, TypeId, TypeKind, Types};

const LONGEST_NAME: usize = 100;

/// A type can repeat a name hundreds of times, and a source can have any number of messages spell it.
fn shortened(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into(),
    }
}

impl Qualifiers {
    fn words(self) -> impl Iterator<Item = &'static str> {
        [(Self::CONST, "const"), (Self::VOLATILE, "volatile"), (Self::ATOMIC, "_Atomic")]
            .into_iter()
            .filter_map(move |(qualifier, word)| self.contains(qualifier).then_some(word))
    }
}

impl Types {
    /// The type as C spells it, such as `const char *` or `int (*)[4]`.
    pub(crate) fn spell(&self, ty: TypeId) -> String {
        let (mut ty, mut declarator) = (ty, String::new());
        let base = loop {
            let key = self.key(ty);
            let tagged = |word: &str, tag: &Option<Rc<str>>| {
                format!("{word} {}", shortened(tag.as_deref().unwrap_or("{…}")))
            };
            if let Some(alias) = &key.alias {
                break shortened(alias);
            }
            if matches!(key.kind, TypeKind::Array(..) | TypeKind::Function(_)) && declarator.starts_with('*')
            {
                declarator = format!("({declarator})");
            }
            ty = match &key.kind {
                TypeKind::Void => break "void".into(),
                TypeKind::Int(kind) => break IntKind::ALL[*kind as usize].2.into(),
                TypeKind::Float => break "float".into(),
                TypeKind::Double => break "double".into(),
                TypeKind::LongDouble => break "long double".into(),
                TypeKind::Error => break "?".into(),
                TypeKind::Enum(id) => break tagged("enum", &self.enumeration(*id).tag),
                TypeKind::Record(id) => {
                    let record = self.record(*id);
                    break tagged(if record.is_union { "union" } else { "struct" }, &record.tag);
                }
                TypeKind::Pointer(target) => {
                    let words: String = key.qualifiers.words().flat_map(|word| [word, " "]).collect();
                    declarator = format!("*{words}{declarator}").trim_end().into();
                    *target
                }
                TypeKind::Array(element, length) => {
                    declarator += &match length {
                        Length::Fixed(count) => format!("[{count}]"),
                        Length::Unknown => "[]".into(),
                        Length::Variable(_) => "[*]".into(),
                    };
                    *element
                }
                TypeKind::Function(signature) => {
                    declarator += &format!("({})", self.spell_parameters(signature));
                    signature.returns
                }
            };
        };
        let words: String = self.key(ty).qualifiers.words().flat_map(|word| [word, " "]).collect();
        let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{words}{base}{gap}{declarator}")
    }

    fn spell_parameters(&self, signature: &Signature) -> String {
        let mut parameters: Vec<String> = signature.parameters.iter().map(|&ty| self.spell(ty)).collect();
        if signature.variadic {
            parameters.push("...".into());
        } else if signature.prototyped && parameters.is_empty() {
            parameters.push("void".into());
        }
        parameters.join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarators_nest_as_in_c() {
        let mut types = Types::default();
        let letter = types.qualified(TypeId::CHAR, Qualifiers::CONST);
        let text = types.pointer_to(letter);
        let fixed_text = types.qualified(text, Qualifiers::CONST);
        let texts = types.array_of(fixed_text, Length::Fixed(4));
        let row = types.pointer_to(texts);
        let size = types.aliased(TypeId::ULONG, "size_t".into(), None);
        let signature = Signature { returns: text, parameters: vec![size], variadic: true, prototyped: true };
        let function = types.intern(TypeKind::Function(Rc::new(signature)));
        let callback = types.pointer_to(function);
        assert_eq!(
            [fixed_text, texts, row, callback].map(|ty| types.spell(ty)),
            [
                "const char *const",
                "const char *const [4]",
                "const char *const (*)[4]",
                "const char *(*)(size_t, ...)"
            ]
        );
    }
}
