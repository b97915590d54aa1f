//! The subnet management agent: how every node answers a Get or a Set.

use super::node::{NO_PORT, Node, PortState};
use super::{LAST_UNICAST_LID, SUBNET_TIMEOUT};
use crate::wire::mad::smp::{self, LIDS_PER_BLOCK, PKEYS_PER_BLOCK};
use crate::wire::mad::smp::{
    directed, forwarding_table, node_description, node_info, port_info, switch_info,
};
use crate::wire::mad::{
    BAD_FIELD, BAD_VERSION, METHOD_GET, METHOD_GET_RESPONSE, METHOD_SET, Mad, UNSUPPORTED, header,
};

// Codes of PortInfo.
const IS_SM: u32 = 1 << 1;
const SENDS_TRAPS: u32 = 1 << 3;
const HAS_EXTENDED_SPEEDS: u32 = 1 << 14;
const POLLING: u8 = 2;
const LINK_UP: u8 = 5;
const EIGHT_LANES: u8 = 4;

/// The status of a request that is refused.
type Status = u16;

impl Node {
    /// The response to an SMP that came in at port `entry`. Only a Get or a Set has one.
    pub(crate) fn answer(&mut self, entry: u8, request: &Mad) -> Option<Mad> {
        let outcome = match request.method() {
            METHOD_GET | METHOD_SET if request.get(header::CLASS_VERSION) != u64::from(smp::VERSION) => {
                Err(BAD_VERSION)
            }
            METHOD_GET => self.get(entry, request),
            METHOD_SET => self.set(entry, request).and_then(|()| self.get(entry, request)),
            _ => return None,
        };
        let (response, status) =
            outcome.map_or_else(|status| (request.clone(), status), |response| (response, 0));
        let response = response.with(header::METHOD, METHOD_GET_RESPONSE).with(header::STATUS, status);
        Some(response.with(directed::IS_RETURNING, request.class() == smp::CLASS_DIRECTED))
    }

    fn get(&self, entry: u8, request: &Mad) -> Result<Mad, Status> {
        let blank = request.clone().with_bytes(node_description::TEXT, &[0; 64]);
        Ok(match request.attribute() {
            smp::NODE_DESCRIPTION => blank.with_bytes(node_description::TEXT, self.description.as_bytes()),
            smp::NODE_INFO => self.node_info(entry, blank),
            smp::PORT_INFO => {
                self.port_info(self.port_asked(entry, request)?, blank.with(port_info::LOCAL_PORT, entry))
            }
            smp::PKEY_TABLE => {
                let (port, block) = self.pkey_block(entry, request)?;
                blank.with_pkeys(&self.ports[port].pkeys, block)
            }
            smp::SWITCH_INFO if self.is_switch() => blank
                .with(switch_info::FORWARDING_CAPACITY, LAST_UNICAST_LID + 1)
                .with(switch_info::FORWARDING_TOP, self.forwarding_top)
                .with(switch_info::PKEY_CAPACITY, self.pkey_capacity),
            smp::FORWARDING_TABLE if self.is_switch() => {
                let known = self.forwarding.get(first_lid(request)?..).unwrap_or_default();
                blank
                    .with_bytes(forwarding_table::PORTS, &[NO_PORT; LIDS_PER_BLOCK])
                    .with_bytes(forwarding_table::PORTS, known)
            }
            _ => return Err(UNSUPPORTED),
        })
    }

    fn set(&mut self, entry: u8, request: &Mad) -> Result<(), Status> {
        match request.attribute() {
            smp::PORT_INFO => self.set_port_info(self.port_asked(entry, request)?, request)?,
            smp::PKEY_TABLE => {
                let (port, block) = self.pkey_block(entry, request)?;
                let (table, first) = (&mut self.ports[port].pkeys, block * PKEYS_PER_BLOCK);
                table.resize(table.len().max(first + PKEYS_PER_BLOCK), 0);
                table[first..].iter_mut().zip(request.pkeys()).for_each(|(held, key)| *held = key);
                table.truncate(table.iter().rposition(|key| *key != 0).map_or(0, |last| last + 1));
            }
            smp::SWITCH_INFO if self.is_switch() => {
                let top = request.get(switch_info::FORWARDING_TOP) as u16;
                self.forwarding_top = Some(top).filter(|top| *top <= LAST_UNICAST_LID).ok_or(BAD_FIELD)?;
            }
            smp::FORWARDING_TABLE if self.is_switch() => {
                let first = first_lid(request)?;
                self.forwarding.resize(self.forwarding.len().max(first + LIDS_PER_BLOCK), NO_PORT);
                self.forwarding[first..][..LIDS_PER_BLOCK]
                    .copy_from_slice(request.bytes(forwarding_table::PORTS));
            }
            _ => return Err(UNSUPPORTED),
        }
        Ok(())
    }

