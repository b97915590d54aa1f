//! Words for a port's tables and state.

use super::Why;
use crate::fabric::Fabric;
use crate::verbs::Port;
use crate::words::listed;

/// The most P_Keys that are spelt out.
const PKEYS_NAMED: usize = 8;

pub(crate) fn gid_table(port: &Port) -> String {
    let entries = port.gids.iter().enumerate().map(|(index, entry)| format!("[{index}] {entry}"));
    format!("the GID table holds {}", listed(entries, "and"))
}

/// "the P_Key table of server holds [0] 0x7fff and [1] 0x8001"
pub(crate) fn pkey_table(fabric: &Fabric, host: usize) -> String {
    let pkeys = &fabric.adapter(host).port.pkeys;
    let entries =
        pkeys.iter().take(PKEYS_NAMED).enumerate().map(|(index, pkey)| format!("[{index}] {pkey:#06x}"));
    let rest = (pkeys.len() > PKEYS_NAMED).then(|| format!("{} more", pkeys.len() - PKEYS_NAMED));
    let held = if pkeys.is_empty() { "nothing".into() } else { listed(entries.chain(rest), "and") };
    format!("the P_Key table of {} holds {held}", fabric.name(host))
}

/// Why the port of `host` is not active, if it is not.
pub(crate) fn inactive_port(fabric: &Fabric, host: usize) -> Option<Why> {
    let (port, name) = (&fabric.adapter(host).port, fabric.name(host));
    (!port.is_active).then(|| match port.awaits_manager {
        true if port.lid != 0 => {
            Why::new(format!("the port of {name} has a LID, but has been left in {}", port.state().0))
                .fix("have the subnet manager take it to ARMED, and then to ACTIVE")
        }
        true => Why::new(format!(
            "the port of {name} is in INIT: its link is up, but no subnet manager has given it a LID"
        ))
        .fix("start a subnet manager, such as opensm, on any host")
        .option("`--no-subnet-manager` leaves it out here"),
        false => Why::new(format!("the port of {name} is DOWN: it has no link"))
            .fix("check its cable and switch port")
            .option("here the link has been cut, by hand or by `--unplug`"),
    })
}
