//! One call of a verb: its arguments, its handles, and the two ways in which it can go wrong.

use cvm::{Call, Fault, FaultKind, Flow};

use super::handles::Handle;
use super::layout::{Field, Layout};
use super::record::Record;
use crate::aside::Site;
use crate::bind::Context;
use crate::diagnose::{self, Why};
use crate::errno::ENOMEM;
use crate::event::Event;
use crate::fabric::Life;
use crate::os::Awaited;
use crate::verbs::{Adapter, Id, Object, ObjectKind, Refusal};

/// Why a verb has no result.
pub(super) enum Failure {
    /// The adapter said no. The program gets an errno and goes on.
    Refused(Refusal),
    /// The same, from the library or the kernel.
    Errno(i32, String),
    /// The same, with notes and advice.
    Told(i32, Box<Why>),
    /// An errno that needs no words, or has had them.
    Explained(i32),
    /// The program is broken, and stops.
    Fault(Fault),
    /// There is none yet, so the caller blocks.
    Blocked(Awaited, &'static str),
}

impl Failure {
    /// Its errno and reason, if it has them.
    pub fn refusal(self) -> Result<(i32, String), Failure> {
        match self {
            Failure::Refused(refusal) => Ok((refusal.errno(), refusal.to_string())),
            Failure::Errno(errno, reason) => Ok((errno, reason)),
            Failure::Told(errno, why) => Ok((errno, why.cause.unwrap_or_default())),
            other => Err(other),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        Failure::Refused(refusal)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Failure::Fault(fault)
    }
}

pub(super) type Answer = Result<u64, Failure>;

pub(super) fn null(_: i32) -> u64 {
    0
}

pub(super) fn errno(errno: i32) -> u64 {
    errno as u64
}

pub(super) fn minus_one(_: i32) -> u64 {
    u64::MAX
}

pub(super) fn minus_errno(errno: i32) -> u64 {
    i64::from(-errno) as u64
}

/// For a field that is reserved for extensions.
pub(super) fn only_zero(field: &'static str, value: u32) -> Result<(), Refusal> {
    if value == 0 {
        Ok(())
    } else {
        Err(Refusal::OutOfRange { field, value: value.into(), least: 0, most: 0 })
    }
}

type Body = fn(&mut Verb) -> Answer;
/// Makes the value that a refused call returns from its errno.
type Refused = fn(i32) -> u64;

/// Runs a verb that is a system call. A refusal sets errno.
pub(super) fn kernel(
    call: &mut Call,
    context: &mut Context,
    name: &'static str,
    body: Body,
    refused: Refused,
) -> Result<Flow, Fault> {
    if context.yields_before_system_call() {
        return Ok(Flow::Again { phase: call.phase() });
    }
    // A function that a header wraps has the wrapper's name after its underscores.
    let name = name.trim_start_matches('_');
    Ok(Verb { call, context, name }.run(body)?.unwrap_or_else(|errno| {
        call.set_errno(errno);
        Flow::Return(refused(errno))
    }))
}

/// Runs a verb of the fast path, which leaves errno alone.
pub(super) fn library(
    call: &mut Call,
    context: &mut Context,
    name: &'static str,
    body: Body,
    refused: Refused,
) -> Result<Flow, Fault> {
    Ok(Verb { call, context, name }.run(body)?.unwrap_or_else(|errno| Flow::Return(refused(errno))))
}

pub(super) struct Verb<'a, 'call, 'context> {
    pub call: &'a mut Call<'call>,
    pub context: &'a mut Context<'context>,
    name: &'static str,
}

impl Verb<'_, '_, '_> {
    /// A refusal is explained, and gives its errno.
    fn run(mut self, body: Body) -> Result<Result<Flow, i32>, Fault> {
        let (errno, why) = match body(&mut self) {
            Ok(value) => return Ok(Ok(Flow::Return(value))),
            Err(Failure::Fault(fault)) => return Err(fault),
            Err(Failure::Blocked(awaited, reason)) => {
                return Ok(Ok(self.context.block(self.call, awaited, reason, None)));
            }
            // Each context numbers its handles from 0, so a real kernel might take it for another object.
            Err(Failure::Refused(foreign @ Refusal::OtherContext(..))) => {
                return Err(self.fault(FaultKind::Memory, foreign.to_string()));
            }
            Err(Failure::Refused(refusal)) => (refusal.errno(), self.why(&refusal)),
            Err(Failure::Errno(errno, reason)) => (errno, Why::new(reason)),
            Err(Failure::Told(errno, why)) => (errno, *why),
            Err(Failure::Explained(errno)) => return Ok(Err(errno)),
        };
        // Finding nothing on a descriptor that does not block is no mistake.
        if !self.context.polled_in_vain && self.context.sink.wants_explanations() {
            self.context.sink.event(Event::Refused {
                function: self.name.into(),
                errno,
                why,
                site: self.site(),
            });
        }
        Ok(Err(errno))
    }

