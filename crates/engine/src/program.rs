//! Programs that run by themselves, outside any lesson: what to compile, and the cluster to run it on.

use std::collections::BTreeMap;
use std::rc::Rc;

use cvm::{Diagnostic, FileId, Files, Machine, Options, Program};

use crate::fabric::{Fabric, Topology};
use crate::lesson::StartError;
use crate::os::{MOST_FILE_BYTES, MOST_FILES, System, absolute};
use crate::subnet::{Partitions, Subnet};
use crate::timing::{Adversary, Schedule, Timing, checked_loss};
use crate::verbs::{DeviceKind, GidKind, LinkLayer, Mtu};
use crate::world::{self, Host, HostRules, Rules, World};

/// Each host has a process of its own, with its own limit on memory.
const MOST_HOSTS: usize = 64;
const LONGEST_NAME: usize = 64;

/// One host's process.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HostOptions {
    pub name: String,
    /// The C files to compile and link.
    pub units: Vec<String>,
    /// The program's arguments, without `argv[0]`.
    pub arguments: Vec<String>,
    /// `NAME` or `NAME=VALUE`. One replaces that of the same name in [`RunOptions::defines`].
    pub defines: Vec<String>,
    /// The files that the host starts with, by path. The program can reach no others.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What standard input starts with.
    pub input: Vec<u8>,
    /// Whether more input may come, from [`Console::read`](crate::Console::read) or
    /// [`Session::type_input`](crate::Session::type_input). Otherwise it ends there.
    pub is_interactive: bool,
    /// Whether the host waits for [`Session::start_host`](crate::Session::start_host), which gives it its
    /// arguments. [`run`](crate::run) refuses such a host.
    pub is_held: bool,
    /// Replaces [`RunOptions::mtu`] for this host's link.
    pub mtu: Option<Mtu>,
    /// Whether its link starts cut, so that its port is down.
    pub is_unplugged: bool,
}

