//! Bad handles, bad pointers and unset fields stop the run at the caller's line.

use rdma_lab_engine::{Ending, Violation, ViolationKind};

use super::{BODY_LINE, DeviceKind, LinkLayer, program, run_on};

fn stop(body: &str, kind: ViolationKind) -> Violation {
    let (ending, _) = run_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &program(body));
    let Ending::Stopped(violation) = ending else { panic!("{body}\nended with {ending:?}") };
    let line = violation.location.as_ref().map(|location| (location.file.as_str(), location.line));
    assert_eq!((violation.kind, line), (kind, Some(("main.c", BODY_LINE))), "{body}\n{violation}");
    violation
}

fn assert_stops(body: &str, kind: ViolationKind, words: &str) {
    let message = stop(body, kind).message;
    assert!(message.contains(words), "{body}\n{message}");
}

const NEW_SRQ: &str = "ibv_create_srq(rig.pd, &(struct ibv_srq_init_attr){.attr = {1, 1}})";
const NEW_AH: &str = "ibv_create_ah(rig.pd, &(struct ibv_ah_attr){.port_num = 1})";
const POST_DATAGRAM: &str = "e = end_new(\"U\", IBV_QPT_UD); climb(e.qp, good_attr(0), IBV_QPS_RTS); \
    ibv_post_send(e.qp, &(struct ibv_send_wr){.opcode = IBV_WR_SEND, .wr.ud.ah = h}, (void *)e.buf)";

/// For each kind of handle: a live one, how to destroy it, and every call that takes it as `h`.
const HANDLES: [(&str, &str, &[&str]); 8] = [
    (
        "rig.ctx",
        "ibv_close_device(h)",
        &[
            "ibv_close_device(h)",
            "ibv_query_device(h, &rig.dev)",
            "ibv_query_port(h, 1, &rig.port)",
            "ibv_query_gid(h, 1, 0, &rig.gid)",
            "ibv_query_gid_ex(h, 1, 0, out, 0)",
            "ibv_query_pkey(h, 1, 0, out)",
            "ibv_get_pkey_index(h, 1, 0xffff)",
            "ibv_alloc_pd(h)",
            "ibv_create_cq(h, 1, NULL, NULL, 0)",
            "ibv_query_device_ex(h, NULL, out)",
            "ibv_query_gid_table(h, out, 8, 0)",
            "ibv_get_async_event(h, out)",
            "ibv_create_comp_channel(h)",
            "ibv_init_ah_from_wc(h, 1, out, out, out)",
        ],
    ),
    (
        "ibv_alloc_pd(rig.ctx)",
        "ibv_dealloc_pd(h)",
        &[
            "ibv_dealloc_pd(h)",
            "ibv_reg_mr(h, out, 8, 0)",
            "ibv_create_qp(h, &init)",
            "ibv_create_srq(h, out)",
            "ibv_create_ah(h, out)",
            "ibv_create_ah_from_wc(h, out, out, 1)",
        ],
    ),
    ("e.mr", "ibv_dereg_mr(h)", &["ibv_dereg_mr(h)"]),
    (
        "ibv_create_cq(rig.ctx, 1, NULL, NULL, 0)",
        "ibv_destroy_cq(h)",
        &[
            "ibv_destroy_cq(h)",
            "ibv_resize_cq(h, 8)",
            "ibv_poll_cq(h, 1, out)",
            "ibv_req_notify_cq(h, 0)",
            "ibv_ack_cq_events(h, 0)",
            "ibv_ack_async_event(&(struct ibv_async_event){{h}, IBV_EVENT_CQ_ERR})",
            "init.send_cq = h; ibv_create_qp(rig.pd, &init)",
            "init.recv_cq = h; ibv_create_qp(rig.pd, &init)",
        ],
    ),
    (
        "e.qp",
        "ibv_destroy_qp(h)",
        &[
            "ibv_destroy_qp(h)",
            "ibv_modify_qp(h, out, IBV_QP_STATE)",
            "ibv_query_qp(h, out, 0, &init)",
            "ibv_post_send(h, out, out)",
            "ibv_post_recv(h, out, out)",
            "ibv_ack_async_event(&(struct ibv_async_event){{h}, IBV_EVENT_QP_FATAL})",
            "ibv_ack_async_event(&(struct ibv_async_event){{h}, IBV_EVENT_PATH_MIG_ERR})",
            "ibv_ack_async_event(&(struct ibv_async_event){{h}, IBV_EVENT_QP_LAST_WQE_REACHED})",
        ],
    ),
    (
        "ibv_create_comp_channel(rig.ctx)",
        "ibv_destroy_comp_channel(h)",
        &[
            "ibv_destroy_comp_channel(h)",
            "ibv_get_cq_event(h, out, out)",
            "if (!h) ibv_destroy_comp_channel(h); ibv_create_cq(rig.ctx, 1, NULL, h, 0)",
        ],
    ),
    (
        NEW_SRQ,
        "ibv_destroy_srq(h)",
        &[
            "ibv_destroy_srq(h)",
            "ibv_modify_srq(h, out, 0)",
            "ibv_query_srq(h, out)",
            "ibv_post_srq_recv(h, out, out)",
            "ibv_ack_async_event(&(struct ibv_async_event){{h}, IBV_EVENT_SRQ_ERR})",
            "ibv_ack_async_event(&(struct ibv_async_event){{h}, IBV_EVENT_SRQ_LIMIT_REACHED})",
            "if (!h) ibv_destroy_srq(h); init.srq = h; ibv_create_qp(rig.pd, &init)",
        ],
    ),
    (NEW_AH, "ibv_destroy_ah(h)", &["ibv_destroy_ah(h)", POST_DATAGRAM]),
];

