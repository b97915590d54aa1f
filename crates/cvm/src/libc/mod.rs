//! The C library. Each function is one row: its prototype and its handler, in the table of its header.

mod allocation;
mod builtin;
mod calendar;
mod cancel;
mod context;
mod ctype;
mod errno;
mod format;
mod format_float;
mod getopt;
mod headers;
mod inet;
mod locks;
mod mapping;
mod math;
mod numbers;
mod paths;
mod random;
mod scan;
mod sort;
mod state;
mod stdio;
mod stdlib;
mod streams;
mod string;
mod threads;
mod time;
mod unistd;
mod wait_queue;

use std::sync::LazyLock;

pub(crate) use cancel::{cancelled, cancels_after};
use context::Context;
pub(crate) use state::{Library, State};

use crate::fault::{Fault, FaultKind};
use crate::host::{Call, Flow, Host};
use crate::{Header, Prototype};

/// The most text that one call formats, parses, reads or writes.
const MAX_TEXT_BYTES: u64 = 16 << 20;

/// The library's variables, with the bytes that they start with.
pub(crate) const VARIABLES: &[(&str, &[u8])] = &[
    ("optarg", &[]),
    ("optind", &[1]),
    ("opterr", &[1]),
    ("optopt", b"?"),
    ("in6addr_loopback", &1u128.to_be_bytes()),
];

type Outcome = Result<Flow, Fault>;
type Row = (&'static str, fn(&mut Context<'_, '_>) -> Outcome);

struct Table {
    header: &'static str,
    rows: &'static [Row],
    /// Whether these functions order one thread's work against another's.
    synchronises: bool,
    /// Whether they go to the kernel, which is slow.
    enters_kernel: bool,
}

impl Table {
    const fn new(header: &'static str, rows: &'static [Row]) -> Table {
        Table { header, rows, synchronises: false, enters_kernel: false }
    }

    const fn synchronising(header: &'static str, rows: &'static [Row]) -> Table {
        Table { synchronises: true, ..Table::new(header, rows) }
    }

    const fn system_calls(header: &'static str, rows: &'static [Row]) -> Table {
        Table { enters_kernel: true, ..Table::new(header, rows) }
    }
}

const TABLES: &[&[Table]] = &[
    allocation::TABLES,
    builtin::TABLES,
    calendar::TABLES,
    cancel::TABLES,
    ctype::TABLES,
    errno::TABLES,
    getopt::TABLES,
    inet::TABLES,
    locks::TABLES,
    mapping::TABLES,
    math::TABLES,
    numbers::TABLES,
    paths::TABLES,
    random::TABLES,
    sort::TABLES,
    stdio::TABLES,
    stdlib::TABLES,
    streams::TABLES,
    string::TABLES,
    threads::TABLES,
    time::TABLES,
    unistd::TABLES,
    wait_queue::TABLES,
];

static FUNCTIONS: LazyLock<Vec<(&Table, &Row)>> = LazyLock::new(|| {
    let tables = TABLES.iter().copied().flatten();
    tables.flat_map(|table| table.rows.iter().map(move |row| (table, row))).collect()
});

pub(crate) fn headers() -> &'static [Header] {
    headers::HEADERS
}

/// Every function that has a handler. Its position here is its index for [`call`].
pub(crate) fn prototypes() -> &'static [Prototype] {
    static PROTOTYPES: LazyLock<Vec<Prototype>> = LazyLock::new(|| {
        FUNCTIONS.iter().map(|(table, (text, _))| Prototype { header: table.header, text }).collect()
    });
    &PROTOTYPES
}

pub(crate) fn synchronises(index: usize) -> bool {
    FUNCTIONS[index].0.synchronises
}

pub(crate) fn call(index: usize, call: &mut Call<'_>, state: &mut Library, host: &mut dyn Host) -> Outcome {
    let (table, (_, handler)) = FUNCTIONS[index];
    if table.enters_kernel && !call.timed_out() && host.yields_before_system_call() {
        return Ok(Flow::Again { phase: call.phase() });
    }
    handler(&mut Context { call, state, host })
}

/// Follows every native call, since the host's functions read strings too.
pub(crate) fn note_overrun(call: &mut Call<'_>, state: &mut Library, host: &mut dyn Host) {
    if let Some(overrun) = call.memory().take_overrun() {
        let message = format!("{overrun}; this works only because `calloc` happens to leave a zero there");
        Context { call, state, host }.note(message);
    }
}

fn done(value: u64) -> Outcome {
    Ok(Flow::Return(value))
}

fn signed(value: impl Into<i64>) -> Outcome {
    done(value.into() as u64)
}

fn real(value: f64) -> Outcome {
    done(value.to_bits())
}

fn text_limit() -> Fault {
    let limit = MAX_TEXT_BYTES >> 20;
    Fault::new(FaultKind::Limit, format!("one call handles more than {limit} MiB of text, the lab's limit"))
}
