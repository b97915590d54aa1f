//! `rdmalab`: the lab's engine without a browser. docs/cli.md is its manual.

mod check;
mod disk;
mod fabric;
mod grade;
mod hunt;
mod library;
mod list;
mod new;
mod output;
mod run;
mod selection;
mod settings;
mod streams;
mod test;
mod trace;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The status of every command but `run` when its input is bad.
const BAD_INPUT: u8 = 2;

/// Run C on a simulated RDMA stack, and check lessons.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the built-in lessons and their variants
    List {
        #[arg(long)]
        json: bool,
    },
    /// Try every schedule. Exits 0 verified, 1 violation, 2 bad input, 3 inconclusive
    Check(selection::Selection),
    /// Narrate the default run, step by step
    Trace {
        #[command(flatten)]
        selection: selection::Selection,
        /// Narrate the run that Check finds instead
        #[arg(long)]
        counterexample: bool,
        /// Print a drawing: the packet ladder, or swim lanes if there are no packets
        #[arg(long, conflicts_with = "json")]
        svg: bool,
    },
    /// Make a small working lesson to start from
    New {
        /// A new or empty folder, whose name becomes the lesson's id
        folder: PathBuf,
    },
    /// Name each mistake in a lesson: in its files, its expected verdicts and its goals
    Test {
        /// Built-in ids or folders
        #[arg(required = true, value_name = "LESSON")]
        lessons: Vec<String>,
    },
    /// Check the code in learners' exports again, and write a CSV. Exits 1 if an export is damaged
    Grade(grade::Request),
    /// Compile C files and run them on one host, or on several
    Run(run::Request),
    /// Look for a schedule that breaks such programs. Exits 1 if it finds one, and 3 if not
    Hunt(hunt::Request),
    /// Let a subnet manager bring up a topology, and list its LIDs, P_Keys and links
    Fabric(fabric::Request),
}

fn main() -> ExitCode {
    // `run` passes a program's own status through, so its usage errors need one that stands apart.
    let is_run = std::env::args_os().nth(1).is_some_and(|command| command == "run");
    let failure = if is_run { run::CANNOT_RUN } else { BAD_INPUT };
    let command = match Arguments::try_parse() {
        Ok(arguments) => arguments.command,
        Err(error) => {
            error.print().ok();
            return ExitCode::from(if error.use_stderr() { failure } else { 0 });
        }
    };
    let outcome = match command {
        Command::List { json } => list::list(json),
        Command::Check(selection) => check::check(&selection),
        Command::Trace { selection, counterexample, svg } => trace::trace(&selection, counterexample, svg),
        Command::Test { lessons } => test::test(&lessons),
        Command::New { folder } => new::new(&folder),
        Command::Grade(request) => grade::grade(&request),
        Command::Run(request) => run::run(request),
        Command::Hunt(request) => hunt::hunt(request),
        Command::Fabric(request) => fabric::fabric(&request),
    };
    ExitCode::from(outcome.unwrap_or_else(|why| {
        output::complain(format_args!("rdmalab: {why}"));
        failure
    }))
}
