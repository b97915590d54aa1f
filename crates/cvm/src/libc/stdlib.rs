//! Ending the process, its environment, and integer helpers.

use super::errno::EINVAL;
use super::{Context, Outcome, Row, Table, done, signed};
use crate::fault::{Fault, FaultKind};
use crate::host::Flow;
use crate::memory::Shape;

/// The most `atexit` handlers, and the most environment variables.
const MAX_REGISTERED: usize = 4096;

pub(super) const TABLES: &[Table] = &[
    Table::new("stdlib.h", ROWS),
    Table::system_calls(
        "stdlib.h",
        &[("_Noreturn void exit(int)", exit), ("_Noreturn void _Exit(int)", exit_at_once)],
    ),
    Table::new(
        "inttypes.h",
        &[("intmax_t imaxabs(intmax_t)", absolute), ("imaxdiv_t imaxdiv(intmax_t, intmax_t)", ldiv)],
    ),
    Table::new(
        "assert.h",
        &[("_Noreturn void __assert_fail(const char *, const char *, unsigned, const char *)", assert_fail)],
    ),
];

const ROWS: &[Row] = &[
    ("_Noreturn void abort(void)", abort),
    ("int atexit(void (*)(void))", atexit),
    ("char *getenv(const char *)", |c| done(c.state.environment.get(&c.string(0)?).copied().unwrap_or(0))),
    ("int setenv(const char *, const char *, int)", setenv),
    ("int unsetenv(const char *)", |c| {
        let name = c.string(0)?;
        c.state.environment.remove(&name);
        done(0)
    }),
    ("int abs(int)", absolute),
    ("long labs(long)", absolute),
    ("long long llabs(long long)", absolute),
    ("div_t div(int, int)", div),
    ("ldiv_t ldiv(long, long)", ldiv),
    ("lldiv_t lldiv(long long, long long)", ldiv),
];

fn exit(c: &mut Context) -> Outcome {
    match c.state.exit_handlers.pop() {
        Some(function) => Ok(Flow::Call { function, arguments: Vec::new(), phase: 1 }),
        None => exit_at_once(c),
    }
}

pub(super) fn exit_at_once(c: &mut Context) -> Outcome {
    Ok(Flow::Exit(c.int(0)?))
}

pub(super) fn abort(_: &mut Context) -> Outcome {
    Err(Fault::new(FaultKind::Abort, "the program called abort()"))
}

fn assert_fail(c: &mut Context) -> Outcome {
    let condition = c.string(0)?;
    Err(Fault::new(
        FaultKind::Assertion,
        format!("assertion failed: {}", String::from_utf8_lossy(&condition)),
    ))
}

pub(super) fn check_registered(count: usize, what: &str) -> Result<(), Fault> {
    if count < MAX_REGISTERED {
        return Ok(());
    }
    Err(Fault::new(
        FaultKind::Limit,
        format!("the program has more than {MAX_REGISTERED} {what}, the lab's limit"),
    ))
}

fn atexit(c: &mut Context) -> Outcome {
    check_registered(c.state.exit_handlers.len(), "atexit handlers")?;
    let function = c.arg(0)?;
    c.state.exit_handlers.push(function);
    done(0)
}

fn setenv(c: &mut Context) -> Outcome {
    /// Names are kept outside the program's memory, and so outside its limit.
    const MAX_NAME_BYTES: usize = 4096;

    let (name, value) = (c.string(0)?, c.string(1)?);
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(&b'=') {
        return c.fail(EINVAL);
    }
    if c.int(2)? != 0 || !c.state.environment.contains_key(&name) {
        check_registered(c.state.environment.len(), "environment variables")?;
        let shape = Shape::unnamed(value.len() as u64 + 1, c.call.span());
        let address = c.memory_mut().define(&shape, false)?;
        c.write_string(address, &value)?;
        c.state.environment.insert(name, address);
    }
    done(0)
}

pub(super) fn absolute(c: &mut Context) -> Outcome {
    signed((c.arg(0)? as i64).wrapping_abs())
}

fn bad_division(c: &Context) -> Fault {
    Fault::new(FaultKind::Arithmetic, format!("division by zero or overflow in {}()", c.call.name()))
}

fn div(c: &mut Context) -> Outcome {
    let (dividend, divisor) = (c.int(0)?, c.int(1)?);
    let quotient = dividend.checked_div(divisor).ok_or_else(|| bad_division(c))?;
    done(u64::from(quotient as u32) | u64::from((dividend % divisor) as u32) << 32)
}

fn ldiv(c: &mut Context) -> Outcome {
    let [dividend, divisor] = c.args()?.map(|value| value as i64);
    let quotient = dividend.checked_div(divisor).ok_or_else(|| bad_division(c))?;
    c.call.set_result_high((dividend % divisor) as u64);
    signed(quotient)
}
