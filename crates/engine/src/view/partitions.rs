//! Pictures of partitions: the ports' P_Key tables, the manager's traps, and IPoIB's broadcast groups.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::event::Event;
use crate::fabric::{Fabric, Traffic};
use crate::lesson::manifest::PictureSpec;
use crate::verbs::{QpId, QpState};
use crate::wire::FULL_MEMBER;
use crate::wire::ipoib::{MGID_FIELDS, MGID_PKEY, broadcast_mgid};
use crate::wire::mad::Mad;
use crate::wire::mad::smp::notice;

/// Every step keeps the list, so the oldest kinds of trap make way.
const MOST_TRAPS: usize = 16;

/// One port's P_Key table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PKeyTable {
    pub host: String,
    /// "LID 2"
    pub address: String,
    /// As far as the last entry in use.
    pub keys: Vec<u16>,
    /// The host's newest QP that has or had an entry, and that entry's index.
    pub user: Option<(QpId, u16)>,
    /// The entry that the last step read.
    pub read: Option<u16>,
    /// `bad_pkey_cntr`
    pub dropped: u16,
    pub has_just_dropped: bool,
}

/// Traps of the same content that the subnet manager has received.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trap {
    pub number: u16,
    pub key: u16,
    /// The LID and the QP of the packet's sender, and of its receiver.
    pub ends: [(u16, QpId); 2],
    /// The hosts that have those LIDs.
    pub hosts: [String; 2],
    pub count: u32,
    pub changed: bool,
}

/// An IPoIB broadcast group, and the interfaces that name it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BroadcastGroup {
    /// Each host, and the key that its interface was given.
    pub members: Vec<(String, u16)>,
    /// The key that rdma_cm reads back from the address.
    pub key: u16,
    pub mgid: String,
    /// Each field's hex digits, its meaning, and whether it is the key.
    pub fields: Vec<(String, &'static str, bool)>,
}

impl PKeyTable {
    /// `None` for a key of no partition, as in an unused entry.
    pub fn is_full(key: u16) -> Option<bool> {
        (key & !FULL_MEMBER != 0).then_some(key & FULL_MEMBER != 0)
    }

    /// The key of the other membership in the same partition.
    pub fn twin(key: u16) -> u16 {
        key ^ FULL_MEMBER
    }
}

/// What these pictures need that the world does not keep.
#[derive(Clone, Default)]
pub(super) struct PartitionLog {
    users: Rc<BTreeMap<usize, (QpId, u16)>>,
    /// Each with the position of its latest arrival.
    traps: Rc<Vec<(Trap, usize)>>,
    /// In the last step: a host and an index.
    read: Option<(usize, u16)>,
    dropper: Option<usize>,
}

impl PartitionLog {
    pub fn next(&self, events: &[Event], position: usize, fabric: &Fabric) -> Self {
        let mut log = Self { read: None, dropper: None, ..self.clone() };
        for event in events.iter().filter(|_| position > 0) {
            match event {
                Event::PKeyRead { host, index } => log.read = Some((*host, *index)),
                Event::Traffic { traffic: Traffic::Arrived { flight, to, problem }, .. } => {
                    log.dropper = problem.as_ref().filter(|problem| problem.is_of_pkey()).map(|_| *to);
                    if let (Some(mad), Some(_)) = (flight.parcel.packet.trap(), fabric.manager_on(*to)) {
                        log.record(&mad, position, fabric);
                    }
                }
                _ => {}
            }
        }
        for host in 0..fabric.topology().hosts() {
            let placed = fabric.adapter(host).qps.iter().filter(|(_, qp)| qp.state() != QpState::Reset);
            let user = placed.last().map(|(id, qp)| (id, qp.attr.pkey_index));
            if let Some(user) = user.filter(|user| log.users.get(&host) != Some(user)) {
                Rc::make_mut(&mut log.users).insert(host, user);
            }
        }
        log
    }

    fn record(&mut self, mad: &Mad, position: usize, fabric: &Fabric) {
        let ends =
            [(notice::SOURCE_LID, notice::SOURCE_QP), (notice::DESTINATION_LID, notice::DESTINATION_QP)]
                .map(|(lid, qp)| (mad.get(lid) as u16, QpId(mad.get(qp) as u32)));
        let (number, key) = (mad.get(notice::TRAP) as u16, mad.get(notice::KEY) as u16);
        let traps = Rc::make_mut(&mut self.traps);
        match traps.iter_mut().find(|(trap, _)| (trap.number, trap.key, trap.ends) == (number, key, ends)) {
            Some((trap, latest)) => (trap.count, *latest) = (trap.count + 1, position),
            None => {
                let host_at = |(lid, _)| {
                    let found = hosts(fabric).find(|(host, _)| fabric.adapter(*host).port.lid == lid);
                    found.map(|(_, name)| name.clone()).unwrap_or_default()
                };
                if traps.len() == MOST_TRAPS {
                    traps.remove(0);
                }
                traps.push((
                    Trap { number, key, ends, hosts: ends.map(host_at), count: 1, changed: false },
                    position,
                ));
            }
        }
    }

    pub fn traps(&self, position: usize) -> Vec<Trap> {
        self.traps
            .iter()
            .map(|(trap, latest)| Trap { changed: *latest == position, ..trap.clone() })
            .collect()
    }

    pub fn tables(&self, spec: &PictureSpec, fabric: &Fabric) -> Vec<PKeyTable> {
        let table = |(host, name): (usize, &String)| {
            let port = &fabric.adapter(host).port;
            PKeyTable {
                host: name.clone(),
                address: fabric.address_text(host),
                keys: port.pkeys.clone(),
                user: self.users.get(&host).copied(),
                read: self.read.filter(|(reader, _)| *reader == host).map(|(_, index)| index),
                dropped: port.bad_pkey_cntr,
                has_just_dropped: self.dropper == Some(host),
            }
        };
        hosts(fabric).filter(|(_, name)| spec.shows_host(name)).map(table).collect()
    }
}

fn hosts(fabric: &Fabric) -> impl Iterator<Item = (usize, &String)> {
    fabric.topology().names().iter().take(fabric.topology().hosts()).enumerate()
}

pub(super) fn broadcast_groups(spec: &PictureSpec, fabric: &Fabric) -> Vec<BroadcastGroup> {
    let mut groups: Vec<BroadcastGroup> = Vec::new();
    for (host, name) in hosts(fabric).filter(|(_, name)| spec.shows_host(name)) {
        let port = &fabric.adapter(host).port;
        let (given, key) = (port.given_pkey(), port.interface_pkey());
        match groups.iter_mut().find(|group| group.key == key) {
            Some(group) => group.members.push((name.clone(), given)),
            None => {
                let mgid = broadcast_mgid(given);
                let fields = MGID_FIELDS.map(|(bytes, meaning)| {
                    let digits = mgid.0[bytes.clone()].iter().map(|byte| format!("{byte:02x}")).collect();
                    (digits, meaning, bytes == MGID_PKEY)
                });
                let members = vec![(name.clone(), given)];
                groups.push(BroadcastGroup { members, key, mgid: mgid.to_string(), fields: fields.into() });
            }
        }
    }
    groups
}
