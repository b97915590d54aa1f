//! Who is in which partition, and the P_Key tables that follow from it.

use std::collections::BTreeMap;

use cvm::Diagnostic;

use super::NodeKind;
use super::read::Remarks;
use crate::wire::{DEFAULT_PKEY, FULL_MEMBER};

pub(super) const DEFAULT_PARTITION: u16 = DEFAULT_PKEY & !FULL_MEMBER;

/// A manager's rules for partitions. By default every port is a full member of the default partition.
#[derive(Clone, Debug, PartialEq)]
pub struct Partitions {
    file: String,
    /// In the file's order, after those that are implied.
    mentions: Vec<Mention>,
    allows_both: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Membership {
    Limited,
    Full,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ports {
    All,
    Every(NodeKind),
    Manager,
    Guid(u64),
}

/// One member of one rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mention {
    /// 0 if it is implied.
    pub line: u32,
    /// Without the top bit.
    pub key: u16,
    pub ports: Ports,
    pub membership: Membership,
    pub is_at_index_0: bool,
}

/// A port that has an address.
pub(super) struct Member<'a> {
    pub name: &'a str,
    pub kind: NodeKind,
    pub guid: u64,
    pub node_guid: u64,
    pub capacity: usize,
}

impl Ports {
    pub fn is_group(self) -> bool {
        matches!(self, Ports::All | Ports::Every(_))
    }
}

impl Mention {
    fn implied(ports: Ports, membership: Membership) -> Mention {
        Mention { line: 0, key: DEFAULT_PARTITION, ports, membership, is_at_index_0: false }
    }

    /// Making an exception to `ALL` is how these files are written. Any other change of mind may be a slip.
    fn contradicts(&self, earlier: &Mention) -> bool {
        let is_exception =
            earlier.ports.is_group() && (!self.ports.is_group() || earlier.membership < self.membership);
        earlier.line != 0 && earlier.membership != self.membership && !is_exception
    }
}

impl Default for Partitions {
    fn default() -> Partitions {
        let mentions = vec![Mention::implied(Ports::All, Membership::Full)];
        Partitions { file: String::new(), mentions, allows_both: false }
    }
}

impl Partitions {
    pub(super) fn new(file: &str, given: Vec<Mention>, allows_both: bool) -> Partitions {
        let implied = [(Ports::All, Membership::Limited), (Ports::Manager, Membership::Full)];
        let implied = implied.map(|(ports, membership)| Mention::implied(ports, membership));
        Partitions {
            file: file.to_owned(),
            mentions: implied.into_iter().chain(given).collect(),
            allows_both,
        }
    }

    /// The P_Key table of each of `members`, of which the manager's port is the first, and the warnings.
    pub(super) fn tables(&self, members: &[Member]) -> (Vec<Vec<u16>>, Vec<Diagnostic>) {
        let mut remarks = Remarks::new(&self.file);
        let roll = Roll { members, by_guid: members.iter().map(|member| member.guid).zip(0..).collect() };
        let firsts = self.firsts(&roll, &mut remarks);
        let mut by_key: Vec<&Mention> = self.mentions.iter().collect();
        by_key.sort_by_key(|mention| mention.key);
        let mut tables = vec![vec![0]; members.len()];
        let mut latest: Vec<Option<&Mention>> = vec![None; members.len()];
        for mentions in by_key.chunk_by(|one, other| one.key == other.key) {
            let mut listed = Vec::new();
            for &mention in mentions {
                let mut overruled = None;
                for member in roll.named(mention.ports) {
                    match latest[member].replace(mention) {
                        None => listed.push(member),
                        Some(earlier) if mention.contradicts(earlier) => {
                            overruled = Some((member, earlier.line))
                        }
                        Some(_) => {}
                    }
                }
                if let Some((member, line)) = overruled {
                    remarks.warn(mention.line, || {
                        let (name, key) = (members[member].name, mention.key);
                        format!("the last mention wins, so this undoes the membership of {name} in {key:#06x} on line {line}")
                    });
                }
            }
            for (member, mention) in
                listed.into_iter().filter_map(|member| Some((member, latest[member].take()?)))
            {
                if member == 0
                    && mention.key == DEFAULT_PARTITION
                    && mention.membership == Membership::Limited
                {
                    remarks.warn(mention.line, || {
                        "this leaves the manager a limited member of the default partition, where no other limited member can ask it for a path; add SELF=full".into()
                    });
                }
                let Member { name, capacity, .. } = members[member];
                if !self.enter(&mut tables[member], mention, firsts[member], capacity) {
                    remarks.warn(mention.line, || {
                        format!(
                            "the table of {name} holds {capacity} P_Keys, and has no room for {:#06x}",
                            mention.key
                        )
                    });
                }
            }
        }
        (tables, remarks.finish())
    }

    /// The partition that `indx0` puts first in each table. Also warns of GUIDs that no port has.
    fn firsts(&self, roll: &Roll, remarks: &mut Remarks) -> Vec<Option<u16>> {
        let mut firsts = vec![None; roll.members.len()];
        for mention in &self.mentions {
            if let Ports::Guid(guid) = mention.ports
                && !roll.by_guid.contains_key(&guid)
            {
                remarks.warn(mention.line, || roll.no_such_port(guid));
            }
            for member in roll.named(mention.ports) {
                if mention.is_at_index_0 || firsts[member] == Some(mention.key) {
                    firsts[member] = mention.is_at_index_0.then_some(mention.key);
                }
            }
        }
        firsts
    }

    /// Index 0 is kept for `first` or else the default key, and stays empty otherwise. False if there is no room.
    fn enter(&self, table: &mut Vec<u16>, mention: &Mention, first: Option<u16>, capacity: usize) -> bool {
        let (limited, full) = (mention.key, mention.key | FULL_MEMBER);
        let keys = match mention.membership {
            Membership::Limited => &[limited][..],
            Membership::Both if self.allows_both => &[limited, full],
            Membership::Full | Membership::Both => &[full],
        };
        keys.iter().all(|&key| {
            let is_default = key == DEFAULT_PKEY || key == DEFAULT_PARTITION && !self.allows_both;
            if table[0] == 0 && first.map_or(is_default, |first| first == mention.key) {
                table[0] = key;
            } else if table.len() < capacity {
                table.push(key);
            } else {
                return false;
            }
            true
        })
    }
}

/// Finds the members that a mention means.
struct Roll<'a> {
    members: &'a [Member<'a>],
    by_guid: BTreeMap<u64, usize>,
}

impl Roll<'_> {
    fn named(&self, ports: Ports) -> impl Iterator<Item = usize> {
        let range = match ports {
            Ports::All | Ports::Every(_) => 0..self.members.len(),
            Ports::Manager => 0..self.members.len().min(1),
            Ports::Guid(guid) => self.by_guid.get(&guid).map_or(0..0, |&member| member..member + 1),
        };
        range.filter(move |&member| !matches!(ports, Ports::Every(kind) if kind != self.members[member].kind))
    }

    fn no_such_port(&self, guid: u64) -> String {
        let hint = self.members.iter().find(|member| member.node_guid == guid).map(|member| {
            format!("; that is the node GUID of {}, whose port has {:#x}", member.name, member.guid)
        });
        format!("no port has GUID {guid:#x}{}", hint.unwrap_or_default())
    }
}
