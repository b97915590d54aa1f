//! The expression of an `#if`, evaluated in `intmax_t` and `uintmax_t`.

use super::{Fatal, Pass};
use crate::lex::{Punct, Symbols, Token, TokenKind, explain_invalid, literal};
use crate::limits::MAX_CONDITION_NESTING;
use crate::source::Span;

impl Pass<'_, '_> {
    /// A condition with an error in it counts as false.
    pub(super) fn condition(&mut self, directive: Span, operands: &[Token]) -> Result<bool, Fatal> {
        let tokens = self.in_isolation(operands, directive, Self::expand_condition)?;
        let end = Token::new(TokenKind::End, operands.last().map_or(directive, |last| last.span));
        let mut evaluator = Evaluator { rest: &tokens, end, symbols: &self.shared.symbols, depth: 0 };
        Ok(evaluator.whole().unwrap_or_else(|(span, message)| {
            self.error(span, message);
            false
        }))
    }

    /// Expands macros, except for the operands of `defined`, which it answers.
    fn expand_condition(&mut self) -> Result<Vec<Token>, Fatal> {
        let mut tokens = Vec::new();
        while let Some(mut token) = self.next_expanded()? {
            if self.spelling(&token) == "defined" {
                let mut operand = self.next_unexpanded()?;
                if operand.is_some_and(|open| open.is(Punct::LeftParen)) {
                    operand = self.next_unexpanded()?;
                    let is_closed = self.next_unexpanded()?.is_some_and(|close| close.is(Punct::RightParen));
                    operand = operand.filter(|_| is_closed);
                }
                let Some(name) = operand.and_then(|name| name.identifier()) else {
                    return Err(self.fatal(token.span, "'defined' needs a name, as in defined(NAME)"));
                };
                let answer = if self.macros.is_defined(name) { "1" } else { "0" };
                token.kind = TokenKind::Number(self.shared.symbols.intern(answer));
            }
            tokens.push(token);
        }
        Ok(tokens)
    }
}

#[derive(Clone, Copy)]
struct Number {
    bits: u64,
    is_unsigned: bool,
}

impl Number {
    fn signed(value: impl Into<i64>) -> Number {
        Number { bits: value.into() as u64, is_unsigned: false }
    }

    fn value(self) -> i128 {
        if self.is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

type Outcome<T> = Result<T, (Span, String)>;

/// Parses and evaluates at once. Where `is_live` is false, the value is not used and dividing by zero is no error.
struct Evaluator<'t> {
    rest: &'t [Token],
    end: Token,
    symbols: &'t Symbols,
    depth: usize,
}

impl Evaluator<'_> {
    fn peek(&self) -> Token {
        *self.rest.first().unwrap_or(&self.end)
    }

    fn next(&mut self) -> Token {
        *self.rest.split_off_first().unwrap_or(&self.end)
    }

    fn eat(&mut self, punct: Punct) -> bool {
        self.peek().is(punct) && self.rest.split_off_first().is_some()
    }

    fn expected<T>(&self, what: &str, found: Token) -> Outcome<T> {
        let spelling = found.spelling(self.symbols);
        let message = match found.kind {
            TokenKind::Invalid(_) => explain_invalid(spelling),
            TokenKind::End => format!("expected {what} at the end of this #if"),
            _ => format!("expected {what} before '{spelling}' in this #if"),
        };
        Err((found.span, message))
    }

