//! `cl_spinlock_t`: one word that holds its owner's thread number plus one.

use cvm::{Call, Fault, FaultKind, Flow, Wait, WaitOn};

use super::HEADER;
use crate::bind::{Context, Native};
use crate::event::Event;

pub(super) const NATIVES: &[Native] = &[
    Native { header: HEADER, prototype: "void cl_spinlock_acquire(cl_spinlock_t *lock)", handler: acquire },
    Native { header: HEADER, prototype: "void cl_spinlock_release(cl_spinlock_t *lock)", handler: release },
];

fn owner_word(call: &Call) -> u64 {
    u64::from(call.thread().0) + 1
}

fn acquire(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (address, owner) = (call.arg(0)?, owner_word(call));
    if call.memory().read_uint(address, 4)? != 0 {
        let wait = Wait { on: WaitOn::Lock { address }, timeout: None, reason: "a spin lock" };
        return Ok(Flow::Wait { wait, phase: 0 });
    }
    call.memory_mut().write_uint(address, 4, owner)?;
    context.emit(|| Event::Lock { acquired: true });
    Ok(Flow::Return(0))
}

fn release(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let address = call.arg(0)?;
    if call.memory().read_uint(address, 4)? != owner_word(call) {
        return Err(Fault::new(
            FaultKind::Assertion,
            "a spin lock is released by a thread that does not hold it",
        ));
    }
    call.memory_mut().write_uint(address, 4, 0)?;
    context.emit(|| Event::Lock { acquired: false });
    Ok(Flow::Return(0))
}
