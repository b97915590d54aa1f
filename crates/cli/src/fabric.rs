//! `rdmalab fabric`

use std::path::{Path, PathBuf};

use engine::subnet::{CableEnd, NodeSummary, Partitions, PortSummary, Subnet, Summary};

use crate::output::{complain, say};
use crate::{BAD_INPUT, disk};

#[derive(clap::Args)]
pub struct Request {
    /// What ibnetdiscover printed, or an ibsim net file
    #[arg(long, value_name = "FILE")]
    topology: PathBuf,
    /// OpenSM's partitions.conf
    #[arg(long, value_name = "FILE")]
    partitions: Option<PathBuf>,
    /// Let a port hold both the full and the limited key of a partition
    #[arg(long)]
    allow_both_pkeys: bool,
    #[arg(long)]
    json: bool,
}

pub fn fabric(request: &Request) -> Result<u8, String> {
    let read = |path: &Path| disk::read(path).map(|text| (path.display().to_string(), text));
    let (topology, partitions) =
        (read(&request.topology)?, request.partitions.as_deref().map(read).transpose()?);
    let summary = match bring_up(topology, partitions, request.allow_both_pkeys) {
        Ok(summary) => summary,
        Err(error) => {
            complain(error);
            return Ok(BAD_INPUT);
        }
    };
    say(if request.json {
        serde_json::to_string(&summary).map_err(|error| error.to_string())?
    } else {
        listing(&summary)
    });
    Ok(0)
}

/// Each file is its name and its text.
fn bring_up(
    topology: (String, String),
    partitions: Option<(String, String)>,
    allow_both: bool,
) -> Result<Summary, cvm::Diagnostic> {
    let (mut subnet, of_topology) = Subnet::read(&topology.0, &topology.1)?;
    let partitions = partitions.map(|(name, text)| Partitions::read(&name, &text, allow_both));
    let (partitions, of_partitions) = partitions.transpose()?.unwrap_or_default();
    let manager = subnet.bring_up(partitions);
    [&of_topology, &subnet.unreached(&manager), &of_partitions, manager.warnings()]
        .into_iter()
        .flatten()
        .for_each(complain);
    Ok(subnet.summary(&manager))
}

fn listing(summary: &Summary) -> String {
    let Summary { nodes, links, manager, smps, .. } = summary;
    let place = |end: CableEnd| format!("{} port {}", nodes[end.node].name, end.port);
    let switches = nodes.iter().filter(|node| node.kind == "switch").count();
    let mut lines = vec![
        format!(
            "{}, {}, {}",
            counted(switches, "switch", "switches"),
            counted(nodes.len() - switches, "adapter", "adapters"),
            counted(links.len(), "link", "links")
        ),
        format!("The subnet manager runs on {} and sent {smps} SMPs.", place(*manager)),
    ];
    let mut cables = vec![Vec::new(); nodes.len()];
    for link in links {
        for [near, far] in [link.ends, [link.ends[1], link.ends[0]]] {
            cables[near.node].push((near.port, format!("{} to {}", link.rate, place(far))));
        }
    }
    for (node, cables) in nodes.iter().zip(cables) {
        lines.push(format!("\n{} \"{}\" {:#018x}", node.kind, node.name, node.guid));
        for port in &node.ports {
            let cable =
                cables.iter().find(|(number, _)| *number == port.number).map(|(_, text)| text.clone());
            let facts: Vec<String> = address(node, port).into_iter().chain(cable).collect();
            lines.push(format!("  port {}: {}", port.number, facts.join(", ")));
        }
    }
    lines.join("\n")
}

/// A switch has its address at port 0 only.
fn address(node: &NodeSummary, port: &PortSummary) -> Vec<String> {
    let mut facts =
        if port.state == "active" { Vec::new() } else { vec![format!("in state {}", port.state)] };
    if node.kind != "switch" || port.number == 0 {
        let keys: Vec<String> = port
            .pkey_indexes
            .iter()
            .zip(&port.pkeys)
            .map(|(index, key)| format!("{index}:{key:#06x}"))
            .collect();
        facts.extend([
            format!("LID {}", port.lid),
            format!("GUID {:#018x}", port.guid),
            format!("P_Keys {}", keys.join(" ")),
        ]);
    }
    facts
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
