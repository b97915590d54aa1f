//! The events that a goal can wait for.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::bind::verbs::CM_EVENTS;
use crate::event::Event;
use crate::fabric::{Flight, Traffic};
use crate::transport::Activity;
use crate::verbs::{Completion, WcOpcode, WcStatus};
use crate::words::listed;
use crate::{bind, errno};

/// One entry of a condition's `seen`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub(crate) struct Sign {
    kind: Kind,
    text: String,
    /// The only host that counts. A packet belongs to its sender.
    pub on: Option<String>,
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Sent,
    Resent,
    Delivered,
    Discarded,
    Dropped,
    Duplicated,
    Completed,
    Refused,
    CmEvent,
    Printed,
}

const KINDS: [(&str, Kind); 10] = [
    ("sent", Kind::Sent),
    ("resent", Kind::Resent),
    ("delivered", Kind::Delivered),
    ("discarded", Kind::Discarded),
    ("dropped", Kind::Dropped),
    ("duplicated", Kind::Duplicated),
    ("completed", Kind::Completed),
    ("refused", Kind::Refused),
    ("cm_event", Kind::CmEvent),
    ("printed", Kind::Printed),
];

#[derive(Deserialize)]
struct Written {
    on: Option<String>,
    count: Option<u32>,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

impl TryFrom<Written> for Sign {
    type Error = String;

    fn try_from(Written { on, count, mut rest }: Written) -> Result<Self, String> {
        let only = rest.pop_first().filter(|_| rest.is_empty());
        let known = only.and_then(|(key, text)| Some((KINDS.iter().find(|(name, _)| *name == key)?.1, text)));
        let (kind, text) = known.ok_or_else(|| {
            let keys = listed(KINDS.map(|(name, _)| format!("`{name}`")), "or");
            format!("besides `on` and `count`, an entry of `seen` has exactly one of {keys}")
        })?;
        let (is_known, wanted) = match kind {
            Kind::Completed => {
                let mut names =
                    WcStatus::ALL.map(WcStatus::name).into_iter().chain(WcOpcode::ALL.map(WcOpcode::name));
                (
                    names.any(|name| Some(name) == text.strip_prefix("IBV_WC_")),
                    "an `IBV_WC_` status or opcode",
                )
            }
            Kind::Refused => (
                [text.clone(), format!("__{text}")].iter().any(|name| bind::native_index(name).is_some())
                    || (1..256).any(|code| errno::name(code) == text),
                "a function of the modelled stack or an errno",
            ),
            Kind::CmEvent => (CM_EVENTS.contains(&text.as_str()), "an `RDMA_CM_EVENT_` name"),
            _ => (true, ""),
        };
        match count.unwrap_or(1) {
            _ if !is_known => Err(format!("`{text}` is not {wanted}")),
            0 => Err("`count` is at least 1".into()),
            count => Ok(Sign { kind, text, on, count }),
        }
    }
}

impl Sign {
    /// The host on which `event` is an instance of it, if it is one.
    pub fn host_of(&self, event: &Event) -> Option<usize> {
        let text = self.text.as_str();
        match (self.kind, event) {
            (_, Event::Traffic { traffic, .. }) => self.host_of_traffic(traffic),
            (Kind::Refused, Event::Refused { function, errno, site, .. }) => {
                (*function == text || errno::name(*errno) == text).then_some(site.host)
            }
            (Kind::CmEvent, Event::CmEventTaken { host, name }) => (*name == text).then_some(*host),
            (Kind::Printed, Event::Output { host, bytes, .. }) => {
                String::from_utf8_lossy(bytes).contains(text).then_some(*host)
            }
            _ => None,
        }
    }

    fn host_of_traffic(&self, traffic: &Traffic) -> Option<usize> {
        let sender =
            |flight: &Flight| flight.parcel.packet.name().starts_with(&self.text).then_some(flight.from);
        match (self.kind, traffic) {
            (Kind::Resent, Traffic::Sent { flight, .. }) if flight.parcel.is_repeat.0 => sender(flight),
            (Kind::Sent, Traffic::Sent { flight, .. })
            | (Kind::Delivered, Traffic::Arrived { flight, problem: None, .. })
            | (Kind::Discarded, Traffic::Arrived { flight, problem: Some(_), .. })
            | (Kind::Dropped, Traffic::Lost { flight, .. })
            | (Kind::Duplicated, Traffic::Copied { flight, .. }) => sender(flight),
            (
                Kind::Completed,
                Traffic::Adapter { host, activity: Activity::Completed { completion, .. } },
            ) => self.names(completion).then_some(*host),
            _ => None,
        }
    }

    /// A completion that failed has no opcode.
    fn names(&self, Completion { status, opcode, .. }: &Completion) -> bool {
        let name = self.text.trim_start_matches("IBV_WC_");
        name == status.name() || *status == WcStatus::Success && name == opcode.name()
    }
}
