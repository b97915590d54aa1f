//! Words for the faults and events that the machine raises itself.

use super::arithmetic::type_name;
use super::thread::Slot;
use crate::bytecode::{Class, Op};
use crate::fault::{Fault, FaultKind};
use crate::hir::FunctionId;
use crate::inspect;
use crate::memory::Memory;
use crate::program::Program;
use crate::source::Span;
use crate::types::TypeId;

/// Longer source text is left to the caret.
const MAX_QUOTED_BYTES: usize = 60;

/// What a value is needed for.
#[derive(Clone, Copy)]
pub(super) enum Use<'a> {
    Branch,
    Address,
    Callee,
    Size,
    Divisor,
    Callback,
    Argument { index: usize, of: &'a str },
}

pub(super) fn quote(program: &Program, span: Span) -> Option<String> {
    let text = program.sources.snippet(span);
    let fits = (1..=MAX_QUOTED_BYTES).contains(&text.len()) && !text.contains('\n');
    (fits && !program.sources.is_system(span.file)).then(|| format!("'{text}'"))
}

#[cold]
pub(super) fn uninitialised(program: &Program, slot: Slot, usage: Use<'_>) -> Fault {
    let subject = match usage {
        Use::Branch => "this test".into(),
        Use::Address => "this address".into(),
        Use::Callee => "the function to call".into(),
        Use::Size => "this size".into(),
        Use::Callback => "what happens after this callback".into(),
        Use::Divisor => "this divisor".into(),
        Use::Argument { index, of } => format!("argument {} of {of}", index + 1),
    };
    let fault = |source: String| {
        Fault::new(FaultKind::Uninitialised, format!("uninitialised value: {subject} depends on {source}"))
    };
    let origin = program.functions.iter().find_map(|function| {
        let code = function.code()?;
        let pc = (slot.shadow - 1).checked_sub(code.first_site)? as usize;
        Some((function, code, pc, *code.ops.get(pc)?))
    });
    let Some((function, code, pc, op)) = origin else { return fault("a variable that was never set".into()) };
    let span = code.spans[pc];
    match op {
        Op::ReturnNothing => fault(format!("the result of '{}', which returned no value", function.name))
            .with_note(span, "it returned here"),
        // By name rather than by text, which may be that of a macro.
        Op::Undefine { .. } => {
            match code.locals.iter().find(|local| local.visible.start as usize == pc + 1) {
                Some(local) => {
                    fault(format!("'{}', which was never set", local.name)).with_note(span, "declared here")
                }
                None => fault("a variable that was never set".into()),
            }
        }
        _ => {
            let place = quote(program, span).map_or("memory that".into(), |text| text + ", which");
            fault(format!("{place} was never set")).with_note(span, "read here")
        }
    }
}

pub(super) fn function_at(program: &Program, address: u64) -> Result<FunctionId, Fault> {
    program.function_at(address).ok_or_else(|| {
        let message = match address {
            0 => "null pointer: call through NULL".into(),
            _ => format!("wild pointer: call to {address:#x}, which is not a function"),
        };
        Fault::new(FaultKind::Memory, message)
    })
}

#[cold]
pub(super) fn mismatch(function: &str, problem: std::fmt::Arguments<'_>) -> Fault {
    Fault::new(FaultKind::Memory, format!("mismatched call: '{function}' {problem}"))
}

pub(super) fn class_name(class: Class) -> String {
    match class {
        Class::Void => "nothing".into(),
        Class::Scalar(scalar) if scalar.is_float() => type_name(scalar).into(),
        Class::Scalar(_) => "an integer or pointer".into(),
        Class::Record { size } => format!("a struct of {size} bytes"),
    }
}

/// A value as the variables panel shows it.
pub(super) fn value_text(program: &Program, memory: &Memory, ty: TypeId, slot: Slot) -> String {
    match slot.get() {
        _ if program.types.scalar(ty).is_none() => "{…}".into(),
        Some(value) => inspect::scalar_text(program, memory, ty, value),
        None => "uninitialised".into(),
    }
}

/// What a function gave back, if it gives anything.
pub(super) fn result_text(
    program: &Program,
    memory: &Memory,
    function: FunctionId,
    slot: Slot,
) -> Option<String> {
    let returns = program.function(function).returns;
    (!program.types.is_void(returns)).then(|| value_text(program, memory, returns, slot))
}