    fn expect(&mut self, punct: Punct) -> Outcome<()> {
        if self.eat(punct) { Ok(()) } else { self.expected(&format!("'{}'", punct.spelling()), self.peek()) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<Number>) -> Outcome<Number> {
        if self.depth == MAX_CONDITION_NESTING {
            let message =
                format!("this #if is nested more than {MAX_CONDITION_NESTING} deep, the lab's limit");
            return Err((self.peek().span, message));
        }
        self.depth += 1;
        let number = parse(self);
        self.depth -= 1;
        number
    }

    fn whole(&mut self) -> Outcome<bool> {
        let number = self.list(true)?;
        if self.rest.is_empty() { Ok(number.bits != 0) } else { self.expected("an operator", self.peek()) }
    }

    // list = conditional ("," conditional)*
    fn list(&mut self, is_live: bool) -> Outcome<Number> {
        loop {
            let number = self.conditional(is_live)?;
            if !self.eat(Punct::Comma) {
                return Ok(number);
            }
        }
    }

    // conditional = binary ("?" list ":" conditional)?
    fn conditional(&mut self, is_live: bool) -> Outcome<Number> {
        let test = self.binary(1, is_live)?;
        if !self.eat(Punct::Question) {
            return Ok(test);
        }
        let holds = test.bits != 0;
        let yes = self.nested(|this| this.list(is_live && holds))?;
        self.expect(Punct::Colon)?;
        let no = self.nested(|this| this.conditional(is_live && !holds))?;
        Ok(Number {
            bits: if holds { yes.bits } else { no.bits },
            is_unsigned: yes.is_unsigned || no.is_unsigned,
        })
    }

    // binary = unary (operator unary)*
    fn binary(&mut self, weakest: u8, is_live: bool) -> Outcome<Number> {
        let mut left = self.unary(is_live)?;
        while let TokenKind::Punct(operator) = self.peek().kind
            && let Some(power) = operator.binding_power().filter(|&power| power >= weakest)
        {
            let span = self.next().span;
            let is_decided = matches!((operator, left.bits), (Punct::AmpAmp, 0) | (Punct::PipePipe, 1..));
            let right = self.nested(|this| this.binary(power + 1, is_live && !is_decided))?;
            if is_live && right.bits == 0 && matches!(operator, Punct::Slash | Punct::Percent) {
                return Err((span, "division by zero in #if".to_owned()));
            }
            left = apply(operator, left, right);
        }
        Ok(left)
    }

    // unary = ("+" | "-" | "~" | "!") unary | "(" list ")" | number | character | name
    fn unary(&mut self, is_live: bool) -> Outcome<Number> {
        let token = self.next();
        let spelling = token.spelling(self.symbols);
        let here = |message: String| (token.span, message);
        match token.kind {
            TokenKind::Punct(operator @ (Punct::Plus | Punct::Minus | Punct::Tilde | Punct::Bang)) => {
                let operand = self.nested(|this| this.unary(is_live))?;
                Ok(match operator {
                    Punct::Minus => Number { bits: operand.bits.wrapping_neg(), ..operand },
                    Punct::Tilde => Number { bits: !operand.bits, ..operand },
                    Punct::Bang => Number::signed(operand.bits == 0),
                    _ => operand,
                })
            }
            TokenKind::Punct(Punct::LeftParen) => {
                let number = self.nested(|this| this.list(is_live))?;
                self.expect(Punct::RightParen).map(|()| number)
            }
            TokenKind::Number(_) if literal::is_floating(spelling) => {
                Err(here("#if works only with whole numbers".to_owned()))
            }
            TokenKind::Number(_) => {
                let bits = literal::integer(spelling).map_err(here)?.value;
                Ok(Number { bits, is_unsigned: spelling.contains(['u', 'U']) || bits > i64::MAX as u64 })
            }
            TokenKind::Character(_) => Ok(Number::signed(literal::character(spelling).map_err(here)?.0)),
            TokenKind::Identifier(_) if self.peek().is(Punct::LeftParen) => {
                Err(here(format!("'{spelling}' is not a function-like macro, so #if cannot call it")))
            }
            TokenKind::Identifier(_) => Ok(Number::signed(0)),
            _ => self.expected("a value", token),
        }
    }
}

fn apply(operator: Punct, left: Number, right: Number) -> Number {
    if matches!(operator, Punct::ShiftLeft | Punct::ShiftRight) {
        // In gcc's preprocessor a negative count shifts the other way.
        let goes_left = (operator == Punct::ShiftLeft) == (right.value() >= 0);
        let count = right.value().abs().min(64);
        return Number {
            bits: if goes_left { left.value() << count } else { left.value() >> count } as u64,
            ..left
        };
    }
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let (a, b) = (Number { is_unsigned, ..left }.value(), Number { is_unsigned, ..right }.value());
    let value = match operator {
        Punct::Star => a.wrapping_mul(b),
        Punct::Slash => a.checked_div(b).unwrap_or(0),
        Punct::Percent => a.checked_rem(b).unwrap_or(0),
        Punct::Plus => a + b,
        Punct::Minus => a - b,
        Punct::Amp => a & b,
        Punct::Caret => a ^ b,
        Punct::Pipe => a | b,
        Punct::Less => return Number::signed(a < b),
        Punct::Greater => return Number::signed(a > b),
        Punct::LessEqual => return Number::signed(a <= b),
        Punct::GreaterEqual => return Number::signed(a >= b),
        Punct::EqualEqual => return Number::signed(a == b),
        Punct::BangEqual => return Number::signed(a != b),
        Punct::AmpAmp => return Number::signed(a != 0 && b != 0),
        _ => return Number::signed(a != 0 || b != 0),
    };
    Number { bits: value as u64, is_unsigned }
}
