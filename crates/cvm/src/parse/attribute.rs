//! `__attribute__((...))`: a few are honoured, most change nothing a program can see, and the rest are refused.

use super::keyword::Keyword;
use super::{Name, Parsed, Parser};
use crate::lex::Punct;
use crate::limits::MAX_ALIGNMENT;

const HONOURED: &str = "packed aligned cleanup constructor destructor noreturn weak gnu_inline";
const HARMLESS: &str = "access alloc_align alloc_size always_inline artificial assume_aligned cold const \
    counted_by deprecated designated_init error externally_visible fallthrough flatten format format_arg hot leaf \
    malloc may_alias no_instrument_function no_sanitize no_sanitize_address no_sanitize_thread no_stack_protector \
    noclone nocommon noinline noipa nonnull nonstring noplt nothrow optimize pure retain returns_nonnull section \
    sentinel target tls_model unavailable unused used visibility warn_unused_result warning";
const REFUSED: &str = "alias common copy ifunc interrupt mode ms_abi ms_struct naked \
    returns_twice scalar_storage_order symver transparent_union vector_size weakref";

/// The alignment that `aligned` means with no argument.
const LARGEST_NATURAL_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Attributes {
    pub packed: bool,
    pub align: Option<u64>,
    pub cleanup: Option<Name>,
    pub noreturn: bool,
    pub weak: bool,
    /// Each holds its priority.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// One of them is not modelled, and that has been reported.
    pub refused: bool,
}

fn bare(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// Whether the attribute is accepted.
pub(crate) fn is_attribute(name: &str) -> bool {
    lists(HONOURED, bare(name)) || lists(HARMLESS, bare(name))
}

impl Parser<'_> {
    /// Adds any attributes at this point to `into`.
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.eat_keyword(Keyword::Attribute) {
            let outer = self.expect(Punct::LeftParen)?;
            let inner = self.expect(Punct::LeftParen)?;
            loop {
                self.attribute(into)?;
                if !self.eat(Punct::Comma) {
                    break;
                }
            }
            self.close(Punct::RightParen, inner)?;
            self.close(Punct::RightParen, outer)?;
        }
        Ok(())
    }

    fn attribute(&mut self, into: &mut Attributes) -> Parsed<()> {
        let Some(symbol) = self.peek().identifier() else { return Ok(()) };
        let (name, span) = (bare(self.text(symbol)), self.advance());
        let open = self.peek().span;
        let has_arguments = self.eat(Punct::LeftParen);
        match name {
            "packed" => into.packed = true,
            "noreturn" => into.noreturn = true,
            "weak" | "gnu_inline" => into.weak = true,
            "constructor" => into.constructor = Some(self.priority(has_arguments)?),
            "destructor" => into.destructor = Some(self.priority(has_arguments)?),
            "aligned" if has_arguments => into.align = into.align.max(self.alignment()?),
            "aligned" => into.align = into.align.max(Some(LARGEST_NATURAL_ALIGNMENT)),
            "cleanup" if has_arguments => into.cleanup = Some(self.expect_name("a function's name")?),
            _ => {
                if lists(REFUSED, name) {
                    self.unmodelled(span, &format!("the '{name}' attribute"));
                    into.refused = true;
                } else if !lists(HARMLESS, name) {
                    self.warn(span, format!("the unknown attribute '{name}' is ignored"));
                }
                if has_arguments {
                    self.position = self.end_of_group(self.position);
                }
            }
        }
        if has_arguments {
            self.close(Punct::RightParen, open)?;
        }
        Ok(())
    }

    fn priority(&mut self, is_given: bool) -> Parsed<u16> {
        if !is_given {
            return Ok(u16::MAX);
        }
        let (value, span) = self.integer_constant("a priority")?;
        u16::try_from(value).map_err(|_| self.error(span, "a priority must be from 0 to 65535"))
    }

    /// A constant that asks for an alignment. Zero asks for none.
    pub(super) fn alignment(&mut self) -> Parsed<Option<u64>> {
        let (value, span) = self.integer_constant("an alignment")?;
        match u64::try_from(value) {
            Ok(0) => Ok(None),
            Ok(align) if align.is_power_of_two() && align <= MAX_ALIGNMENT => Ok(Some(align)),
            _ => Err(self.error(span, format!("an alignment must be a power of two, up to {MAX_ALIGNMENT}"))),
        }
    }
}
