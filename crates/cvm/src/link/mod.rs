//! Joining translation units: one table of functions and variables, filled in as each unit is parsed.
//!
//! A function that the program does not define is a native if there is one of that name, a gap in the lab
//! if a built-in header declares it, and otherwise an error at the place that uses it.

mod hooks;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub(crate) use hooks::Hook;

use crate::diagnostic::Reports;
use crate::hir::{Body, Function, FunctionId, Global, GlobalId, GlobalKind, Linked, Native, Symbol};
use crate::libc;
use crate::parse::did_you_mean;
use crate::preprocess::{Header, Prototype};
use crate::source::Span;
use crate::types::{TypeId, Types};

const NEVER_RETURN: &[&str] =
    &["abort", "exit", "_exit", "_Exit", "__assert_fail", "pthread_exit", "err", "errx"];

/// A strong definition replaces a weak one: an `inline` function, or something in a built-in header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    Weak,
    Strong,
}

#[derive(Default)]
pub(crate) struct Linker {
    functions: Vec<Function>,
    globals: Vec<Global>,
    external_functions: BTreeMap<Rc<str>, FunctionId>,
    external_globals: BTreeMap<Rc<str>, GlobalId>,
    strings: BTreeMap<(TypeId, Vec<u8>), GlobalId>,
    natives: BTreeMap<&'static str, (Native, Prototype)>,
    defined: BTreeMap<Symbol, Strength>,
    /// Declared by a built-in header.
    library: BTreeSet<Symbol>,
    weak: BTreeSet<Symbol>,
    noreturn: BTreeSet<FunctionId>,
    /// With their priorities.
    hooks: BTreeMap<(Hook, FunctionId), u16>,
    /// Names defined twice, with the later place and the earlier.
    clashes: Vec<(Rc<str>, Span, Span)>,
    /// Made at its first use, and then the same in every unit.
    pub va_list: Option<TypeId>,
}

impl Linker {
    /// A native of the host's hides one of libc's with the same name.
    pub(crate) fn new(libc: &[Prototype], host: &[Prototype]) -> Linker {
        let libc = libc.iter().enumerate().map(|(index, &prototype)| (Native::Libc(index), prototype));
        let host = host.iter().enumerate().map(|(index, &prototype)| (Native::Host(index), prototype));
        let mut linker = Linker::default();
        linker.natives.extend(libc.chain(host).map(|native| (native.1.name(), native)));
        linker
    }

    pub(crate) fn prototype(&self, name: &str) -> Option<Prototype> {
        self.natives.get(name).map(|&(_, prototype)| prototype)
    }

