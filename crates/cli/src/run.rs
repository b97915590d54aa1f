//! `rdmalab run`

use std::io::{self, BufWriter, IsTerminal, Read, Stdout, Write};
use std::path::Path;

use cvm::Diagnostic;
use engine::verbs::{DeviceKind, LinkLayer};
use engine::{Console, Ending, RunOptions, ViolationKind};

use crate::disk::{self, Disk};
use crate::output::{complain, or_stop};

const HANG_OR_LIMIT: u8 = 124;
pub const CANNOT_RUN: u8 = 125;
// What a shell reports for SIGABRT, SIGFPE and SIGSEGV.
const ABORT: u8 = 134;
const ARITHMETIC_FAULT: u8 = 136;
const MEMORY_FAULT: u8 = 139;

#[derive(clap::Args)]
pub struct Request {
    #[arg(required = true, value_name = "FILE.c")]
    files: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    include_dirs: Vec<String>,
    /// The link layer
    #[arg(long, value_name = "ib|roce", default_value = "ib")]
    link: LinkLayer,
    /// Whose limits the adapter has
    #[arg(long, value_name = "mlx5|mthca", default_value = "mlx5")]
    device: DeviceKind,
    /// Stop after this many statements [default: 1000000000]
    #[arg(long, value_name = "COUNT")]
    max_steps: Option<u64>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

pub fn run(request: Request) -> Result<u8, String> {
    request.files.iter().try_for_each(|file| disk::read(Path::new(file)).map(drop))?;
    let mut options = RunOptions::new(request.files);
    options.defines = request.defines;
    options.include_dirs = request.include_dirs;
    options.arguments = request.arguments;
    options.link = request.link;
    options.device = request.device;
    options.max_steps = request.max_steps.unwrap_or(options.max_steps);
    let mut streams =
        Streams { is_interactive: io::stdout().is_terminal(), stdout: BufWriter::new(io::stdout()) };
    let ending = engine::run(&Disk, &options, &mut streams);
    streams.flush();
    Ok(match ending {
        Ending::Exited(status) => status as u8,
        Ending::NotCompiled(diagnostics) => {
            diagnostics.iter().for_each(complain);
            CANNOT_RUN
        }
        Ending::Stopped(violation) => {
            complain(&violation);
            match violation.kind {
                ViolationKind::Memory | ViolationKind::Uninitialised => MEMORY_FAULT,
                ViolationKind::Arithmetic => ARITHMETIC_FAULT,
                ViolationKind::Unmodelled => CANNOT_RUN,
                ViolationKind::Hang
                | ViolationKind::Deadlock
                | ViolationKind::Livelock
                | ViolationKind::Limit => HANG_OR_LIMIT,
                _ => ABORT,
            }
        }
    })
}

/// Standard output is buffered, and flushed before anything that should appear after it.
struct Streams {
    stdout: BufWriter<Stdout>,
    is_interactive: bool,
}

impl Streams {
    fn flush(&mut self) {
        or_stop(self.stdout.flush());
    }
}

impl Console for Streams {
    fn write(&mut self, descriptor: i32, bytes: &[u8]) {
        if descriptor != 1 {
            self.flush();
            io::stderr().write_all(bytes).ok();
            return;
        }
        or_stop(self.stdout.write_all(bytes));
        if self.is_interactive {
            self.flush();
        }
    }

    fn remark(&mut self, remark: &Diagnostic) {
        self.flush();
        complain(remark);
    }

    fn read(&mut self, most: usize) -> Vec<u8> {
        self.flush();
        let mut bytes = vec![0; most.min(1 << 16)];
        let length = io::stdin().read(&mut bytes).unwrap_or(0);
        bytes.truncate(length);
        bytes
    }
}
