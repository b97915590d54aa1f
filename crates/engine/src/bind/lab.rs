//! `lab/harness.h`: how a lesson's harness takes inputs and reports results.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use cvm::{Call, Fault, FaultKind, FileId, Flow, ThreadId};

use super::{Context, Native, Weight};
use crate::event::Event;
use crate::verbs::SendFlags;
use crate::violation::ViolationKind;

const HEADER: &str = "lab/harness.h";

pub(super) const NATIVES: &[Native] = &[
    Native { header: HEADER, prototype: "uint64_t lab_input(const char *name)", handler: input },
    Native { header: HEADER, prototype: "void lab_begin(void)", handler: begin },
    Native { header: HEADER, prototype: "int lab_host(void)", handler: host },
    Native { header: HEADER, prototype: "void lab_child_interface(uint16_t pkey)", handler: child_interface },
    Native { header: HEADER, prototype: "void lab_settle(void)", handler: settle },
    Native { header: HEADER, prototype: "void lab_require_objects(uint32_t most)", handler: require_objects },
    Native { header: HEADER, prototype: "void lab_done(void)", handler: done },
    Native {
        header: HEADER,
        prototype: "void lab_require(bool holds, const char *format, ...)",
        handler: require,
    },
    Native { header: HEADER, prototype: "void lab_fail(const char *format, ...)", handler: fail },
    Native {
        header: HEADER,
        prototype: "uint64_t lab_largest_allocation(void)",
        handler: largest_allocation,
    },
    Native { header: HEADER, prototype: "bool lab_completion_is_due(void)", handler: completion_is_due },
];

/// A value for each of a lesson's inputs, by name.
pub(crate) type InputValues = Rc<[(Rc<str>, u64)]>;

/// How far a lesson's harness has got.
#[derive(Clone, Default)]
pub(crate) struct Harness {
    /// The learner's file. `None` outside a lesson.
    pub editable: Option<FileId>,
    /// While this is `None`, asking for an input pauses the run, so that all cases share what came before.
    pub inputs: Option<InputValues>,
    pub wants_inputs: bool,
    pub begun: bool,
    pub done: bool,
    /// A thread that waits until the stack's worker has nothing left to do.
    pub settling: Option<ThreadId>,
}

impl Hash for Harness {
    /// The rest is the same throughout a search.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.begun, self.done, self.settling).hash(state);
    }
}

/// Admits a call that only a harness may make, so that the learner's code cannot grade itself.
pub(super) fn from_harness<'a>(call: &Call, context: &'a mut Context) -> Result<&'a mut Harness, Fault> {
    context.weight = Weight::Private;
    match context.stack.harness.editable {
        None => {
            Err(Fault::new(FaultKind::Unmodelled, "the lab does not model harness calls outside a lesson"))
        }
        Some(file) if file == call.span().file => {
            let message =
                "this function belongs to the lesson's harness, and the code under test may not call it";
            Err(context.violation(ViolationKind::Requirement, message.into()))
        }
        Some(_) => Ok(&mut context.stack.harness),
    }
}

fn input(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let harness = from_harness(call, context)?;
    let Some(inputs) = &harness.inputs else {
        harness.wants_inputs = true;
        return Ok(Flow::Again { phase: 0 });
    };
    let name = call.memory().read_string(call.arg(0)?)?;
    let name = String::from_utf8_lossy(&name);
    inputs.iter().find(|(known, _)| **known == *name).map(|(_, value)| Flow::Return(*value)).ok_or_else(
        || {
            Fault::new(
                FaultKind::Unmodelled,
                format!("the harness asks for the input `{name}`, which lesson.toml lacks"),
            )
        },
    )
}

fn begin(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?.begun = true;
    Ok(Flow::Return(0))
}

fn host(_: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    context.weight = Weight::Private;
    Ok(Flow::Return(context.host as u64))
}

fn child_interface(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    context.weight = Weight::Shared;
    context.adapter_mut().port.child_pkey = Some(call.arg(0)? as u16);
    Ok(Flow::Return(0))
}

fn settle(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let is_busy = context.stack.is_unsettled(context.fabric, context.host);
    from_harness(call, context)?.settling = is_busy.then(|| call.thread());
    if !is_busy {
        return Ok(Flow::Return(0));
    }
    context.emit(|| Event::Waits { reason: "the worker" });
    Ok(Flow::Again { phase: 0 })
}

fn done(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?.done = true;
    Ok(Flow::Return(0))
}

fn require(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    if call.arg(0)? != 0 {
        return Ok(Flow::Return(0));
    }
    let message = String::from_utf8_lossy(&call.format(1)?).into_owned();
    Err(context.violation(ViolationKind::Requirement, message))
}

/// Any file may call it, since failing cannot pass for a fix.
fn fail(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let message = String::from_utf8_lossy(&call.format(0)?).into_owned();
    Err(context.violation(ViolationKind::Requirement, message))
}

/// Finds a leak early, before closing a parent would sweep it up.
fn require_objects(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    context.weight = Weight::Shared;
    let objects = &context.stack.access_layer.objects;
    let has_surplus = objects.live().count() as u64 > call.arg(0)?;
    let Some((object, count)) = objects.live().next_back().filter(|_| has_surplus) else {
        return Ok(Flow::Return(0));
    };
    let message =
        format!("{object} should be gone by now, but its count is still {count}, so it is not freed");
    let mut fault = context.violation(ViolationKind::Leak, message);
    fault.span = context.stack.access_layer.constructed_at(object);
    Err(fault)
}

fn largest_allocation(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    Ok(Flow::Return(call.memory().largest_request()))
}

/// Whether the request has finished makes no difference, so this is not a shared operation and adds no step.
fn completion_is_due(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    let is_due = context.adapter().qps.iter().any(|(_, qp)| {
        let requester = &qp.requester;
        requester.occupied > requester.queue.len() as u32 + requester.unreported
            || requester
                .queue
                .iter()
                .any(|wqe| qp.init.sq_sig_all || wqe.request.flags.contains(SendFlags::SIGNALED))
    });
    Ok(Flow::Return(is_due.into()))
}