    pub(crate) fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub(crate) fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }

    pub(crate) fn is_defined(&self, id: GlobalId) -> bool {
        self.defined.contains_key(&Symbol::Global(id))
    }

    pub(crate) fn is_noreturn(&self, id: FunctionId) -> bool {
        self.noreturn.contains(&id) || NEVER_RETURN.contains(&&*self.function(id).name)
    }

    pub(crate) fn mark_noreturn(&mut self, id: FunctionId) {
        self.noreturn.insert(id);
    }

    pub(crate) fn mark_library(&mut self, symbol: Symbol) {
        self.library.insert(symbol);
    }

    pub(crate) fn mark_weak(&mut self, symbol: Symbol) {
        self.weak.insert(symbol);
    }

    pub(crate) fn mention_function(
        &mut self,
        name: &str,
        ty: TypeId,
        span: Span,
        internal: bool,
    ) -> FunctionId {
        let (name, fresh): (Rc<str>, _) = (name.into(), FunctionId(self.functions.len() as u32));
        let id = if internal { fresh } else { *self.external_functions.entry(name.clone()).or_insert(fresh) };
        if id == fresh {
            self.functions.push(Function { name, ty, span, body: Body::Unmodelled });
        }
        id
    }

    pub(crate) fn mention_global(&mut self, global: Global) -> GlobalId {
        let fresh = GlobalId(self.globals.len() as u32);
        let id = match global.kind {
            GlobalKind::External => *self.external_globals.entry(global.name.clone()).or_insert(fresh),
            _ => fresh,
        };
        if id == fresh {
            self.globals.push(global);
        }
        id
    }

    /// Equal strings share one object, as they do under gcc.
    pub(crate) fn string(&mut self, global: Global, bytes: Vec<u8>) -> GlobalId {
        let key = (global.ty, bytes);
        if let Some(&id) = self.strings.get(&key) {
            return id;
        }
        let id = self.mention_global(Global { data: vec![(0, key.1.clone())], ..global });
        self.defined.insert(Symbol::Global(id), Strength::Strong);
        self.strings.insert(key, id);
        id
    }

    pub(crate) fn define_function(&mut self, id: FunctionId, function: Function, strength: Strength) {
        if self.prevails(Symbol::Function(id), strength, function.span) {
            self.functions[id.index()] = function;
        }
    }

    pub(crate) fn define_global(&mut self, id: GlobalId, global: Global, strength: Strength) {
        if self.prevails(Symbol::Global(id), strength, global.span) {
            self.globals[id.index()] = global;
        }
    }

    fn describe(&self, symbol: Symbol) -> (Rc<str>, Span) {
        match symbol {
            Symbol::Function(id) => (self.function(id).name.clone(), self.function(id).span),
            Symbol::Global(id) => (self.global(id).name.clone(), self.global(id).span),
        }
    }

    fn prevails(&mut self, symbol: Symbol, strength: Strength, span: Span) -> bool {
        let earlier = self.defined.get(&symbol).copied();
        if earlier == Some(Strength::Strong) && strength == Strength::Strong {
            let (name, first) = self.describe(symbol);
            self.clashes.push((name, span, first));
        }
        let prevails = earlier < Some(strength);
        if prevails {
            self.defined.insert(symbol, strength);
        }
        prevails
    }

    /// Resolves every name. `start` is where to report what belongs to no line.
    pub(crate) fn finish(
        mut self,
        mut types: Types,
        headers: &[Header],
        start: Span,
        reports: &mut Reports,
    ) -> Option<Linked> {
        self.report_clashes(reports);
        let main = self.external_functions.get("main").copied();
        let main = main.filter(|&id| self.defined.contains_key(&Symbol::Function(id)));
        if main.is_none() {
            match self
                .functions
                .iter()
                .find(|function| &*function.name == "main" && matches!(function.body, Body::Defined(_)))
            {
                Some(hidden) => reports.error(hidden.span, "'main' cannot be 'static'"),
                None => reports.error(start, "the program has no 'main' function"),
            }
        }
        if let Some(main) = main {
            self.install_hooks(main, &mut types, reports);
        }
        for (name, &id) in &self.external_functions {
            if let (Some(&(native, _)), Body::Unmodelled) =
                (self.natives.get(&**name), &self.function(id).body)
            {
                self.functions[id.index()].body = Body::Native(native);
            }
        }
        self.define_library_variables();
        for (symbol, span) in self.first_uses() {
            if !reports.is_full() {
                self.check_use(symbol, span, headers, reports);
            }
        }
        let main = main.filter(|_| !reports.has_errors())?;
        Some(Linked { types, functions: self.functions, globals: self.globals, main })
    }

    fn define_library_variables(&mut self) {
        for &(name, bytes) in libc::VARIABLES {
            let Some(&id) = self.external_globals.get(name).filter(|&&id| !self.is_defined(id)) else {
                continue;
            };
            let global = &mut self.globals[id.index()];
            if bytes.len() as u64 <= global.size {
                global.data = vec![(0, bytes.to_vec())];
                self.library.insert(Symbol::Global(id));
            }
        }
    }

    fn report_clashes(&mut self, reports: &mut Reports) {
        let is_strong = |symbol| self.defined.get(&symbol) == Some(&Strength::Strong);
        for (name, &function) in &self.external_functions {
            if let Some(&global) = self.external_globals.get(name)
                && is_strong(Symbol::Function(function))
                && is_strong(Symbol::Global(global))
            {
                self.clashes.push((
                    name.clone(),
                    self.functions[function.index()].span,
                    self.globals[global.index()].span,
                ));
            }
        }
        for (name, later, earlier) in &self.clashes {
            if later == earlier {
                let advice =
                    "in a header, make it 'static', or declare it there and define it in one .c file";
                reports.error(
                    *later,
                    format!(
                        "multiple definition of '{name}', once for each file that includes this; {advice}"
                    ),
                );
            } else {
                reports.error(*later, format!("multiple definition of '{name}'"));
                reports.note(*earlier, "it was first defined here");
            }
        }
    }

    fn check_use(&self, symbol: Symbol, span: Span, headers: &[Header], reports: &mut Reports) {
        let is_native =
            matches!(symbol, Symbol::Function(id) if matches!(self.function(id).body, Body::Native(_)));
        if is_native || self.defined.contains_key(&symbol) || self.library.contains(&symbol) {
            return;
        }
        let (name, declared) = self.describe(symbol);
        if matches!(symbol, Symbol::Function(_)) && headers.iter().any(|header| declares(header.text, &name))
        {
            return;
        }
        if self.weak.contains(&symbol) {
            let gap = format!("the lab does not model a weak symbol with no definition, such as '{name}'");
            return reports.error(span, gap);
        }
        let definitions = self.defined.keys().map(|&symbol| self.describe(symbol)).collect::<Vec<_>>();
        if let Some((_, hidden)) = definitions.iter().find(|(other, _)| *other == name) {
            reports.error(span, format!("undefined reference to '{name}'"));
            return reports
                .note(*hidden, "this has the same name, but is 'static' or not the same kind of thing");
        }
        let hint = did_you_mean(
            &name,
            &mut definitions.iter().map(|(name, _)| &**name).chain(self.natives.keys().copied()),
        );
        reports.error(span, format!("undefined reference to '{name}'{hint}"));
        if declared != span {
            reports.note(declared, "it is declared here, but no file of the program defines it");
        }
    }
}

/// Whether a line of the header declares a function of this name.
fn declares(header: &str, name: &str) -> bool {
    header.match_indices(name).any(|(at, _)| {
        let line = header[..at].rsplit('\n').next().unwrap_or("");
        let is_declaration = line.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        is_declaration && line.ends_with([' ', '*']) && header[at + name.len()..].starts_with('(')
    })
}
