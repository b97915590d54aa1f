//! Queries of a port and its tables.

use super::layout::{ibv_gid_entry, ibv_port_attr};
use super::record::Image;
use super::verb::{Answer, Failure, Verb, only_zero};
use crate::diagnose::{Why, gid_table, inactive_port};
use crate::errno::{EINVAL, ENODATA, ENOENT};
use crate::event::Event;
use crate::verbs::{ContextId, DeviceKind, Gid, GidEntry, GidType, LinkLayer, Port};

const IBV_PORT_CM_SUP: u32 = 1 << 16;
const IBV_PORT_IP_BASED_GIDS: u32 = 1 << 26;
const IBV_LINK_LAYER_INFINIBAND: u8 = 1;
const IBV_LINK_LAYER_ETHERNET: u8 = 2;
const IBV_QPF_GRH_REQUIRED: u8 = 1;
/// The first interface after the loopback.
const ETHERNET_INTERFACE: u32 = 2;

// Codes of the PortInfo attribute.
const POLLING: u8 = 2;
const LINK_UP: u8 = 5;
const FOUR_LANES: u8 = 2;
const DDR: u8 = 2;
const EDR: u8 = 32;
const EIGHT_VIRTUAL_LANES: u8 = 4;
const SUBNET_TIMEOUT: u8 = 18;

/// The port that the first two arguments name.
fn port<'a>(verb: &'a Verb) -> Result<&'a Port, Failure> {
    verb.object::<ContextId>(0, "context")?;
    Ok(verb.adapter().query_port(verb.call.arg(1)? as u32)?)
}

pub(super) fn query(verb: &mut Verb) -> Answer {
    use ibv_port_attr as attr;

    let port = port(verb)?;
    let (link, lid) = (port.link_layer, port.lid);
    let (word, state) = port.state();
    let physical = if port.is_active || port.awaits_manager { LINK_UP } else { POLLING };
    let image = Image::of(attr::LAYOUT)
        .set(attr::state, state)
        .set(attr::bad_pkey_cntr, port.bad_pkey_cntr)
        .set(attr::qkey_viol_cntr, port.qkey_viol_cntr)
        .set(attr::max_mtu, port.max_mtu as u32)
        .set(attr::active_mtu, port.active_mtu as u32)
        .set(attr::gid_tbl_len, port.gid_tbl_len)
        .set(attr::max_msg_sz, verb.adapter().limits().max_msg_sz)
        .set(attr::pkey_tbl_len, port.pkey_tbl_len)
        .set(attr::lid, port.lid)
        .set(attr::sm_lid, port.sm_lid)
        .set(attr::active_width, FOUR_LANES)
        .set(attr::active_speed, if verb.adapter().kind() == DeviceKind::Mthca { DDR } else { EDR })
        .set(attr::phys_state, physical);
    let image = match link {
        LinkLayer::InfiniBand => image
            .set(attr::link_layer, IBV_LINK_LAYER_INFINIBAND)
            .set(attr::port_cap_flags, IBV_PORT_CM_SUP)
            .set(attr::max_vl_num, EIGHT_VIRTUAL_LANES)
            .set(attr::subnet_timeout, SUBNET_TIMEOUT),
        LinkLayer::Roce => image
            .set(attr::link_layer, IBV_LINK_LAYER_ETHERNET)
            .set(attr::port_cap_flags, IBV_PORT_CM_SUP | IBV_PORT_IP_BASED_GIDS)
            .set(attr::flags, IBV_QPF_GRH_REQUIRED),
    };
    verb.output(2, "port_attr", &image)?;
    let site = verb.site();
    verb.context.point_out(|context| {
        let why = inactive_port(context.fabric, context.host)?;
        Some(
            why.failure(
                site,
                format!("the port's state is IBV_PORT_{word} ({state}), so nothing can be sent"),
            ),
        )
    });
    verb.did("query port", || format!("finds the port {word} on {link}, with LID {lid}"));
    Ok(0)
}

pub(super) fn query_gid(verb: &mut Verb) -> Answer {
    let index = verb.int(2)?;
    let gid = port(verb)?.query_gid(index.into())?.map_or(Gid::default(), |entry| entry.gid);
    verb.output(3, "gid", &gid.0)?;
    verb.did("query GID", || format!("reads GID {index}, which is `{gid}`"));
    Ok(0)
}

pub(super) fn query_gid_entry(verb: &mut Verb) -> Answer {
    let (index, flags) = (verb.call.arg(2)? as u32, verb.call.arg(4)? as u32);
    let entry = port(verb)?.query_gid(index.into())?;
    only_zero("flags", flags)?;
    // Programs walk the table until this happens, so it matters only if they then give up.
    let Some(entry) = entry else {
        let why = Why::new(format!("slot {index} of the GID table is empty")).note(gid_table(port(verb)?));
        let finding = why.failure(verb.site(), "`ibv_query_gid_ex` fails with ENODATA");
        verb.context.stack.watchman.0.doubt(finding);
        return Err(Failure::Explained(ENODATA));
    };
    verb.output(3, "entry", &gid_image(index, entry))?;
    verb.did("query GID", || format!("reads GID {index}, which is `{entry}`"));
    Ok(0)
}

pub(super) fn query_gid_table(verb: &mut Verb) -> Answer {
    verb.object::<ContextId>(0, "context")?;
    only_zero("flags", verb.call.arg(3)? as u32)?;
    let gids = &verb.adapter().query_port(1)?.gids;
    let (room, count) = (verb.call.arg(2)?, gids.len() as u64);
    if room < count {
        return Err(Failure::Errno(
            EINVAL,
            format!("max_entries is {room}, but the table has {count} entries"),
        ));
    }
    let images: Vec<u8> =
        (0..).zip(gids).flat_map(|(index, entry)| gid_image(index, *entry).to_vec()).collect();
    verb.output(1, "entries", &images)?;
    verb.did("query GIDs", || "reads the GID table".into());
    Ok(count)
}

fn gid_image(index: u32, entry: GidEntry) -> Image {
    Image::of(ibv_gid_entry::LAYOUT)
        .set_bytes(ibv_gid_entry::gid, &entry.gid.0)
        .set(ibv_gid_entry::gid_index, index)
        .set(ibv_gid_entry::port_num, 1u8)
        .set(ibv_gid_entry::gid_type, entry.gid_type as u32)
        .set(
            ibv_gid_entry::ndev_ifindex,
            if entry.gid_type == GidType::InfiniBand { 0 } else { ETHERNET_INTERFACE },
        )
}

pub(super) fn query_pkey(verb: &mut Verb) -> Answer {
    let index = verb.int(2)?;
    let pkey = port(verb)?.query_pkey(index.into())?;
    verb.output(3, "pkey", &pkey.to_be_bytes())?;
    let host = verb.context.host;
    verb.context.emit(|| Event::PKeyRead { host, index: index as u16 });
    verb.did("query P_Key", || format!("reads P_Key {index}, which is `{pkey:#06x}`"));
    Ok(0)
}

pub(super) fn pkey_index(verb: &mut Verb) -> Answer {
    let wanted = (verb.call.arg(2)? as u16).swap_bytes();
    let port = port(verb)?;
    let index = (0..port.pkey_tbl_len).find(|&index| port.query_pkey(index.into()) == Ok(wanted));
    let index = index
        .ok_or_else(|| Failure::Errno(ENOENT, format!("the P_Key table does not hold {wanted:#06x}")))?;
    verb.did("find P_Key", || format!("finds P_Key `{wanted:#06x}` at index {index}"));
    Ok(index.into())
}
