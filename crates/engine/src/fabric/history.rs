//! Which line did what, and when. It serves only explanations, and never tells two states apart.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::rc::Rc;

use super::{Fabric, Flight, Traffic};
use crate::aside::Site;
use crate::cm::Handle;
use crate::transport::{Activity, Problem};
use crate::verbs::{Completion, Mr, Object, ObjectKind, QpId, QpState};

/// How many destroyed objects, and how many listens, are remembered.
const MOST_GRAVES: usize = 64;
const MOST_LISTENS: usize = 16;

/// A call, and its simulated time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub site: Option<Site>,
    pub nanoseconds: u64,
}

/// What is known of one object. Most fields are for one kind only.
#[derive(Clone, Debug, Default)]
pub(crate) struct Life {
    pub made: Option<Site>,
    pub ended: Option<Moment>,
    pub mr: Option<Mr>,
    /// The latest call that moved a QP to each state.
    moves: [Option<Site>; QpState::ALL.len()],
    pub downfall: Option<Downfall>,
    pub armed: Option<Site>,
    pub event_taken: Option<Site>,
    pub has_acknowledged: bool,
}

/// Why the adapter took a QP out of service.
#[derive(Clone, Debug)]
pub(crate) enum Downfall {
    Failed(Completion),
    /// It refused the request that this line posted.
    Refused(Option<Site>, Rc<Problem>),
    Overran,
}

/// A message that came to a receive queue while it was empty.
#[derive(Clone, Debug)]
pub(crate) struct Starvation {
    pub sender: (usize, QpId),
    pub receiver: QpId,
    /// Its post, and when it first came.
    pub first: Moment,
    pub refusals: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Listen {
    pub host: usize,
    pub id: Handle,
    pub address: SocketAddr,
    pub began: Moment,
    pub ended: Option<Moment>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    lives: BTreeMap<(usize, Object), Rc<Life>>,
    graves: VecDeque<(usize, Object)>,
    /// When each host's process exited.
    pub exits: BTreeMap<usize, u64>,
    pub starved: BTreeMap<(usize, Object), Starvation>,
    pub listens: VecDeque<Listen>,
}

impl Life {
    pub fn moved_to(&self, state: QpState) -> Option<Site> {
        self.moves[state as usize]
    }

    pub fn note_move(&mut self, state: QpState, site: Option<Site>) {
        self.moves[state as usize] = site;
        if state != QpState::Err {
            self.downfall = None;
        }
    }
}

impl History {
    pub fn life(&self, host: usize, object: impl Into<Object>) -> Option<&Life> {
        self.lives.get(&(host, object.into())).map(Rc::as_ref)
    }

    pub fn made(&self, host: usize, object: impl Into<Object>) -> Option<Site> {
        self.life(host, object)?.made
    }

    pub fn life_mut(&mut self, host: usize, object: impl Into<Object>) -> &mut Life {
        Rc::make_mut(self.lives.entry((host, object.into())).or_default())
    }

    pub fn bury(&mut self, host: usize, object: Object, moment: Moment) {
        self.starved.remove(&(host, object));
        if !matches!(object.kind, ObjectKind::Mr | ObjectKind::Qp) {
            return drop(self.lives.remove(&(host, object)));
        }
        self.life_mut(host, object).ended = Some(moment);
        self.graves.push_back((host, object));
        if self.graves.len() > MOST_GRAVES {
            self.graves.pop_front().and_then(|oldest| self.lives.remove(&oldest));
        }
    }

    pub fn note_listen(&mut self, listen: Listen) {
        self.listens.push_front(listen);
        self.listens.truncate(MOST_LISTENS);
    }
}

impl Fabric {
    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    pub(crate) fn history_mut(&mut self) -> &mut History {
        Rc::make_mut(&mut self.history)
    }

    pub(crate) fn moment(&self, site: Option<Site>) -> Moment {
        Moment { site, nanoseconds: self.clock }
    }

    pub(crate) fn end_listen(&mut self, host: usize, id: Handle, moment: Moment) {
        if let Some(index) =
            self.history.listens.iter().position(|listen| (listen.host, listen.id) == (host, id))
        {
            self.history_mut().listens[index].ended = Some(moment);
        }
    }

    /// Keeps what later explanations need of one move's traffic.
    pub(crate) fn remember(&mut self, happened: &[Traffic]) {
        let mut downfall = None;
        for traffic in happened {
            match traffic {
                Traffic::Arrived { flight, to, problem: Some(problem) } => {
                    downfall = Some(Downfall::Refused(flight.parcel.tag.0.origin.0, problem.clone()));
                    if let Problem::NoReceive(queue) = **problem {
                        self.note_starvation(flight, *to, queue);
                    }
                }
                Traffic::Adapter { activity: Activity::Completed { completion, .. }, .. }
                    if completion.cause.0.is_some() =>
                {
                    downfall = Some(Downfall::Failed(completion.clone()));
                }
                Traffic::Adapter { host, activity: Activity::Failed { qp, .. } } => {
                    let downfall = downfall.clone().unwrap_or(Downfall::Overran);
                    self.history_mut().life_mut(*host, *qp).downfall.get_or_insert(downfall);
                }
                _ => {}
            }
        }
    }

    fn note_starvation(&mut self, flight: &Flight, host: usize, queue: Object) {
        let tag = &flight.parcel.tag.0;
        let (receiver, first) = (QpId(flight.parcel.packet.destination_qp), self.moment(tag.origin.0));
        let Some(sender) = tag.requester else { return };
        let new = Starvation { sender, receiver, first, refusals: 0 };
        self.history_mut().starved.entry((host, queue)).or_insert(new).refusals += 1;
    }

    /// The host and QP number that a connected QP's packets are addressed to, if any port has that address.
    pub(crate) fn peer_of(&self, host: usize, qp: QpId) -> Option<(usize, QpId)> {
        let adapter = self.adapter(host);
        let attr = &adapter.qps.get(qp).ok().filter(|qp| qp.attr.path_mtu.is_some())?.attr;
        let route = adapter.port.route(&attr.ah_attr, qp);
        let peer = self.adapters.iter().position(|other| other.port.is_destination_of(&route))?;
        Some((peer, QpId(attr.dest_qp_num)))
    }
}
