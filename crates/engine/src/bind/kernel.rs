//! `lab/kernel.h`: threads that have a CPU and a context, and the locks that tell those apart.
//!
//! A softirq may interrupt the thread on its CPU, unless that has turned softirqs off, and then runs to its end.
//! Nothing else is preempted.

use std::collections::BTreeMap;
use std::rc::Rc;

use cvm::{Call, Fault, Flow, ThreadId, Wait, WaitOn};

use super::{Context, Native, Weight};
use crate::aside::Aside;
use crate::violation::ViolationKind;

/// `NR_CPUS`
pub(super) const CPUS: u32 = 8;

const fn native(
    prototype: &'static str,
    handler: fn(&mut Call, &mut Context) -> Result<Flow, Fault>,
) -> Native {
    Native { header: "lab/kernel.h", prototype, handler }
}

pub(super) const NATIVES: &[Native] = &[
    native("void spin_lock(spinlock_t *lock)", |call, context| acquire(call, context, Lock::Spin)),
    native("void spin_unlock(spinlock_t *lock)", |call, context| release(call, context, Lock::Spin)),
    native("void spin_lock_bh(spinlock_t *lock)", |call, context| acquire(call, context, Lock::Masking)),
    native("void spin_unlock_bh(spinlock_t *lock)", |call, context| release(call, context, Lock::Masking)),
    native("void spin_lock_irq(spinlock_t *lock)", |call, context| acquire(call, context, Lock::Masking)),
    native("void spin_unlock_irq(spinlock_t *lock)", |call, context| release(call, context, Lock::Masking)),
    native("void mutex_lock(struct mutex *lock)", |call, context| acquire(call, context, Lock::Mutex)),
    native("void mutex_unlock(struct mutex *lock)", |call, context| release(call, context, Lock::Mutex)),
    native("int spin_trylock(spinlock_t *lock)", try_lock),
    native("void local_bh_disable(void)", mask),
    native("void local_bh_enable(void)", unmask),
    native("void local_irq_disable(void)", mask),
    native("void local_irq_enable(void)", unmask),
    native("void might_sleep(void)", |call, context| {
        context.weight = Weight::Private;
        context.admit_sleep(call).map(|()| Flow::Return(0))
    }),
    native("int smp_processor_id(void)", |call, context| ask(call, context, |own| own.cpu.unwrap_or(0))),
    native("int in_serving_softirq(void)", |call, context| ask(call, context, |own| own.is_softirq.into())),
    native("int in_softirq(void)", |call, context| {
        ask(call, context, |own| (own.is_softirq || own.masks > 0).into())
    }),
];

#[derive(Clone, Default, Hash)]
pub(crate) struct Kernel {
    pub threads: BTreeMap<ThreadId, KernelThread>,
}

#[derive(Clone, Default, Hash)]
pub(crate) struct KernelThread {
    pub name: Aside<Option<Rc<str>>>,
    /// `None` for a thread of the program's own, which nothing interrupts.
    pub cpu: Option<u32>,
    pub is_softirq: bool,
    /// Whether it has begun a piece of work.
    pub is_working: bool,
    /// How many times over it has turned softirqs off.
    pub masks: u32,
    spin_locks: u32,
}

impl KernelThread {
    pub fn new(name: &str, cpu: u32, is_softirq: bool) -> Self {
        Self { name: Aside(Some(name.into())), cpu: Some(cpu), is_softirq, ..Self::default() }
    }
}

impl Kernel {
    /// The thread that keeps `thread` off its CPU.
    pub fn rival_of(&self, thread: ThreadId) -> Option<ThreadId> {
        let own = self.threads.get(&thread).filter(|own| own.cpu.is_some())?;
        let excludes = |other: &KernelThread| match own.is_softirq {
            true => !own.is_working && other.masks > 0,
            false => other.is_softirq && other.is_working,
        };
        let mut neighbours = self.threads.iter().filter(|(id, other)| **id != thread && other.cpu == own.cpu);
        neighbours.find(|(_, other)| excludes(other)).map(|(id, _)| *id)
    }

    pub fn is_working(&self) -> bool {
        self.threads.values().any(|thread| thread.is_working)
    }
}

