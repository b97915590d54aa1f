//! From the linked tree to a [`Program`].

mod call;
mod expression;
mod function;
mod image;
mod place;
mod statement;

use foldhash::HashMap;

use crate::bytecode::{Class, Code, Shape};
use crate::compile::Options;
use crate::diagnostic::{Diagnostic, Severity};
use crate::hir::{self, Definition, FunctionId, Linked, Native};
use crate::libc;
use crate::program::{Body, Function, Global, Program, Storage};
use crate::source::{Sources, Span};
use crate::types::{TypeId, TypeKind, Types};
use function::MAX_REGISTERS;

/// A limit that the program is past, and where.
type Refusal = (Span, String);

/// What the functions of a program have in common.
struct Unit<'a> {
    types: &'a Types,
    globals: &'a [hir::Global],
    storage: &'a [Storage],
    narrate: bool,
    shapes: Vec<Shape>,
    shape_indices: HashMap<Shape, u32>,
    /// How many instructions there are so far.
    sites: u32,
}

pub(crate) fn generate(
    linked: Linked,
    sources: Sources,
    warnings: Vec<Diagnostic>,
    options: &Options,
) -> Result<Program, Vec<Diagnostic>> {
    let refuse = |(span, message): Refusal| {
        [&warnings[..], &[Diagnostic::new(Severity::Error, message, span, &sources)]].concat()
    };
    let Linked { types, functions, globals, main } = linked;
    let image = image::build(&globals).map_err(refuse)?;
    let mut unit = Unit {
        types: &types,
        globals: &globals,
        storage: &image.storage,
        narrate: options.narrate,
        shapes: Vec::new(),
        shape_indices: HashMap::default(),
        sites: 0,
    };
    let mut functions: Vec<Function> = functions
        .into_iter()
        .map(|function| unit.function(function))
        .collect::<Result<_, _>>()
        .map_err(refuse)?;
    let needs_exit =
        functions.iter().any(|function| matches!(&*function.name, "pthread_key_create" | "pthread_cancel"));
    let thread_exit = needs_exit.then(|| add_from_library(&mut functions, "pthread_exit"));
    let exit = add_from_library(&mut functions, "exit");

    let shapes = unit.shapes;
    let globals = (globals.into_iter().zip(image.storage))
        .map(|(hir::Global { name, kind, ty, span, .. }, storage)| Global { name, kind, ty, span, storage })
        .collect();
    let (thread_locals, image) = (image.thread_locals, image.memory);
    Ok(Program {
        sources,
        warnings,
        types,
        functions,
        globals,
        thread_locals,
        shapes,
        image,
        main,
        exit,
        thread_exit,
    })
}

/// Adds an entry of its own, because the program may not mention the function, or may define another.
fn add_from_library(functions: &mut Vec<Function>, name: &str) -> FunctionId {
    let index = libc::prototypes().iter().position(|prototype| prototype.name() == name);
    let body = index.map_or(Body::Unmodelled, |index| Body::Native(Native::Libc(index)));
    functions.push(Function { name: name.into(), span: Span::default(), returns: TypeId::VOID, body });
    FunctionId(functions.len() as u32 - 1)
}

impl Unit<'_> {
    fn function(&mut self, function: hir::Function) -> Result<Function, Refusal> {
        let hir::Function { name, ty, span, body } = function;
        let returns = self.types.signature(ty).map_or(TypeId::INT, |signature| signature.returns);
        let body = match body {
            hir::Body::Defined(definition) => {
                Body::Code(self.code(&definition, returns).map(Box::new).ok_or_else(|| {
                    (
                        span,
                        format!(
                            "'{name}' has more than {MAX_REGISTERS} variables and values, the lab's limit"
                        ),
                    )
                })?)
            }
            hir::Body::Native(native) => Body::Native(native),
            hir::Body::Unmodelled => Body::Unmodelled,
        };
        Ok(Function { name, span, returns, body })
    }

    fn code(&mut self, definition: &Definition, returns: TypeId) -> Option<Code> {
        let mut code = function::generate(self, definition)?;
        let parameters =
            definition.locals[..definition.parameters].iter().map(|p| self.class(p.ty)).collect();
        code.shape =
            self.shape(Shape { returns: self.class(returns), parameters, variadic: definition.variadic });
        code.returns_void = self.types.is_void(returns);
        code.first_site = self.sites;
        self.sites += code.ops.len() as u32;
        Some(code)
    }

    fn class(&self, ty: TypeId) -> Class {
        match self.types.kind(ty) {
            TypeKind::Record(_) => Class::Record { size: self.types.size(ty).unwrap_or(0) },
            _ => self.types.scalar(ty).map_or(Class::Void, Class::Scalar),
        }
    }

    fn shape(&mut self, shape: Shape) -> u32 {
        *self.shape_indices.entry(shape).or_insert_with_key(|shape| {
            self.shapes.push(shape.clone());
            self.shapes.len() as u32 - 1
        })
    }
}