impl HostOptions {
    pub fn new(name: impl Into<String>, units: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), units: units.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    fn system(&self) -> Result<System, String> {
        let bytes: u64 = self.files.values().map(|bytes| bytes.len() as u64).sum();
        if self.files.len() > MOST_FILES || bytes > MOST_FILE_BYTES {
            let (name, mebibytes) = (&self.name, MOST_FILE_BYTES >> 20);
            return Err(format!(
                "{name} is given more than {MOST_FILES} files or {mebibytes} MiB, the lab's limit"
            ));
        }
        let mut system = System::default();
        for (path, bytes) in &self.files {
            if system.files.is_folder(&absolute(path)) {
                return Err(format!(
                    "\"{path}\" cannot name a file of {}, since it names a folder",
                    self.name
                ));
            }
            system.files.provide(path, bytes);
        }
        system.terminal.add(&self.input);
        system.terminal.is_open = self.is_interactive;
        Ok(system)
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
    /// Files in which a [`Session`](crate::Session) stops at no line, but only at verbs. It counts only
    /// under kind timing with no loss, so that a seed means the same everywhere.
    pub stepped_over: Vec<String>,
    pub device: DeviceKind,
    pub link: LinkLayer,
    /// The name of a topology file, on whose adapters the hosts run. Without one they share one switch.
    pub topology: Option<String>,
    /// The name of a file with OpenSM's rules for partitions.
    pub partitions: Option<String>,
    pub allow_both_pkeys: bool,
    /// Each port's `active_mtu`. By default it is the device's largest on InfiniBand, and 1024 on RoCE.
    pub mtu: Option<Mtu>,
    /// Each RoCE port's GID table. If empty, it is [`GidKind::ALL`].
    pub gids: Vec<GidKind>,
    /// The bytes that each process may pin. `None` is no limit.
    pub locked_memory: Option<u64>,
    /// Without one, InfiniBand ports stay in INIT.
    pub has_subnet_manager: bool,
    /// Whether adapters refuse an lkey in place of its rkey, and the other way round.
    pub strict_keys: bool,
    /// [`run`](crate::run) stops after this many statements, and a [`Session`](crate::Session) after this many steps.
    pub max_steps: u64,
    pub timing: Timing,
    /// The share of packets that the network loses, from 0 to 1.
    pub loss: f64,
    /// Decides where hostile timing and loss strike.
    pub seed: u64,
    /// Replays a run of a [`Hunt`](crate::Hunt), in place of the three above. No host is interactive then.
    pub schedule: Option<Schedule>,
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
            mtu: None,
            gids: Vec::new(),
            locked_memory: None,
            has_subnet_manager: true,
            strict_keys: false,
            max_steps: 1_000_000_000,
            timing: Timing::Kind,
            loss: 0.0,
            seed: 0,
            schedule: None,
        }
    }

    /// What `ibv_devinfo` would say on each host at the start. Nothing is compiled.
    pub fn device_facts(&self, files: &dyn Files) -> Result<Vec<Vec<(String, String)>>, StartError> {
        self.check_hosts()?;
        let fabric = self.fabric(files, &mut Vec::new())?;
        Ok((0..self.hosts.len()).map(|host| fabric.adapter(host).facts()).collect())
    }

    /// The world before its first statement, and the compiler's warnings.
    pub(crate) fn stage(
        &self,
        files: &dyn Files,
        narrate: bool,
    ) -> Result<(World, Vec<Diagnostic>), StartError> {
        self.check_hosts()?;
        checked_loss(self.loss)?;
        // Where steps are counted, a free run must take the very same ones as a session.
        let narrate = narrate || self.adversary().is_some();
        let (mut hosts, mut warnings) = (Vec::new(), Vec::new());
        let mut fabric = self.fabric(files, &mut warnings)?;
        fabric.number_qps_apart();
        let mut programs: Vec<(&HostOptions, Rc<Program>)> = Vec::new();
        for host in &self.hosts {
            let is_alike = |other: &HostOptions| other.units == host.units && other.defines == host.defines;
            let program = match programs.iter().find(|(other, _)| is_alike(other)) {
                Some((_, program)) => program.clone(),
                None => {
                    let (units, include_dirs, defines) =
                        (host.units.clone(), self.include_dirs.clone(), self.defines_of(host));
                    let options = Options { units, include_dirs, defines, narrate, ..Options::default() };
                    let program = Rc::new(world::compile(files, options).map_err(StartError::Compile)?);
                    let new: Vec<_> = program
                        .warnings()
                        .iter()
                        .filter(|warning| !warnings.contains(*warning))
                        .cloned()
                        .collect();
                    warnings.extend(new);
                    programs.push((host, program.clone()));
                    program
                }
            };
            hosts.push(self.start(host, program)?);
        }
        Ok((World::new(hosts, fabric, Rules::FREE).against(self.adversary()), warnings))
    }

    fn adversary(&self) -> Option<Adversary> {
        let Self { timing, seed, loss, .. } = *self;
        let random =
            (timing != Timing::Kind || loss > 0.0).then_some(Adversary::Random { timing, seed, loss });
        self.schedule.clone().map(|schedule| schedule.0).or(random)
    }

    fn defines_of(&self, host: &HostOptions) -> Vec<String> {
        let name = |define: &String| define.split(['=', '(']).next().map(str::to_owned);
        let shared =
            self.defines.iter().filter(|shared| host.defines.iter().all(|own| name(own) != name(shared)));
        shared.chain(&host.defines).cloned().collect()
    }

    pub(crate) fn fabric(
        &self,
        files: &dyn Files,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Fabric, StartError> {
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
        let mut fabric = match &self.topology {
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
        self.configure(&mut fabric)?;
        Ok(fabric)
    }

    fn configure(&self, fabric: &mut Fabric) -> Result<(), String> {
        match self.link {
            LinkLayer::InfiniBand if !self.gids.is_empty() => {
                return Err("a GID table can be chosen only for RoCE, and the link is InfiniBand".into());
            }
            LinkLayer::Roce if !self.has_subnet_manager => {
                return Err("only InfiniBand has a subnet manager to leave out, and the link is RoCE".into());
            }
            _ if (1..self.gids.len()).any(|index| self.gids[..index].contains(&self.gids[index])) => {
                return Err("a GID table has each kind of GID at most once".into());
            }
            _ => {}
        }
        for (host, options) in self.hosts.iter().enumerate() {
            options.mtu.or(self.mtu).into_iter().try_for_each(|mtu| fabric.set_mtu(host, mtu))?;
            if !self.gids.is_empty() {
                fabric.set_gids(host, &self.gids);
            }
            let adapter = fabric.adapter_mut(host);
            (adapter.locked_memory, adapter.has_strict_keys) = (self.locked_memory, self.strict_keys);
        }
        if !self.has_subnet_manager {
            fabric.remove_manager();
        }
        (0..self.hosts.len())
            .filter(|&host| self.hosts[host].is_unplugged)
            .for_each(|host| fabric.unplug(host));
        Ok(())
    }

    fn check_hosts(&self) -> Result<(), String> {
        check_host_names(&self.hosts.iter().map(|host| host.name.as_str()).collect::<Vec<_>>())?;
        let idle = self.hosts.iter().find(|host| host.units.is_empty());
        idle.map_or(Ok(()), |host| Err(format!("the host {} has no C file", host.name)))
    }

    fn start(&self, host: &HostOptions, program: Rc<Program>) -> Result<Host, StartError> {
        let sources = program.sources();
        let stepped_over = if self.adversary().is_some() { &[] } else { &self.stepped_over[..] };
        let is_stepped =
            |file| !sources.is_system(file) && !stepped_over.iter().any(|name| name == sources.name(file));
        let files = || (0..sources.file_count() as u32).map(FileId);
        let stepped: Vec<bool> = files().map(is_stepped).collect();
        let own: Vec<bool> = files().map(|file| !sources.is_system(file)).collect();
        let rules = HostRules {
            main_thread: if self.hosts.len() == 1 { "main" } else { &host.name }.to_owned(),
            with_helpers: (own != stepped).then_some(own),
            stepped,
            editable: None,
        };
        let name = host.units[0].strip_suffix(".c").unwrap_or(&host.units[0]);
        let arguments: Vec<String> = [name.to_owned()].into_iter().chain(host.arguments.clone()).collect();
        let machine = start_machine(&program, &arguments)?;
        let mut system = host.system()?;
        system.terminal.is_open &= self.schedule.is_none();
        Ok(Host::new(machine, rules).with(system, host.is_held.then(|| name.to_owned())))
    }
}

/// The globals, or the locals of `main`, may be past a limit before any step is taken.
pub(crate) fn start_machine(program: &Rc<cvm::Program>, arguments: &[String]) -> Result<Machine, StartError> {
    Machine::new(program.clone(), arguments).map_err(|fault| {
        let Some(span) = fault.notes.first().map(|(declared, _)| *declared).or(fault.span) else {
            return StartError::Invalid(fault.message);
        };
        StartError::Compile(vec![Diagnostic::new(
            cvm::Severity::Error,
            fault.message,
            span,
            program.sources(),
        )])
    })
}

pub(crate) fn check_host_names(names: &[&str]) -> Result<(), String> {
    if !(1..=MOST_HOSTS).contains(&names.len()) {
        return Err(format!("a run has from 1 to {MOST_HOSTS} hosts, not {}", names.len()));
    }
    for (index, name) in names.iter().enumerate() {
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        {
            return Err(format!("\"{name}\" cannot name a host: use letters, digits, - _ and ."));
        }
        if name.len() > LONGEST_NAME || name.parse::<std::net::Ipv4Addr>().is_ok() {
            return Err(format!(
                "a host's name has at most {LONGEST_NAME} characters, and is not an address"
            ));
        }
        if names.len() > 1 && ["network", "timer", "timing", "user", "localhost"].contains(name) {
            return Err(format!("\"{name}\" cannot name a host, since a part of the lab has that name"));
        }
        if names[..index].iter().any(|earlier| earlier.eq_ignore_ascii_case(name)) {
            return Err(format!("two hosts are called {name}"));
        }
    }
    Ok(())
}
