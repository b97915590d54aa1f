//! Making and destroying channels and ids, their options, and the device that they share.

use cvm::Fault;

use super::{Known, Pointer, events};
use crate::bind::verbs::layout::{__rdma_id, ibv_qp_init_attr, rdma_cm_id, rdma_event_channel};
use crate::bind::verbs::record::Image;
use crate::bind::verbs::verb::{Answer, Failure, Verb};
use crate::bind::verbs::{device, memory};
use crate::cm::{Handle, Phase, PortSpace};
use crate::errno::{EINVAL, ENOSYS};
use crate::os::{Awaited, Source};
use crate::verbs::{ContextId, PdId, QpType};

pub fn create_channel(verb: &mut Verb) -> Answer {
    let (descriptor, address) = open_channel(verb)?;
    verb.did("create channel", || format!("creates an event channel, with descriptor {descriptor}"));
    Ok(address)
}

fn open_channel(verb: &mut Verb) -> Result<(u32, u64), Failure> {
    verb.check_room_for(1)?;
    let address = verb.allocate(&Image::of(rdma_event_channel::LAYOUT))?;
    let descriptor = verb.context.descriptors_mut().open(Source::CmEvents);
    verb.call
        .memory_mut()
        .write(address, &Image::of(rdma_event_channel::LAYOUT).set(rdma_event_channel::fd, descriptor))?;
    verb.context.identifiers().channels.insert(descriptor, Default::default());
    verb.context.handles_mut().insert(address, Pointer::CmChannel(descriptor));
    Ok((descriptor, address))
}

pub fn destroy_channel(verb: &mut Verb) -> Answer {
    let descriptor = close_channel(verb, verb.call.arg(0)?)?;
    verb.did("destroy channel", || format!("destroys the event channel with descriptor {descriptor}"));
    Ok(0)
}

/// The kernel destroys the ids that are still on it.
fn close_channel(verb: &mut Verb, address: u64) -> Result<u32, Fault> {
    let (descriptor, origin) = (verb.channel_at(address)?, verb.context.origin(verb.call));
    let on_it = verb.context.stack.identifiers.ids.iter().filter(|(_, id)| id.channel == descriptor);
    for id in on_it.map(|(id, _)| *id).collect::<Vec<_>>() {
        verb.context.destroy_identifier(id, origin);
    }
    verb.context.identifiers().channels.remove(&descriptor);
    verb.context.close_descriptor(descriptor);
    verb.context.handles_mut().remove(address);
    verb.call.free(address).map(|()| descriptor)
}

/// The channel at `address`, or for NULL a new one.
fn channel_or_own(verb: &mut Verb, address: u64) -> Result<(u32, u64), Failure> {
    if address == 0 { open_channel(verb) } else { Ok((verb.channel_at(address)?, address)) }
}

pub fn create(verb: &mut Verb) -> Answer {
    let (given, code) = (verb.call.arg(0)?, verb.call.arg(3)?);
    let space = PortSpace::from_code(code as u32).ok_or_else(|| {
        Failure::Errno(EINVAL, format!("{code:#x} is not a port space, such as RDMA_PS_TCP"))
    })?;
    verb.check_pointer("id", verb.call.arg(1)?, 8, true)?;
    let (descriptor, channel) = channel_or_own(verb, given)?;
    let id = verb.context.identifiers().create(descriptor, space);
    let address = introduce(verb, id, channel, verb.call.raw_arg(2).unwrap_or(0))?;
    verb.learn(id, |known| known.is_synchronous = given == 0);
    verb.output(1, "id", &address.to_le_bytes())?;
    verb.did("create id", || format!("creates {id}"));
    Ok(0)
}

/// Makes the structure for an id that the kernel has.
pub(super) fn introduce(verb: &mut Verb, id: Handle, channel: u64, context: u64) -> Answer {
    let space = verb.identifier(id)?.port_space;
    let address = verb.allocate(
        &Image::of(__rdma_id::LAYOUT)
            .set(rdma_cm_id::channel, channel)
            .set(rdma_cm_id::context, context)
            .set(rdma_cm_id::ps, space as u16)
            .set(rdma_cm_id::qp_type, space.qp_type() as u32),
    )?;
    let handles = verb.context.handles_mut();
    handles.insert(address, Pointer::CmId(id));
    handles.rdma_cm.ids.insert(id, Known { address, ..Known::default() });
    Ok(address)
}

/// The peer is told at once. Then the call waits until every event of the id has been acknowledged.
pub fn destroy(verb: &mut Verb) -> Answer {
    let (id, origin) = (verb.any_id()?, verb.context.origin(verb.call));
    verb.context.destroy_identifier(id, origin);
    events::release_last(verb, id)?;
    let known = verb.known(id);
    if known.unacknowledged > 0 {
        return Err(Failure::Blocked(Awaited::CmAcknowledgements(id), "its events to be acknowledged"));
    }
    if known.is_synchronous {
        close_channel(verb, verb.member(id, rdma_cm_id::channel)?)?;
    }
    let handles = verb.context.handles_mut();
    handles.remove(known.address);
    handles.rdma_cm.ids.remove(&id);
    verb.call.free(known.address)?;
    verb.did("destroy id", || format!("destroys {id}"));
    Ok(0)
}

