//! Labels and `goto`, and the cleanup functions that a jump out of a scope must call.

use std::collections::{BTreeMap, BTreeSet};

use super::convert::int;
use super::keyword::Keyword;
use super::statement::Switch;
use super::suggest::did_you_mean;
use super::{Name, Parsed, Parser};
use crate::hir::{Case, Expr, ExprKind, LabelId, LocalId, ScopeId, Stmt};
use crate::lex::{Punct, Symbol, TokenKind};
use crate::source::Span;
use crate::types::TypeId;

/// What one copy of a cleanup call, or one target of a computed `goto`, costs.
const COPY_WORK: u64 = 256;

/// The start of a region that may be left by a jump but not entered by one.
#[derive(Clone, Copy)]
pub(super) struct Barrier {
    position: usize,
    scope: ScopeId,
    what: &'static str,
}

struct Cleanup {
    call: Expr,
    /// The tokens for which the variable is in scope.
    extent: std::ops::Range<usize>,
}

/// A point of the function that a jump starts from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    position: usize,
    scope: ScopeId,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub label: LabelId,
    /// How many cleanups are still owed there.
    pub cleanups: usize,
}

/// What a block restores at its end.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub cleanups: usize,
    barrier: Option<Barrier>,
    shadowed: usize,
}

/// What a look ahead over the whole body finds.
#[derive(Default)]
struct Survey {
    labels: BTreeSet<(Symbol, usize)>,
    address_taken: BTreeSet<Symbol>,
}

#[derive(Default)]
pub(super) struct Jumps {
    pub body_start: usize,
    pub break_to: Option<Target>,
    pub continue_to: Option<Target>,
    pub switch: Option<Switch>,
    named: BTreeMap<Symbol, LabelId>,
    /// What `__label__` declarations hide.
    shadowed: Vec<(Symbol, Option<LabelId>)>,
    placed: BTreeMap<LabelId, (Span, usize, Option<Barrier>)>,
    uses: Vec<(Name, LabelId, Option<Origin>)>,
    barrier: Option<Barrier>,
    cleanups: Vec<Cleanup>,
    survey: Option<Survey>,
}

impl Jumps {
    pub(super) fn mark(&self) -> Mark {
        Mark { cleanups: self.cleanups.len(), barrier: self.barrier, shadowed: self.shadowed.len() }
    }

    pub(super) fn restore(&mut self, mark: Mark) {
        self.cleanups.truncate(mark.cleanups);
        self.barrier = mark.barrier;
        for (symbol, outer) in self.shadowed.drain(mark.shadowed..).rev() {
            match outer {
                Some(label) => self.named.insert(symbol, label),
                None => self.named.remove(&symbol),
            };
        }
    }
}

/// A label's address is only a number that a computed `goto` switches on.
fn address_of_label(label: LabelId) -> i128 {
    i128::from(label.0) + 1
}

