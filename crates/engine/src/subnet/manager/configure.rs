//! What the manager sets: addresses, P_Key tables, forwarding tables and port states.

use std::collections::BTreeSet;

use super::{Courier, Manager};
use crate::subnet::node::NO_PORT;
use crate::subnet::partitions::Member;
use crate::subnet::{End, LAST_UNICAST_LID, PortState};
use crate::wire::FULL_MEMBER;
use crate::wire::mad::smp::{
    self, LIDS_PER_BLOCK, PKEYS_PER_BLOCK, forwarding_table, port_info, switch_info,
};

const GID_PREFIX: u64 = 0xfe80 << 48;

impl Manager {
    /// A port keeps the LID that it had, if no other has it. The rest get the lowest free ones, adapters first.
    pub(super) fn assign_lids(&mut self, courier: &mut Courier) {
        let mut ports: Vec<_> = self.addressed().map(|(end, port)| (end, port.guid, port.lid())).collect();
        ports.sort_by_key(|(end, ..)| self.is_switch(end.node));
        let mut taken: BTreeSet<u16> = self.lids.values().copied().collect();
        for &(_, guid, lid) in &ports {
            if !self.lids.contains_key(&guid) && (1..=LAST_UNICAST_LID).contains(&lid) && taken.insert(lid) {
                self.lids.insert(guid, lid);
            }
        }
        let mut free = (1..=LAST_UNICAST_LID).filter(|lid| !taken.contains(lid));
        for (_, guid, lid) in &mut ports {
            *lid = *self.lids.entry(*guid).or_insert_with(|| free.next().unwrap_or(0));
        }
        let sm_lid = self.addressed().next().map_or(0, |(_, own)| self.lids[&own.guid]);
        for (end, _, lid) in ports {
            let Some(port) = self.port_mut(end) else { continue };
            port.set_info(end.port, courier, |info| {
                info.with(port_info::LID, lid)
                    .with(port_info::SM_LID, sm_lid)
                    .with(port_info::GID_PREFIX, GID_PREFIX)
            });
        }
    }

    /// The switch port that faces an adapter gets that adapter's keys too, but of two memberships only the full one.
    pub(super) fn program_pkeys(&mut self, courier: &mut Courier) {
        let members = self.addressed().map(|(end, port)| {
            let node = &self.nodes[end.node];
            let (name, capacity) = (&node.description, node.pkey_capacity.into());
            Member { name, kind: node.kind, guid: port.guid, node_guid: node.guid, capacity }
        });
        let (tables, warnings) = self.partitions.tables(&members.collect::<Vec<_>>());
        self.warnings = warnings;
        for (end, table) in self.addressed.clone().into_iter().zip(tables) {
            let table =
                self.port(end).and_then(|port| self.assigned.get(&port.guid)).cloned().unwrap_or(table);
            let facing = self.port(end).and_then(|port| port.peer).filter(|peer| self.is_switch(peer.node));
            self.set_pkeys(end, &table, courier);
            let is_needed = |key: &u16| key & FULL_MEMBER != 0 || !table.contains(&(key | FULL_MEMBER));
            let needed: Vec<u16> = table.iter().copied().filter(is_needed).collect();
            facing.into_iter().for_each(|end| self.set_pkeys(end, &needed, courier));
        }
    }

    fn set_pkeys(&mut self, end: End, table: &[u16], courier: &mut Courier) {
        let node = &self.nodes[end.node];
        let (capacity, port_bits) = match node.switch_info.as_ref().filter(|_| end.port != 0) {
            Some(info) => (info.get(switch_info::PKEY_CAPACITY) as usize, u32::from(end.port) << 16),
            None => (node.pkey_capacity.into(), 0),
        };
        let Some(port) = self.port_mut(end) else { return };
        for block in 0..capacity.div_ceil(PKEYS_PER_BLOCK) {
            courier.set(&port.path, smp::PKEY_TABLE, port_bits | block as u32, |blank| {
                blank.with_pkeys(table, block)
            });
        }
        port.pkeys = table.to_vec();
    }

    /// The entry for a port that has gone is left as it was, so its packets are lost where the cable is cut.
    pub(super) fn program_switches(&mut self, courier: &mut Courier) {
        let present: BTreeSet<u16> = self.addressed().map(|(_, port)| port.lid()).collect();
        let blocks_of = |lid: &u16| usize::from(*lid) / LIDS_PER_BLOCK;
        let with_gaps: BTreeSet<usize> =
            self.lids.values().filter(|lid| !present.contains(lid)).map(blocks_of).collect();
        let blocks: BTreeSet<usize> = present.iter().map(blocks_of).collect();
        let top = self.lids.values().copied().max().unwrap_or(0);
        for node in &self.nodes {
            let (Some(info), Some(own)) = (&node.switch_info, &node.ports[0]) else { continue };
            for &block in &blocks {
                let mut ports = node.forwarding[block * LIDS_PER_BLOCK..][..LIDS_PER_BLOCK].to_vec();
                if with_gaps.contains(&block)
                    && let Some(old) = courier.get(&own.path, smp::FORWARDING_TABLE, block as u32)
                {
                    let entries = ports.iter_mut().zip(old.bytes(forwarding_table::PORTS));
                    entries.filter(|(new, _)| **new == NO_PORT).for_each(|(new, old)| *new = *old);
                }
                courier.set(&own.path, smp::FORWARDING_TABLE, block as u32, |blank| {
                    blank.with_bytes(forwarding_table::PORTS, &ports)
                });
            }
            courier.set(&own.path, smp::SWITCH_INFO, 0, |blank| {
                blank.with_data_of(info).with(switch_info::FORWARDING_TOP, top)
            });
        }
    }

    /// Every port is armed before any is made active.
    pub(super) fn activate(&mut self, courier: &mut Courier) {
        for (from, to) in [(PortState::Initialize, PortState::Armed), (PortState::Armed, PortState::Active)] {
            for (port, number) in
                self.nodes.iter_mut().flat_map(|node| node.ports.iter_mut().zip(0..=u8::MAX))
            {
                if let Some(port) =
                    port.as_mut().filter(|port| port.info.get(port_info::STATE) == from as u64)
                {
                    port.set_info(number, courier, |info| info.with(port_info::STATE, to as u8));
                }
            }
        }
    }
}