#[test]
fn every_verb_stops_on_every_kind_of_bad_handle() {
    for (live, destroy, calls) in HANDLES {
        let other_kind = if live == "e.mr" { "h = e.qp" } else { "h = e.mr" };
        let spoilers = [
            ("h = NULL", "is NULL"),
            ("h = (void *)-1", "is not a live"),
            (destroy, "is not a live"),
            ("free(h)", "whose structure was freed"),
            ("h = memcpy(malloc(512), h, 16)", "a copy of one does not count"),
            (other_kind, "which is not a"),
        ];
        for call in calls {
            for (spoil, words) in spoilers {
                let set_up = "void *out = e.buf; struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, e.cq);";
                assert_stops(
                    &format!("{set_up} void *h = {live}; {spoil}; {call};"),
                    ViolationKind::Memory,
                    words,
                );
            }
        }
    }
}

#[test]
fn the_table_has_every_verb_that_takes_a_handle() {
    // In the table of natives, only a function's name stands alone between quotes.
    let outside_quotes = include_str!("../../src/bind/verbs/mod.rs").split('"').step_by(2).map(str::trim);
    let verbs = outside_quotes.filter(|word| word.starts_with("ibv_"));
    let is_called =
        |verb: &&str| HANDLES.iter().flat_map(|row| row.2).any(|call| call.contains(&format!("{verb}(")));
    let takes_none = |verb: &&str| {
        verb.ends_with("_str")
            || ["ibv_fork_init", "ibv_get_device_list", "ibv_free_device_list"].contains(verb)
    };
    let others: Vec<_> = verbs.filter(|verb| !is_called(verb) && !takes_none(verb)).collect();
    assert_eq!(others, DEVICE_VERBS);
}

const DEVICE_VERBS: [&str; 4] =
    ["ibv_get_device_name", "ibv_get_device_guid", "ibv_get_device_index", "ibv_open_device"];

#[test]
fn a_device_must_come_from_the_list() {
    for verb in DEVICE_VERBS {
        for device in ["NULL", "(void *)-1", "(void *)e.qp", "memcpy(malloc(1024), rig.ctx->device, 16)"] {
            assert_stops(&format!("{verb}({device});"), ViolationKind::Memory, "`device`");
        }
    }
}

#[test]
fn a_handle_of_another_context_stops_the_verb_that_would_join_them() {
    let (new_cq, init) = (
        "ibv_create_cq(rig.ctx, 1, NULL, NULL, 0)",
        "struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, end_new(\"B\", IBV_QPT_RC).cq);",
    );
    for (live, call) in [
        (new_cq, "init.send_cq = h; ibv_create_qp(rig.pd, &init)"),
        (new_cq, "init.recv_cq = h; ibv_create_qp(rig.pd, &init)"),
        (NEW_SRQ, "init.srq = h; ibv_create_qp(rig.pd, &init)"),
        ("ibv_create_comp_channel(rig.ctx)", "ibv_create_cq(rig.ctx, 1, NULL, h, 0)"),
        (NEW_AH, POST_DATAGRAM),
    ] {
        let body = format!("void *h = {live}; rig_open(); {init} {call};");
        assert_stops(&body, ViolationKind::Memory, "different contexts");
        let body = format!("void *h = {live}; ibv_close_device(rig.ctx); rig_open(); {init} {call};");
        assert_stops(&body, ViolationKind::Memory, "whose context has been closed");
    }
}

