//! `struct ibv_qp_attr` and the paths in it, to and from C.

use cvm::Fault;

use super::layout::{Field, ibv_ah_attr, ibv_global_route, ibv_qp_attr};
use super::record::{Image, Record};
use super::verb::Failure;
use crate::verbs::{
    Access, Adapter, AddressVector, AlternatePath, Gid, GlobalRoute, LinkLayer, Mtu, QpAttr, QpMask, QpState,
    Refusal,
};

pub(super) fn read_state(given: &Record, field: Field) -> Result<QpState, Failure> {
    let code: u32 = given.get(field)?;
    let unknown =
        Refusal::OutOfRange { field: field.name, value: code.into(), least: 0, most: QpState::Err as i64 };
    Ok(QpState::from_code(code).ok_or(unknown)?)
}

/// Reads the fields that `mask` names, and no others.
pub(super) fn read(given: &Record, mask: QpMask, adapter: &Adapter) -> Result<QpAttr, Failure> {
    use ibv_qp_attr as c;

    let path = |field| read_path(&given.member(field), adapter.link_layer());
    let mut attr = QpAttr::default();
    for bit in mask {
        match bit {
            QpMask::STATE => attr.qp_state = read_state(given, c::qp_state)?,
            QpMask::CUR_STATE => attr.cur_qp_state = read_state(given, c::cur_qp_state)?,
            QpMask::EN_SQD_ASYNC_NOTIFY => {
                attr.en_sqd_async_notify = given.get::<u8>(c::en_sqd_async_notify)? != 0
            }
            QpMask::ACCESS_FLAGS => {
                attr.qp_access_flags = Access::from_bits_retain(given.get(c::qp_access_flags)?)
            }
            QpMask::PKEY_INDEX => attr.pkey_index = given.get(c::pkey_index)?,
            QpMask::PORT => attr.port_num = given.get(c::port_num)?,
            QpMask::QKEY => attr.qkey = given.get(c::qkey)?,
            QpMask::AV => attr.ah_attr = path(c::ah_attr)?,
            QpMask::PATH_MTU => {
                let (code, largest) = (given.get(c::path_mtu)?, adapter.limits().max_mtu);
                attr.path_mtu = Some(Mtu::from_code(code).ok_or(Refusal::BadMtu { code, largest })?);
            }
            QpMask::TIMEOUT => attr.timeout = given.get(c::timeout)?,
            QpMask::RETRY_CNT => attr.retry_cnt = given.get(c::retry_cnt)?,
            QpMask::RNR_RETRY => attr.rnr_retry = given.get(c::rnr_retry)?,
            QpMask::RQ_PSN => attr.rq_psn = given.get(c::rq_psn)?,
            QpMask::MAX_QP_RD_ATOMIC => attr.max_rd_atomic = given.get(c::max_rd_atomic)?,
            QpMask::ALT_PATH => {
                attr.alt = AlternatePath {
                    ah_attr: path(c::alt_ah_attr)?,
                    pkey_index: given.get(c::alt_pkey_index)?,
                    port_num: given.get(c::alt_port_num)?,
                    timeout: given.get(c::alt_timeout)?,
                };
            }
            QpMask::MIN_RNR_TIMER => attr.min_rnr_timer = given.get(c::min_rnr_timer)?,
            QpMask::SQ_PSN => attr.sq_psn = given.get(c::sq_psn)?,
            QpMask::MAX_DEST_RD_ATOMIC => attr.max_dest_rd_atomic = given.get(c::max_dest_rd_atomic)?,
            QpMask::PATH_MIG_STATE => attr.path_mig_state = given.get(c::path_mig_state)?,
            QpMask::DEST_QPN => attr.dest_qp_num = given.get(c::dest_qp_num)?,
            _ => {}
        }
    }
    Ok(attr)
}

pub(super) fn read_path(given: &Record, link: LinkLayer) -> Result<AddressVector, Fault> {
    let is_global = given.get::<u8>(ibv_ah_attr::is_global)? != 0;
    let (dlid, src_path_bits) = match link {
        LinkLayer::InfiniBand => (given.get(ibv_ah_attr::dlid)?, given.get(ibv_ah_attr::src_path_bits)?),
        LinkLayer::Roce => (0, 0),
    };
    Ok(AddressVector {
        grh: is_global.then(|| read_route(&given.member(ibv_ah_attr::grh))).transpose()?,
        dlid,
        sl: given.get(ibv_ah_attr::sl)?,
        src_path_bits,
        static_rate: given.get(ibv_ah_attr::static_rate)?,
        port_num: given.get(ibv_ah_attr::port_num)?,
    })
}

fn read_route(given: &Record) -> Result<GlobalRoute, Fault> {
    Ok(GlobalRoute {
        dgid: Gid(given.bytes(ibv_global_route::dgid)?),
        flow_label: given.get(ibv_global_route::flow_label)?,
        sgid_index: given.get(ibv_global_route::sgid_index)?,
        hop_limit: given.get(ibv_global_route::hop_limit)?,
        traffic_class: given.get(ibv_global_route::traffic_class)?,
    })
}

pub(super) fn image(attr: &QpAttr) -> Image {
    use ibv_qp_attr as c;

    Image::of(c::LAYOUT)
        .set(c::qp_state, attr.qp_state as u32)
        .set(c::cur_qp_state, attr.qp_state as u32)
        .set(c::path_mtu, attr.path_mtu.map_or(0, |mtu| mtu as u32))
        .set(c::path_mig_state, attr.path_mig_state)
        .set(c::qkey, attr.qkey)
        .set(c::dest_qp_num, attr.dest_qp_num)
        .set(c::qp_access_flags, attr.qp_access_flags.bits())
        .set_bytes(c::ah_attr, &path_image(&attr.ah_attr))
        .set_bytes(c::alt_ah_attr, &path_image(&attr.alt.ah_attr))
        .set(c::pkey_index, attr.pkey_index)
        .set(c::alt_pkey_index, attr.alt.pkey_index)
        .set(c::max_rd_atomic, attr.max_rd_atomic)
        .set(c::max_dest_rd_atomic, attr.max_dest_rd_atomic)
        .set(c::min_rnr_timer, attr.min_rnr_timer)
        .set(c::port_num, attr.port_num)
        .set(c::timeout, attr.timeout)
        .set(c::retry_cnt, attr.retry_cnt)
        .set(c::rnr_retry, attr.rnr_retry)
        .set(c::alt_port_num, attr.alt.port_num)
        .set(c::alt_timeout, attr.alt.timeout)
}

pub(super) fn path_image(path: &AddressVector) -> Image {
    let route = path.grh.unwrap_or_default();
    let grh = Image::of(ibv_global_route::LAYOUT)
        .set_bytes(ibv_global_route::dgid, &route.dgid.0)
        .set(ibv_global_route::flow_label, route.flow_label)
        .set(ibv_global_route::sgid_index, route.sgid_index)
        .set(ibv_global_route::hop_limit, route.hop_limit)
        .set(ibv_global_route::traffic_class, route.traffic_class);
    Image::of(ibv_ah_attr::LAYOUT)
        .set_bytes(ibv_ah_attr::grh, &grh)
        .set(ibv_ah_attr::dlid, path.dlid)
        .set(ibv_ah_attr::sl, path.sl)
        .set(ibv_ah_attr::src_path_bits, path.src_path_bits)
        .set(ibv_ah_attr::static_rate, path.static_rate)
        .set(ibv_ah_attr::is_global, path.grh.is_some())
        .set(ibv_ah_attr::port_num, path.port_num)
}
