//! `rdmalab run`

use std::path::{Path, PathBuf};

use engine::verbs::{DeviceKind, LinkLayer};
use engine::wire::Capture;
use engine::{Ending, HostOptions, RunOptions, Schedule, StartError, Timing, ViolationKind};

use crate::disk::{self, Disk};
use crate::output::complain;
use crate::settings::Settings;
use crate::streams::{CaptureFile, Streams};

const HANG_OR_LIMIT: u8 = 124;
pub const CANNOT_RUN: u8 = 125;
// What a shell reports for SIGABRT, SIGFPE and SIGSEGV.
const ABORT: u8 = 134;
const ARITHMETIC_FAULT: u8 = 136;
const MEMORY_FAULT: u8 = 139;

/// What to run and on what, for `run` and `hunt` alike.
#[derive(clap::Args)]
pub struct Programs {
    #[arg(required_unless_present = "hosts", value_name = "FILE.c")]
    files: Vec<String>,
    /// Run a program on a host of its own. Give it once for each host, in the order in which they start.
    /// Among the files may be the host's own -D and --file, and `< FILE` at the end is its standard input
    #[arg(long = "host", value_name = "NAME=FILE.c... [-- ARGS]", value_parser = parse_host)]
    #[arg(conflicts_with_all = ["files", "arguments"])]
    hosts: Vec<HostOptions>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    include_dirs: Vec<String>,
    /// Give every host a copy of this file. Programs can read no other
    #[arg(long = "file", value_name = "FILE")]
    data_files: Vec<String>,
    /// The link layer
    #[arg(long, value_name = "ib|roce", default_value = "ib")]
    link: LinkLayer,
    /// Whose limits the adapter has
    #[arg(long, value_name = "mlx5|mthca", default_value = "mlx5")]
    device: DeviceKind,
    #[command(flatten)]
    settings: Settings,
    /// Run the hosts on the adapters of this ibnetdiscover or ibsim file, and not on one switch
    #[arg(long, value_name = "FILE")]
    topology: Option<String>,
    /// Set the P_Key tables by this OpenSM partitions.conf
    #[arg(long, value_name = "FILE")]
    partitions: Option<String>,
    /// Let a port hold both the full and the limited key of a partition
    #[arg(long)]
    allow_both_pkeys: bool,
    /// Lose this share of the packets, from 0 to 1
    #[arg(long, value_name = "RATE", default_value = "0", allow_negative_numbers = true)]
    loss: f64,
    /// Decides where hostile timing and loss strike
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// Stop after this many statements [default: 1000000000]
    #[arg(long, value_name = "COUNT")]
    max_steps: Option<u64>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

#[derive(clap::Args)]
pub struct Request {
    #[command(flatten)]
    programs: Programs,
    /// Hostile timing holds up threads, adapters and packets, as a busy cluster may
    #[arg(long, value_name = "kind|hostile", default_value = "kind")]
    timing: Timing,
    /// Replay a run that `rdmalab hunt` found
    #[arg(long, value_name = "TEXT", conflicts_with = "timing")]
    schedule: Option<Schedule>,
    /// Print the files that the programs wrote, which are never saved
    #[arg(long)]
    show_files: bool,
    /// Write every packet to a file that Wireshark reads
    #[arg(long, value_name = "FILE")]
    pcap: Option<PathBuf>,
    /// First describe each host's adapter, as ibv_devinfo does
    #[arg(long)]
    devinfo: bool,
    /// Give only what hardware would: the errno, the status or silence
    #[arg(long)]
    no_explanations: bool,
}

fn parse_host(text: &str) -> Result<HostOptions, String> {
    let (name, command) =
        text.split_once('=').ok_or("it starts with the host's name, as in 'server=main.c -- ARGS'")?;
    let words = shlex::split(command).ok_or("a quote is not closed")?;
    let mut host = HostOptions::new(name.trim(), [""; 0]);
    host.is_interactive = true;
    let mut words = &words[..];
    if let [before @ .., sign, path] = words
        && sign == "<"
    {
        (words, host.input, host.is_interactive) = (before, disk::read_bytes(Path::new(path))?, false);
    }
    let mut words = words.iter().cloned();
    while let Some(word) = words.next().filter(|word| word != "--") {
        let mut value = |option: &str| match word[option.len()..].trim_start_matches('=') {
            "" => words.next().filter(|word| word != "--").ok_or(format!("{option} needs a value")),
            attached => Ok(attached.to_owned()),
        };
        if word.starts_with("-D") {
            host.defines.push(value("-D")?);
        } else if word == "--file" || word.starts_with("--file=") {
            let path = value("--file")?;
            host.files.insert(path.clone(), disk::read_bytes(Path::new(&path))?);
        } else if word.starts_with('-') {
            return Err(format!(
                "a host takes -D and --file, not {word}; the program's arguments come after --"
            ));
        } else {
            host.units.push(word);
        }
    }
    host.arguments = words.collect();
    Ok(host)
}

pub fn options_for(request: Programs) -> Result<RunOptions, String> {
    let mut options = RunOptions::new(request.files);
    options.hosts[0].arguments = request.arguments;
    options.hosts[0].is_interactive = true;
    if !request.hosts.is_empty() {
        options.hosts = request.hosts;
    }
    for path in request.data_files {
        let bytes = disk::read_bytes(Path::new(&path))?;
        for host in &mut options.hosts {
            host.files.insert(path.clone(), bytes.clone());
        }
    }
    options
        .hosts
        .iter()
        .flat_map(|host| &host.units)
        .try_for_each(|file| disk::read(Path::new(file)).map(drop))?;
    options.defines = request.defines;
    options.include_dirs = request.include_dirs;
    options.link = request.link;
    options.device = request.device;
    options.topology = request.topology;
    options.partitions = request.partitions;
    options.allow_both_pkeys = request.allow_both_pkeys;
    options.max_steps = request.max_steps.unwrap_or(options.max_steps);
    request.settings.apply(&mut options)?;
    (options.loss, options.seed) = (request.loss, request.seed);
    Ok(options)
}

pub fn run(request: Request) -> Result<u8, String> {
    let mut options = options_for(request.programs)?;
    (options.timing, options.schedule) = (request.timing, request.schedule);
    // Bad options are reported by the run itself.
    if let Some(Ok(facts)) = request.devinfo.then(|| options.device_facts(&Disk)) {
        for (host, facts) in options.hosts.iter().zip(facts) {
            facts
                .iter()
                .for_each(|(name, value)| complain(format_args!("{}: {name:<20} {value}", host.name)));
        }
    }
    let capture = request.pcap.map(|path| open_capture(&path, options.link)).transpose()?;
    let names: Vec<&str> = options.hosts.iter().map(|host| host.name.as_str()).collect();
    let mut streams = Streams::new(&names, capture, request.show_files);
    streams.hides_explanations = request.no_explanations;
    let ending = engine::run(&Disk, &options, &mut streams);
    streams.finish()?;
    Ok(match ending {
        Ending::Exited(status) => status as u8,
        Ending::NotStarted(StartError::Invalid(why)) => return Err(why),
        Ending::NotStarted(error) => {
            complain(error);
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

/// `--pcap main.c other.c`, with the capture's name forgotten, must not destroy a source file.
fn open_capture(path: &Path, link: LinkLayer) -> Result<CaptureFile, String> {
    if path
        .extension()
        .is_some_and(|extension| ["c", "h"].iter().any(|source| extension.eq_ignore_ascii_case(source)))
    {
        return Err(format!("--pcap would overwrite {}, which is named like C source", path.display()));
    }
    CaptureFile::create(path, Capture(link))
}
