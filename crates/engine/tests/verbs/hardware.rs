//! Where Soft-RoCE departs from adapters, the lab follows the adapters. `docs/fidelity.md` gives the sources.

use super::{DeviceKind, LINKS, conversation, output_on};

const HELPERS: &str = r#"
    int status(struct end *e) { struct ibv_wc wc; return wait_wc(e->cq, &wc, QUIET_MS) ? (int)wc.status : -1; }
    int event(void) {
        struct ibv_async_event e;
        fcntl(rig.ctx->async_fd, F_SETFL, O_NONBLOCK);
        return ibv_get_async_event(rig.ctx, &e) ? -1 : (int)e.event_type;
    }
    void restart(struct end *e, struct end *peer, enum ibv_qp_state last) {
        force(e->qp, IBV_QPS_RESET);
        climb(e->qp, good_attr(peer->qp->qp_num), last);
    }
    void address(struct ibv_send_wr *wr) {
        struct ibv_ah_attr path = self_path(0);
        wr->wr.ud.ah = ibv_create_ah(rig.pd, &path), wr->wr.ud.remote_qpn = b.qp->qp_num, wr->wr.ud.remote_qkey = QKEY;
    }"#;

/// Each test is C whose `MUST`s hold on both link layers.
macro_rules! rules {
    ($($name:ident $qp_type:literal $body:literal)*) => {$(
        #[test]
        fn $name() {
            let source = conversation($qp_type, HELPERS, concat!($body, "puts(\"held\");"));
            LINKS.into_iter().for_each(|link| assert_eq!(output_on(DeviceKind::Mlx5, link, &source), "held\n"));
        }
    )*};
}

