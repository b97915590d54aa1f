//! What programs need besides RDMA: sockets, names, files, terminals and options.

mod habits;
mod hosts;
mod linux;

use std::fs;
use std::path::{Path, PathBuf};

use rdma_lab_engine::{Ending, HostOptions, RunOptions, Texts, Transcript};

struct Outcome {
    ending: Ending,
    /// Standard output, then standard error.
    output: String,
    /// The lab's remarks, one a line.
    remarks: String,
}

impl Outcome {
    #[track_caller]
    fn is_quiet_success_with(&self, output: &str) {
        assert_eq!(
            (&self.ending, self.output.as_str(), self.remarks.as_str()),
            (&Ending::Exited(0), output, "")
        );
    }

    #[track_caller]
    fn remarks_on(&self, facts: &[&str]) {
        assert!(facts.iter().all(|fact| self.remarks.contains(fact)), "{:?}\n{}", self.ending, self.remarks);
    }
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/posix").join(name)
}

fn texts(name: &str) -> Texts {
    let entries = fs::read_dir(folder(name)).unwrap().map(Result::unwrap);
    entries
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap()))
        .collect()
}

fn run(files: &Texts, options: &RunOptions) -> Outcome {
    let mut transcript = Transcript::default();
    let ending = rdma_lab_engine::run(files, options, &mut transcript);
    Outcome {
        ending,
        output: String::from_utf8([transcript.stdout, transcript.stderr].concat()).unwrap(),
        remarks: transcript.remarks.iter().map(|remark| format!("{}\n", remark.message)).collect(),
    }
}

/// The limit on steps keeps a hang short.
fn options(hosts: Vec<HostOptions>) -> RunOptions {
    let mut options = RunOptions::on_hosts(hosts);
    options.max_steps = 20_000_000;
    options
}

fn run_in(name: &str, hosts: Vec<HostOptions>) -> Outcome {
    run(&texts(name), &options(hosts))
}

/// The files and the arguments are separated by spaces.
fn host(name: &str, units: &str, arguments: &str) -> HostOptions {
    let mut host = HostOptions::new(name, units.split(' '));
    host.arguments = arguments.split_whitespace().map(String::from).collect();
    host
}
