//! The system calls that are not about RDMA: descriptors, files, sockets and names.

mod address;
mod descriptors;
mod files;
mod names;
mod signals;
mod sockets;
mod transfer;
mod waiting;

use cvm::{Call, Fault, FaultKind, Flow, Obstacle, SystemCall};

pub(super) use address::encode as encode_address;

use super::{Context, Native};
use crate::errno::{EAGAIN, EBADF, EMFILE};
use crate::os::{Awaited, Descriptor, Names, Ready, Source, System};

/// Declares each function with its body. One that fails returns -1.
macro_rules! system_calls {
    ($($header:literal { $($prototype:literal => $body:expr;)* })*) => {
        &[$($(crate::bind::Native {
            header: $header,
            prototype: $prototype,
            handler: |call, context| super::enter(call, context, $body),
        },)*)*]
    };
}
use system_calls;

pub(super) const TABLES: [&[Native]; 7] = [
    descriptors::NATIVES,
    files::NATIVES,
    names::NATIVES,
    signals::NATIVES,
    sockets::NATIVES,
    transfer::NATIVES,
    waiting::NATIVES,
];

const O_NONBLOCK: i32 = 0o4000;
const O_CLOEXEC: i32 = 0o2_000_000;

type Answer = Result<u64, Obstacle>;

/// One system call in progress.
struct Kernel<'a, 'call, 'context> {
    call: &'a mut Call<'call>,
    context: &'a mut Context<'context>,
}

fn enter(call: &mut Call, context: &mut Context, body: fn(&mut Kernel) -> Answer) -> Result<Flow, Fault> {
    if !call.timed_out() && context.yields_before_system_call() {
        return Ok(Flow::Again { phase: call.phase() });
    }
    body(&mut Kernel { call, context })
        .map_or_else(|obstacle| obstacle.into_flow(call, -1), |value| Ok(Flow::Return(value)))
}

/// Serves the C library's streams.
pub(crate) fn system_call(call: &mut Call, context: &mut Context, request: SystemCall) -> Answer {
    let mut kernel = Kernel { call, context };
    match request {
        SystemCall::Open { path, flags } => files::open(&mut kernel, path, flags),
        SystemCall::Close { descriptor } => descriptors::close(&mut kernel, descriptor as u32),
        SystemCall::Seek { descriptor, offset, whence } => {
            files::seek(&mut kernel, descriptor as u32, offset, whence)
        }
        SystemCall::Read { descriptor, most, into } => {
            *into = transfer::read(&mut kernel, descriptor as u32, most, 0)?;
            Ok(into.len() as u64)
        }
        SystemCall::Write { descriptor, bytes } => transfer::write(&mut kernel, descriptor as u32, bytes, 0),
    }
}

fn fail<T>(errno: i32) -> Result<T, Obstacle> {
    Err(Obstacle::Errno(errno))
}

fn unmodelled<T>(what: impl std::fmt::Display) -> Result<T, Obstacle> {
    Err(Fault::unmodelled(what).into())
}

fn past_limit<T>(what: String) -> Result<T, Obstacle> {
    Err(Fault::new(FaultKind::Limit, format!("{what}, the lab's limit")).into())
}

impl Kernel<'_, '_, '_> {
    fn arg(&self, index: usize) -> Result<u64, Fault> {
        self.call.arg(index)
    }

    fn int(&self, index: usize) -> Result<i32, Fault> {
        Ok(self.arg(index)? as i32)
    }

    /// The number of a descriptor.
    fn number(&self, index: usize) -> Result<u32, Fault> {
        Ok(self.arg(index)? as u32)
    }

    fn text(&self, index: usize) -> Result<String, Fault> {
        Ok(String::from_utf8_lossy(&self.call.memory().read_string(self.arg(index)?)?).into_owned())
    }

    /// The field of `size` bytes at `offset` in a structure.
    fn get(&self, structure: u64, offset: u64, size: u8) -> Result<u64, Fault> {
        self.call.memory().read_uint(structure.saturating_add(offset), size)
    }

    /// Stores a result, and succeeds.
    fn put(&mut self, address: u64, bytes: &[u8]) -> Answer {
        self.call.memory_mut().write(address, bytes)?;
        Ok(0)
    }

    fn system(&self) -> &System {
        &self.context.stack.system
    }

    fn system_mut(&mut self) -> &mut System {
        &mut self.context.stack.system
    }

    fn names(&self) -> Names<'_> {
        self.context.names()
    }

    fn descriptor(&self, number: u32) -> Result<Descriptor, Obstacle> {
        self.context.stack.descriptors.get(number).copied().ok_or(Obstacle::Errno(EBADF))
    }

    fn check_room_for(&mut self, descriptors: usize) -> Result<(), Obstacle> {
        self.context.stack.descriptors.check_room_for(descriptors).or_else(|why| self.refuse(EMFILE, why))
    }

    /// Makes a descriptor, for which there must be room.
    fn install(&mut self, source: Source, flags: i32) -> u64 {
        let descriptors = self.context.descriptors_mut();
        let number = descriptors.open(source);
        descriptors.set_nonblocking(number, flags & O_NONBLOCK != 0);
        if let Some(descriptor) = descriptors.get_mut(number) {
            descriptor.closes_on_exec = flags & O_CLOEXEC != 0;
        }
        number.into()
    }

    fn note(&mut self, message: String) {
        self.context.explain(self.context.origin(self.call), || message);
    }

    /// Fails, and says why.
    fn refuse<T>(&mut self, errno: i32, reason: impl AsRef<str>) -> Result<T, Obstacle> {
        self.context.refused(self.call, self.call.name(), errno, || reason.as_ref().into());
        fail(errno)
    }

    /// Blocks the caller until a descriptor is ready, or gives EAGAIN if it may not wait any longer.
    fn wait_for(
        &mut self,
        number: u32,
        wanted: Ready,
        reason: &'static str,
        patience: Option<u64>,
    ) -> Obstacle {
        if self.descriptor(number).is_ok_and(|descriptor| descriptor.is_nonblocking) || patience == Some(0) {
            self.context.found_nothing(|| format!("would have to wait for {reason}, and gets EAGAIN"));
        } else if !self.call.timed_out() {
            let awaited = Awaited::Ready(vec![(number, wanted | Ready::ERROR | Ready::HUNG_UP)]);
            return Obstacle::Flow(self.context.block(self.call, awaited, reason, patience));
        }
        Obstacle::Errno(EAGAIN)
    }
}
