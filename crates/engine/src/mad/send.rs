//! Sending a MAD: what the kernel refuses, what the lab cannot carry out, and the wait for a response.

use super::{Agents, RequestId};
use crate::aside::Origin;
use crate::fabric::Fabric;
use crate::subnet::{Manager, PortState};
use crate::transport::MadPath;
use crate::wire::mad::smp::{self, MOST_HOPS, PERMISSIVE_LID, directed, port_info};
use crate::wire::mad::{CLASS_CM, METHOD_GET, METHOD_SET, Mad, header, sa};

const CLASS_PERFORMANCE: u8 = 0x04;

/// A MAD to send.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Outgoing {
    pub mad: Mad,
    pub to: MadPath,
    /// The nanoseconds to wait for a response to each attempt. With 0 none is wanted, and with `None` for ever.
    pub timeout: Option<u64>,
    pub retries: u32,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Refusal {
    /// Why the kernel says EINVAL.
    Invalid(String),
    /// The descriptor has all the agents that it may have.
    Full,
    Unmodelled(String),
}

/// Whether requests of a class go to the hardware, the kernel or the subnet manager.
pub(super) fn is_served_by_the_lab(class: u8) -> bool {
    smp::is_class(class) || [sa::CLASS, CLASS_CM, CLASS_PERFORMANCE].contains(&class)
}

impl Agents {
    /// Sends for a program's agent, and gives the TID that goes on the wire.
    pub fn send(
        &mut self,
        fabric: &mut Fabric,
        host: usize,
        (descriptor, id): (u32, u32),
        mut outgoing: Outgoing,
    ) -> Result<u64, Refusal> {
        let number = self.number_of(descriptor, id);
        let number =
            number.ok_or_else(|| Refusal::Invalid(format!("descriptor {descriptor} has no agent {id}")))?;
        let mad = &mut outgoing.mad;
        if smp::is_class(mad.class()) != smp::is_class(self.agents[&number].class) {
            return Err(Refusal::Unmodelled(format!(
                "a MAD of class {:#x} from an agent on the other QP",
                mad.class()
            )));
        }
        if mad.is_response() {
            outgoing.timeout = Some(0);
        } else {
            mad.set(header::TID, u64::from(number) << 32 | mad.get(header::TID) & u64::from(u32::MAX));
            if self.requests.contains_key(&RequestId::of(mad)) {
                return Err(Refusal::Invalid(format!("{} still waits for its response", RequestId::of(mad))));
            }
        }
        if mad.class() == smp::CLASS_DIRECTED {
            check_route(mad, fabric.subnet().map_or(1, |(subnet, _)| subnet.main_port(host).port))?;
        }
        if let Some(what) = unmodelled(mad, outgoing.to.address.dlid) {
            return Err(Refusal::Unmodelled(what));
        }
        let tid = mad.get(header::TID);
        self.transmit(fabric, host, outgoing, false);
        Ok(tid)
    }

    pub(super) fn transmit(&mut self, fabric: &mut Fabric, host: usize, outgoing: Outgoing, is_repeat: bool) {
        let (Outgoing { mad, to, origin, .. }, id) = (&outgoing, RequestId::of(&outgoing.mad));
        if outgoing.timeout != Some(0) {
            outgoing.timeout.into_iter().for_each(|nanoseconds| self.timers.set(id, nanoseconds));
            self.requests.insert(id, outgoing.clone());
        }
        if !smp::is_class(mad.class()) {
            fabric.adapter_mut(host).send_mad(to, mad, *origin, is_repeat);
        } else if mad.class() != smp::CLASS_DIRECTED || mad.get(directed::HOP_COUNT) > 0 {
            fabric.send_smp(host, to.address.dlid, mad.clone(), *origin, is_repeat);
        } else if let Some(own) = fabric.subnet().map(|(subnet, _)| subnet.main_port(host)) {
            // A route of no hops never leaves the adapter.
            fabric
                .ask_agent(own, mad)
                .into_iter()
                .for_each(|response| _ = self.match_response(response, *to));
        }
    }
}

fn check_route(smp: &Mad, own_port: u8) -> Result<(), Refusal> {
    let count = smp.get(directed::HOP_COUNT);
    match smp.hops(directed::INITIAL_PATH).first() {
        _ if count > MOST_HOPS as u64 => {
            Err(format!("a directed route has at most {MOST_HOPS} hops, not {count}"))
        }
        Some(&first) if first != own_port => {
            Err(format!("entry 1 of the initial path is {first}, but the SMP must leave by port {own_port}"))
        }
        _ => Ok(()),
    }
    .map_err(Refusal::Invalid)
}

/// What a real subnet would act on, and this one would not.
fn unmodelled(mad: &Mad, lid: u16) -> Option<String> {
    match mad.class() {
        class if smp::is_class(class) => unmodelled_smp(mad, lid),
        sa::CLASS => Manager::cannot_answer(mad),
        CLASS_PERFORMANCE => Some("performance management".into()),
        _ => None,
    }
}

fn unmodelled_smp(smp: &Mad, lid: u16) -> Option<String> {
    let is_directed = smp.class() == smp::CLASS_DIRECTED;
    let lids = [smp.get(directed::SLID), smp.get(directed::DLID), lid.into()];
    let retrains =
        smp.get(port_info::STATE) == PortState::Down as u64 || smp.get(port_info::PHYSICAL_STATE) != 0;
    if smp.attribute() == smp::NOTICE || smp::layout(smp.attribute()).is_none() {
        Some(format!("the SMP attribute {:#x}", smp.attribute()))
    } else if !matches!(smp.method(), METHOD_GET | METHOD_SET) {
        Some(format!("an SMP with the method {:#x} from a program", smp.method()))
    } else if is_directed && lids != [u64::from(PERMISSIVE_LID); 3] {
        Some(
            "a route that is partly by LID; a directed one has 0xffff in DrSLID, DrDLID and the address"
                .into(),
        )
    } else if is_directed && smp.get(directed::HOP_POINTER) + smp.get(directed::IS_RETURNING) != 0 {
        Some("a directed route that does not start at its beginning".into())
    } else if (smp.method(), smp.attribute()) == (METHOD_SET, smp::PORT_INFO)
        && (retrains || smp.get(port_info::LMC) != 0)
    {
        Some("setting a port's LMC or physical state, or taking it down".into())
    } else {
        None
    }
}
