//! What the verbs hand back that the recordings leave out, since it depends on the device.

use super::{BODY_LINE, DeviceKind, Ending, LinkLayer, conversation, output_on, program, run_on};

#[test]
fn the_device_and_its_port_describe_themselves() {
    let source = program(
        r#"int count; struct ibv_device **list = ibv_get_device_list(&count);
        MUST(count == 1 && list[0] == rig.ctx->device && !list[1]);
        struct ibv_gid_entry entry;
        MUST(ibv_query_gid_ex(rig.ctx, 1, rig.gid_index, &entry, 0) == 0 && !memcmp(&entry.gid, &rig.gid, 16));
        MUST(ibv_query_gid_ex(rig.ctx, 1, 7, &entry, 0) == 61);
        MUST(ibv_get_pkey_index(rig.ctx, 1, 0xffff) == 0 && ibv_get_pkey_index(rig.ctx, 1, htons(0x8001)) == -1);
        printf("%s: %d requests, %d SGEs, LID %d, MTU %d, GID %d of type %d", ibv_get_device_name(list[0]),
               rig.dev.max_qp_wr, rig.dev.max_sge, rig.port.lid, 128 << rig.port.active_mtu,
               entry.gid_index, entry.gid_type);"#,
    );
    assert_eq!(
        output_on(DeviceKind::Mthca, LinkLayer::InfiniBand, &source),
        "mthca0: 65535 requests, 59 SGEs, LID 1, MTU 2048, GID 0 of type 0"
    );
    assert_eq!(
        output_on(DeviceKind::Mlx5, LinkLayer::Roce, &source),
        "mlx5_0: 32768 requests, 30 SGEs, LID 0, MTU 1024, GID 3 of type 2"
    );
}

#[test]
fn a_query_gives_back_what_was_set() {
    let source = program(
        r#"struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, e.cq), queried;
        init.qp_context = &e;
        init.sq_sig_all = 1;
        MUST(init.recv_cq = ibv_create_cq(rig.ctx, 1, &e, NULL, 0));
        struct ibv_qp *qp = ibv_create_qp(rig.pd, &init);
        MUST(qp->context == rig.ctx && qp->pd == rig.pd && qp->qp_context == &e && qp->send_cq == e.cq);
        MUST(qp->recv_cq == init.recv_cq && qp->recv_cq->cq_context == &e && e.mr->context == rig.ctx);
        struct ibv_qp_attr set = good_attr(0x1234), got;
        set.ah_attr = self_path(1);
        set.sq_psn = 200;
        set.retry_cnt = 5;
        set.max_rd_atomic = 2;
        climb(qp, set, IBV_QPS_RTS);
        MUST(ibv_query_qp(qp, &got, IBV_QP_STATE, &queried) == 0);
        MUST(!memcmp(&got.cap, &init.cap, sizeof init.cap) && !memcmp(&queried.cap, &init.cap, sizeof init.cap));
        MUST(queried.qp_context == &e && queried.recv_cq == init.recv_cq && queried.sq_sig_all);
        MUST(!memcmp(&got.ah_attr.grh.dgid, &rig.gid, 16));
        #define SAME(field) MUST(got.field == set.field)
        SAME(port_num); SAME(qp_access_flags); SAME(path_mtu); SAME(dest_qp_num); SAME(rq_psn); SAME(sq_psn);
        SAME(max_rd_atomic); SAME(max_dest_rd_atomic); SAME(min_rnr_timer); SAME(timeout); SAME(retry_cnt);
        SAME(rnr_retry); SAME(ah_attr.dlid); SAME(ah_attr.is_global); SAME(ah_attr.grh.hop_limit);
        printf("QP %#x in %s, %u inline", qp->qp_num, state_name(got.qp_state), init.cap.max_inline_data);"#,
    );
    assert_eq!(output_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &source), "QP 0x49 in RTS, 92 inline");
}

#[test]
fn a_busy_object_stays_usable() {
    let source = program(
        r#"#define TRY(call) printf("%s ", err_name(call))
        TRY(ibv_dealloc_pd(rig.pd)); TRY(ibv_destroy_cq(e.cq)); TRY(ibv_destroy_qp(e.qp)); TRY(ibv_destroy_cq(e.cq));
        TRY(ibv_dealloc_pd(rig.pd)); TRY(ibv_dereg_mr(e.mr)); TRY(ibv_dealloc_pd(rig.pd));"#,
    );
    assert_eq!(output_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &source), "EBUSY EBUSY ok ok EBUSY ok ok ");
}

#[test]
fn a_refusal_is_explained_beside_the_errno() {
    let body = "struct ibv_qp_init_attr a = qp_recipe(IBV_QPT_RC, e.cq); a.cap.max_inline_data = 1075060724; \
        return ib_create_qp(rig.pd, &a) ? 0 : errno;";
    let source = format!("#include <lab/driver.h>\n{}", program(body));
    let (ending, transcript) = run_on(DeviceKind::Mthca, LinkLayer::InfiniBand, &source);
    assert_eq!(ending, Ending::Exited(22));
    let [remark] = transcript.remarks.as_slice() else { panic!("{:?}", transcript.remarks) };
    assert_eq!(remark.location.line, BODY_LINE + 1);
    assert!(
        remark.message.contains("cap.max_inline_data is 1075060724, but the most that mthca0 takes is 940")
    );
}

#[test]
fn an_unreliable_message_is_said_to_vanish_only_when_no_completion_tells_of_it() {
    let remarks = |receive: &str| {
        let source = conversation("UC", "", &format!("{receive} post(&a, &wr); usleep(1000);"));
        let (_, transcript) = run_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &source);
        transcript.remarks.iter().map(|remark| remark.message.clone()).collect::<Vec<_>>().join("\n")
    };
    assert!(remarks("").contains("dropped in silence"));
    let bad_key = remarks("b.mr->lkey++; recv_at(&b, 2, 0, 64);");
    assert!(bad_key.contains("IBV_WC_LOC_PROT_ERR") && !bad_key.contains("in silence"), "{bad_key}");
}
