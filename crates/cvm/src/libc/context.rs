//! What a handler works with.

use super::{Library, MAX_TEXT_BYTES, Outcome, signed, text_limit};
use crate::fault::Fault;
use crate::host::{Call, Event, Host, NoteKind, Obstacle, SystemCall};
use crate::memory::Memory;

pub(super) struct Context<'a, 'call> {
    pub call: &'a mut Call<'call>,
    pub state: &'a mut Library,
    pub host: &'a mut dyn Host,
}

impl Context<'_, '_> {
    pub(super) fn arg(&self, index: usize) -> Result<u64, Fault> {
        self.call.arg(index)
    }

    /// The first `N` arguments.
    pub(super) fn args<const N: usize>(&self) -> Result<[u64; N], Fault> {
        let mut values = [0; N];
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.arg(index)?;
        }
        Ok(values)
    }

    pub(super) fn int(&self, index: usize) -> Result<i32, Fault> {
        Ok(self.arg(index)? as i32)
    }

    pub(super) fn double(&self, index: usize) -> Result<f64, Fault> {
        Ok(f64::from_bits(self.arg(index)?))
    }

    /// The string that an argument points to.
    pub(super) fn string(&self, index: usize) -> Result<Vec<u8>, Fault> {
        read_text(self.memory(), self.arg(index)?, u64::MAX)
    }

    pub(super) fn thread(&self) -> u32 {
        self.call.thread().0
    }

    pub(super) fn memory(&self) -> &Memory {
        self.call.memory()
    }

    pub(super) fn memory_mut(&mut self) -> &mut Memory {
        self.call.memory_mut()
    }

    pub(super) fn get32(&self, address: u64) -> Result<u32, Fault> {
        Ok(self.memory().read_uint(address, 4)? as u32)
    }

    pub(super) fn get64(&self, address: u64) -> Result<u64, Fault> {
        self.memory().read_uint(address, 8)
    }

    pub(super) fn set32(&mut self, address: u64, value: u32) -> Result<(), Fault> {
        self.memory_mut().write_uint(address, 4, value.into())
    }

    pub(super) fn set64(&mut self, address: u64, value: u64) -> Result<(), Fault> {
        self.memory_mut().write_uint(address, 8, value)
    }

    /// Stores a result that the caller may decline by passing NULL.
    pub(super) fn set64_if_wanted(&mut self, address: u64, value: u64) -> Result<(), Fault> {
        if address == 0 { Ok(()) } else { self.set64(address, value) }
    }

    /// Writes `text` and a terminator.
    pub(super) fn write_string(&mut self, address: u64, text: &[u8]) -> Result<(), Fault> {
        let length = text.len() as u64;
        self.memory().check(address, length + 1, true)?;
        self.memory_mut().write(address, text)?;
        self.memory_mut().write_uint(address + length, 1, 0)
    }

    pub(super) fn system_call(&mut self, request: SystemCall<'_>) -> Result<u64, Obstacle> {
        self.host.system_call(self.call, request)
    }

    /// A copy of bytes that are to be written out.
    pub(super) fn bytes(&self, address: u64, length: u64) -> Result<Vec<u8>, Fault> {
        self.memory().check(address, length, false)?;
        if length > MAX_TEXT_BYTES { Err(text_limit()) } else { self.memory().read(address, length) }
    }

    /// Sets `errno` and returns -1.
    pub(super) fn fail(&mut self, error: i32) -> Outcome {
        self.call.set_errno(error);
        signed(-1)
    }

    /// A buffer that the library owns, made on first use.
    pub(super) fn static_buffer(&mut self, name: &str, size: u64) -> Result<u64, Fault> {
        self.call.static_buffer(name, size)
    }

    /// A read-only copy of `text`, made on first use.
    pub(super) fn static_string(&mut self, text: &str) -> Result<u64, Fault> {
        let address = self.call.static_object(text, text.len() as u64 + 1, true)?;
        self.memory_mut().initialise(address, text.as_bytes())?;
        Ok(address)
    }

    /// Warns of something that a real library lets pass, once for each call site.
    pub(super) fn note(&mut self, message: String) {
        let span = self.call.span();
        if self.state.noted.insert(span) {
            self.host.event(Event::Note { kind: NoteKind::Other, message, span });
        }
    }

    /// The thread whose `pthread_t` is the first argument.
    pub(super) fn named_thread(&self) -> Result<Option<crate::ThreadId>, Fault> {
        let number = self.arg(0)?.wrapping_sub(1);
        Ok((number < self.call.thread_count().into()).then_some(crate::ThreadId(number as u32)))
    }
}

/// Up to `most` bytes of the string at `address`.
pub(super) fn read_text(memory: &Memory, address: u64, most: u64) -> Result<Vec<u8>, Fault> {
    match memory.string_length(address, most)? {
        length if length > MAX_TEXT_BYTES => Err(text_limit()),
        length => memory.read(address, length),
    }
}

/// The address of a member. It wraps, since a wild pointer is for the access to report.
pub(super) fn member(object: u64, offset: u64) -> u64 {
    object.wrapping_add(offset)
}
