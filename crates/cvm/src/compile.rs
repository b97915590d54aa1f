//! From source files to a [`Program`]: preprocess and check each unit, link them, and generate code.

use crate::diagnostic::Diagnostic;
use crate::link::Linker;
use crate::parse::{self, Context, Keywords};
use crate::preprocess::{Files, Header, Preprocessor, Prototype, Setup};
use crate::program::Program;
use crate::source::Span;
use crate::types::Types;
use crate::{codegen, libc};

const CPP_EXTENSIONS: &[&str] = &[".cpp", ".cc", ".cxx", ".c++", ".C", ".cu"];

/// What to compile, and what the host adds to the C library.
#[derive(Clone, Default)]
pub struct Options {
    /// The paths of the `.c` files.
    pub units: Vec<String>,
    pub include_dirs: Vec<String>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    pub headers: Vec<Header>,
    /// The functions that the [`Host`](crate::Host) implements. Each is declared at the end of its header.
    pub natives: Vec<Prototype>,
    /// Whether the program can report its assignments and branches as events.
    pub narrate: bool,
}

/// Compiles and links a program. On failure, the diagnostics hold at least one error, and any warnings.
pub fn compile(files: &dyn Files, options: &Options) -> Result<Program, Vec<Diagnostic>> {
    let headers = [libc::headers(), &options.headers].concat();
    let library = libc::prototypes();
    let prototypes = [library, &options.natives].concat();
    let Options { include_dirs, defines, .. } = options;
    let mut preprocessor =
        Preprocessor::new(Setup { files, include_dirs, defines, headers: &headers, prototypes: &prototypes });
    let keywords = Keywords::new(&mut preprocessor.symbols);
    let (mut types, mut linker) = (Types::default(), Linker::new(library, &options.natives));
    let mut first_file = None;
    for path in &options.units {
        if CPP_EXTENSIONS.iter().any(|extension| path.ends_with(extension)) {
            let file = preprocessor.sources.add(path, "", false);
            preprocessor.reports.error(Span { file, start: 0, end: 0 }, "the lab does not model C++");
        } else if let Some(unit) = preprocessor.preprocess(path) {
            first_file.get_or_insert(unit.file);
            let Preprocessor { sources, symbols, reports, .. } = &mut preprocessor;
            parse::parse(
                &unit,
                Context {
                    sources,
                    symbols,
                    keywords: &keywords,
                    reports,
                    types: &mut types,
                    linker: &mut linker,
                },
            );
        }
    }
    let Preprocessor { sources, mut reports, .. } = preprocessor;
    let start = Span { file: first_file.unwrap_or_default(), start: 0, end: 0 };
    let linked =
        if reports.has_errors() { None } else { linker.finish(types, &headers, start, &mut reports) };
    let diagnostics = reports.finish(&sources);
    match linked {
        Some(linked) => codegen::generate(linked, sources, diagnostics, options),
        None => Err(diagnostics),
    }
}
