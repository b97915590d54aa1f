//! Finding, opening and describing the device.

use cvm::{Fault, FaultKind};

use super::handles::Handle;
use super::layout::{
    ibv_context, ibv_device, ibv_device_attr, ibv_device_attr_ex, ibv_query_device_ex_input,
};
use super::record::Image;
use super::verb::{Answer, Failure, Verb, only_zero};
use crate::os::Source;
use crate::verbs::{Adapter, ContextId};

const IBV_NODE_CA: u32 = 1;
const IBV_ATOMIC_HCA: u32 = 1;
const MELLANOX: u32 = 0x02c9;
/// `BAD_PKEY_CNTR`, `BAD_QKEY_CNTR`, `PORT_ACTIVE_EVENT`, `SYS_IMAGE_GUID`, `RC_RNR_NAK_GEN`
/// and `SRQ_RESIZE`. Optional
/// features that the lab lacks are not advertised.
const DEVICE_CAP_FLAGS: u32 = 0x3c06;

pub(super) fn get_list(verb: &mut Verb) -> Answer {
    let device = only_device(verb)?;
    list_of_one(verb, device)
}

pub(super) fn only_device(verb: &mut Verb) -> Answer {
    let name = verb.adapter().limits().name;
    let device = match verb.context.handles().device {
        Some(device) => device,
        None => verb.allocate(
            &Image::of(ibv_device::LAYOUT)
                .set(ibv_device::node_type, IBV_NODE_CA)
                .set_bytes(ibv_device::name, name.as_bytes())
                .set_bytes(ibv_device::dev_name, b"uverbs0")
                .set_bytes(ibv_device::dev_path, b"/sys/class/infiniband_verbs/uverbs0")
                .set_bytes(ibv_device::ibdev_path, format!("/sys/class/infiniband/{name}").as_bytes()),
        )?,
    };
    verb.context.handles_mut().device = Some(device);
    Ok(device)
}

/// A list that ends in NULL. Its length goes to the first argument.
pub(super) fn list_of_one(verb: &mut Verb, entry: u64) -> Answer {
    let name = verb.adapter().limits().name;
    if verb.call.arg(0)? != 0 {
        verb.output(0, "num_devices", &1u32.to_le_bytes())?;
    }
    let list = verb.allocate([entry, 0].map(u64::to_le_bytes).as_flattened())?;
    verb.context.handles_mut().insert(list, Handle::DeviceList);
    verb.did("list devices", || format!("finds one device, `{name}`"));
    Ok(list)
}

pub(super) fn free_list(verb: &mut Verb) -> Answer {
    let list = verb.call.arg(0)?;
    verb.check_pointer("list", list, 1, false)?;
    if verb.context.handles().get(list) != Some(Handle::DeviceList) {
        return Err(verb
            .fault(FaultKind::Memory, "`list` is not a list of devices that the library made".into())
            .into());
    }
    verb.context.handles_mut().remove(list);
    verb.call.free(list)?;
    verb.did("free list", || "frees the list of devices".into());
    Ok(0)
}

fn device_argument(verb: &Verb) -> Result<u64, Fault> {
    let device = verb.call.arg(0)?;
    verb.check_pointer("device", device, 1, false)?;
    if verb.context.handles().device != Some(device) {
        return Err(verb.fault(FaultKind::Memory, "`device` is not an entry of the device list".into()));
    }
    Ok(device)
}

pub(super) fn name(verb: &mut Verb) -> Answer {
    Ok(device_argument(verb)? + u64::from(ibv_device::name.offset))
}

pub(super) fn guid(verb: &mut Verb) -> Answer {
    device_argument(verb)?;
    Ok(verb.adapter().guid().swap_bytes())
}

pub(super) fn index(verb: &mut Verb) -> Answer {
    device_argument(verb)?;
    Ok(0)
}

/// Today's kernels need no preparation for `fork`.
pub(super) fn fork_init(_: &mut Verb) -> Answer {
    Ok(0)
}

pub(super) fn open(verb: &mut Verb) -> Answer {
    let (context, address) = open_context(verb, device_argument(verb)?)?;
    let name = verb.adapter().limits().name;
    verb.did("open device", || format!("opens `{name}` as {context}"));
    Ok(address)
}

