//! Topology files, as `ibnetdiscover` writes them and ibsim reads them.
//!
//! ```text
//! caguid=0x2c90300000100
//! Ca  1 "H-0002c90300000100"      # "host01 mlx5_0"
//! [1](2c90300000101)  "S-0002c90200000100"[1]    # lid 1 lmc 0 "sw1" lid 2 4xEDR
//! ```

use std::collections::BTreeMap;

use cvm::Diagnostic;

use super::{Remarks, lines, number, quoted};
use crate::subnet::{End, LAST_UNICAST_LID, Node, NodeKind, Rate, Subnet};
use crate::words::{grouped, plural};

const MOST_NODES: usize = 16_384;
const MOST_SWITCHES: usize = 1_024;
const MOST_PORTS: usize = 131_072;
/// NodeDescription has room for this many bytes.
const LONGEST_DESCRIPTION: usize = 64;
/// The GUIDs that ibsim gives to the first adapter and switch of a file that names none, and one for a router.
const FIRST_GUIDS: [u64; 3] = [0x10_0000, 0x20_0000, 0x30_0000];
/// What `ibnetdiscover --grouping` prints between records.
const HEADINGS: [&str; 3] = ["Non-Chassis", "Chassis", "Hostname"];

/// A port's line: what it says is at the other end.
struct Claim<'a> {
    line: u32,
    id: &'a str,
    port: u8,
}

#[derive(Default)]
struct Reader<'a> {
    nodes: Vec<Node>,
    ids: BTreeMap<&'a str, usize>,
    claims: BTreeMap<End, Claim<'a>>,
    /// Whether port lines may follow.
    is_in_record: bool,
    switches: usize,
    ports: usize,
    // What `name=value` lines have set for the records after them. GUIDs are by kind of node.
    base_guids: [u64; 3],
    next_guids: [u64; 3],
    system_guid: Option<u64>,
    vendor_id: u32,
    device_id: u16,
    rate: Rate,
}

