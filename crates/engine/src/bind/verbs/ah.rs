//! Address handles.

use super::cq::IBV_WC_GRH;
use super::layout::{ibv_ah, ibv_ah_attr, ibv_wc};
use super::qp_attr::{path_image, read_path};
use super::record::Image;
use super::verb::{Answer, Failure, Verb};
use crate::verbs::{Adapter, AddressVector, ContextId, DatagramSource, PdId};
use crate::wire::GRH_BYTES;

pub(super) fn create(verb: &mut Verb) -> Answer {
    let pd = verb.object(0, "pd")?;
    let path = read_path(&verb.input(1, "attr", ibv_ah_attr::LAYOUT)?, verb.adapter().link_layer())?;
    create_for(verb, pd, path)
}

pub(super) fn create_from_completion(verb: &mut Verb) -> Answer {
    let pd = verb.object(0, "pd")?;
    let path = return_path(verb, 1, 3)?;
    create_for(verb, pd, path)
}

pub(super) fn init_from_completion(verb: &mut Verb) -> Answer {
    verb.object::<ContextId>(0, "context")?;
    let path = return_path(verb, 2, 1)?;
    verb.output(4, "ah_attr", &path_image(&path))?;
    verb.did("return path", || "works out the path back to the datagram's sender".into());
    Ok(0)
}

pub(super) fn destroy(verb: &mut Verb) -> Answer {
    let (ah, ()) = verb.destroy("ah", Adapter::destroy_ah)?;
    verb.did("destroy AH", || format!("destroys {ah}"));
    Ok(0)
}

/// The completion is argument `index`, its GRH is the next, and the port is argument `port_index`.
fn return_path(verb: &mut Verb, index: usize, port_index: usize) -> Result<AddressVector, Failure> {
    let wc = verb.input(index, "wc", ibv_wc::LAYOUT)?;
    let has_grh = wc.get::<u32>(ibv_wc::wc_flags)? & IBV_WC_GRH != 0;
    let source = DatagramSource { src_qp: 0, slid: wc.get(ibv_wc::slid)?, sl: wc.get(ibv_wc::sl)?, has_grh };
    verb.context.understands_grh(verb.call.memory_mut());
    let mut grh = None;
    if has_grh {
        let address = verb.call.arg(index + 1)?;
        verb.check_pointer("grh", address, GRH_BYTES as u64, false)?;
        grh = verb.call.memory().read(address, GRH_BYTES as u64)?.try_into().ok();
    }
    Ok(verb.adapter().return_path(source, grh.as_ref(), verb.call.arg(port_index)? as u8)?)
}

fn create_for(verb: &mut Verb, pd: PdId, path: AddressVector) -> Answer {
    let (ah, address) =
        verb.create(ibv_ah::LAYOUT, |adapter| adapter.create_ah(pd, path), Adapter::destroy_ah)?;
    let image = Image::of(ibv_ah::LAYOUT)
        .set(ibv_ah::context, verb.address_of(verb.adapter().context_of(pd)?))
        .set(ibv_ah::pd, verb.address_of(pd))
        .set(ibv_ah::handle, ah.number());
    verb.call.memory_mut().write(address, &image)?;
    let link = verb.adapter().link_layer();
    verb.did("create AH", || format!("creates {ah}, the way to {}", path.destination_text(link)));
    Ok(address)
}