rules! {
    a_send_with_a_bad_key_domain_or_bounds_is_a_protection_error "RC" "
        struct ibv_sge bad[] = {sge, sge, sge_at(&a, BUF_SIZE - 31, 32)};
        bad[0].lkey ^= 1;
        bad[1].lkey = ibv_reg_mr(ibv_alloc_pd(rig.ctx), a.buf, 32, 0)->lkey;
        for (int i = 0; i < 3; i++) {
            restart(&a, &b, IBV_QPS_RTS);
            sge = bad[i];
            MUST(!post(&a, &wr) && status(&a) == IBV_WC_LOC_PROT_ERR);
        }"
    a_small_receive_is_a_length_error_and_an_invalid_request "RC" "
        MUST(!recv_at(&b, 2, 0, 31) && !post(&a, &wr));
        MUST(status(&b) == IBV_WC_LOC_LEN_ERR && status(&a) == IBV_WC_REM_INV_REQ_ERR);"
    a_receive_with_a_bad_key_is_a_protection_error "RC" "
        b.mr->lkey ^= 1;
        MUST(!recv_at(&b, 2, 0, 32) && !post(&a, &wr));
        MUST(status(&b) == IBV_WC_LOC_PROT_ERR && status(&a) == IBV_WC_REM_OP_ERR);"
    a_send_before_rts_is_refused_and_forgotten "RC" "
        restart(&a, &b, IBV_QPS_RTR);
        MUST(!recv_at(&b, 2, 0, 32) && post(&a, &wr) == EINVAL);
        MUST(!step(a.qp, good_attr(0), IBV_QPS_RTS) && !send_at(&a, 3, 0, 5));
        MUST(wait_wc(b.cq, &wc, QUIET_MS) && wc.byte_len == 5);
        MUST(status(&a) == IBV_WC_SUCCESS && status(&a) == -1);"
    too_many_sges_or_inline_bytes_are_enomem "RC" "
        struct ibv_sge five[] = {sge, sge, sge, sge, sge};
        wr.sg_list = five, wr.num_sge = 5;
        MUST(post(&a, &wr) == ENOMEM);
        five[0].length = 2000, wr.num_sge = 1, wr.send_flags |= IBV_SEND_INLINE;
        MUST(post(&a, &wr) == ENOMEM);"
    a_mask_without_the_state_is_refused "RC" "
        struct ibv_qp_attr attr = good_attr(0);
        force(a.qp, IBV_QPS_RESET);
        attr.qp_state = IBV_QPS_INIT;
        MUST(ibv_modify_qp(a.qp, &attr, required_mask(IBV_QPT_RC, IBV_QPS_INIT) & ~IBV_QP_STATE) == EINVAL);"
    a_qp_on_an_srq_reaches_its_last_wqe_in_err "RC" "
        struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, NULL);
        init.srq = ibv_create_srq(rig.pd, &(struct ibv_srq_init_attr){.attr = {4, 1}});
        b = end_from(\"B\", &init);
        restart(&b, &a, IBV_QPS_RTS);
        MUST(event() == -1);
        force(b.qp, IBV_QPS_ERR);
        MUST(event() == IBV_EVENT_QP_LAST_WQE_REACHED);"
    a_flushed_receive_wakes_a_cq_armed_for_solicited_only "RC" "
        struct ibv_comp_channel *channel = ibv_create_comp_channel(rig.ctx);
        struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, ibv_create_cq(rig.ctx, 4, NULL, channel, 0));
        struct ibv_cq *cq;
        void *context;
        b = end_from(\"B\", &init);
        restart(&b, &a, IBV_QPS_RTS);
        MUST(!recv_at(&b, 2, 0, 32) && !ibv_req_notify_cq(b.cq, 1));
        force(b.qp, IBV_QPS_ERR);
        MUST(!ibv_get_cq_event(channel, &cq, &context) && cq == b.cq);"
    send_slots_are_freed_only_by_polling_a_later_completion "RC" "
        wr.opcode = IBV_WR_RDMA_WRITE, wr.wr.rdma.remote_addr = (uintptr_t)b.buf, wr.wr.rdma.rkey = b.mr->rkey;
        for (int i = 0; i < 16; i++) {
            wr.send_flags = i == 15 ? IBV_SEND_SIGNALED : 0;
            MUST(!post(&a, &wr));
        }
        sleep(1);
        MUST(post(&a, &wr) == ENOMEM && status(&a) == IBV_WC_SUCCESS);
        wr.send_flags = 0;
        for (int i = 0; i < 16; i++)
            MUST(!post(&a, &wr));
        MUST(status(&a) == -1 && post(&a, &wr) == ENOMEM);"
    a_receive_posted_in_err_is_flushed "RC" "
        force(b.qp, IBV_QPS_ERR);
        MUST(!recv_at(&b, 2, 0, 32) && status(&b) == IBV_WC_WR_FLUSH_ERR);"
    a_remote_access_error_raises_an_event_at_the_responder "RC" "
        MUST(!one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge, b.buf, b.mr->rkey ^ 1) && status(&a) == IBV_WC_REM_ACCESS_ERR);
        struct ibv_async_event e;
        MUST(!ibv_get_async_event(rig.ctx, &e) && e.event_type == IBV_EVENT_QP_ACCESS_ERR && e.element.qp == b.qp);"
    only_the_first_packet_in_rtr_establishes_communication "RC" "
        restart(&b, &a, IBV_QPS_RTR);
        MUST(!recv_at(&b, 2, 0, 32) && !recv_at(&b, 3, 0, 32) && !post(&a, &wr) && !post(&a, &wr));
        MUST(event() == IBV_EVENT_COMM_EST && event() == -1);"
    a_misaligned_atomic_is_an_invalid_request "RC" "
        sge.length = 8, wr.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD;
        wr.wr.atomic.remote_addr = (uintptr_t)b.buf + 4, wr.wr.atomic.rkey = b.mr->rkey;
        MUST(!post(&a, &wr) && status(&a) == IBV_WC_REM_INV_REQ_ERR);"
    a_datagram_over_the_mtu_is_a_length_error "UD" "
        address(&wr);
        sge.length = (128 << rig.port.active_mtu) + 1;
        MUST(!recv_at(&b, 2, 0, 8192) && !post(&a, &wr) && status(&a) == IBV_WC_LOC_LEN_ERR && status(&b) == -1);"
    a_receive_with_no_room_for_the_grh_is_a_length_error "UD" "
        address(&wr);
        MUST(!recv_at(&b, 2, 0, 32 + 39) && !post(&a, &wr));
        MUST(status(&a) == IBV_WC_SUCCESS && status(&b) == IBV_WC_LOC_LEN_ERR);"
    a_read_on_uc_is_a_qp_operation_error "UC" "
        MUST(!one_sided(&a, 1, IBV_WR_RDMA_READ, sge, b.buf, b.mr->rkey) && status(&a) == IBV_WC_LOC_QP_OP_ERR);
        MUST(!strcmp(qp_state(a.qp), \"SQE\"));"
    a_pkey_index_past_the_table_and_an_mtu_in_bytes_are_refused "RC" "
        struct ibv_qp_attr attr = good_attr(0);
        force(a.qp, IBV_QPS_RESET);
        attr.pkey_index = rig.port.pkey_tbl_len;
        MUST(step(a.qp, attr, IBV_QPS_INIT) == EINVAL);
        attr.pkey_index = 0, attr.path_mtu = 1024;
        MUST(!step(a.qp, attr, IBV_QPS_INIT) && step(a.qp, attr, IBV_QPS_RTR) == EINVAL);"
    only_roce_needs_a_global_route "RC" "
        struct ibv_qp_attr attr = good_attr(0);
        restart(&a, &b, IBV_QPS_INIT);
        attr.ah_attr.is_global = 0;
        MUST(step(a.qp, attr, IBV_QPS_RTR) == (rig.port.link_layer == IBV_LINK_LAYER_ETHERNET ? EINVAL : 0));"
}
