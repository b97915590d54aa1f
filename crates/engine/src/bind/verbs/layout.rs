//! Where the headers put the fields that the libraries read and write.

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub size: u16,
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub name: &'static str,
    pub offset: u16,
    pub size: u16,
}

/// Gives each structure a module with its `LAYOUT`, and a constant for each `field: offset + size`.
/// A member of a union is written `name = "path"`.
macro_rules! layouts {
    ($($structure:ident: $size:literal { $($field:ident $(= $path:literal)?: $offset:literal + $width:literal),* $(,)? })*) => {
        $(
            #[allow(non_upper_case_globals, reason = "fields keep their C names")]
            pub(super) mod $structure {
                use super::{Field, Layout};

                pub const LAYOUT: Layout = Layout { size: $size };
                $(pub const $field: Field = Field { name: [$($path,)? stringify!($field)][0], offset: $offset, size: $width };)*
            }
        )*

        #[cfg(test)]
        const ALL: &[(&str, Layout, &[Field])] =
            &[$((stringify!($structure), $structure::LAYOUT, &[$($structure::$field),*])),*];
    };
}

layouts! {
    ibv_device: 664 {
        node_type: 16 + 4, name: 24 + 64, dev_name: 88 + 64, dev_path: 152 + 256, ibdev_path: 408 + 256,
    }
    ibv_context: 328 {
        device: 0 + 8, cmd_fd: 264 + 4, async_fd: 268 + 4, num_comp_vectors: 272 + 4,
    }
    ibv_device_attr: 232 {
        fw_ver: 0 + 64, node_guid: 64 + 8, sys_image_guid: 72 + 8, max_mr_size: 80 + 8, page_size_cap: 88 + 8,
        vendor_id: 96 + 4, vendor_part_id: 100 + 4, max_qp: 108 + 4, max_qp_wr: 112 + 4,
        device_cap_flags: 116 + 4, max_sge: 120 + 4, max_sge_rd: 124 + 4, max_cq: 128 + 4, max_cqe: 132 + 4,
        max_mr: 136 + 4, max_pd: 140 + 4, max_qp_rd_atom: 144 + 4, max_res_rd_atom: 152 + 4,
        max_qp_init_rd_atom: 156 + 4, atomic_cap: 164 + 4, max_ah: 200 + 4, max_srq: 212 + 4,
        max_srq_wr: 216 + 4, max_srq_sge: 220 + 4, max_pkeys: 224 + 2, local_ca_ack_delay: 226 + 1,
        phys_port_cnt: 227 + 1,
    }
    ibv_port_attr: 52 {
        state: 0 + 4, max_mtu: 4 + 4, active_mtu: 8 + 4, gid_tbl_len: 12 + 4, port_cap_flags: 16 + 4,
        max_msg_sz: 20 + 4, bad_pkey_cntr: 24 + 4, qkey_viol_cntr: 28 + 4,
        pkey_tbl_len: 32 + 2, lid: 34 + 2, sm_lid: 36 + 2, max_vl_num: 39 + 1,
        subnet_timeout: 41 + 1, active_width: 43 + 1, active_speed: 44 + 1, phys_state: 45 + 1,
        link_layer: 46 + 1, flags: 47 + 1,
    }
    ibv_gid_entry: 32 {
        gid: 0 + 16, gid_index: 16 + 4, port_num: 20 + 4, gid_type: 24 + 4, ndev_ifindex: 28 + 4,
    }
    ibv_query_device_ex_input: 4 {
        comp_mask: 0 + 4,
    }
    ibv_pd: 16 {
        context: 0 + 8, handle: 8 + 4,
    }
    ibv_mr: 48 {
        context: 0 + 8, pd: 8 + 8, addr: 16 + 8, length: 24 + 8, handle: 32 + 4, lkey: 36 + 4, rkey: 40 + 4,
    }
    ibv_cq: 128 {
        context: 0 + 8, channel: 8 + 8, cq_context: 16 + 8, handle: 24 + 4, cqe: 28 + 4,
    }
    ibv_comp_channel: 16 {
        context: 0 + 8, fd: 8 + 4, refcnt: 12 + 4,
    }
    ibv_async_event: 16 {
        element: 0 + 8, event_type: 8 + 4,
    }
    ibv_srq: 128 {
        context: 0 + 8, srq_context: 8 + 8, pd: 16 + 8, handle: 24 + 4,
    }
    ibv_srq_attr: 12 {
        max_wr: 0 + 4, max_sge: 4 + 4, srq_limit: 8 + 4,
    }
    ibv_srq_init_attr: 24 {
        srq_context: 0 + 8, attr: 8 + 12,
    }
    ibv_ah: 24 {
        context: 0 + 8, pd: 8 + 8, handle: 16 + 4,
    }
    ibv_sge: 16 {
        addr: 0 + 8, length: 8 + 4, lkey: 12 + 4,
    }
    ibv_recv_wr: 32 {
        wr_id: 0 + 8, next: 8 + 8, sg_list: 16 + 8, num_sge: 24 + 4,
    }
    ibv_send_wr: 128 {
        wr_id: 0 + 8, opcode: 28 + 4, send_flags: 32 + 4, imm_data: 36 + 4,
        rdma_address = "wr.rdma.remote_addr": 40 + 8, rdma_rkey = "wr.rdma.rkey": 48 + 4,
        atomic_address = "wr.atomic.remote_addr": 40 + 8, compare_add = "wr.atomic.compare_add": 48 + 8,
        swap = "wr.atomic.swap": 56 + 8, atomic_rkey = "wr.atomic.rkey": 64 + 4,
        ah = "wr.ud.ah": 40 + 8, remote_qpn = "wr.ud.remote_qpn": 48 + 4, remote_qkey = "wr.ud.remote_qkey": 52 + 4,
    }
    ibv_wc: 48 {
        wr_id: 0 + 8, status: 8 + 4, opcode: 12 + 4, byte_len: 20 + 4, imm_data: 24 + 4, qp_num: 28 + 4,
        src_qp: 32 + 4, wc_flags: 36 + 4, slid: 42 + 2, sl: 44 + 1,
    }
    ibv_device_attr_ex: 400 {
        orig_attr: 0 + 232, device_cap_flags_ex: 280 + 8, phys_port_cnt_ex: 396 + 4,
    }
    ibv_qp: 160 {
        context: 0 + 8, qp_context: 8 + 8, pd: 16 + 8, send_cq: 24 + 8, recv_cq: 32 + 8, srq: 40 + 8, handle: 48 + 4,
        qp_num: 52 + 4, state: 56 + 4, qp_type: 60 + 4,
    }
    ibv_qp_cap: 20 {
        max_send_wr: 0 + 4, max_recv_wr: 4 + 4, max_send_sge: 8 + 4, max_recv_sge: 12 + 4,
        max_inline_data: 16 + 4,
    }
    ibv_qp_init_attr: 64 {
        qp_context: 0 + 8, send_cq: 8 + 8, recv_cq: 16 + 8, srq: 24 + 8, cap: 32 + 20, qp_type: 52 + 4,
        sq_sig_all: 56 + 4,
    }
    ibv_global_route: 24 {
        dgid: 0 + 16, flow_label: 16 + 4, sgid_index: 20 + 1, hop_limit: 21 + 1, traffic_class: 22 + 1,
    }
    ibv_ah_attr: 32 {
        grh: 0 + 24, dlid: 24 + 2, sl: 26 + 1, src_path_bits: 27 + 1, static_rate: 28 + 1, is_global: 29 + 1,
        port_num: 30 + 1,
    }
    ibv_qp_attr: 144 {
        qp_state: 0 + 4, cur_qp_state: 4 + 4, path_mtu: 8 + 4, path_mig_state: 12 + 4, qkey: 16 + 4,
        rq_psn: 20 + 4, sq_psn: 24 + 4, dest_qp_num: 28 + 4, qp_access_flags: 32 + 4, cap: 36 + 20,
        ah_attr: 56 + 32, alt_ah_attr: 88 + 32, pkey_index: 120 + 2, alt_pkey_index: 122 + 2,
        en_sqd_async_notify: 124 + 1, sq_draining: 125 + 1, max_rd_atomic: 126 + 1, max_dest_rd_atomic: 127 + 1,
        min_rnr_timer: 128 + 1, port_num: 129 + 1, timeout: 130 + 1, retry_cnt: 131 + 1, rnr_retry: 132 + 1,
        alt_port_num: 133 + 1, alt_timeout: 134 + 1,
    }
    sockaddr_in: 16 { sin_family: 0 + 2, sin_port: 2 + 2, sin_addr: 4 + 4 }
    sockaddr_in6: 28 { sin6_addr: 8 + 16 }
    ibv_sa_path_rec: 64 {
        dgid: 0 + 16, sgid: 16 + 16, dlid: 32 + 2, slid: 34 + 2, hop_limit: 44 + 1, traffic_class: 45 + 1,
        reversible: 48 + 4, numb_path: 52 + 1, pkey: 54 + 2, sl: 56 + 1, mtu_selector: 57 + 1, mtu: 58 + 1,
        rate_selector: 59 + 1, rate: 60 + 1, packet_life_time_selector: 61 + 1, packet_life_time: 62 + 1,
    }
    rdma_event_channel: 4 { fd: 0 + 4 }
    rdma_cm_id: 416 {
        verbs: 0 + 8, channel: 8 + 8, context: 16 + 8, qp: 24 + 8, src = "route.addr.src_storage": 32 + 128,
        dst = "route.addr.dst_storage": 160 + 128, sgid = "route.addr.addr.ibaddr.sgid": 288 + 16,
        dgid = "route.addr.addr.ibaddr.dgid": 304 + 16, pkey = "route.addr.addr.ibaddr.pkey": 320 + 2,
        path_rec = "route.path_rec": 328 + 8, num_paths = "route.num_paths": 336 + 4, ps: 344 + 4,
        port_num: 348 + 1, event: 352 + 8, pd: 400 + 8, qp_type: 408 + 4,
    }
    __rdma_id: 552 { path: 416 + 64 }
    rdma_conn_param: 24 {
        private_data: 0 + 8, private_data_len: 8 + 1, responder_resources: 9 + 1, initiator_depth: 10 + 1,
        flow_control: 11 + 1, retry_count: 12 + 1, rnr_retry_count: 13 + 1, srq: 14 + 1, qp_num: 16 + 4,
    }
    rdma_cm_event: 80 { id: 0 + 8, listen_id: 8 + 8, event: 16 + 4, status: 20 + 4, conn = "param.conn": 24 + 24 }
    rdma_addrinfo: 96 {
        ai_flags: 0 + 4, ai_family: 4 + 4, ai_qp_type: 8 + 4, ai_port_space: 12 + 4, ai_src_len: 16 + 4,
        ai_dst_len: 20 + 4, ai_src_addr: 24 + 8, ai_dst_addr: 32 + 8,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::{ALL, Field};

    #[test]
    fn the_table_agrees_with_the_header() {
        let mut source = String::from("#include <rdma/bits/cma.h>\nint main(void) { return 0; }\n");
        for (structure, layout, fields) in ALL {
            let c_type = format!("struct {structure}");
            source += &format!("_Static_assert(sizeof({c_type}) == {}, \"size\");\n", layout.size);
            for Field { name, offset, size } in *fields {
                source += &format!("_Static_assert(offsetof({c_type}, {name}) == {offset}, \"offset\");\n");
                source += &format!("_Static_assert(sizeof((({c_type} *)0)->{name}) == {size}, \"size\");\n");
            }
        }
        let options = cvm::Options {
            units: vec!["layout.c".into()],
            headers: crate::bind::HEADERS.to_vec(),
            ..cvm::Options::default()
        };
        let errors = cvm::compile(&BTreeMap::from([("layout.c".to_owned(), source)]), &options).err();
        assert_eq!(errors, None);
    }
}
