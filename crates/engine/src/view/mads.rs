//! The first host's MADs: those on the wire, those in each descriptor's queue, and who has sent and read them.

use std::collections::{BTreeMap, VecDeque};

use crate::event::{Event, MadEvent};
use crate::mad::{Delivery, RequestId};
use crate::wire::mad::{Mad, header};
use crate::world::World;

/// The most cards in a list.
const MOST_SHOWN: usize = 8;
const MOST_READS: usize = 4;

/// Each list is oldest first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mads {
    /// The requests for which the kernel waits, and then any MAD in flight for which it does not.
    pub wire: Vec<MadCard>,
    pub wire_count: usize,
    pub queues: Vec<MadQueue>,
    /// The latest that threads have taken.
    pub read: Vec<MadCard>,
    pub read_count: usize,
}

/// A descriptor's one queue, head first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MadQueue {
    pub descriptor: u32,
    /// The number and the class of each agent that shares it.
    pub agents: Vec<(u32, u8)>,
    pub cards: Vec<MadCard>,
    pub length: usize,
    /// The threads that are blocked on it.
    pub waiters: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MadCard {
    /// "SubnGet(NodeInfo)"
    pub name: String,
    pub kind: MadKind,
    pub class: u8,
    pub tid: u64,
    /// The TID as the program wrote it into the request.
    pub written_tid: u64,
    /// The thread that sent the request. `None` if that was in the set-up, or on another host.
    pub sender: Option<String>,
    /// How many times the program has sent that request.
    pub sends: u32,
    pub reader: Option<String>,
    /// Whether the last step moved it.
    pub changed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MadKind {
    Request,
    Reply,
    /// A request that has been lost, as has any reply, while the kernel still waits.
    Lost,
    /// A request that has come back because its time ran out.
    Notice,
}

#[derive(Clone)]
struct Sending {
    written_tid: u64,
    sender: Option<String>,
    count: u32,
}

/// What only the history of a run can tell. The kernel does not know threads apart.
#[derive(Clone, Default)]
pub(super) struct Correspondence {
    sent: BTreeMap<RequestId, Sending>,
    read: VecDeque<MadCard>,
    read_count: usize,
}

impl Correspondence {
    /// The requests whose senders are kept. Each step that sends or reads copies them.
    const MOST_SENT: usize = 256;

    /// Gives a sentence if a thread has taken the answer to another's request.
    pub fn record(&mut self, event: &MadEvent, mover: Option<&str>) -> Option<String> {
        let mover = mover.map(str::to_owned);
        match event {
            MadEvent::Sent { id, written_tid } => {
                let count = self.sent.remove(id).map_or(0, |earlier| earlier.count) + 1;
                if self.sent.len() >= Self::MOST_SENT {
                    self.sent.pop_first();
                }
                self.sent.insert(*id, Sending { written_tid: *written_tid, sender: mover, count });
                None
            }
            MadEvent::Read(delivery) => {
                let card = MadCard { reader: mover, ..self.delivered(delivery) };
                let asker = card.sender.clone().filter(|_| card.sender != card.reader);
                self.read.push_back(card);
                self.read.drain(..self.read.len().saturating_sub(MOST_READS));
                self.read_count += 1;
                asker.map(|asker| format!("It was meant for {asker}, and the kernel keeps no copy."))
            }
        }
    }

    fn card(&self, mad: &Mad, kind: MadKind) -> MadCard {
        let (tid, sending) = (mad.get(header::TID), self.sent.get(&RequestId::of(mad)));
        MadCard {
            name: mad.name(),
            kind,
            class: mad.class(),
            tid,
            written_tid: sending.map_or(tid, |sending| sending.written_tid),
            sender: sending.and_then(|sending| sending.sender.clone()),
            sends: sending.map_or(0, |sending| sending.count),
            reader: None,
            changed: false,
        }
    }

    fn travelling(&self, mad: &Mad) -> MadCard {
        self.card(mad, if mad.is_response() { MadKind::Reply } else { MadKind::Request })
    }

    fn delivered(&self, Delivery { mad, is_notice, .. }: &Delivery) -> MadCard {
        if *is_notice { self.card(mad, MadKind::Notice) } else { self.travelling(mad) }
    }

    /// `moved` is what [`moved_by`] has said of the last step.
    pub fn view(&self, world: &World, moved: Option<RequestId>) -> Mads {
        let agents = world.agents(0);
        let flying: Vec<Mad> =
            world.fabric().flights().filter_map(|flight| Mad::of(&flight.parcel.packet)).collect();
        let awaited = agents.requests().map(|(id, request)| {
            let found = flying.iter().find(|mad| RequestId::of(mad) == id);
            found.map_or_else(|| self.card(&request.mad, MadKind::Lost), |mad| self.travelling(mad))
        });
        let strays =
            || flying.iter().filter(|mad| !agents.requests().any(|(id, _)| id == RequestId::of(mad)));
        let queue = |(descriptor, queue): (u32, &VecDeque<Delivery>)| MadQueue {
            descriptor,
            agents: agents.on(descriptor).collect(),
            cards: queue.iter().take(MOST_SHOWN).map(|delivery| self.delivered(delivery)).collect(),
            length: queue.len(),
            waiters: world.readers_of(0, descriptor).map(|thread| world.thread_name(thread)).collect(),
        };
        let mut mads = Mads {
            wire: awaited.chain(strays().map(|mad| self.travelling(mad))).take(MOST_SHOWN).collect(),
            wire_count: agents.requests().count() + strays().count(),
            queues: agents.queues().take(MOST_SHOWN).map(queue).collect(),
            read: self.read.iter().cloned().collect(),
            read_count: self.read_count,
        };
        // An earlier attempt with the same TID lies further along.
        let queued = mads.queues.iter_mut().flat_map(|queue| queue.cards.iter_mut().rev());
        let mut cards = mads.wire.iter_mut().chain(queued).chain(mads.read.iter_mut().rev());
        if let Some(card) = cards.find(|card| Some(RequestId { tid: card.tid, class: card.class }) == moved) {
            card.changed = true;
        }
        mads
    }
}

/// The request whose MAD a step has moved.
pub(super) fn moved_by(events: &[Event]) -> Option<RequestId> {
    use crate::fabric::Traffic::{Arrived, Lost, Sent};
    events.iter().find_map(|event| match event {
        Event::Mad(MadEvent::Sent { id, .. }) => Some(*id),
        Event::Mad(MadEvent::Read(delivery)) => Some(RequestId::of(&delivery.mad)),
        Event::Traffic {
            traffic: Sent { flight, .. } | Arrived { flight, .. } | Lost { flight, .. },
            ..
        } => Mad::of(&flight.parcel.packet).map(|mad| RequestId::of(&mad)),
        _ => None,
    })
}
