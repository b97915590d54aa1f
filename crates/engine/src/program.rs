//! Programs that run by themselves, outside any lesson: what to compile, and the cluster to run it on.

use std::rc::Rc;

use cvm::{Diagnostic, FileId, Files, Machine, Options, Program};

use crate::fabric::{Fabric, Topology};
use crate::lesson::StartError;
use crate::subnet::{Partitions, Subnet};
use crate::verbs::{DeviceKind, LinkLayer};
use crate::world::{self, Host, HostRules, Rules, World};

/// Each host has a process of its own, with its own limit on memory.
const MOST_HOSTS: usize = 64;

/// One host's process.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HostOptions {
    pub name: String,
    /// The C files to compile and link.
    pub units: Vec<String>,
    /// The program's arguments, without `argv[0]`.
    pub arguments: Vec<String>,
}

impl HostOptions {
    pub fn new(name: impl Into<String>, units: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), units: units.into_iter().map(Into::into).collect(), arguments: Vec::new() }
    }
}

/// What to run, and on what.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunOptions {
    /// Each starts once the one before it has blocked.
    pub hosts: Vec<HostOptions>,
    pub include_dirs: Vec<String>,
    /// `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Files in which a [`Session`](crate::Session) stops at no line, but only at verbs.
    pub stepped_over: Vec<String>,
    pub device: DeviceKind,
    pub link: LinkLayer,
    /// The name of a topology file, on whose adapters the hosts run. Without one they share one switch.
    pub topology: Option<String>,
    /// The name of a file with OpenSM's rules for partitions.
    pub partitions: Option<String>,
    pub allow_both_pkeys: bool,
    /// [`run`](crate::run) stops after this many statements.
    pub max_steps: u64,
}

impl RunOptions {
    /// Runs `units` with no arguments on one host with the default adapter.
    pub fn new(units: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::on_hosts(vec![HostOptions::new("host", units)])
    }

    pub fn on_hosts(hosts: Vec<HostOptions>) -> Self {
        Self {
            hosts,
            include_dirs: Vec::new(),
            defines: Vec::new(),
            stepped_over: Vec::new(),
            device: DeviceKind::default(),
            link: LinkLayer::default(),
            topology: None,
            partitions: None,
            allow_both_pkeys: false,
            max_steps: 1_000_000_000,
        }
    }

    /// The world before its first statement, and the compiler's warnings.
    pub(crate) fn stage(
        &self,
        files: &dyn Files,
        narrate: bool,
    ) -> Result<(World, Vec<Diagnostic>), StartError> {
        self.check_hosts()?;
        let (mut hosts, mut warnings) = (Vec::new(), Vec::new());
        let fabric = self.fabric(files, &mut warnings)?;
        let mut programs: Vec<(&[String], Rc<Program>)> = Vec::new();
        for host in &self.hosts {
            let program = match programs.iter().find(|(units, _)| *units == host.units) {
                Some((_, program)) => program.clone(),
                None => {
                    let (units, include_dirs, defines) =
                        (host.units.clone(), self.include_dirs.clone(), self.defines.clone());
                    let options = Options { units, include_dirs, defines, narrate, ..Options::default() };
                    let program = Rc::new(world::compile(files, options).map_err(StartError::Compile)?);
                    let new: Vec<_> = program
                        .warnings()
                        .iter()
                        .filter(|warning| !warnings.contains(*warning))
                        .cloned()
                        .collect();
                    warnings.extend(new);
                    programs.push((&host.units, program.clone()));
                    program
                }
            };
            hosts.push(self.start(host, program)?);
        }
        Ok((World::new(hosts, fabric, Rules::FREE), warnings))
    }

    fn fabric(&self, files: &dyn Files, warnings: &mut Vec<Diagnostic>) -> Result<Fabric, StartError> {
        if self.link != LinkLayer::InfiniBand && (self.topology.is_some() || self.partitions.is_some()) {
            return Err(format!(
                "topology and partitions files are for InfiniBand, and the link is {}",
                self.link
            )
            .into());
        }
        let text = |name: &str| {
            let text = files.read(name).and_then(|text| text.ok_or_else(|| "there is no such file".into()));
            text.map_err(|why| format!("{name}: {why}"))
        };
        let refused = |error| StartError::Compile(vec![error]);
        let (partitions, remarks) = match &self.partitions {
            Some(name) => Partitions::read(name, &text(name)?, self.allow_both_pkeys).map_err(refused)?,
            None => Default::default(),
        };
        warnings.extend(remarks);
        let names: Vec<&str> = self.hosts.iter().map(|host| host.name.as_str()).collect();
        let fabric = match &self.topology {
            Some(name) => {
                let (subnet, remarks) = Subnet::read(name, &text(name)?).map_err(refused)?;
                warnings.extend(remarks);
                Fabric::in_subnet(&names, subnet, partitions, self.device)
                    .map_err(|why| format!("{name}: {why}"))?
            }
            None => Fabric::partitioned(Topology::star(names), partitions, self.device, self.link),
        };
        if let Some((subnet, manager)) = fabric.subnet() {
            warnings.extend(subnet.unreached(manager).into_iter().chain(manager.warnings().iter().cloned()));
        }
        Ok(fabric)
    }

    fn check_hosts(&self) -> Result<(), String> {
        if !(1..=MOST_HOSTS).contains(&self.hosts.len()) {
            return Err(format!("a run has from 1 to {MOST_HOSTS} hosts, not {}", self.hosts.len()));
        }
        for (index, HostOptions { name, units, .. }) in self.hosts.iter().enumerate() {
            if name.is_empty()
                || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
            {
                return Err(format!("\"{name}\" cannot name a host: use letters, digits, - _ and ."));
            }
            if self.hosts.len() > 1 && ["network", "timer"].contains(&name.as_str()) {
                return Err(format!("\"{name}\" cannot name a host, since a part of the lab has that name"));
            }
            if self.hosts[..index].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
                return Err(format!("two hosts are called {name}"));
            }
            if units.is_empty() {
                return Err(format!("the host {name} has no C file"));
            }
        }
        Ok(())
    }

    fn start(&self, host: &HostOptions, program: Rc<Program>) -> Result<Host, String> {
        let sources = program.sources();
        let is_stepped = |file| {
            !sources.is_system(file) && !self.stepped_over.iter().any(|name| name == sources.name(file))
        };
        let rules = HostRules {
            main_thread: if self.hosts.len() == 1 { "main" } else { &host.name }.to_owned(),
            stepped: (0..sources.file_count() as u32).map(FileId).map(is_stepped).collect(),
            editable: None,
        };
        let name = host.units[0].strip_suffix(".c").unwrap_or(&host.units[0]);
        let arguments: Vec<String> = [name.to_owned()].into_iter().chain(host.arguments.clone()).collect();
        Ok(Host::new(Machine::new(program, &arguments).map_err(|fault| fault.message)?, rules))
    }
}