    pub fn check_room_for(&self, descriptors: usize) -> Result<(), Failure> {
        let room = self.context.stack.descriptors.check_room_for(descriptors);
        room.map_err(|why| Failure::Errno(crate::errno::EMFILE, why))
    }

    pub fn why(&self, refusal: &Refusal) -> Why {
        let subject = match self.call.arg(0).ok().and_then(|address| self.context.handles().get(address)) {
            Some(Handle::Object(object)) => Some(object),
            _ => None,
        };
        diagnose::refusal(refusal, self.context.fabric, self.context.host, subject)
    }

    pub fn site(&self) -> Site {
        self.context.site(self.call)
    }

    /// Adds this call to the history of `object`.
    pub fn remember(&mut self, object: impl Into<Object>, note: impl FnOnce(&mut Life, Option<Site>)) {
        let (host, site) = (self.context.host, self.site());
        note(self.context.fabric.history_mut().life_mut(host, object), Some(site));
    }

    /// Notes that this call has destroyed `object`.
    pub fn bury(&mut self, object: Object) {
        let (host, moment) = (self.context.host, self.context.fabric.moment(Some(self.site())));
        self.context.fabric.history_mut().bury(host, object, moment);
    }

    pub fn adapter(&self) -> &Adapter {
        self.context.adapter()
    }

    pub fn adapter_mut(&mut self) -> &mut Adapter {
        self.context.adapter_mut()
    }

    pub fn did(&mut self, label: &'static str, clause: impl FnOnce() -> String) {
        self.context.did(|| (label, clause()));
    }

    pub fn int(&self, index: usize) -> Result<i32, Fault> {
        Ok(self.call.arg(index)? as i32)
    }

    pub fn fault(&self, kind: FaultKind, problem: String) -> Fault {
        Fault::new(kind, format!("in `{}`, {problem}", self.name))
    }

    /// Checks that the pointer called `what` leads to `size` usable bytes.
    pub fn check_pointer(&self, what: &str, address: u64, size: u64, writable: bool) -> Result<(), Fault> {
        if address == 0 {
            return Err(self.fault(FaultKind::Memory, format!("`{what}` is NULL")));
        }
        self.call.memory().check(address, size, writable).map_err(|fault| {
            let message = format!("in `{}`, `{what}` is a bad pointer: {}", self.name, fault.message);
            Fault { message, ..fault }
        })
    }

    /// Stores a result through the pointer in argument `index`.
    pub fn output(&mut self, index: usize, what: &str, bytes: &[u8]) -> Result<(), Fault> {
        let address = self.call.arg(index)?;
        self.check_pointer(what, address, bytes.len() as u64, true)?;
        self.call.memory_mut().write(address, bytes)
    }

