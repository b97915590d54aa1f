//! One call of a verb: its arguments, its handles, and the two ways in which it can go wrong.

use cvm::{Call, Fault, FaultKind, Flow};

use super::handles::Handle;
use super::layout::Layout;
use super::record::Record;
use crate::bind::Context;
use crate::verbs::{Adapter, Id, Object, Refusal};

const ENOMEM: i32 = 12;

/// Why a verb has no result.
pub(super) enum Failure {
    /// The adapter said no. The program gets an errno and goes on.
    Refused(Refusal),
    /// The same, from the library or the kernel.
    Errno(i32, String),
    /// The program is broken, and stops.
    Fault(Fault),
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

pub(super) struct Verb<'a, 'call, 'context> {
    pub call: &'a mut Call<'call>,
    pub context: &'a mut Context<'context>,
    name: &'static str,
}

impl Verb<'_, '_, '_> {
    /// Runs `body`. A refusal sets errno, is explained, and returns what `failure` makes of the errno.
    pub fn run(
        call: &mut Call,
        context: &mut Context,
        name: &'static str,
        body: fn(&mut Verb) -> Answer,
        failure: fn(i32) -> u64,
    ) -> Result<Flow, Fault> {
        let answer = body(&mut Verb { call, context, name });
        let errno = match answer {
            Ok(value) => return Ok(Flow::Return(value)),
            Err(Failure::Fault(fault)) => return Err(fault),
            // Each context numbers its handles from 0, so a real kernel might take it for another object.
            Err(Failure::Refused(foreign @ Refusal::OtherContext(..))) => {
                return Err(Fault::new(FaultKind::Memory, format!("in `{name}`, {foreign}")));
            }
            Err(Failure::Refused(refusal)) => {
                context.refused(call, name, refusal.errno(), || refusal.to_string());
                refusal.errno()
            }
            Err(Failure::Errno(errno, reason)) => {
                context.refused(call, name, errno, || reason);
                errno
            }
        };
        call.set_errno(errno);
        Ok(Flow::Return(failure(errno)))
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
        let address = self.call.arg(index)?;
        self.check_pointer(what, address, layout.size.into(), false)?;
        Ok(Record::new(self.call.memory(), self.name, what, address))
    }

    /// The object whose handle is argument `index`.
    pub fn object<I: Id>(&self, index: usize, what: &str) -> Result<I, Fault> {
        self.object_at(self.call.arg(index)?, what)
    }

    pub fn object_at<I: Id>(&self, address: u64, what: &str) -> Result<I, Fault> {
        let kind = I::KIND;
        let live = self.call.memory().check(address, 1, false);
        let problem = match (self.context.handles().get(address), &live) {
            (Some(Handle::Object(object)), Ok(())) => match object.id() {
                Some(id) => return Ok(id),
                None => format!("`{what}` points to {object}, which is not a {kind}"),
            },
            _ if address == 0 => format!("`{what}` is NULL, not a {kind}"),
            (Some(Handle::Object(object)), Err(_)) => {
                format!("`{what}` points to {object}, whose structure was freed")
            }
            (Some(Handle::Orphan(object)), _) => {
                format!("`{what}` points to {object}, whose context has been closed")
            }
            (_, Ok(())) => {
                format!("`{what}` is not a {kind} that the library made; a copy of one does not count")
            }
            (_, Err(fault)) => format!("`{what}` is not a live {kind}: {}", fault.message),
        };
        let notes = live.err().map_or_else(Vec::new, |fault| fault.notes);
        Err(Fault { notes, ..self.fault(FaultKind::Memory, problem) })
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
                Ok((id, address))
            }
            Err(failure) => {
                unmake(self.adapter_mut(), id)?;
                Err(failure)
            }
        }
    }

    /// Destroys the object in the first argument and frees its structure, unless the adapter refuses.
    pub fn destroy<I: Id, T>(
        &mut self,
        what: &str,
        unmake: impl FnOnce(&mut Adapter, I) -> Result<T, Refusal>,
    ) -> Result<(I, T), Failure> {
        let id = self.object(0, what)?;
        let outcome = unmake(self.adapter_mut(), id)?;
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