pub(super) fn open_context(verb: &mut Verb, device: u64) -> Result<(ContextId, u64), Failure> {
    verb.check_room_for(2)?;
    let (context, address) = verb.create(ibv_context::LAYOUT, Adapter::open_device, |adapter, id| {
        adapter.close_device(id).map(drop)
    })?;
    let limits = verb.adapter().limits();
    let descriptors = verb.context.descriptors_mut();
    let image = Image::of(ibv_context::LAYOUT)
        .set(ibv_context::device, device)
        .set(ibv_context::cmd_fd, descriptors.open(Source::Commands(context)))
        .set(ibv_context::async_fd, descriptors.open(Source::Events(context.into())))
        .set(ibv_context::num_comp_vectors, limits.num_comp_vectors);
    verb.call.memory_mut().write(address, &image)?;
    Ok((context, address))
}

pub(super) fn close(verb: &mut Verb) -> Answer {
    let (context, left) = verb.destroy("context", Adapter::close_device)?;
    verb.context.close_descriptors_of(context.into());
    for &object in &left {
        verb.context.close_descriptors_of(object);
        verb.context.handles_mut().orphan(object);
        verb.bury(object);
    }
    verb.did("close device", || match left.as_slice() {
        [] => format!("closes {context}"),
        [only] => format!("closes {context}, and {only} is lost with it"),
        [first, rest @ ..] => {
            format!("closes {context}, and {first} and {} more are lost with it", rest.len())
        }
    });
    Ok(0)
}

pub(super) fn query(verb: &mut Verb) -> Answer {
    let image = limits_image(verb)?;
    verb.output(1, "device_attr", &image)?;
    Ok(0)
}

/// The lab's devices have none of the extended capabilities.
pub(super) fn query_extended(verb: &mut Verb) -> Answer {
    verb.object::<ContextId>(0, "context")?;
    if verb.call.arg(1)? != 0 {
        let input = verb.input(1, "input", ibv_query_device_ex_input::LAYOUT)?;
        only_zero("input->comp_mask", input.get(ibv_query_device_ex_input::comp_mask)?)?;
    }
    let image = Image::of(ibv_device_attr_ex::LAYOUT)
        .set_bytes(ibv_device_attr_ex::orig_attr, &limits_image(verb)?)
        .set(ibv_device_attr_ex::device_cap_flags_ex, DEVICE_CAP_FLAGS)
        .set(ibv_device_attr_ex::phys_port_cnt_ex, Adapter::PORT_COUNT);
    verb.output(2, "attr", &image)?;
    Ok(0)
}

fn limits_image(verb: &mut Verb) -> Result<Image, Fault> {
    use ibv_device_attr as attr;

    verb.object::<ContextId>(0, "context")?;
    let (limits, guid) = (verb.adapter().limits(), verb.adapter().guid().swap_bytes());
    let image = Image::of(attr::LAYOUT)
        .set_bytes(attr::fw_ver, limits.fw_ver.as_bytes())
        .set(attr::node_guid, guid)
        .set(attr::sys_image_guid, guid)
        .set(attr::max_mr_size, u64::MAX)
        .set(attr::page_size_cap, u64::MAX << 12)
        .set(attr::vendor_id, MELLANOX)
        .set(attr::vendor_part_id, limits.vendor_part_id)
        .set(attr::max_qp, limits.max_qp)
        .set(attr::max_qp_wr, limits.max_qp_wr)
        .set(attr::device_cap_flags, DEVICE_CAP_FLAGS)
        .set(attr::max_sge, limits.max_sge)
        .set(attr::max_sge_rd, limits.max_sge)
        .set(attr::max_cq, limits.max_cq)
        .set(attr::max_cqe, limits.max_cqe)
        .set(attr::max_mr, limits.max_mr)
        .set(attr::max_pd, limits.max_pd)
        .set(attr::max_qp_rd_atom, limits.max_qp_rd_atom)
        .set(attr::max_res_rd_atom, limits.max_qp * u32::from(limits.max_qp_rd_atom))
        .set(attr::max_qp_init_rd_atom, limits.max_qp_init_rd_atom)
        .set(attr::atomic_cap, IBV_ATOMIC_HCA)
        .set(attr::max_ah, i32::MAX.unsigned_abs())
        .set(attr::max_srq, limits.max_srq)
        .set(attr::max_srq_wr, limits.max_srq_wr)
        .set(attr::max_srq_sge, limits.max_srq_sge)
        .set(attr::max_pkeys, limits.max_pkeys)
        .set(attr::local_ca_ack_delay, limits.local_ca_ack_delay)
        .set(attr::phys_port_cnt, Adapter::PORT_COUNT);
    verb.did("query device", || format!("reads the limits of `{}`", limits.name));
    Ok(image)
}
