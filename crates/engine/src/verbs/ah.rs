//! Address handles: the paths that datagrams take.

use super::modify::OF_ADDRESS_HANDLE;
use super::{Adapter, AddressVector, AhId, DatagramSource, GidType, GlobalRoute, PdId, Refusal};
use crate::wire::{self, GRH_BYTES, LinkLayer};

const MAX_AH: u32 = i32::MAX.unsigned_abs();

#[derive(Clone, Debug, Hash)]
pub(crate) struct Ah {
    pub pd: PdId,
    pub path: AddressVector,
}

impl Adapter {
    pub fn create_ah(&mut self, pd: PdId, path: AddressVector) -> Result<AhId, Refusal> {
        self.check_path(&path, &OF_ADDRESS_HANDLE)?;
        let domain = self.pds.get_mut(pd)?;
        let ah = self.ahs.insert(MAX_AH, |_| Ah { pd, path })?;
        domain.users.insert(ah.into());
        Ok(ah)
    }

    /// Datagrams that are already posted keep their path.
    pub fn destroy_ah(&mut self, ah: AhId) -> Result<(), Refusal> {
        let pd = self.ahs.remove(ah)?.pd;
        self.pds.get_mut(pd)?.users.remove(&ah.into());
        Ok(())
    }

    /// The path back to the sender of a datagram. `grh` is the start of the buffer that received it.
    pub(crate) fn return_path(
        &self,
        source: DatagramSource,
        grh: Option<&[u8; GRH_BYTES]>,
        port_num: u8,
    ) -> Result<AddressVector, Refusal> {
        let route = |area| {
            let (header, over_udp) = wire::read_grh_area(area).ok_or(Refusal::NotAGrh)?;
            let gid_type = match (self.link_layer(), over_udp) {
                (LinkLayer::InfiniBand, _) => GidType::InfiniBand,
                (LinkLayer::Roce, false) => GidType::RoceV1,
                (LinkLayer::Roce, true) => GidType::RoceV2,
            };
            let mut gids = self.query_port(port_num.into())?.gids.iter();
            let own = gids.position(|entry| entry.gid == header.destination && entry.gid_type == gid_type);
            Ok(GlobalRoute {
                dgid: header.source,
                flow_label: header.flow_label,
                sgid_index: own.ok_or(Refusal::NotAGrh)? as u8,
                hop_limit: header.hop_limit,
                traffic_class: header.traffic_class,
            })
        };
        let grh = grh.map(route).transpose()?;
        Ok(AddressVector { grh, dlid: source.slid, sl: source.sl, port_num, ..AddressVector::default() })
    }
}
