//! Compiling a scenario into a world.

use std::fmt;
use std::rc::Rc;

use cvm::{Diagnostic, FileId, Files, Options};
use serde::{Deserialize, Serialize};

use super::manifest::Mtus;
use super::{Inputs, Lesson, Scenario, Texts};
use crate::bind::{self, InputValues};
use crate::fabric::Fabric;
use crate::program::{HostOptions, RunOptions};
use crate::world::{self, Gate, Host, HostRules, Rules, World};

/// Why a run or a check could not start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StartError {
    /// The C has errors. Its warnings are listed with them.
    Compile(Vec<Diagnostic>),
    /// An unknown scenario or input, or a value out of range.
    Invalid(String),
}

impl fmt::Display for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compile(diagnostics) => {
                let texts: Vec<String> =
                    diagnostics.iter().map(|d| d.to_string().trim_end().to_owned()).collect();
                f.write_str(&texts.join("\n"))
            }
            Self::Invalid(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for StartError {}

impl From<String> for StartError {
    fn from(why: String) -> Self {
        Self::Invalid(why)
    }
}

/// A lesson's files with the learner's text in place of the editable one.
struct Edited<'a> {
    files: &'a Texts,
    edit: Option<(&'a String, &'a String)>,
}

impl Files for Edited<'_> {
    fn read(&self, path: &str) -> Result<Option<String>, String> {
        let edited = self.edit.filter(|(name, _)| *name == path).map(|(_, text)| text);
        Ok(edited.or_else(|| self.files.get(path)).cloned())
    }
}

impl Lesson {
    /// The scenario's world before its first statement.
    pub(crate) fn stage(&self, scenario: &Scenario, edits: &Texts) -> Result<World, StartError> {
        let files = Edited { files: &self.files, edit: edits.get_key_value(&scenario.editable) };
        let units = scenario.sources().filter(|name| !name.ends_with(".h")).cloned().collect();
        let program = world::compile(
            &files,
            Options { units, defines: scenario.defines.clone(), narrate: true, ..Options::default() },
        )
        .map(Rc::new)
        .map_err(StartError::Compile)?;
        let sources = program.sources();
        let is_stepped =
            |name: &str| name == scenario.editable || scenario.harness.iter().any(|file| file == name);
        let natives = |names: &[String]| names.iter().filter_map(|name| bind::native_index(name)).collect();
        let host_rules = |thread: &String| HostRules {
            main_thread: thread.clone(),
            stepped: (0..sources.file_count() as u32)
                .map(|file| is_stepped(sources.name(FileId(file))))
                .collect(),
            with_helpers: None,
            editable: sources.find(&scenario.editable),
        };
        let seat = |input: &super::Input| {
            scenario.hosts.iter().position(|host| input.pkeys_of.as_ref() == Some(host))
        };
        let rules = Rules {
            tables: self
                .inputs()
                .iter()
                .enumerate()
                .filter_map(|(at, input)| Some((at, seat(input)?)))
                .collect(),
            is_lesson: true,
            step_bound: scenario.step_bound,
            gate: scenario.windows.as_ref().map(|windows| Gate {
                thread: windows.thread.clone(),
                before: natives(&windows.before),
                after: natives(&windows.after),
            }),
            choices: scenario.choices.clone(),
        };
        let host = |thread: &String| {
            let machine = crate::program::start_machine(&program, std::slice::from_ref(thread))?;
            Ok(Host::new(machine, host_rules(thread)))
        };
        let threads = if scenario.runs_on_every_host {
            &scenario.hosts
        } else {
            std::slice::from_ref(&scenario.thread)
        };
        let hosts = threads.iter().map(host).collect::<Result<_, StartError>>()?;
        let mut fabric = self.fabric(scenario)?;
        if scenario.runs_on_every_host {
            fabric.number_qps_apart();
        }
        fabric.smp_nanoseconds = u64::from(scenario.smp_microseconds) * 1000;
        Ok(World::new(hosts, fabric, rules).with_faults(scenario.faults))
    }

    /// The scenario's network, set up as that of a free run is.
    pub(super) fn fabric(&self, scenario: &Scenario) -> Result<Fabric, StartError> {
        crate::program::check_host_names(&Vec::from_iter(scenario.hosts.iter().map(String::as_str)))?;
        let host = |name: &String| HostOptions { name: name.clone(), ..HostOptions::default() };
        let mut options = RunOptions {
            device: scenario.device,
            link: scenario.link,
            topology: scenario.topology.clone(),
            gids: scenario.gids.iter().map(|kind| kind.parse()).collect::<Result<_, String>>()?,
            locked_memory: scenario.memlock,
            has_subnet_manager: scenario.subnet_manager,
            strict_keys: scenario.strict_keys,
            ..RunOptions::on_hosts(scenario.hosts.iter().map(host).collect())
        };
        match &scenario.mtu {
            None => {}
            Some(Mtus::All(bytes)) => options.mtu = Some(bytes.to_string().parse()?),
            Some(Mtus::ByHost(mtus)) => {
                for (name, bytes) in mtus {
                    options.hosts[scenario.find_host(name)?].mtu = Some(bytes.to_string().parse()?);
                }
            }
        }
        options.fabric(&self.files, &mut Vec::new())
    }

    /// A value for every input, in the lesson's order: the one given, or else its default.
    pub(crate) fn input_values(&self, given: &Inputs) -> Result<InputValues, String> {
        given.iter().try_for_each(|(name, value)| self.find_input(name)?.admit(*value).map(drop))?;
        let value = |input: &super::Input| given.get(&input.name).copied().unwrap_or(input.default);
        Ok(self.inputs().iter().map(|input| (Rc::from(input.name.as_str()), value(input))).collect())
    }
}
