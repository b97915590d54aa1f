//! The parser and type checker: one pass of recursive descent from tokens to [`hir`](crate::hir).
//!
//! Any error, of syntax or of types, abandons the statement or declaration it is in, and parsing resumes
//! at the next. A name whose declaration failed stays in scope with the error type, and using it fails
//! without a message, so one mistake is reported once.

mod assign;
mod atomic;
mod attribute;
mod builtin;
mod call;
mod compatible;
mod constant;
mod convert;
mod cursor;
mod declaration;
mod declarator;
mod entity;
mod enumeration;
mod expression;
mod flow;
mod fold;
mod function;
mod image;
mod initialiser;
mod jump;
mod keyword;
mod literal;
mod operator;
mod primary;
mod record;
mod scope;
mod specifier;
mod statement;
mod suggest;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use attribute::is_attribute;
pub(crate) use builtin::is_builtin;
pub(crate) use keyword::Keywords;
pub(crate) use suggest::did_you_mean;

use crate::diagnostic::Reports;
use crate::hir::Expr;
use crate::lex::{Symbol, Symbols, TokenKind};
use crate::limits::{MAX_CHECKING_WORK, MAX_WARNINGS};
use crate::link::Linker;
use crate::preprocess::Unit;
use crate::source::{Sources, Span};
use crate::types::{RecordId, Types};

/// The construct is wrong, and that has been reported.
#[derive(Clone, Copy, Debug)]
struct Failed;

type Parsed<T> = Result<T, Failed>;

#[derive(Clone, Copy, Debug)]
struct Name {
    symbol: Symbol,
    span: Span,
}

/// What the units of a program share.
pub(crate) struct Context<'a> {
    pub sources: &'a Sources,
    pub symbols: &'a Symbols,
    pub keywords: &'a Keywords,
    pub reports: &'a mut Reports,
    pub types: &'a mut Types,
    pub linker: &'a mut Linker,
}

struct Parser<'a> {
    sources: &'a Sources,
    symbols: &'a Symbols,
    keywords: &'a Keywords,
    reports: &'a mut Reports,
    types: &'a mut Types,
    linker: &'a mut Linker,
    unit: &'a Unit,
    position: usize,
    nesting: u32,
    work_left: u64,
    errors: usize,
    /// Set once a limit is passed. The rest of the unit is skipped in silence.
    abandoned: bool,
    scopes: scope::Scopes,
    entities: BTreeMap<Symbol, entity::Entity>,
    /// Records that cannot be assigned, because some member is `const`.
    constant_records: BTreeSet<RecordId>,
    /// Outside a function this is a scratch one, for the temporaries of operands that are never run.
    function: function::FunctionState,
    /// Assignments that fix the lengths of variable-length arrays, for the construct being parsed to run.
    pending_lengths: Vec<Expr>,
    /// Within the operand of `sizeof` or `typeof`.
    is_unevaluated: bool,
    /// Counts the calls parsed, to tell whether an operand contains one.
    calls: u32,
    in_static_initialiser: bool,
    /// How many more undeclared functions may be compared with every name in scope.
    guesses_left: usize,
}

/// Checks one translation unit and hands its definitions to the linker.
pub(crate) fn parse<'a>(unit: &'a Unit, context: Context<'a>) {
    let Context { sources, symbols, keywords, reports, types, linker } = context;
    let mut parser = Parser {
        sources,
        symbols,
        keywords,
        reports,
        types,
        linker,
        unit,
        position: 0,
        nesting: 0,
        work_left: MAX_CHECKING_WORK,
        errors: 0,
        abandoned: false,
        scopes: scope::Scopes::default(),
        entities: BTreeMap::new(),
        constant_records: BTreeSet::new(),
        function: function::FunctionState::default(),
        pending_lengths: Vec::new(),
        is_unevaluated: false,
        calls: 0,
        in_static_initialiser: false,
        guesses_left: MAX_WARNINGS,
    };
    while parser.peek().kind != TokenKind::End {
        let start = parser.position;
        if parser.external_declaration().is_err() {
            parser.skip_statement(start);
        }
        parser.pending_lengths.clear();
    }
    parser.finish_entities();
}
