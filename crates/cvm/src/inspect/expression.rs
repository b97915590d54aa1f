//! Parses a watched expression. Names stay names, so one parse serves every edit of the program.

use crate::lex::{Punct, Symbols, Token, TokenKind, explain_invalid, literal, tokenize};
use crate::limits::MAX_WATCH_TOKENS;
use crate::source::{FileId, check_size};
use crate::types::{IntKind, TypeId};

/// A C expression over integers and pointers, with no side effects.
#[derive(Clone, Debug)]
pub struct Expression(pub(super) Node);

#[derive(Clone, Debug)]
pub(super) enum Node {
    Integer(u64, IntKind),
    Name(String),
    Member(Box<Node>, String),
    Unary(Punct, Box<Node>),
    Binary(Punct, Box<[Node; 2]>),
    Conditional(Box<[Node; 3]>),
    Cast(TypeName, Box<Node>),
    SizeOfType(TypeName),
    /// A lone name here may turn out to be a typedef.
    SizeOf(Box<Node>),
}

#[derive(Clone, Debug)]
pub(super) struct TypeName {
    pub base: BaseType,
    pub stars: u32,
}

#[derive(Clone, Debug)]
pub(super) enum BaseType {
    BuiltIn(TypeId),
    Tag(String),
    Typedef(String),
}

impl Expression {
    pub fn parse(text: &str) -> Result<Expression, String> {
        check_size(text.len())?;
        let mut symbols = Symbols::default();
        let tokens = tokenize(text, FileId::default(), &mut symbols);
        if tokens.len() > MAX_WATCH_TOKENS {
            return Err(format!("the expression has more than {MAX_WATCH_TOKENS} tokens, the lab's limit"));
        }
        let mut parser = Parser { rest: &tokens, symbols: &symbols };
        let node = parser.conditional()?;
        if parser.rest.is_empty() {
            Ok(Expression(node))
        } else {
            parser.expected("an operator with no side effect")
        }
    }
}

const TYPE_WORDS: [&str; 12] = [
    "void", "_Bool", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "const",
];

struct Parser<'t> {
    rest: &'t [Token],
    symbols: &'t Symbols,
}

impl<'t> Parser<'t> {
    fn eat(&mut self, punct: Punct) -> bool {
        self.rest.first().is_some_and(|token| token.is(punct)) && self.rest.split_off_first().is_some()
    }