    fn node_info(&self, entry: u8, blank: Mad) -> Mad {
        blank
            .with(node_info::BASE_VERSION, 1u8)
            .with(node_info::CLASS_VERSION, smp::VERSION)
            .with(node_info::KIND, self.kind as u8)
            .with(node_info::PORT_COUNT, self.port_count())
            .with(node_info::SYSTEM_GUID, self.system_guid)
            .with(node_info::GUID, self.guid)
            .with(node_info::PORT_GUID, self.addressed_port(entry).guid)
            .with(node_info::PKEY_CAPACITY, self.pkey_capacity)
            .with(node_info::DEVICE_ID, self.device_id)
            .with(node_info::LOCAL_PORT, entry)
            .with(node_info::VENDOR_ID, self.vendor_id)
    }

    fn port_info(&self, number: usize, blank: Mad) -> Mad {
        let port = &self.ports[number];
        let (width, speed, extended) = port.rate.bits();
        let traps = if self.is_switch() { 0 } else { SENDS_TRAPS };
        let capabilities = HAS_EXTENDED_SPEEDS | traps | if port.has_manager { IS_SM } else { 0 };
        blank
            .with(port_info::GID_PREFIX, port.gid_prefix)
            .with(port_info::LID, port.lid)
            .with(port_info::SM_LID, port.sm_lid)
            .with(port_info::CAPABILITIES, if self.has_address(number) { capabilities } else { 0 })
            .with(port_info::WIDTH_ENABLED, width)
            .with(port_info::WIDTH_SUPPORTED, width)
            .with(port_info::WIDTH_ACTIVE, width)
            .with(port_info::SPEED_ENABLED, speed)
            .with(port_info::SPEED_SUPPORTED, speed)
            .with(port_info::SPEED_ACTIVE, speed)
            .with(port_info::EXTENDED_SPEED_ENABLED, extended)
            .with(port_info::EXTENDED_SPEED_SUPPORTED, extended)
            .with(port_info::EXTENDED_SPEED_ACTIVE, extended)
            .with(port_info::STATE, port.state() as u8)
            .with(port_info::PHYSICAL_STATE, if port.state() == PortState::Down { POLLING } else { LINK_UP })
            .with(port_info::DOWN_DEFAULT_STATE, POLLING)
            .with(port_info::NEIGHBOUR_MTU, self.mtu as u8)
            .with(port_info::MTU_CAPACITY, self.mtu as u8)
            .with(port_info::LANE_CAPACITY, EIGHT_LANES)
            .with(port_info::OPERATIONAL_LANES, EIGHT_LANES)
            .with(port_info::PKEY_VIOLATIONS, port.pkey_violations)
            .with(port_info::QKEY_VIOLATIONS, port.qkey_violations)
            .with(port_info::SUBNET_TIMEOUT, SUBNET_TIMEOUT)
    }

    fn set_port_info(&mut self, number: usize, request: &Mad) -> Result<(), Status> {
        const NO_CHANGE: u64 = 0;
        const ARMED: u64 = PortState::Armed as u64;
        const ACTIVE: u64 = PortState::Active as u64;

        let has_address = self.has_address(number);
        let port = &mut self.ports[number];
        let state = match (port.state(), request.get(port_info::STATE)) {
            (_, NO_CHANGE) => port.state,
            (PortState::Initialize, ARMED) => PortState::Armed,
            (PortState::Armed, ACTIVE) => PortState::Active,
            _ => return Err(BAD_FIELD),
        };
        if has_address {
            let lid = request.get(port_info::LID) as u16;
            port.lid = Some(lid).filter(|lid| (1..=LAST_UNICAST_LID).contains(lid)).ok_or(BAD_FIELD)?;
            port.sm_lid = request.get(port_info::SM_LID) as u16;
            port.gid_prefix = request.get(port_info::GID_PREFIX);
        }
        port.state = state;
        // A counter can only be cleared.
        port.pkey_violations *= u16::from(request.get(port_info::PKEY_VIOLATIONS) != 0);
        port.qkey_violations *= u16::from(request.get(port_info::QKEY_VIOLATIONS) != 0);
        Ok(())
    }

    fn has_address(&self, port: usize) -> bool {
        !self.is_switch() || port == 0
    }

    /// To an adapter, port 0 means the one that the request came in at.
    fn port_asked(&self, entry: u8, request: &Mad) -> Result<usize, Status> {
        /// The top bit only says that the asker knows of extended speeds.
        const PORT: u32 = u32::MAX >> 1;
        match (request.modifier() & PORT) as usize {
            0 if !self.is_switch() => Ok(entry.into()),
            number if number < self.ports.len() => Ok(number),
            _ => Err(BAD_FIELD),
        }
    }

    /// A switch is asked for any port's table, and an adapter for that of the port which the request came in at.
    fn pkey_block(&self, entry: u8, request: &Mad) -> Result<(usize, usize), Status> {
        let port = if self.is_switch() { request.modifier() as usize >> 16 } else { entry.into() };
        let block = request.modifier() as usize & 0xffff;
        let exists = port < self.ports.len() && block * PKEYS_PER_BLOCK < self.pkey_capacity.into();
        if exists { Ok((port, block)) } else { Err(BAD_FIELD) }
    }
}

/// The LID with which the block of the forwarding table starts.
fn first_lid(request: &Mad) -> Result<usize, Status> {
    let first = (request.modifier() as usize).saturating_mul(LIDS_PER_BLOCK);
    if first <= LAST_UNICAST_LID.into() { Ok(first) } else { Err(BAD_FIELD) }
}
