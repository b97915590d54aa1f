//! An adapter as `ibv_devinfo -v` would describe it.

use super::{Adapter, LinkLayer, Mtu, QpType};

impl Adapter {
    /// Names and values, in the order in which to show them.
    pub fn facts(&self) -> Vec<(String, String)> {
        let (limits, port) = (self.limits(), &*self.port);
        let mtu = |mtu: Mtu| format!("{mtu} ({})", mtu as u32);
        let guid = [48, 32, 16, 0].map(|shift| format!("{:04x}", (self.guid >> shift) as u16)).join(":");
        let (state, code) = port.state();
        let link = if port.link_layer == LinkLayer::Roce { "Ethernet" } else { "InfiniBand" };
        let limit = self.locked_memory.map_or("unlimited".into(), |bytes| format!("{} KiB", bytes >> 10));
        let fixed = [
            ("hca_id", limits.name.into()),
            ("fw_ver", limits.fw_ver.into()),
            ("node_guid", guid),
            ("vendor_part_id", limits.vendor_part_id.to_string()),
            ("max_qp", limits.max_qp.to_string()),
            ("max_qp_wr", limits.max_qp_wr.to_string()),
            ("max_sge", limits.max_sge.to_string()),
            ("max_inline_data", self.kind().largest_caps(QpType::Rc).max_inline_data.to_string()),
            ("max_cqe", limits.max_cqe.to_string()),
            ("max_qp_rd_atom", limits.max_qp_rd_atom.to_string()),
            ("max_qp_init_rd_atom", limits.max_qp_init_rd_atom.to_string()),
            ("max_srq_wr", limits.max_srq_wr.to_string()),
            ("ulimit -l", limit),
            ("port", "1".into()),
            ("state", format!("PORT_{state} ({code})")),
            ("max_mtu", mtu(port.max_mtu)),
            ("active_mtu", mtu(port.active_mtu)),
            ("sm_lid", port.sm_lid.to_string()),
            ("port_lid", port.lid.to_string()),
            ("link_layer", link.into()),
            ("bad_pkey_cntr", port.bad_pkey_cntr.to_string()),
            ("qkey_viol_cntr", port.qkey_viol_cntr.to_string()),
        ];
        let gids =
            port.gids.iter().enumerate().map(|(index, entry)| (format!("GID[{index}]"), entry.to_string()));
        let pkeys = port
            .pkeys
            .iter()
            .enumerate()
            .map(|(index, pkey)| (format!("P_Key[{index}]"), format!("{pkey:#06x}")));
        fixed.into_iter().map(|(name, value)| (name.into(), value)).chain(gids).chain(pkeys).collect()
    }
}
