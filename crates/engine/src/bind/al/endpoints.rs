//! The CEP calls.

use cvm::{Call, Fault, Flow};

use super::{HEADER, Status};
use crate::bind::lab::from_harness;
use crate::bind::{Context, Native, Weight};
use crate::cm::{CepId, Compare, ListenError, ListenKey, ObjectId, Overlap, Request};
use crate::event::{EndpointEvent, Event};

pub(super) const NATIVES: &[Native] = &[
    Native {
        header: HEADER,
        prototype: "ib_api_status_t al_create_cep(al_obj_t *owner, uint32_t *cid)",
        handler: create,
    },
    Native {
        header: HEADER,
        prototype: "ib_api_status_t al_cep_listen(uint32_t cid, const ib_cm_listen_t *info)",
        handler: listen,
    },
    Native {
        header: HEADER,
        prototype: "ib_api_status_t al_destroy_cep(uint32_t cid, al_pfn_obj_t when_gone)",
        handler: destroy,
    },
    Native { header: HEADER, prototype: "void lab_cep_capacity(uint32_t endpoints)", handler: set_capacity },
    Native {
        header: HEADER,
        prototype: "ib_api_status_t lab_listen_status(const ib_cm_listen_t *info)",
        handler: predict,
    },
    Native {
        header: HEADER,
        prototype: "bool lab_deliver_req(uint64_t svc_id, uint64_t port_guid, const uint8_t *pdata, al_pfn_obj_t upcall)",
        handler: deliver,
    },
];

/// The phase in which a native is re-entered after an endpoint's destroy callback.
const CALLED_BACK: u64 = u64::MAX;

fn status(result: Result<(), ListenError>) -> Flow {
    Flow::Return(match result {
        Ok(()) => Status::Success,
        Err(ListenError::Exhausted) => Status::InsufficientResources,
        Err(ListenError::NoSuchEndpoint(_)) => Status::InvalidHandle,
        Err(ListenError::AlreadyListening(_)) => Status::InvalidState,
        Err(ListenError::CompareOutOfRange) => Status::InvalidParameter,
        Err(ListenError::Duplicate { .. }) => Status::InvalidSetting,
    } as u64)
}

fn failed(context: &mut Context, function: &'static str, error: ListenError) -> Flow {
    context.emit(|| Event::Endpoint(EndpointEvent::Failed { function, error }));
    status(Err(error))
}

/// Reads an `ib_cm_listen_t`.
fn read_key(call: &Call, address: u64) -> Result<ListenKey, Fault> {
    let field = |offset: u64, size| call.memory().read_uint(address.wrapping_add(offset), size);
    let (service, port) = (field(0, 8)?, field(8, 8)?);
    let compare = match field(16, 8)? {
        0 => None,
        buffer => {
            Some(Compare { offset: field(24, 1)? as u8, bytes: call.memory().read(buffer, field(25, 1)?)? })
        }
    };
    Ok(ListenKey { service, port, compare })
}

fn create(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (owner, result) = (context.object_argument(call, 0)?, call.arg(1)?);
    match context.access_layer().listens.create(owner) {
        Ok(cep) => {
            call.memory_mut().write_uint(result, 4, cep.0.into())?;
            context.emit(|| Event::Endpoint(EndpointEvent::Created { cep, owner }));
            Ok(status(Ok(())))
        }
        Err(error) => Ok(failed(context, "al_create_cep", error)),
    }
}

fn listen(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (cep, key) = (CepId(call.arg(0)? as u32), read_key(call, call.arg(1)?)?);
    let listens = &mut context.access_layer().listens;
    let nearest = listens.overlaps(&key).min_by_key(|(_, overlap)| *overlap == Overlap::OtherService);
    let result = listens.listen(cep, key.clone());
    context.emit(|| {
        Event::Endpoint(match result {
            Ok(()) => EndpointEvent::Listening { cep, key, nearest },
            Err(error) => EndpointEvent::ListenRefused { cep, key, error },
        })
    });
    Ok(status(result))
}

fn destroy(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    if call.phase() == CALLED_BACK {
        return Ok(leave_callback(call, context, status(Ok(()))));
    }
    let (cep, callback) = (CepId(call.arg(0)? as u32), call.arg(1)?);
    let gone = match context.access_layer().listens.destroy(cep) {
        Ok(gone) => gone,
        Err(error) => return Ok(failed(context, "al_destroy_cep", error)),
    };
    context.emit(|| Event::Endpoint(EndpointEvent::Destroyed { cep, deferred: gone.is_none() }));
    if gone.is_none() || callback == 0 {
        context.weight = Weight::Milestone;
    }
    match gone {
        _ if callback == 0 => Ok(status(Ok(()))),
        Some(owner) => enter_callback(call, context, cep, owner, callback),
        None => {
            context.access_layer().deferred_callbacks.insert(cep, callback);
            Ok(status(Ok(())))
        }
    }
}

fn enter_callback(
    call: &Call,
    context: &mut Context,
    cep: CepId,
    owner: ObjectId,
    function: u64,
) -> Result<Flow, Fault> {
    let layer = context.access_layer();
    layer.in_callback.insert(call.thread(), cep);
    Ok(Flow::Call { function, arguments: vec![layer.address_of(owner)?], phase: CALLED_BACK })
}

fn leave_callback(call: &Call, context: &mut Context, result: Flow) -> Flow {
    context.weight = Weight::Private;
    context.access_layer().in_callback.remove(&call.thread());
    result
}

fn set_capacity(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    context.weight = Weight::Shared;
    context.access_layer().listens.set_capacity(call.arg(0)? as u32);
    Ok(Flow::Return(0))
}

fn predict(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    context.weight = Weight::Shared;
    Ok(status(context.stack.access_layer.listens.admits(&read_key(call, call.arg(0)?)?)))
}

/// Plays the arrival of a REQ: calls up into the listen that it matches. While that runs, the phase
/// is the endpoint's number.
fn deliver(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    context.weight = Weight::Shared;
    match call.phase() {
        0 => begin_upcall(call, context),
        CALLED_BACK => Ok(leave_callback(call, context, Flow::Return(1))),
        number => {
            let cep = CepId(number as u32);
            let layer = context.access_layer();
            let Some(owner) = layer.listens.end_upcall(cep) else { return Ok(Flow::Return(1)) };
            match layer.deferred_callbacks.remove(&cep) {
                Some(callback) => enter_callback(call, context, cep, owner, callback),
                None => Ok(Flow::Return(1)),
            }
        }
    }
}

fn begin_upcall(call: &Call, context: &mut Context) -> Result<Flow, Fault> {
    let mut request = Request { service: call.arg(0)?, port: call.arg(1)?, private_data: [0; _] };
    request.private_data.copy_from_slice(&call.memory().read(call.arg(2)?, Request::PRIVATE_BYTES as u64)?);
    let found = context.access_layer().listens.begin_upcall(&request);
    context.emit(|| Event::Endpoint(EndpointEvent::Request { service: request.service, found }));
    let Some((cep, owner)) = found else { return Ok(Flow::Return(0)) };
    let arguments = vec![context.stack.access_layer.address_of(owner)?];
    Ok(Flow::Call { function: call.arg(3)?, arguments, phase: cep.0.into() })
}