    fn word_if(&mut self, wanted: impl Fn(&str) -> bool) -> Option<&'t str> {
        let word = Some(self.symbols.text(self.rest.first()?.identifier()?)).filter(|word| wanted(word))?;
        self.rest = &self.rest[1..];
        Some(word)
    }

    fn name(&mut self) -> Result<String, String> {
        self.word_if(|_| true).map_or_else(|| self.expected("a name"), |name| Ok(name.to_owned()))
    }

    fn expected<T>(&self, what: &str) -> Result<T, String> {
        Err(match self.rest.first().map(|token| (token.kind, token.spelling(self.symbols))) {
            Some((TokenKind::Invalid(_), spelling)) => explain_invalid(spelling),
            Some((_, spelling)) => format!("expected {what}, not '{spelling}'"),
            None => format!("expected {what} at the end"),
        })
    }

    fn expect(&mut self, punct: Punct) -> Result<(), String> {
        if self.eat(punct) { Ok(()) } else { self.expected(&format!("'{}'", punct.spelling())) }
    }

    // conditional = binary ("?" conditional ":" conditional)?
    fn conditional(&mut self) -> Result<Node, String> {
        let test = self.binary(1)?;
        if !self.eat(Punct::Question) {
            return Ok(test);
        }
        let yes = self.conditional()?;
        self.expect(Punct::Colon)?;
        Ok(Node::Conditional(Box::new([test, yes, self.conditional()?])))
    }

    // binary = unary (operator unary)*
    fn binary(&mut self, weakest: u8) -> Result<Node, String> {
        let mut left = self.unary()?;
        while let Some(TokenKind::Punct(operator)) = self.rest.first().map(|token| token.kind)
            && let Some(power) = operator.binding_power().filter(|&power| power >= weakest)
        {
            self.eat(operator);
            left = Node::Binary(operator, Box::new([left, self.binary(power + 1)?]));
        }
        Ok(left)
    }

    // unary = operator unary | "sizeof" ("(" type ")" | unary) | "(" type ")" unary | postfix
    fn unary(&mut self) -> Result<Node, String> {
        let operators = [Punct::Plus, Punct::Minus, Punct::Tilde, Punct::Bang, Punct::Star, Punct::Amp];
        if let Some(operator) = operators.into_iter().find(|&operator| self.eat(operator)) {
            return Ok(Node::Unary(operator, Box::new(self.unary()?)));
        }
        let is_sizeof = self.word_if(|word| word == "sizeof").is_some();
        Ok(match (is_sizeof, self.type_in_parentheses()) {
            (true, Some(name)) => Node::SizeOfType(name),
            (true, None) => Node::SizeOf(Box::new(self.unary()?)),
            (false, Some(name)) => Node::Cast(name, Box::new(self.unary()?)),
            (false, None) => self.postfix()?,
        })
    }

    /// Reads nothing unless the parentheses surely hold a type.
    fn type_in_parentheses(&mut self) -> Option<TypeName> {
        let mut ahead = Parser { ..*self };
        let base = ahead.eat(Punct::LeftParen).then(|| ahead.base_type())??;
        let stars = std::iter::from_fn(|| ahead.eat(Punct::Star).then_some(())).count() as u32;
        ahead.expect(Punct::RightParen).ok()?;
        let only_an_operand_can_follow = ahead.rest.first().is_some_and(|next| match next.kind {
            TokenKind::Punct(punct) => matches!(punct, Punct::LeftParen | Punct::Tilde | Punct::Bang),
            _ => true,
        });
        if matches!(&base, BaseType::Typedef(name) if stars == 0 && !name.ends_with("_t") && !only_an_operand_can_follow)
        {
            return None;
        }
        self.rest = ahead.rest;
        Some(TypeName { base, stars })
    }

    fn base_type(&mut self) -> Option<BaseType> {
        let words: Vec<&str> =
            std::iter::from_fn(|| self.word_if(|word| TYPE_WORDS.contains(&word))).collect();
        if words.iter().any(|&word| word != "const") {
            return Some(BaseType::BuiltIn(built_in_type(&words)));
        }
        Some(match self.word_if(|_| true)? {
            "struct" | "union" | "enum" => BaseType::Tag(self.name().ok()?),
            name => BaseType::Typedef(name.to_owned()),
        })
    }

    // postfix = primary ("." name | "->" name | "[" conditional "]")*
    fn postfix(&mut self) -> Result<Node, String> {
        let dereference = |node| Node::Unary(Punct::Star, Box::new(node));
        let mut node = self.primary()?;
        loop {
            node = if self.eat(Punct::Dot) {
                Node::Member(Box::new(node), self.name()?)
            } else if self.eat(Punct::Arrow) {
                Node::Member(Box::new(dereference(node)), self.name()?)
            } else if self.eat(Punct::LeftBracket) {
                let index = self.conditional()?;
                self.expect(Punct::RightBracket)?;
                dereference(Node::Binary(Punct::Plus, Box::new([node, index])))
            } else {
                return Ok(node);
            };
        }
    }

    // primary = "(" conditional ")" | integer | character | name
    fn primary(&mut self) -> Result<Node, String> {
        if self.eat(Punct::LeftParen) {
            let node = self.conditional()?;
            return self.expect(Punct::RightParen).map(|()| node);
        }
        let node = match self.rest.first().map(|token| (token.kind, token.spelling(self.symbols))) {
            Some((TokenKind::Identifier(_), name)) => Node::Name(name.to_owned()),
            Some((TokenKind::Character(_), text)) => {
                Node::Integer(literal::character(text)?.0 as u64, IntKind::Int)
            }
            Some((TokenKind::Number(_), text)) if !literal::is_floating(text) => {
                let integer = literal::integer(text)?;
                let kind = match (integer.longs, integer.unsigned) {
                    (0, false) => IntKind::Int,
                    (0, true) => IntKind::UnsignedInt,
                    (_, false) => IntKind::Long,
                    (_, true) => IntKind::UnsignedLong,
                };
                Node::Integer(integer.value, kind)
            }
            _ => return self.expected("a name or a whole number"),
        };
        self.rest = &self.rest[1..];
        Ok(node)
    }
}

fn built_in_type(words: &[&str]) -> TypeId {
    let has = |word| words.contains(&word);
    let (signed, unsigned) = match () {
        _ if has("void") => return TypeId::VOID,
        _ if has("_Bool") || has("bool") => return TypeId::BOOL,
        _ if has("float") => return TypeId::FLOAT,
        _ if has("double") => return if has("long") { TypeId::LONG_DOUBLE } else { TypeId::DOUBLE },
        _ if has("char") => (IntKind::Char, IntKind::UnsignedChar),
        _ if has("short") => (IntKind::Short, IntKind::UnsignedShort),
        _ if has("long") => (IntKind::Long, IntKind::UnsignedLong),
        _ => (IntKind::Int, IntKind::UnsignedInt),
    };
    if has("unsigned") { unsigned } else { signed }.id()
}
