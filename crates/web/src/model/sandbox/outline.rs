//! What a C file defines, names and includes, read from its tokens without compiling it.

use std::collections::BTreeSet;

use cvm::TokenClass;

use super::project::{Kind, Project, folder};

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// The functions that it defines, and those of them that other files can call.
    pub functions: BTreeSet<&'a str>,
    pub exports: BTreeSet<&'a str>,
    /// Every word within braces.
    pub names: BTreeSet<&'a str>,
    /// The names that it includes in quotes.
    pub includes: Vec<&'a str>,
    /// Each `case 'x':`, with the tokens up to its `break`.
    pub options: Vec<(char, Vec<&'a str>)>,
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Words, literals and single signs, outside comments and directives.
fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut is_in_directive) = (Vec::new(), false);
    for (range, class) in cvm::highlight(text) {
        let mut rest = &text[range];
        match class {
            TokenClass::Comment => {}
            TokenClass::Directive => is_in_directive = true,
            TokenClass::String => tokens.extend((!is_in_directive).then_some(rest)),
            _ => {
                while let Some(first) = rest.chars().next() {
                    let length = match first {
                        '\\' if rest.starts_with("\\\n") => 2,
                        _ if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
                        _ => first.len_utf8(),
                    };
                    is_in_directive &= first != '\n';
                    tokens.extend((!is_in_directive && !first.is_whitespace()).then_some(&rest[..length]));
                    rest = &rest[length..];
                }
            }
        }
    }
    tokens
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Outline<'a> {
        let (tokens, mut outline) = (tokens(text), Outline::default());
        let (mut braces, mut parentheses, mut function, mut is_static) = (0usize, 0usize, None, false);
        for (index, &token) in tokens.iter().enumerate() {
            let previous = tokens[index.saturating_sub(1)];
            match token {
                "{" => {
                    if let Some(name) = function.take().filter(|_| braces == 0 && previous == ")") {
                        outline.functions.insert(name);
                        outline.exports.extend((!is_static).then_some(name));
                    }
                    (braces, is_static) = (braces + 1, false);
                }
                "}" => braces = braces.saturating_sub(1),
                "case" => outline.options.extend(option(&tokens[index + 1..])),
                _ if braces > 0 => outline.names.extend(token.starts_with(is_word).then_some(token)),
                "(" => {
                    if parentheses == 0 && !previous.starts_with("__attribute") {
                        function = Some(previous);
                    }
                    parentheses += 1;
                }
                ")" => parentheses = parentheses.saturating_sub(1),
                ";" => (function, is_static) = (None, false),
                "static" => is_static = true,
                _ => {}
            }
        }
        outline.includes = includes(text).filter_map(|(name, is_quoted)| is_quoted.then_some(name)).collect();
        outline
    }

    pub fn has_main(&self) -> bool {
        self.functions.contains("main")
    }
}

fn option<'a>(after_case: &[&'a str]) -> Option<(char, Vec<&'a str>)> {
    /// Enough to tell what the option sets.
    const MOST_TOKENS: usize = 40;
    let &[b'\'', letter, b'\''] = after_case.first()?.as_bytes() else { return None };
    let body = after_case.iter().take(MOST_TOKENS).take_while(|token| !matches!(**token, "break" | "case"));
    Some((letter.into(), body.copied().collect()))
}

/// The name in each `#include`, and whether it is in quotes.
pub(super) fn includes(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        let (name, _) = rest.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        Some((name, rest.starts_with('"')))
    })
}

/// The `-I` folders in which the program's own headers are found, where they are not beside their includers.
pub(super) fn include_folders(project: &Project) -> Vec<String> {
    let mut folders = BTreeSet::new();
    for (path, text) in project.texts().filter(|(path, _)| Kind::of(path) != Kind::Data) {
        for (name, is_quoted) in includes(text) {
            if !(is_quoted && project.files.contains_key(&format!("{}{name}", folder(path)))) {
                let prefixes = project.files.keys().filter_map(|other| other.strip_suffix(name));
                let found = prefixes.filter(|prefix| folder(prefix) == *prefix).min_by_key(|it| it.len());
                folders.extend(found.map(|prefix| prefix.strip_suffix('/').unwrap_or(".").to_owned()));
            }
        }
    }
    folders.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_definitions_count_as_functions() {
        let outline = Outline::of(
            "#define BEGIN(x) \\\n { x(\n/* int main(void) {} */ int declared(void);\nstruct s { int (*f)(void); };\n\
             static int __attribute__((unused)) own(void (*g)(int)) { return used(\"}\"); }\nint *shared()\n{\n}\n",
        );
        assert_eq!(Vec::from_iter(outline.functions), ["own", "shared"]);
        assert_eq!(Vec::from_iter(outline.exports), ["shared"]);
        assert!(outline.names.contains("used") && !outline.names.contains("declared"));
    }
}