pub fn migrate(verb: &mut Verb) -> Answer {
    let (id, channel) = (verb.id()?, verb.call.arg(1)?);
    if channel == 0 && verb.known(id).is_synchronous {
        return Err(Failure::Errno(EINVAL, format!("{id} is already synchronous")));
    }
    events::release_last(verb, id)?;
    if verb.known(id).unacknowledged > 0 {
        return Err(Failure::Blocked(Awaited::CmAcknowledgements(id), "its events to be acknowledged"));
    }
    move_to(verb, id, channel)?;
    verb.did("migrate id", || format!("moves {id} to another event channel"));
    Ok(0)
}

/// NULL makes the id synchronous.
pub(super) fn move_to(verb: &mut Verb, id: Handle, given: u64) -> Result<(), Failure> {
    let (descriptor, channel) = channel_or_own(verb, given)?;
    verb.context.identifiers().migrate(id, descriptor);
    if verb.known(id).is_synchronous {
        close_channel(verb, verb.member(id, rdma_cm_id::channel)?)?;
    }
    verb.learn(id, |known| known.is_synchronous = given == 0);
    Ok(verb.store(id, rdma_cm_id::channel, &channel.to_le_bytes())?)
}

pub fn set_option(verb: &mut Verb) -> Answer {
    const TOS: i32 = 0;
    const REUSEADDR: i32 = 1;
    const AFONLY: i32 = 2;
    const ACK_TIMEOUT: i32 = 3;

    let (id, level, option) = (verb.id()?, verb.int(1)?, verb.int(2)?);
    let width = match (level, option) {
        (0, TOS | ACK_TIMEOUT) => 1,
        (0, REUSEADDR | AFONLY) => 4,
        (1, 1) => return Err(Fault::unmodelled("RDMA_OPTION_IB_PATH").into()),
        _ => return Err(Failure::Errno(ENOSYS, format!("level {level} has no option {option}"))),
    };
    let (pointer, length) = (verb.call.arg(3)?, verb.call.arg(4)?);
    if length != width {
        return Err(Failure::Errno(EINVAL, format!("`optlen` is {length}, and this option needs {width}")));
    }
    verb.check_pointer("optval", pointer, width, false)?;
    let value = verb.call.memory().read_uint(pointer, width as u8)?;
    let phase = verb.identifier(id)?.phase;
    let identifiers = verb.context.identifiers();
    match option {
        REUSEADDR => {
            let allowed = if value != 0 && phase != Phase::Listening { phase } else { Phase::New };
            identifiers.in_phase(id, &[allowed], "a new id")?.reuses_address = value != 0;
        }
        AFONLY => {
            identifiers
                .in_phase(id, &[Phase::New, Phase::Bound], "an id that is at most bound")?
                .is_one_family = value != 0;
        }
        TOS => verb.change(id, |id| id.traffic_class = value as u8),
        _ => verb.change(id, |id| id.ack_timeout = Some(value as u8)),
    }
    verb.did("set option", || format!("sets an option of {id} to {value}"));
    Ok(0)
}

/// The context and the default PD. They are made again if the program has destroyed them.
pub(super) fn shared_device(verb: &mut Verb) -> Result<(u64, u64), Failure> {
    let library = &verb.context.handles().rdma_cm;
    let (mut context, mut pd) = (library.context, library.pd);
    if verb.object_at::<ContextId>(context, "").is_err() {
        let device = device::only_device(verb)?;
        context = device::open_context(verb, device)?.1;
    }
    if verb.object_at::<PdId>(pd, "").is_err() {
        pd = memory::make_pd(verb, verb.object_at(context, "")?)?.1;
    }
    let library = &mut verb.context.handles_mut().rdma_cm;
    (library.context, library.pd) = (context, pd);
    Ok((context, pd))
}

pub fn get_devices(verb: &mut Verb) -> Answer {
    let (context, _) = shared_device(verb)?;
    device::list_of_one(verb, context)
}

/// What `rdma_create_qp` checks before it makes anything.
pub fn may_create_qp(verb: &mut Verb) -> Answer {
    let id = verb.id()?;
    let refuse = |reason| Err(Failure::Errno(EINVAL, reason));
    let context = verb.member(id, rdma_cm_id::verbs)?;
    if verb.member(id, rdma_cm_id::qp)? != 0 {
        return refuse(format!("{id} already has a QP"));
    }
    if context == 0 {
        return refuse(format!(
            "{id} has no device yet; it gets one with RDMA_CM_EVENT_ADDR_RESOLVED, or when bound to this host's address"
        ));
    }
    if let Some(pd) = verb.optional_object_at::<PdId>(verb.call.arg(1)?, "pd")?
        && verb.address_of(verb.adapter().context_of(pd)?) != context
    {
        return refuse(format!("{pd} is not of the context that {id} uses: allocate it on `id->verbs`"));
    }
    let qp_type = verb.input(2, "qp_init_attr", ibv_qp_init_attr::LAYOUT)?.get(ibv_qp_init_attr::qp_type)?;
    if matches!(QpType::from_code(qp_type), Some(QpType::Uc | QpType::Ud)) {
        return Err(Fault::unmodelled("rdma_cm with UC and UD QPs").into());
    }
    Ok(0)
}
