//! The `al_obj` calls, and the worker that frees objects.

use cvm::{Call, Fault, FaultKind, Flow, Memory};

use super::{Binding, HEADER, Status};
use crate::bind::{Context, Native, Weight};
use crate::cm::{Change, Destruction, Misuse, ObjectKind, Objects, Stage};
use crate::event::{Cause, Event};
use crate::violation::ViolationKind;

pub(super) const NATIVES: &[Native] = &[
    Native {
        header: HEADER,
        prototype: "void construct_al_obj(al_obj_t *obj, al_obj_type_t type)",
        handler: construct,
    },
    Native {
        header: HEADER,
        prototype: "void init_al_obj(al_obj_t *obj, al_pfn_obj_t destroying)",
        handler: init,
    },
    Native {
        header: HEADER,
        prototype: "ib_api_status_t attach_al_obj(al_obj_t *parent, al_obj_t *child)",
        handler: attach,
    },
    Native { header: HEADER, prototype: "void ref_al_obj(al_obj_t *obj)", handler: acquire },
    Native { header: HEADER, prototype: "void deref_al_obj(al_obj_t *obj)", handler: release },
    Native { header: HEADER, prototype: "void destroy_al_obj(al_obj_t *obj)", handler: destroy },
];

/// In the order of `al_obj_type_t`.
const KINDS: [ObjectKind; 4] = [ObjectKind::Instance, ObjectKind::Listen, ObjectKind::Cq, ObjectKind::Qp];

impl Context<'_> {
    /// Runs an operation of the model, and turns what it reports into events and faults.
    fn on_objects<T>(
        &mut self,
        call: Option<&Call>,
        operation: impl FnOnce(&mut Objects, &mut dyn FnMut(Change)) -> Result<T, Misuse>,
    ) -> Result<T, Fault> {
        self.weight = Weight::Milestone;
        let layer = &mut *self.stack.access_layer;
        let cause = Cause {
            call: call.map(|call| (call.thread(), call.span())),
            endpoint: call.and_then(|call| layer.in_callback.get(&call.thread()).copied()),
        };
        let sink = &mut *self.sink;
        let result = operation(&mut layer.objects, &mut |change| {
            if sink.listening() {
                sink.event(Event::Object { change, cause });
            }
        });
        result.map_err(|misuse| {
            self.emit(|| Event::Misuse { misuse, cause });
            let is_freed = matches!(misuse, Misuse::Freed(_));
            let kind = if is_freed { ViolationKind::Memory } else { ViolationKind::References };
            self.violation(kind, misuse.to_string())
        })
    }

    /// One turn of the worker: frees the next unreferenced object, and the heap block it is in.
    pub(crate) fn free_next_object(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        let layer = self.access_layer();
        let binding = layer.objects.next_to_free().and_then(|object| layer.bindings.remove(&object));
        if let Some(Binding { address, constructed_at, .. }) = binding {
            memory.free(memory.block_start(address).unwrap_or(address), constructed_at)?;
        }
        self.on_objects(None, Objects::free_next)
    }
}

fn construct(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (address, code) = (call.arg(0)?, call.arg(1)?);
    call.memory_mut().write_uint(address, 4, code)?;
    let refuse = |message: &str| Err(Fault::new(FaultKind::Assertion, message));
    let Some(kind) = usize::try_from(code).ok().and_then(|code| KINDS.get(code)) else {
        return refuse("`construct_al_obj` is given a type that is no `al_obj_type_t`");
    };
    if call.memory().block_start(address).is_none() {
        return refuse("an `al_obj_t` must be on the heap, because a worker frees it");
    }
    if context.object_argument(call, 0).is_ok() {
        return refuse("this `al_obj_t` has been constructed already");
    }
    let object = context.on_objects(Some(call), |objects, log| Ok(objects.construct(*kind, log)))?;
    context.access_layer().bindings.insert(object, Binding { address, hook: 0, constructed_at: call.span() });
    Ok(Flow::Return(0))
}

fn init(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (object, hook) = (context.object_argument(call, 0)?, call.arg(1)?);
    context.access_layer().bindings.entry(object).and_modify(|binding| binding.hook = hook);
    context.on_objects(Some(call), |objects, log| objects.init(object, log))?;
    Ok(Flow::Return(0))
}

fn attach(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (parent, child) = (context.object_argument(call, 0)?, context.object_argument(call, 1)?);
    let attached = context.on_objects(Some(call), |objects, log| objects.attach(parent, child, log))?;
    Ok(Flow::Return(if attached { Status::Success } else { Status::InvalidState } as u64))
}

fn acquire(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let object = context.object_argument(call, 0)?;
    context.on_objects(Some(call), |objects, log| objects.acquire(object, log))?;
    Ok(Flow::Return(0))
}

fn release(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let object = context.object_argument(call, 0)?;
    context.on_objects(Some(call), |objects, log| objects.release(object, log))?;
    Ok(Flow::Return(0))
}

fn destroy(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    const RESUMED: u64 = 1;
    let thread = call.thread();
    let mut stack = context.access_layer().destructions.remove(&thread).unwrap_or_default();
    if call.phase() != RESUMED {
        stack.push(Destruction::new(context.object_argument(call, 0)?));
    }
    let Some(destruction) = stack.last_mut() else { return Ok(Flow::Return(0)) };
    let stage = context.on_objects(Some(call), |objects, log| destruction.advance(objects, log))?;
    let layer = context.access_layer();
    let flow = match stage {
        Stage::Finished => {
            stack.pop();
            Flow::Return(0)
        }
        Stage::Hook(object) => match layer.bindings.get(&object) {
            Some(&Binding { address, hook, .. }) if hook != 0 => {
                Flow::Call { function: hook, arguments: vec![address], phase: RESUMED }
            }
            _ => Flow::Again { phase: RESUMED },
        },
        Stage::Unfinished => Flow::Again { phase: RESUMED },
    };
    if !stack.is_empty() {
        layer.destructions.insert(thread, stack);
    }
    Ok(flow)
}
