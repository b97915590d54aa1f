//! The options of `rdmalab run` that set up the adapters and their ports.

use engine::verbs::{GidKind, Mtu};
use engine::{HostOptions, RunOptions};

#[derive(clap::Args)]
pub struct Settings {
    /// The MTU of every port, or of one host's. May be repeated [default: the device's on ib, 1024 on roce]
    #[arg(long, value_name = "[HOST=]BYTES", value_parser = parse_mtu)]
    mtu: Vec<(Option<String>, Mtu)>,
    /// The GID table on RoCE, in order [default: v1-ipv6,v2-ipv6,v1-ipv4,v2-ipv4]
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    gids: Vec<GidKind>,
    /// The locked-memory limit: KiB as for `ulimit -l`, or a size such as 64K or 8M
    #[arg(long, value_name = "SIZE|unlimited", default_value = "unlimited", value_parser = parse_limit)]
    memlock: Limit,
    /// Leave this host's cable out, so that its port is down. A lone host is called `host`
    #[arg(long, value_name = "HOST")]
    unplug: Vec<String>,
    /// Run no subnet manager, so that the ports stay in INIT
    #[arg(long)]
    no_subnet_manager: bool,
    /// Refuse an lkey in place of its rkey, and the other way round
    #[arg(long)]
    strict_keys: bool,
}

#[derive(Clone)]
struct Limit(Option<u64>);

fn parse_mtu(text: &str) -> Result<(Option<String>, Mtu), String> {
    match text.split_once('=') {
        Some((host, bytes)) => Ok((Some(host.into()), bytes.parse()?)),
        None => Ok((None, text.parse()?)),
    }
}

fn parse_limit(text: &str) -> Result<Limit, String> {
    if text == "unlimited" {
        return Ok(Limit(None));
    }
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit: Option<u64> = match unit.to_ascii_uppercase().as_str() {
        "" | "K" => Some(1 << 10),
        "M" => Some(1 << 20),
        "G" => Some(1 << 30),
        _ => None,
    };
    let bytes = unit.and_then(|unit| unit.checked_mul(digits.parse().ok()?));
    bytes
        .map(|bytes| Limit(Some(bytes)))
        .ok_or_else(|| "give KiB, a size such as 64K, 8M or 1G, or unlimited".into())
}

fn host<'a>(options: &'a mut RunOptions, flag: &str, name: &str) -> Result<&'a mut HostOptions, String> {
    let names: Vec<_> = options.hosts.iter().map(|host| host.name.clone()).collect();
    let found = options.hosts.iter_mut().find(|host| host.name == name);
    found.ok_or_else(|| format!("{flag} names the host \"{name}\", but the hosts are: {}", names.join(", ")))
}

impl Settings {
    pub fn apply(self, options: &mut RunOptions) -> Result<(), String> {
        for (name, mtu) in self.mtu {
            match name {
                Some(name) => host(options, "--mtu", &name)?.mtu = Some(mtu),
                None => options.mtu = Some(mtu),
            }
        }
        for name in self.unplug {
            host(options, "--unplug", &name)?.is_unplugged = true;
        }
        options.gids = self.gids;
        options.locked_memory = self.memlock.0;
        options.has_subnet_manager = !self.no_subnet_manager;
        options.strict_keys = self.strict_keys;
        Ok(())
    }
}
