//! The subnet against the recordings of OpenSM, and where no recording reaches.

mod agent;
mod fabrics;
mod partitions;

use std::path::PathBuf;

use super::{End, Manager, Partitions, Subnet};
use crate::wire::mad::smp::directed;
use crate::wire::mad::{METHOD_GET, Mad};

fn folder(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/reference/subnet", name].iter().collect()
}

pub(crate) fn recording(name: &str) -> String {
    std::fs::read_to_string(folder(name)).unwrap()
}

/// The names of the recordings in a folder, without their ending.
fn recorded(name: &str) -> Vec<String> {
    let files = std::fs::read_dir(folder(name)).unwrap().map(|entry| entry.unwrap().file_name());
    files.filter_map(|file| Some(format!("{name}/{}", file.to_str()?.strip_suffix(".out")?))).collect()
}

pub(crate) fn subnet_of(text: &str) -> Subnet {
    let (subnet, warnings) = Subnet::read("test.net", text).unwrap();
    assert_eq!(warnings, []);
    subnet
}

fn brought_up(text: &str) -> (Subnet, Manager) {
    let mut subnet = subnet_of(text);
    let manager = subnet.bring_up(Partitions::default());
    (subnet, manager)
}

/// "host04/2", or "host04" for its first port.
fn port_named(subnet: &Subnet, name: &str) -> End {
    let (name, port) = name.split_once('/').unwrap_or((name, "1"));
    let node = subnet.nodes.iter().position(|node| node.description.split(' ').next() == Some(name));
    End { node: node.unwrap(), port: port.parse().unwrap() }
}

/// A Get from host01.
fn get(subnet: &mut Subnet, path: &[u8], attribute: u16, modifier: u32) -> Option<Mad> {
    let response = subnet
        .exchange(port_named(subnet, "host01"), Mad::directed(METHOD_GET, attribute, modifier, path))?;
    assert_eq!(response.get(directed::STATUS), 0);
    Some(response)
}