impl Subnet {
    /// Reads the text of a topology file, and gives the warnings too. `file` is its name, for messages.
    pub fn read(file: &str, text: &str) -> Result<(Subnet, Vec<Diagnostic>), Diagnostic> {
        let mut remarks = Remarks::new(file);
        let mut reader = Reader { base_guids: FIRST_GUIDS, next_guids: FIRST_GUIDS, ..Reader::default() };
        for (line, text) in lines(text) {
            reader.line(line, text.trim(), &mut remarks).map_err(|why| remarks.error(line, why))?;
        }
        let subnet = reader.finish(file).map_err(|(line, why)| remarks.error(line, why))?;
        Ok((subnet, remarks.finish()))
    }
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: u32, text: &'a str, remarks: &mut Remarks) -> Result<(), String> {
        if text.is_empty() || text.starts_with('#') {
            return Ok(());
        }
        if text.starts_with('[') {
            return self.port(line, text, remarks);
        }
        self.is_in_record = false;
        let (word, rest) = text.split_at(text.find([' ', '\t', '=', '+']).unwrap_or(text.len()));
        match word {
            "Switch" => self.node(line, NodeKind::Switch, rest),
            "Ca" | "Hca" => self.node(line, NodeKind::Adapter, rest),
            "Rt" => self.node(line, NodeKind::Router, rest),
            "switchguid" => self.guid(NodeKind::Switch, rest),
            "caguid" | "hcaguids" => self.guid(NodeKind::Adapter, rest),
            "rtguid" => self.guid(NodeKind::Router, rest),
            "sysimgguid" => value(rest).map(|guid| self.system_guid = Some(guid)),
            "vendid" => value(rest).map(|id| self.vendor_id = id as u32),
            "devid" => value(rest).map(|id| self.device_id = id as u16),
            "width" | "speed" | "extspeed" => {
                adjusted(self.rate, word, value(rest)?).map(|rate| self.rate = rate)
            }
            "include" | "module" | "do" => Err(format!("the lab does not model ibsim's `{word}`")),
            _ if word.starts_with('@') => Err("the lab does not model ibsim's port aliases".into()),
            _ if HEADINGS.iter().any(|heading| word.starts_with(heading)) => Ok(()),
            _ => {
                remarks.warn(line, || format!("{} is no part of a topology, and is skipped", quoted(text)));
                Ok(())
            }
        }
    }

    /// `=GUID`, or `+OFFSET` from the last one given.
    fn guid(&mut self, kind: NodeKind, text: &str) -> Result<(), String> {
        let (kind, given) = (kind as usize - 1, value(text)?);
        if text.trim_start().starts_with('+') {
            self.next_guids[kind] = self.base_guids[kind].wrapping_add(given);
        } else {
            (self.base_guids[kind], self.next_guids[kind]) = (given, given);
        }
        Ok(())
    }

    /// `PORTS "ID" [# "DESCRIPTION" ... [lid LID]]`
    fn node(&mut self, line: u32, kind: NodeKind, text: &'a str) -> Result<(), String> {
        let (count, id, rest) =
            in_quotes(text).ok_or("a node needs its number of ports and then a name in double quotes")?;
        let count = port_number(count)?;
        self.make_room(kind, count)?;
        if let Some(earlier) = self.ids.insert(id, self.nodes.len()) {
            return Err(format!("line {} already has a node {}", self.nodes[earlier].line, quoted(id)));
        }
        let (description, details) =
            described(rest.split_once('#').map_or("", |(_, comment)| comment.trim()));
        let description = if description.is_empty() { id } else { description };
        let description = &description[..description.floor_char_boundary(LONGEST_DESCRIPTION)];
        let guid = &mut self.next_guids[kind as usize - 1];
        let mut node = Node::new(kind, &description.replace(char::is_control, " "), *guid, count);
        *guid = guid.wrapping_add(if node.is_switch() { 1 } else { u64::from(count) + 1 });
        node.system_guid = self.system_guid.take().unwrap_or(node.guid);
        (node.line, node.vendor_id, node.device_id) =
            (line, std::mem::take(&mut self.vendor_id), self.device_id);
        node.ports.iter_mut().for_each(|port| port.rate = self.rate);
        node.ports[0].lid = if node.is_switch() { lid_in(details) } else { 0 };
        self.nodes.push(node);
        self.is_in_record = true;
        Ok(())
    }

    fn make_room(&mut self, kind: NodeKind, ports: u8) -> Result<(), String> {
        self.switches += usize::from(kind == NodeKind::Switch);
        self.ports += usize::from(ports);
        within(self.nodes.len() + 1, MOST_NODES, "nodes")?;
        within(self.switches, MOST_SWITCHES, "switches")?;
        within(self.ports, MOST_PORTS, "ports")
    }

    /// `[PORT](GUID) "ID"[PORT] OPTIONS # lid LID lmc LMC "DESCRIPTION" lid LID RATE`, of which the first port
    /// and the ID are required.
    fn port(&mut self, line: u32, text: &'a str, remarks: &mut Remarks) -> Result<(), String> {
        let index = self.nodes.len().wrapping_sub(1);
        let node = self.nodes.last_mut().filter(|_| self.is_in_record);
        let node = node.ok_or("a port must follow its node's Switch, Ca, Hca or Rt line")?;
        let (near, id, far) =
            in_quotes(text).ok_or("a port needs the name of the node at its other end, in double quotes")?;
        let (far, comment) = far.split_once('#').unwrap_or((far, ""));
        let bracketed = |text| port_number(between(text, '[', ']').ok_or("a `[` is not closed")?);
        let (own, other) = (bracketed(near)?, if far.trim().starts_with('[') { bracketed(far)? } else { 1 });
        if own > node.port_count() {
            let ports = plural(node.port_count().into(), "port");
            return Err(format!("{} has {ports}, and so no port {own}", node.description));
        }
        if let Some(earlier) =
            self.claims.insert(End { node: index, port: own }, Claim { line, id, port: other })
        {
            return Err(format!("line {} already connects port {own}", earlier.line));
        }
        let is_switch = node.is_switch();
        let port = &mut node.ports[usize::from(own)];
        if !is_switch {
            if let Some(guid) = between(near, '(', ')') {
                let parsed = u64::from_str_radix(guid.trim().trim_start_matches("0x"), 16);
                port.guid = parsed.map_err(|_| format!("{} is not a GUID", quoted(guid)))?;
            }
            port.lid = lid_in(comment.split('"').next().unwrap_or_default());
        }
        for (name, text) in far.split_whitespace().filter_map(|option| option.split_once('=')) {
            let mask = number(text).ok_or_else(|| format!("{} is not a number", quoted(text)))?;
            port.rate = adjusted(port.rate, name.rsplit([']', ')']).next().unwrap_or(name), mask)?;
        }
        let mut details = comment.rsplit('"').next().unwrap_or_default().split_whitespace();
        if let Some(word) = details.find(|word| word.trim_start_matches(char::is_numeric).starts_with('x')) {
            match Rate::named(word) {
                Some(rate) => port.rate = rate,
                None => remarks
                    .warn(line, || format!("{} is not a known rate, so {} is used", quoted(word), port.rate)),
            }
        }
        Ok(())
    }

    /// Lays each cable on which both ends agree.
    fn finish(self, file: &str) -> Result<Subnet, (u32, String)> {
        if self.nodes.is_empty() {
            return Err((1, "this is not a topology: it has no Switch, Ca or Hca line".into()));
        }
        let mut subnet = Subnet::new(file, self.nodes);
        let far_end = |claim: &Claim| self.ids.get(claim.id).map(|&node| End { node, port: claim.port });
        for (&near, claim) in &self.claims {
            let missing = || (claim.line, format!("the file has no node {}", quoted(claim.id)));
            let far = far_end(claim).ok_or_else(missing)?;
            let disagreement = match self.claims.get(&far) {
                _ if far == near => "is this very port".into(),
                Some(back) if far_end(back) == Some(near) => {
                    if near < far {
                        subnet.connect([near, far]);
                    }
                    continue;
                }
                Some(back) => format!("leads elsewhere, on line {}", back.line),
                None if far.port > subnet.nodes[far.node].port_count() => "does not exist".into(),
                None => format!("is missing from its record on line {}", subnet.nodes[far.node].line),
            };
            return Err((claim.line, format!("port {} of {} {disagreement}", far.port, quoted(claim.id))));
        }
        check_addresses(&subnet.nodes)?;
        Ok(subnet)
    }
}

