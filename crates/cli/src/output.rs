//! Writing to streams that the reader may close.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process;

/// What a shell reports for a process that SIGPIPE ended.
const BROKEN_PIPE: i32 = 141;
/// `EX_IOERR`
const CANNOT_WRITE: i32 = 74;

pub fn say(line: impl Display) {
    or_stop(writeln!(io::stdout(), "{line}"));
}

pub fn complain(line: impl Display) {
    writeln!(io::stderr(), "{}", line.to_string().trim_end()).ok();
}

/// Ends the process if standard output can take no more.
pub fn or_stop(written: io::Result<()>) {
    match written {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => process::exit(BROKEN_PIPE),
        Err(error) => {
            complain(format_args!("rdmalab: cannot write the output: {error}"));
            process::exit(CANNOT_WRITE)
        }
    }
}