impl Parser<'_> {
    pub(super) fn new_label(&mut self) -> LabelId {
        self.function.definition.labels.push(self.function.scope);
        LabelId(self.function.definition.labels.len() as u32 - 1)
    }

    pub(super) fn new_target(&mut self) -> Target {
        Target { label: self.new_label(), cleanups: self.function.jumps.cleanups.len() }
    }

    pub(super) fn place(&mut self, label: LabelId) {
        self.function.definition.labels[label.index()] = self.function.scope;
        self.emit(Stmt::Label(label));
    }

    pub(super) fn origin(&self) -> Origin {
        Origin { position: self.position, scope: self.function.scope }
    }

    pub(super) fn raise_barrier(&mut self, what: &'static str) {
        self.function.jumps.barrier =
            Some(Barrier { position: self.position, scope: self.function.scope, what });
    }

    /// Refuses a jump from `origin` to this point if it would cross a barrier.
    pub(super) fn check_entry(&mut self, origin: Origin, span: Span) {
        self.check_barrier(origin, self.function.jumps.barrier, span);
    }

    fn check_barrier(&mut self, origin: Origin, barrier: Option<Barrier>, span: Span) {
        let Some(barrier) = barrier else { return };
        let scopes = &self.function.definition.scopes;
        let mut enclosing = std::iter::successors(Some(origin.scope), |scope| scopes[scope.index()].parent);
        if origin.position < barrier.position || !enclosing.any(|scope| scope == barrier.scope) {
            self.error(span, format!("a jump cannot enter {}", barrier.what));
        }
    }

    fn label_named(&mut self, symbol: Symbol) -> LabelId {
        let label = self.function.jumps.named.get(&symbol).copied().unwrap_or_else(|| self.new_label());
        self.function.jumps.named.insert(symbol, label);
        label
    }

    pub(super) fn define_label(&mut self, name: Name) {
        let label = self.label_named(name.symbol);
        let jumps = &mut self.function.jumps;
        if let Some((earlier, ..)) = jumps.placed.insert(label, (name.span, self.position, jumps.barrier)) {
            self.error(name.span, format!("there is already a label named '{}'", self.text(name.symbol)));
            self.note(earlier, "it was first defined here");
        }
        self.place(label);
    }

    /// `__label__` names `;`
    pub(super) fn local_labels(&mut self) -> Parsed<()> {
        loop {
            let (name, label) = (self.expect_name("a label's name")?, self.new_label());
            let outer = self.function.jumps.named.insert(name.symbol, label);
            self.function.jumps.shadowed.push((name.symbol, outer));
            if !self.eat(Punct::Comma) {
                return self.semicolon("the declaration");
            }
        }
    }

    /// `&&` name
    pub(super) fn label_address(&mut self, start: Span) -> Parsed<Expr> {
        let name = self.expect_name("a label's name")?;
        if self.function.name.is_none() {
            return Err(self.error(name.span, "a label's address can be taken only inside its function"));
        }
        let label = self.label_named(name.symbol);
        self.function.jumps.uses.push((name, label, None));
        Ok(int(address_of_label(label), TypeId::VOID_POINTER, self.since(start)))
    }

    /// `goto` (name | `*` expression) `;`
    pub(super) fn goto_statement(&mut self, start: Span) -> Parsed<()> {
        if self.eat(Punct::Star) {
            return self.computed_goto(start);
        }
        let name = self.expect_name("a label's name")?;
        let (label, origin) = (self.label_named(name.symbol), self.origin());
        self.function.jumps.uses.push((name, label, Some(origin)));
        self.emit(Stmt::Step(self.since(start)));
        if !self.function.jumps.cleanups.is_empty() {
            let behind = self.function.jumps.placed.get(&label).map(|&(_, position, _)| position);
            let ahead =
                self.survey().labels.range((name.symbol, origin.position)..).next().map(|&(_, at)| at);
            let destination = behind.or(ahead).unwrap_or(0);
            let kept =
                self.function.jumps.cleanups.partition_point(|cleanup| cleanup.extent.contains(&destination));
            self.run_cleanups(kept)?;
        }
        self.emit(Stmt::Goto(label));
        self.semicolon("'goto'")
    }

    fn computed_goto(&mut self, start: Span) -> Parsed<()> {
        let address = self.expression_value()?;
        let address = self.coerce(address, TypeId::VOID_POINTER, &|_| "this 'goto'".to_owned())?;
        let (value, span) = (self.convert(address, TypeId::ULONG), self.since(start));
        let symbols = self.survey().address_taken.clone();
        self.spend(COPY_WORK * symbols.len() as u64)?;
        let labels: BTreeSet<LabelId> = symbols.into_iter().map(|symbol| self.label_named(symbol)).collect();
        let case = |target| Case { low: address_of_label(target), high: address_of_label(target), target };
        let default = self.new_label();
        self.emit(Stmt::Step(span));
        self.emit(Stmt::Switch { value, cases: labels.into_iter().map(case).collect(), default });
        self.place(default);
        let trap = ExprKind::Trap("this 'goto' was given an address that is no label of this function");
        self.emit(Stmt::Expr(Expr::new(trap, TypeId::VOID, span)));
        self.semicolon("'goto'")
    }

    fn survey(&mut self) -> &Survey {
        let survey = self.function.jumps.survey.take().unwrap_or_else(|| {
            let mut survey = Survey::default();
            let start = self.function.jumps.body_start.max(1);
            for position in start..self.end_of_group(start) {
                let Some(name) = self.name_of(self.token_at(position)) else { continue };
                let before = self.token_at(position - 1);
                use Punct::*;
                let starts_statement =
                    matches!(
                        before.kind,
                        TokenKind::Punct(Semicolon | LeftBrace | RightBrace | Colon | RightParen)
                    ) || matches!(self.keyword_of(before), Some(Keyword::Else | Keyword::Do));
                if before.is(AmpAmp) {
                    survey.address_taken.insert(name.symbol);
                } else if starts_statement && self.token_at(position + 1).is(Colon) {
                    survey.labels.insert((name.symbol, position));
                }
            }
            let Survey { labels, address_taken } = &mut survey;
            address_taken.retain(|&symbol| labels.range((symbol, 0)..=(symbol, usize::MAX)).next().is_some());
            survey
        });
        self.function.jumps.survey.insert(survey)
    }

    pub(super) fn finish_labels(&mut self) {
        for (name, label, origin) in std::mem::take(&mut self.function.jumps.uses) {
            match (self.function.jumps.placed.get(&label), origin) {
                (Some(&(.., barrier)), Some(origin)) => self.check_barrier(origin, barrier, name.span),
                (None, _) if !self.abandoned => {
                    let Jumps { named, placed, .. } = &self.function.jumps;
                    let defined = named.iter().filter(|(_, label)| placed.contains_key(label));
                    let text = self.text(name.symbol);
                    let hint = did_you_mean(text, &mut defined.map(|(&symbol, _)| self.text(symbol)));
                    self.error(name.span, format!("this function has no label named '{text}'{hint}"));
                }
                _ => {}
            }
        }
        // The survey can mistake a variable for a label. Nothing jumps to such a one, but it must exist.
        for label in std::mem::take(&mut self.function.jumps.named).into_values() {
            if !self.function.jumps.placed.contains_key(&label) {
                self.place(label);
            }
        }
    }

    pub(super) fn add_cleanup(&mut self, local: LocalId, function: Name) -> Parsed<()> {
        let callee = self.named_value(function)?;
        let address = self.address_of(self.local_place(local, function.span))?;
        let call = self.checked_call(callee, vec![address], function.span)?;
        let mut end = self.end_of_group(self.position);
        if self.token_at(end).is(Punct::RightParen) && self.token_at(end + 1).is(Punct::LeftBrace) {
            // The variable belongs to a `for` loop.
            end = self.end_of_group(end + 2);
        }
        self.spend((end - self.position) as u64)?;
        self.function.jumps.cleanups.push(Cleanup { call, extent: self.position..end + 1 });
        Ok(())
    }

    /// Calls, latest first, all the cleanups but the first `kept`.
    pub(super) fn run_cleanups(&mut self, kept: usize) -> Parsed<()> {
        for index in (kept..self.function.jumps.cleanups.len()).rev() {
            self.spend(COPY_WORK)?;
            self.emit(Stmt::Expr(self.function.jumps.cleanups[index].call.clone()));
        }
        Ok(())
    }

    /// Evaluates `value` now if cleanups beyond the first `kept` will run before it is used.
    pub(super) fn before_cleanups(&mut self, value: Expr, kept: usize) -> Expr {
        if self.function.jumps.cleanups.len() == kept {
            return value;
        }
        let mut steps = Vec::new();
        let value = self.hold(value, &mut steps);
        self.function.definition.body.extend(steps.into_iter().map(Stmt::Expr));
        value
    }
}