/// A manager tells nodes and ports apart by their GUIDs alone, and needs a LID for each port.
fn check_addresses(nodes: &[Node]) -> Result<(), (u32, String)> {
    let (mut of_nodes, mut of_ports) = (BTreeMap::new(), BTreeMap::new());
    for node in nodes {
        let claim = |taken: &mut BTreeMap<u64, u32>, guid| match taken.insert(guid, node.line) {
            Some(earlier) => {
                Err((node.line, format!("the node on line {earlier} already has GUID {guid:#x}")))
            }
            None => Ok(()),
        };
        claim(&mut of_nodes, node.guid)?;
        let cabled = node.ports.iter().filter(|port| port.cable.is_some());
        for port in cabled.take(if node.is_switch() { 1 } else { usize::MAX }) {
            claim(&mut of_ports, port.guid)?;
        }
        within(of_ports.len(), LAST_UNICAST_LID.into(), "LIDs").map_err(|why| (node.line, why))?;
    }
    Ok(())
}

fn within(count: usize, most: usize, things: &str) -> Result<(), String> {
    if count > most { Err(format!("a subnet has at most {} {things}", grouped(most as u64))) } else { Ok(()) }
}

fn port_number(text: &str) -> Result<u8, String> {
    let number = text.trim().parse().ok().filter(|number| (1..=Node::MOST_PORTS).contains(number));
    number.ok_or_else(|| format!("ports are counted from 1 to {}, not {}", Node::MOST_PORTS, quoted(text)))
}

/// The number in `=0x2c9` or `=0x2c9(2c9) # remark`.
fn value(text: &str) -> Result<u64, String> {
    let text = text.trim_start().strip_prefix(['=', '+']).ok_or("a `=` and a number must follow")?;
    let text = text.split(['(', '#']).next().unwrap_or_default().trim();
    number(text).ok_or_else(|| format!("{} is not a number", quoted(text)))
}

/// Applies one of ibsim's masks of enabled widths or speeds, which it knows by their first letters.
fn adjusted(rate: Rate, name: &str, mask: u64) -> Result<Rate, String> {
    match name.bytes().next() {
        Some(b'w') => rate.with_widths(mask),
        Some(b's') if mask == 0 => rate.with_speeds(4, false),
        Some(b's') => rate.with_speeds(mask, false),
        Some(b'e') if mask != 0 => rate.with_speeds(mask, true),
        _ => Some(rate),
    }
    .ok_or_else(|| format!("{} cannot be {mask}", quoted(name)))
}

/// What is before, inside and after the first pair of double quotes.
fn in_quotes(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('"')?;
    rest.split_once('"').map(|(inside, after)| (before, inside, after))
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// A node's description, and the rest of its comment. Old dumps have no quotes round it.
fn described(comment: &str) -> (&str, &str) {
    if let Some(quoted) = comment.strip_prefix('"') {
        return quoted.rsplit_once('"').unwrap_or((quoted, ""));
    }
    let ends = [" enhanced port ", " base port ", " lid "].map(|words| comment.find(words));
    comment.split_at(ends.into_iter().flatten().min().unwrap_or(comment.len()))
}

/// The LID that a port had when the dump was made, or 0.
fn lid_in(comment: &str) -> u16 {
    let mut words = comment.split_whitespace().skip_while(|word| *word != "lid");
    words.nth(1).and_then(number).and_then(|lid| lid.try_into().ok()).unwrap_or(0)
}