impl Context<'_> {
    pub(super) fn kernel_thread(&mut self, thread: ThreadId) -> &mut KernelThread {
        self.stack.kernel.threads.entry(thread).or_default()
    }

    fn admit_sleep(&mut self, call: &Call) -> Result<(), Fault> {
        let place = match self.stack.kernel.threads.get(&call.thread()) {
            Some(own) if own.is_softirq => "in a softirq",
            Some(own) if own.spin_locks > 0 => "under a spin lock",
            Some(own) if own.masks > 0 => "with softirqs off",
            _ => return Ok(()),
        };
        Err(self.violation(
            ViolationKind::Assertion,
            format!("this call may sleep, which is not allowed {place}"),
        ))
    }

    /// Checks that a driver's function has left its thread as it found it.
    pub(super) fn admit_return(&mut self, call: &Call, function: u64) -> Result<(), Fault> {
        let debt = match self.stack.kernel.threads.get(&call.thread()) {
            Some(own) if own.spin_locks > 0 => "a spin lock still held",
            Some(own) if own.masks > 0 => "softirqs still off",
            _ => return Ok(()),
        };
        let name = call.program().function_name(function).unwrap_or_default();
        let mut fault = self.violation(ViolationKind::Assertion, format!("`{name}` returns with {debt}"));
        fault.span = call.program().function_span(function);
        Err(fault)
    }

    fn unmask(&mut self, call: &Call) -> Result<(), Fault> {
        let masks = &mut self.kernel_thread(call.thread()).masks;
        let Some(left) = masks.checked_sub(1) else {
            let message = "softirqs are turned on by a thread that has not turned them off";
            return Err(self.violation(ViolationKind::Assertion, message.into()));
        };
        *masks = left;
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Lock {
    Spin,
    /// A spin lock that is held with softirqs off.
    Masking,
    Mutex,
}

impl Lock {
    fn noun(self) -> &'static str {
        if self == Lock::Mutex { "a mutex" } else { "a spin lock" }
    }
}

/// A lock is one word, which holds its owner's number plus one.
fn take(call: &mut Call, context: &mut Context, lock: Lock) -> Result<bool, Fault> {
    let (address, thread) = (call.arg(0)?, call.thread());
    if call.memory().read_uint(address, 4)? != 0 {
        return Ok(false);
    }
    call.memory_mut().write_uint(address, 4, u64::from(thread.0) + 1)?;
    context.kernel_thread(thread).spin_locks += u32::from(lock != Lock::Mutex);
    let first = if lock == Lock::Masking { "turns softirqs off on its CPU, and " } else { "" };
    context.tell(|| ("lock".into(), format!("{first}takes {}", lock.noun())));
    Ok(true)
}

fn acquire(call: &mut Call, context: &mut Context, lock: Lock) -> Result<Flow, Fault> {
    match lock {
        Lock::Mutex => context.admit_sleep(call)?,
        Lock::Masking if call.phase() == 0 => context.kernel_thread(call.thread()).masks += 1,
        _ => {}
    }
    if take(call, context, lock)? {
        return Ok(Flow::Return(0));
    }
    let doing = if lock == Lock::Mutex { "sleeps" } else { "spins" };
    context.tell(|| (doing.into(), format!("finds {} taken, and {doing} until it is free", lock.noun())));
    let wait = Wait { on: WaitOn::Lock { address: call.arg(0)? }, timeout: None, reason: lock.noun() };
    Ok(Flow::Wait { wait, phase: 1 })
}

fn try_lock(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let is_taken = take(call, context, Lock::Spin)?;
    if !is_taken {
        context.found_nothing(|| "finds the spin lock taken".into());
    }
    Ok(Flow::Return(is_taken.into()))
}

fn release(call: &mut Call, context: &mut Context, lock: Lock) -> Result<Flow, Fault> {
    let (address, thread) = (call.arg(0)?, call.thread());
    if call.memory().read_uint(address, 4)? != u64::from(thread.0) + 1 {
        let message = format!("{} is released by a thread that does not hold it", lock.noun());
        return Err(context.violation(ViolationKind::Assertion, message));
    }
    call.memory_mut().write_uint(address, 4, 0)?;
    let held = &mut context.kernel_thread(thread).spin_locks;
    *held = held.saturating_sub((lock != Lock::Mutex).into());
    if lock == Lock::Masking {
        context.unmask(call)?;
    }
    let then = if lock == Lock::Masking { ", and turns softirqs on again" } else { "" };
    context.tell(|| ("unlock".into(), format!("releases {}{then}", lock.noun())));
    Ok(Flow::Return(0))
}

fn mask(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    context.kernel_thread(call.thread()).masks += 1;
    context.tell(|| ("softirqs off".into(), "turns softirqs off on its own CPU".into()));
    Ok(Flow::Return(0))
}

fn unmask(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    context.unmask(call)?;
    context.tell(|| ("softirqs on".into(), "turns softirqs on again".into()));
    Ok(Flow::Return(0))
}

fn ask(call: &Call, context: &mut Context, answer: fn(&KernelThread) -> u32) -> Result<Flow, Fault> {
    context.weight = Weight::Private;
    Ok(Flow::Return(context.stack.kernel.threads.get(&call.thread()).map_or(0, answer).into()))
}
