//! A program and the hosts that run it. The page edits one file and two hosts, but the format holds any number.

use engine::{HostOptions, Texts};
use serde::{Deserialize, Serialize};

pub(super) const MAIN: &str = "main.c";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Project {
    pub files: Texts,
    /// In the order in which they start.
    pub hosts: Vec<Host>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Host {
    pub name: String,
    units: Vec<String>,
    /// As typed: a shell's words, which may not parse.
    pub arguments: String,
}

impl Project {
    /// One host for each of `arguments`.
    pub(super) fn new(source: String, arguments: Vec<String>) -> Project {
        Project { files: Texts::from([(MAIN.into(), source)]), hosts: hosts(arguments) }
    }

    /// A host that is added takes its arguments from `example`, if that has them.
    pub(super) fn set_host_count(&mut self, count: usize, example: Option<&Project>) {
        let arguments = |index| {
            let host = self.hosts.get(index).or_else(|| example?.hosts.get(index));
            host.map(|host: &Host| host.arguments.clone()).unwrap_or_default()
        };
        self.hosts = hosts((0..count).map(arguments).collect());
    }
}

fn hosts(arguments: Vec<String>) -> Vec<Host> {
    let names: &[&str] = if arguments.len() == 1 { &["host"] } else { &["server", "client"] };
    let host =
        |(name, arguments): (&&str, _)| Host { name: (*name).into(), units: vec![MAIN.into()], arguments };
    names.iter().zip(arguments).map(host).collect()
}

impl Host {
    pub(super) fn options(&self) -> Result<HostOptions, String> {
        let mut options = HostOptions::new(&self.name, &self.units);
        options.arguments = shlex::split(&self.arguments)
            .ok_or_else(|| format!("The arguments of {} have a quote that is not closed.", self.name))?;
        Ok(options)
    }
}
