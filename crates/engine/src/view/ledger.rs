//! Who holds each reference, and what became of each endpoint.
//!
//! The model keeps only counts. Holders are worked out here from its events, so they can never
//! affect a verdict.

use std::collections::BTreeMap;

use cvm::{Sources, Span, ThreadId};

use super::{Endpoint, EndpointState, Life, ObjectNode, Reference, ReferenceState};
use crate::cm::{CepId, Change, ListenError, ListenKey, Misuse, ObjectId, Role};
use crate::event::{Cause, EndpointEvent, Event};
use crate::explain::{compare_text, overlap_clause, port_text};
use crate::words::sentence;

/// The ledger is copied at every change, so a runaway loop must not make it grow without end.
const MOST_ENTRIES: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Ledger {
    objects: BTreeMap<ObjectId, Account>,
    endpoints: BTreeMap<CepId, (Endpoint, usize)>,
    /// The object on which each thread took a reference in its latest call into the stack.
    just_referenced: BTreeMap<ThreadId, ObjectId>,
}

#[derive(Clone)]
struct Account {
    parent: Option<ObjectId>,
    life: Life,
    history: Vec<i32>,
    held: Vec<Holding>,
    /// What the step at `changed_at` released.
    released: Vec<Reference>,
    changed_at: usize,
}

#[derive(Clone)]
struct Holding {
    role: Role,
    call: Option<(ThreadId, Span)>,
    taken_at: usize,
}

impl Holding {
    fn shown(&self, state: ReferenceState, sources: &Sources) -> Reference {
        let holder = match self.role {
            Role::Base => "base".into(),
            Role::Creator => "creator".into(),
            Role::Child(child) => format!("child {child}"),
            Role::Parent(parent) => format!("parent {parent}"),
            Role::Destroyer => "destroy's caller".into(),
            Role::Caller if state == ReferenceState::Missing => "deref_al_obj".into(),
            Role::Caller => "ref_al_obj".into(),
        };
        let location = self.call.map(|(_, span)| sources.locate(span));
        let site = location.map(|location| format!("{}:{}", location.file, location.line));
        Reference { holder, site: site.unwrap_or_default(), state }
    }
}

impl Ledger {
    pub fn cares_about(event: &Event) -> bool {
        matches!(event, Event::Object { .. } | Event::Misuse { .. } | Event::Endpoint(_))
    }

    /// Takes in one event of the step that leads to `position`.
    pub fn record(&mut self, event: &Event, position: usize, sources: &Sources) {
        match event {
            Event::Object { change, cause } => self.record_change(*change, *cause, position, sources),
            Event::Misuse { misuse: Misuse::Underflow { object, role }, cause } => {
                if let Some(account) = self.touch(*object, position) {
                    let nobody = Holding { role: *role, call: cause.call, taken_at: position };
                    account.released.push(nobody.shown(ReferenceState::Missing, sources));
                    account.count_is(-1);
                }
            }
            Event::Misuse { misuse: Misuse::Resurrected(object), .. } => drop(self.touch(*object, position)),
            Event::Endpoint(event) => self.record_endpoint(event, position),
            _ => {}
        }
    }

    fn touch(&mut self, object: ObjectId, position: usize) -> Option<&mut Account> {
        let account = self.objects.get_mut(&object)?;
        if account.changed_at != position {
            account.changed_at = position;
            account.released.clear();
        }
        Some(account)
    }

    fn record_change(&mut self, change: Change, cause: Cause, position: usize, sources: &Sources) {
        let thread = cause.call.map(|(thread, _)| thread);
        match change {
            Change::Acquired { object, role, count } => {
                self.open_account(object, role, position);
                self.just_referenced.extend(thread.map(|thread| (thread, object)));
                let Some(account) = self.touch(object, position) else { return };
                account.count_is(count as i32);
                if account.held.len() < MOST_ENTRIES {
                    account.held.push(Holding { role, call: cause.call, taken_at: position });
                }
            }
            Change::Released { object, role, count } => {
                let is_fresh = thread.and_then(|thread| self.just_referenced.remove(&thread)) == Some(object);
                let Some(account) = self.touch(object, position) else { return };
                account.count_is(count as i32);
                if let Some(index) = account.likeliest(role, cause, is_fresh)
                    && account.held.len() > count as usize
                {
                    let holding = account.held.remove(index);
                    account.released.push(holding.shown(ReferenceState::JustReleased, sources));
                }
                if count == 0 {
                    account.life = Life::Doomed;
                }
            }
            Change::Marked(object) => self.set_life(object, Life::Destroying, position),
            Change::Freed(object) => self.set_life(object, Life::Freed, position),
            Change::Orphaned { .. } => {}
        }
    }

    fn open_account(&mut self, object: ObjectId, role: Role, position: usize) {
        match role {
            Role::Base if self.objects.len() < MOST_ENTRIES => {
                let (history, held, released) = Default::default();
                let account = Account {
                    parent: None,
                    life: Life::Alive,
                    history,
                    held,
                    released,
                    changed_at: position,
                };
                self.objects.insert(object, account);
            }
            Role::Child(child) => {
                if let Some(account) = self.touch(child, position) {
                    account.parent = Some(object);
                }
            }
            _ => {}
        }
    }