    /// The structure that argument `index` points to, for reading field by field.
    pub fn input(&self, index: usize, what: &'static str, layout: Layout) -> Result<Record<'_>, Fault> {
        self.input_at(self.call.arg(index)?, what, layout)
    }

    pub fn input_at(&self, address: u64, what: &'static str, layout: Layout) -> Result<Record<'_>, Fault> {
        self.check_pointer(what, address, layout.size.into(), false)?;
        Ok(Record::new(self.call.memory(), self.name, what, address))
    }

    /// The object whose handle is argument `index`.
    pub fn object<I: Id>(&self, index: usize, what: &str) -> Result<I, Fault> {
        self.object_at(self.call.arg(index)?, what)
    }

    pub fn object_at<I: Id>(&self, address: u64, what: &str) -> Result<I, Fault> {
        let kind = I::KIND;
        let a_kind = || {
            format!(
                "{} {kind}",
                if matches!(kind, ObjectKind::Mr | ObjectKind::Srq | ObjectKind::Ah) { "an" } else { "a" }
            )
        };
        let live = self.call.memory().check(address, 1, false);
        let problem = match (self.context.handles().get(address), &live) {
            (Some(Handle::Object(object)), Ok(())) => match object.id() {
                Some(id) => return Ok(id),
                None => format!("`{what}` points to {object}, which is not {}", a_kind()),
            },
            _ if address == 0 => format!("`{what}` is NULL, not {}", a_kind()),
            (Some(Handle::Object(object)), Err(_)) => {
                format!("`{what}` points to {object}, whose structure was freed")
            }
            (Some(Handle::Orphan(object)), _) => {
                format!("`{what}` points to {object}, whose context has been closed")
            }
            (_, Ok(())) => {
                format!("`{what}` is not {} that the library made; a copy of one does not count", a_kind())
            }
            (_, Err(fault)) => format!("`{what}` is not a live {kind}: {}", fault.message),
        };
        let notes = live.err().map_or_else(Vec::new, |fault| fault.notes);
        Err(Fault { notes, ..self.fault(FaultKind::Memory, problem) })
    }

    /// As [`Verb::object_at`], where NULL is allowed.
    pub fn optional_object_at<I: Id>(&self, address: u64, what: &str) -> Result<Option<I>, Fault> {
        (address != 0).then(|| self.object_at(address, what)).transpose()
    }

    /// Stores a field of the structure that is `object`'s handle, unless the program has freed it.
    pub fn publish(&mut self, object: impl Into<Object>, field: Field, value: impl Into<u64>) {
        let address = self.address_of(object) + u64::from(field.offset);
        self.call.memory_mut().write_uint(address, field.size as u8, value.into()).ok();
    }

    /// Puts `bytes` in a new heap block, as the library does with what it returns.
    pub fn allocate(&mut self, bytes: &[u8]) -> Answer {
        let address = self.reserve(bytes.len() as u64)?;
        self.call.memory_mut().write(address, bytes)?;
        Ok(address)
    }

    fn reserve(&mut self, size: u64) -> Answer {
        self.call
            .allocate(size)
            .ok_or_else(|| Failure::Errno(ENOMEM, "the process has no memory left".into()))
    }

    /// Makes an object and the structure that is its handle, or neither.
    pub fn create<I: Id>(
        &mut self,
        layout: Layout,
        make: impl FnOnce(&mut Adapter) -> Result<I, Refusal>,
        unmake: impl FnOnce(&mut Adapter, I) -> Result<(), Refusal>,
    ) -> Result<(I, u64), Failure> {
        let id = make(self.adapter_mut())?;
        match self.reserve(layout.size.into()) {
            Ok(address) => {
                self.context.handles_mut().insert(address, Handle::Object(id.into()));
                self.remember(id, |life, site| life.made = site);
                Ok((id, address))
            }
            Err(failure) => {
                unmake(self.adapter_mut(), id)?;
                Err(failure)
            }
        }
    }

    /// Destroys the object in the first argument and frees its structure, unless the adapter refuses.
    /// As in libibverbs, it waits until every event that was taken for the object has been acknowledged.
    pub fn destroy<I: Id, T>(
        &mut self,
        what: &str,
        unmake: impl FnOnce(&mut Adapter, I) -> Result<T, Refusal>,
    ) -> Result<(I, T), Failure> {
        let id: I = self.object(0, what)?;
        if self.context.handles().unacknowledged(id.into()).is_some() {
            unmake(&mut self.adapter().clone(), id)?;
            return Err(Failure::Blocked(
                Awaited::Acknowledgements(id.into()),
                "its events to be acknowledged",
            ));
        }
        id.into().id().into_iter().for_each(|qp| self.context.doubt_qp(qp));
        let outcome = unmake(self.adapter_mut(), id)?;
        self.bury(id.into());
        self.context
            .stack
            .watchman
            .0
            .forgive_loans(self.context.fabric.adapter(self.context.host), self.call.memory_mut());
        let address = self.call.arg(0)?;
        self.context.handles_mut().remove(address);
        self.call.free(address)?;
        Ok((id, outcome))
    }

    /// The pointer by which the program knows `object`.
    pub fn address_of(&self, object: impl Into<Object>) -> u64 {
        self.context.handles().address_of(object.into())
    }
}