#[test]
fn a_stale_handle_says_where_it_was_destroyed() {
    let violation = stop("ibv_destroy_qp(e.qp); ibv_destroy_qp(e.qp);", ViolationKind::Memory);
    assert!(
        violation.notes.iter().any(|(location, _)| (location.line, location.column) == (BODY_LINE, 1)),
        "{violation}"
    );
}

#[test]
fn other_bad_pointers_are_named() {
    let init = "struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, e.cq);";
    for (body, words) in [
        ("ibv_open_device(NULL);", "`device` is NULL"),
        ("ibv_get_device_name((void *)e.buf);", "`device` is not an entry"),
        ("ibv_free_device_list((void *)e.buf);", "`list` is not a list of devices"),
        (
            "void *l = ibv_get_device_list(NULL); ibv_free_device_list(l); ibv_free_device_list(l);",
            "`list` is a bad",
        ),
        ("ibv_close_device(rig.ctx); ibv_destroy_qp(e.qp);", "QP 0x48, whose context has been closed"),
        ("ibv_query_device(rig.ctx, malloc(8));", "`device_attr` is a bad pointer"),
        ("ibv_query_port(rig.ctx, 1, NULL);", "`port_attr` is NULL"),
        ("ibv_query_qp(e.qp, (void *)e.buf, 0, NULL);", "`init_attr` is NULL"),
        ("ibv_modify_qp(e.qp, (void *)-8, IBV_QP_STATE);", "`attr` is a bad pointer"),
        ("ibv_create_qp(rig.pd, NULL);", "`attr` is NULL"),
        ("ibv_create_cq(rig.ctx, 1, NULL, (void *)e.buf, 0);", "`channel` is not a channel that"),
        (
            "init.srq = (void *)e.cq; ibv_create_qp(rig.pd, &init);",
            "`attr->srq` points to CQ 1, which is not an SRQ",
        ),
        ("ibv_create_qp(ibv_alloc_pd(ibv_open_device(rig.ctx->device)), &init);", "different contexts"),
    ] {
        assert_stops(&format!("{init} {body}"), ViolationKind::Memory, words);
    }
}

#[test]
fn an_unset_field_is_named_if_the_verb_uses_it() {
    let create = "struct ibv_qp_init_attr a; a.send_cq = a.recv_cq = e.cq; a.srq = NULL; a.qp_type = IBV_QPT_RC; \
        a.cap.max_send_wr = a.cap.max_recv_wr = a.cap.max_send_sge = a.cap.max_recv_sge = 1; ibv_create_qp(rig.pd, &a);";
    assert_stops(create, ViolationKind::Uninitialised, "`attr->cap.max_inline_data`");
    let to_init = "struct ibv_qp_attr a; a.qp_state = IBV_QPS_INIT; a.pkey_index = 0; a.qp_access_flags = 0;";
    let modify = "MUST(ibv_modify_qp(e.qp, &a, required_mask(IBV_QPT_RC, a.qp_state)) == 0);";
    assert_stops(&format!("{to_init} {modify}"), ViolationKind::Uninitialised, "`attr->port_num`");
    let to_rtr = format!(
        "{to_init} a.port_num = 1; {modify} a.qp_state = IBV_QPS_RTR; a.ah_attr.is_global = 1; a.ah_attr.dlid = 1; a.ah_attr.src_path_bits = 0; {modify}"
    );
    assert_stops(&to_rtr, ViolationKind::Uninitialised, "`attr->ah_attr.grh.dgid`");
}

#[test]
fn a_gap_in_the_lab_is_not_the_programs_fault() {
    for (body, gap) in [
        ("ibv_alloc_mw(rig.pd, IBV_MW_TYPE_1);", "ibv_alloc_mw"),
        ("ibv_reg_mr(rig.pd, e.buf, 8, IBV_ACCESS_ON_DEMAND);", "IBV_ACCESS_ON_DEMAND"),
        ("struct ibv_qp_init_attr a = qp_recipe(IBV_QPT_XRC_SEND, e.cq); ibv_create_qp(rig.pd, &a);", "XRC"),
    ] {
        assert_stops(body, ViolationKind::Unmodelled, gap);
    }
}