    fn set_life(&mut self, object: ObjectId, life: Life, position: usize) {
        if let Some(account) = self.touch(object, position) {
            account.life = life;
        }
    }

    fn record_endpoint(&mut self, event: &EndpointEvent, position: usize) {
        // A reference taken before a call to an endpoint was not taken for the destroy after it.
        self.just_referenced.clear();
        let cep = match *event {
            EndpointEvent::Created { cep, owner } if self.endpoints.len() < MOST_ENTRIES => {
                self.endpoints.insert(cep, (Endpoint::idle(cep, owner), position));
                return;
            }
            EndpointEvent::Listening { cep, .. }
            | EndpointEvent::ListenRefused { cep, .. }
            | EndpointEvent::Destroyed { cep, .. }
            | EndpointEvent::Request { found: Some((cep, _)), .. } => cep,
            _ => return,
        };
        let Some((row, changed_at)) = self.endpoints.get_mut(&cep) else { return };
        *changed_at = position;
        match event {
            EndpointEvent::Listening { key, nearest, .. } => {
                let remark = nearest.map(|(other, overlap)| overlap_clause(other, overlap));
                row.asked(key, EndpointState::Listening, remark);
            }
            EndpointEvent::ListenRefused { key, error, .. } if row.state != EndpointState::Listening => {
                let remark = match error {
                    ListenError::Duplicate { of, overlap } => overlap_clause(*of, *overlap),
                    other => other.to_string(),
                };
                row.asked(key, EndpointState::Refused, Some(remark));
            }
            EndpointEvent::Destroyed { .. } => row.destroyed = true,
            _ => {}
        }
    }

    /// The objects as they stand at `position`, each parent before its children.
    pub fn nodes(&self, position: usize, sources: &Sources) -> Vec<ObjectNode> {
        let depth = |id: &ObjectId| {
            std::iter::successors(Some(*id), |id| self.objects.get(id)?.parent).take(MOST_ENTRIES).count()
        };
        let mut order: Vec<_> = self.objects.iter().collect();
        order.sort_by_key(|(id, _)| depth(id));
        // What the set-up did is not news.
        let is_now = |at: usize| at == position && position > 0;
        let node = |(id, account): (&ObjectId, &Account)| {
            let held = account.held.iter().map(|holding| {
                let state =
                    if is_now(holding.taken_at) { ReferenceState::JustTaken } else { ReferenceState::Held };
                holding.shown(state, sources)
            });
            let changed = is_now(account.changed_at);
            ObjectNode {
                name: id.to_string(),
                parent: account.parent.map(|parent| parent.to_string()),
                life: account.life,
                count: account.history.last().copied().unwrap_or(0),
                history: account.history.clone(),
                references: held.chain(account.released.iter().filter(|_| changed).cloned()).collect(),
                changed,
            }
        };
        order.into_iter().map(node).collect()
    }

    pub fn rows(&self, position: usize) -> Vec<Endpoint> {
        let row = |(row, at): &(Endpoint, usize)| Endpoint {
            changed: *at == position && position > 0,
            ..row.clone()
        };
        self.endpoints.values().map(row).collect()
    }
}

impl Account {
    fn count_is(&mut self, count: i32) {
        if self.history.len() == MOST_ENTRIES {
            self.history.remove(0);
        }
        self.history.push(count);
    }

    /// References are anonymous, so which one a release gives up is a matter of reading intent.
    /// One with its own role goes first, and the base reference only when no other is left.
    fn likeliest(&self, role: Role, cause: Cause, just_referenced: bool) -> Option<usize> {
        let thread = cause.call.map(|(thread, _)| thread);
        let is_loose = |holding: &Holding| !matches!(holding.role, Role::Base | Role::Child(_));
        let is_own = |holding: &Holding| is_loose(holding) && holding.call.map(|(taker, _)| taker) == thread;
        let held = || self.held.iter();
        let preferred = match role {
            Role::Base | Role::Child(_) => held().position(|holding| holding.role == role),
            // An endpoint's reference is taken after the creator's.
            _ if cause.endpoint.is_some() => held().rposition(is_loose),
            Role::Destroyer if just_referenced => held().rposition(is_own),
            _ => held()
                .position(|holding| is_own(holding) && holding.role == Role::Creator)
                .or(held().rposition(is_own)),
        };
        preferred.or(held().position(is_loose)).or(self.held.len().checked_sub(1))
    }
}

impl Endpoint {
    fn idle(cep: CepId, owner: ObjectId) -> Self {
        let (service, port, compare, remark) = Default::default();
        let (name, owner, state) = (cep.to_string(), owner.to_string(), EndpointState::Idle);
        Self { name, owner, service, port, compare, state, remark, destroyed: false, changed: false }
    }

    fn asked(&mut self, key: &ListenKey, state: EndpointState, remark: Option<String>) {
        self.service = format!("{:#x}", key.service);
        self.port = port_text(key.port);
        self.compare = compare_text(key.compare.as_ref());
        self.state = state;
        self.remark = remark.map(|clause| sentence(&clause)).unwrap_or_default();
    }
}
