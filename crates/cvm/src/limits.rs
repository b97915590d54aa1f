//! How much the lab accepts. Past a limit, input is refused with a message that names it.

/// Bytes in one source file.
pub(crate) const MAX_FILE_BYTES: usize = 4 << 20;
/// Bytes in all the files of one program.
pub(crate) const MAX_PROGRAM_BYTES: usize = 8 << 20;
/// `#include` within `#include`.
pub(crate) const MAX_INCLUDE_DEPTH: usize = 200;
/// Bytes read for one translation unit, counting a header each time it is included.
pub(crate) const MAX_UNIT_BYTES: usize = 16 << 20;
/// Tokens in one translation unit after preprocessing.
pub(crate) const MAX_UNIT_TOKENS: usize = 2_000_000;
/// Tokens that macros may produce or pass on in one translation unit, counting every stage of expansion.
pub(crate) const MAX_MACRO_TOKENS: usize = 4_000_000;
/// Bytes in those tokens.
pub(crate) const MAX_MACRO_BYTES: usize = 32 << 20;
/// Macro calls within the arguments of macro calls.
pub(crate) const MAX_MACRO_NESTING: usize = 200;
/// Parentheses and operators within one another in an `#if`.
pub(crate) const MAX_CONDITION_NESTING: usize = 200;
/// Tokens in a watched expression. This also bounds how deeply it nests.
pub(crate) const MAX_WATCH_TOKENS: usize = 200;
/// Errors shown for one program.
pub(crate) const MAX_ERRORS: usize = 20;
/// Warnings shown for one program.
pub(crate) const MAX_WARNINGS: usize = 50;
/// Statements, expressions and declarators within one another. A call or a subscript counts as two.
pub(crate) const MAX_NESTING: u32 = 256;
/// The height of an expression's tree, which every later pass may recurse over.
pub(crate) const MAX_TREE_HEIGHT: u16 = 256;
/// Pointers, arrays and parameters in one type.
pub(crate) const MAX_TYPE_PARTS: u32 = 512;
/// Bytes in one type. The machine has its own, lower limit on the objects that really exist.
pub(crate) const MAX_OBJECT_BYTES: u64 = 1 << 40;
/// The alignment that a declaration may ask for.
pub(crate) const MAX_ALIGNMENT: u64 = 1 << 21;
/// Steps of checking for one unit that its length does not bound. It allows ranges to repeat half a million values.
pub(crate) const MAX_CHECKING_WORK: u64 = 1 << 26;
