//! OpenSM on a fabric that ibsim simulates.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::measure::percentile;
use crate::peer::{Scratch, not_started, output_of};

struct Simulator(Child);

impl Drop for Simulator {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn median_bring_up(topology: &str) -> Result<Duration, String> {
    let library = preload().ok_or("ibsim's `libumad2sim.so` is not installed")?;
    Ok(percentile(50, (0..5).map(|_| bring_up(topology, &library)).collect::<Result<_, _>>()?))
}

/// The library that turns a program away from the machine's adapters and to ibsim.
fn preload() -> Option<PathBuf> {
    let folders = [format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH), "/usr/lib64".into()];
    folders.iter().map(|folder| Path::new(folder).join("umad2sim/libumad2sim.so")).find(|path| path.is_file())
}

/// From starting a new ibsim until OpenSM, with an empty cache, has swept once and exited.
fn bring_up(topology: &str, library: &Path) -> Result<Duration, String> {
    // The loader only warns of a library that it cannot preload, and OpenSM would then manage the real fabric.
    if std::fs::read_dir("/dev/infiniband").is_ok() {
        return Err("this machine has RDMA devices, which OpenSM must not reach".into());
    }
    let scratch = Scratch::with("fabric.net", topology);
    let command = |program: &str| {
        let mut command = scratch.command(program);
        // Only the simulator that is started here listens under this name.
        command.env("IBSIM_SOCKNAME", format!("rdma-lab-{}", std::process::id()));
        command.env_remove("IBSIM_SERVER_NAME").env_remove("SIM_HOST").stderr(Stdio::null());
        command
    };
    let start = Instant::now();
    let mut ibsim = command("ibsim");
    // Its console tells when it is ready, and lasts as long as its input is open.
    ibsim.args(["-s", "fabric.net"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut simulator = Simulator(ibsim.spawn().map_err(|error| not_started(&ibsim, &error))?);
    let mut lines = BufReader::new(simulator.0.stdout.as_mut().expect("it is piped")).lines();
    lines
        .find(|line| line.as_ref().is_ok_and(|line| line.contains("ready")))
        .ok_or("ibsim did not start")?
        .ok();
    // Debian keeps it off a user's path.
    let mut opensm =
        command(Some("/usr/sbin/opensm").filter(|path| Path::new(path).exists()).unwrap_or("opensm"));
    opensm.env("LD_PRELOAD", library).env("OSM_CACHE_DIR", &scratch.0).env("OSM_TMP_DIR", &scratch.0);
    output_of(opensm.args(["-F", "/dev/null", "-o", "-f", "opensm.log"]))?;
    let time = start.elapsed();
    let log = std::fs::read_to_string(scratch.0.join("opensm.log")).unwrap_or_default();
    if log.contains("SUBNET UP") { Ok(time) } else { Err("OpenSM did not bring the subnet up".into()) }
}
