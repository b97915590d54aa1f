//! A test for each mistake: its corrected twin is silent, and its explanation has the facts.

use rdma_lab_engine::fabric::Interference;
use rdma_lab_engine::verbs::{LinkLayer, Mtu};
use rdma_lab_engine::{Ending, HostOptions};

use super::{assert_told, pair};

const SEND_UNANSWERED: &str = "SEND 1 of QP 0x148 fails with IBV_WC_RETRY_EXC_ERR (12)";
const WRITE_UNANSWERED: &str = "WRITE 1 of QP 0x148 fails with IBV_WC_RETRY_EXC_ERR (12)";

#[test]
fn a_refused_move_to_rtr_names_the_field_or_bit() {
    let (einval, table) = ("`ibv_modify_qp` fails with EINVAL", "[3] ::ffff:192.0.2.2 (RoCE v2)");
    pair("01_rtr_refused")
        .set(|options| options.link = LinkLayer::Roce)
        .is_silent()
        .fails("LID_ONLY", einval, &["ah_attr.is_global is 0", table, "fix: set `ah_attr.is_global` to 1"])
        .fails("GID_INDEX", "`ibv_modify_qp` fails with ENODATA", &["sgid_index is 5", table])
        .fails("MISSING_BIT", einval, &["from INIT to RTR", "fix: add `IBV_QP_MIN_RNR_TIMER` to"])
        .fails("EXTRA_BIT", einval, &["fix: take `IBV_QP_SQ_PSN` out"]);
}

#[test]
fn status_12_after_set_up_tells_the_attempts_and_the_value_that_would_have_worked() {
    let (attempts, rtr) = ("attempts 1 to 8", "client ran ibv_modify_qp(qp, &attr, IBV_QP_STATE | rtr_mask)");
    pair("02_unreachable")
        .is_silent()
        .fails(
            "LID_ZERO",
            SEND_UNANSWERED,
            &[attempts, "in the network, because no port has LID 0", rtr, "1 reaches server"],
        )
        .fails(
            "WRONG_QPN",
            SEND_UNANSWERED,
            &["at server, which has no QP 0x99", rtr, "is QP 0x48 on server"],
        )
        .fails(
            "NO_WAY_BACK",
            SEND_UNANSWERED,
            &["its answer was dropped at client", "on server has `dest_qp_num` = 0x99"],
        );
    pair("02_unreachable").set(|options| options.link = LinkLayer::Roce).is_silent().fails(
        "WRONG_GID",
        SEND_UNANSWERED,
        &[attempts, "no port has GID fe80::c0ff:fe00:209", "fe80::c0ff:fe00:201 reaches server"],
    );
}

#[test]
fn enomem_from_a_post_says_which_limit_and_where_bad_wr_points() {
    let (enomem, first) =
        ("`ibv_post_send` fails with ENOMEM", "`*bad_wr` points to the first request (wr_id 1)");
    pair("03_post_refused")
        .is_silent()
        .fails("UNSIGNALED", enomem, &["8 by finished unsignaled requests", first, "at least one in every 8"])
        .fails("UNPOLLED", enomem, &["8 until a waiting completion is polled", "fix: poll the send CQ"])
        .fails("MANY_SGES", enomem, &["num_sge is 2", "at most 1", "request 2 of the list (wr_id 7)"])
        .fails("LONG_INLINE", enomem, &["512 bytes inline", "is 28", "client ran ibv_create_qp"]);
}

#[test]
fn status_10_names_the_check_at_the_peer_and_the_registration() {
    let program = pair("04_remote_access");
    program.is_silent();
    for (mistake, facts) in [
        ("PAST_END", ["covers 64 bytes from 0x", "covers 8,192 from 0x", "4 bytes past the end"]),
        ("SWAPPED_KEY", ["rkey 0xf1010000", "swapped it is 0x1f1", "`ntohl`"]),
        ("SWAPPED_ADDRESS", ["covers 8,192", "with its bytes swapped the address", "`be64toh`"]),
        ("SHORT_KEY", ["rkey 0xf1\n", "whose rkey is 0x1f1", "lost its high bytes"]),
        ("SHORT_ADDRESS", ["covers 8,192", "low 32 bits", "`uint64_t`"]),
        ("OFFSET", ["from 0x0,", "covers 8,192", "not an offset"]),
        ("OWN_KEY", ["whose rkey is 0x1f1", "the sender's own MR 1", "client ran ibv_reg_mr"]),
        ("OTHER_PD", ["MR 2 is in PD 2", "queue is in PD 1", "ibv_alloc_pd(ctx), buf"]),
        ("NO_RIGHT", ["MR 1", "without IBV_ACCESS_REMOTE_WRITE", "fix: add `IBV_ACCESS_REMOTE_WRITE`"]),
    ] {
        let facts = [&facts[..], &["cause: at server,", "server ran ibv_reg_mr", "client ran ibv_post_send"]]
            .concat();
        program.fails(mistake, "WRITE 1 of QP 0x148 fails with IBV_WC_REM_ACCESS_ERR (10)", &facts);
    }
}

#[test]
fn a_failed_connection_says_who_listens_or_who_refused() {
    let rejected = |status| format!("this ends in RDMA_CM_EVENT_REJECTED with status {status}");
    let listens = "server has listened on 0.0.0.0:7471 since ";
    pair("05_no_connection")
        .is_silent()
        .fails(
            "OTHER_NETWORK",
            "`rdma_resolve_addr` fails with ENETUNREACH",
            &["198.51.100.1", "server has 192.0.2.1"],
        )
        .fails("NO_HOST", "this will end in RDMA_CM_EVENT_ADDR_ERROR", &["192.0.2.9", "server has 192.0.2.1"])
        .fails(
            "SWAPPED_PORT",
            &rejected(8),
            &["192.0.2.1:12061", listens, "server ran rdma_listen", "`htons`"],
        )
        .fails("OWN_ADDRESS", &rejected(8), &[listens, "connect to server, which is 192.0.2.1"])
        .fails("REFUSED", &rejected(28), &["server ran rdma_reject", "client ran rdma_connect"]);
    pair("05_no_connection")
        .set(|options| options.hosts[1].arguments.clear())
        .set(|options| {
            options.hosts[0].arguments.push("client".into());
        })
        .tells(&rejected(8), &["nobody listens on 192.0.2.1:7471"]);
}

#[test]
fn the_locked_memory_limit_counts_whole_pages() {
    let limited = |bytes| pair("06_locked_memory").set(|options| options.locked_memory = Some(bytes));
    limited(64 << 10).is_silent().fails(
        "KEPT",
        "`ibv_reg_mr` fails with ENOMEM",
        &[
            "limit is 65,536 bytes",
            "40,960 are pinned",
            "asks for 32,770, which in whole pages is 40,960",
            "80 KiB",
        ],
    );
    limited(80 << 10).with("KEPT").is_silent();
    limited((40 << 10) - 1).tells("ENOMEM", &["and 0 are pinned"]);
    limited(0).tells("`ibv_reg_mr` fails with EPERM", &["limit is 0 bytes"]);
}

#[test]
fn an_endless_wait_for_an_event_shows_the_completions_that_are_there() {
    let (silence, both) = ("no completion event comes", "2 completions (WRITE 1 and WRITE 1)");
    pair("07_no_event")
        .is_silent()
        .fails(
            "LATE_ARM",
            silence,
            &[both, "after the arming", "client ran ibv_req_notify_cq", "client ran ibv_get_cq_event"],
        )
        .fails("NEVER_ARMED", silence, &[both, "never been armed"])
        .fails("NOT_REARMED", silence, &["1 completion", "not been armed since its last event"])
        .fails("ONE_POLL", silence, &["1 completion", "poll until the CQ is empty"]);
}

#[test]
fn a_released_buffer_names_its_request_and_the_line_that_released_it() {
    let in_use = "the adapter still uses MR 1";
    pair("08_buffer_released")
        .is_silent()
        .fails(
            "DEREGISTERED",
            "receive 2 of QP 0x48 fails with IBV_WC_LOC_PROT_ERR (4)",
            &["server ran ibv_post_recv", "server ran ibv_dereg_mr"],
        )
        .fails(
            "DEREGISTERED",
            "SEND 1 of QP 0x148 fails with IBV_WC_REM_OP_ERR (11)",
            &["at server", "server ran ibv_dereg_mr"],
        )
        .warns("FREED", in_use, &["client ran ibv_post_send", "client ran free(buf)"])
        .warns("REALLOCATED", in_use, &["server ran ibv_post_recv", "server ran realloc"])
        .warns(
            "REUSED",
            "this changes a message",
            &["SEND 1 of QP 0x148 owns", "client ran strcpy(buf, \"second\")", "client ran ibv_post_send"],
        );
}

#[test]
fn flushes_are_folded_under_the_first_failure() {
    let (program, flush) = (pair("09_flushes"), "this poll gives IBV_WC_WR_FLUSH_ERR (5)");
    program
        .is_silent()
        .fails(
            "BAD_KEY",
            "WRITE 1 of QP 0x148 fails with IBV_WC_LOC_PROT_ERR (4)",
            &["flushes 6 other requests"],
        )
        .fails("BAD_KEY", flush, &["failed first at WRITE 1", "`opcode` is undefined"])
        .fails(
            "TAKEN_FOR_AN_ERROR",
            flush,
            &["the program took QP 0x148 to ERR", "client ran ibv_modify_qp(qp, &attr, IBV_QP_STATE)"],
        );
    for explanations in [program.with("BAD_KEY").run().1, program.with("BAD_KEY").stepped()] {
        assert_eq!(explanations.iter().map(|explanation| explanation.repeats).collect::<Vec<_>>(), [0, 5]);
    }
}

#[test]
fn a_port_that_is_not_active_says_what_would_change_it() {
    let program = pair("10_port_not_active");
    program.is_silent();
    let unmanaged = program.clone().set(|options| options.has_subnet_manager = false);
    unmanaged.tells("IBV_PORT_INIT (2)", &["no subnet manager", "client ran ibv_query_port", "opensm"]);
    unmanaged.tells(SEND_UNANSWERED, &["the port of client is in INIT", "opensm"]);
    for link in [LinkLayer::InfiniBand, LinkLayer::Roce] {
        for (host, name) in ["server", "client"].into_iter().enumerate() {
            let unplugged = program
                .clone()
                .set(|options| (options.link, options.hosts[host].is_unplugged) = (link, true));
            let down = format!("the port of {name} is DOWN");
            unplugged.tells("IBV_PORT_DOWN (1)", &[&down, "cable"]);
            unplugged.tells(SEND_UNANSWERED, &[&down]);
        }
    }
    pair("05_no_connection")
        .set(|options| options.has_subnet_manager = false)
        .tells("ADDR_ERROR", &["in INIT", "opensm"]);
}

#[test]
fn a_refused_qp_names_the_field_and_the_largest_value() {
    let einval = "`ibv_create_qp` fails with EINVAL";
    pair("11_qp_refused")
        .is_silent()
        .fails("DEPTH", einval, &["is 100000", "set `cap.max_send_wr` to 32768 or less"])
        .fails("SGES", einval, &["is 64", "set `cap.max_recv_sge` to 30 or less"])
        .fails("INLINE", einval, &["is 4096", "set `cap.max_inline_data` to 988 or less"]);
}

#[test]
fn a_large_message_that_fails_shows_both_mtus_and_the_links() {
    let program = pair("12_mtu").set(|options| options.hosts[0].mtu = Some(Mtu::Bytes2048));
    let (links, fix) = ("4096 on client and 2048 on server", "at most `IBV_MTU_2048`");
    program
        .is_silent()
        .fails(
            "ABOVE_LINK",
            SEND_UNANSWERED,
            &["client has `path_mtu` = 4096", "server has `path_mtu` = 4096", links, fix],
        )
        .fails(
            "UNEQUAL",
            "SEND 1 of QP 0x148 fails with IBV_WC_REM_INV_REQ_ERR (9)",
            &["client has `path_mtu` = 1024", "server has `path_mtu` = 512", links],
        );
    let narrow_sender = pair("12_mtu").set(|options| options.hosts[1].mtu = Some(Mtu::Bytes512));
    narrow_sender.tells(SEND_UNANSWERED, &["512 on client and 4096 on server"]);
}

#[test]
fn a_late_receive_says_how_late_and_decodes_the_retries() {
    let (timer, for_ever) =
        ("`min_rnr_timer` = 12, which asks for 640 µs", "`rnr_retry` = 7, which means for ever");
    pair("13_late_receive")
        .is_silent()
        .fails(
            "GIVES_UP",
            "SEND 1 of QP 0x148 fails with IBV_WC_RNR_RETRY_EXC_ERR (13)",
            &["at server", "`rnr_retry` = 2, so it gives up after 3", timer],
        )
        .fails(
            "GIVES_UP",
            "this receive is too late",
            &["came 1.2 s before it", "client ran ibv_post_send", "server ran ibv_post_recv"],
        )
        .warns("STALLS", "this receive is late", &["came 1.2 s before it", for_ever, timer])
        .fails("NEVER", "SEND 1 of QP 0x148 never finishes", &["has no receive posted", for_ever, timer]);
}

#[test]
fn a_teardown_that_hangs_counts_the_events_and_shows_who_took_them() {
    let at_exit = "the program exits without acknowledging";
    pair("14_cq_teardown")
        .is_silent()
        .fails(
            "UNACKNOWLEDGED",
            "destroying CQ 1 never returns",
            &["3 events", "client ran ibv_get_cq_event", "`ibv_ack_cq_events`"],
        )
        .warns("ONLY_EXITS", at_exit, &["3 events", "client ran ibv_get_cq_event"]);
    let taken = "host ran rdma_get_cm_event(channel, &forgotten)";
    pair("14_cm_teardown")
        .set(|options| options.hosts = vec![HostOptions::new("host", ["14_cm_teardown.c"])])
        .is_silent()
        .fails(
            "UNACKNOWLEDGED",
            "destroying id 1 never returns",
            &["1 event", "RDMA_CM_EVENT_ADDR_RESOLVED", taken],
        )
        .warns("ONLY_EXITS", at_exit, &[taken]);
}

#[test]
fn status_12_mid_run_tells_a_vanished_peer_from_loss() {
    let program = pair("15_peer_gone");
    program
        .is_silent()
        .fails(
            "DESTROYED",
            WRITE_UNANSWERED,
            &["nothing was lost: server destroyed QP 0x48", "server ran ibv_destroy_qp"],
        )
        .fails("EXITED", WRITE_UNANSWERED, &["nothing was lost: server exited"]);
    // The SEND and its ACK are packets 1 and 2.
    for (losses, is_fatal) in [(7, false), (8, true)] {
        let (mut session, mut doomed) = (program.session(), 3..3 + losses);
        while session.step() {
            if !doomed.is_empty() && session.interfere(Interference::Drop(doomed.start)) {
                doomed.next();
            }
        }
        match is_fatal {
            true => assert_told(
                &session.explanations(),
                WRITE_UNANSWERED,
                &["each was lost in the network", "attempts 1 to 8"],
            ),
            false => assert_eq!((doomed.next(), session.explanations()), (None, vec![])),
        }
    }
}

#[test]
fn a_missing_local_write_flag_is_named() {
    let (einval, fix) = ("`ibv_reg_mr` fails with EINVAL", "fix: add `IBV_ACCESS_LOCAL_WRITE`");
    pair("16_local_write")
        .is_silent()
        .fails("REMOTE_WRITE", einval, &["has IBV_ACCESS_REMOTE_WRITE", fix])
        .fails("REMOTE_ATOMIC", einval, &["has IBV_ACCESS_REMOTE_ATOMIC", fix])
        .fails(
            "READ_ONLY",
            "READ 1 of QP 0x148 fails with IBV_WC_LOC_PROT_ERR (4)",
            &["client ran ibv_reg_mr", fix],
        );
}

#[test]
fn too_many_reads_show_both_depths() {
    let asks = "client has `max_rd_atomic` = 4";
    pair("17_read_depth")
        .is_silent()
        .warns(
            "TOO_MANY",
            "this request can pass only by luck",
            &[asks, "server has `max_dest_rd_atomic` = 1", "`--timing hostile`"],
        )
        .fails(
            "NONE_SERVED",
            "READ 1 of QP 0x148 fails with IBV_WC_REM_INV_REQ_ERR (9)",
            &[asks, "server has `max_dest_rd_atomic` = 0"],
        )
        .fails(
            "NONE_ASKED",
            "READ 1 of QP 0x148 never finishes",
            &["client has `max_rd_atomic` = 0", "server has `max_dest_rd_atomic` = 4"],
        );
}

#[test]
fn silence_across_partitions_shows_both_tables_and_the_counter() {
    let [own, other] =
        ["client", "server"].map(|host| format!("table of {host} holds [0] 0x7fff and [1] 0x8001"));
    pair("18_partitions")
        .set(|options| options.partitions = Some("partitions.conf".into()))
        .is_silent()
        .fails(
            "BOTH_LIMITED",
            SEND_UNANSWERED,
            &[
                "two limited members",
                &own,
                &other,
                "`bad_pkey_cntr` of server is now 8",
                "use `pkey_index` 1",
            ],
        )
        .fails(
            "WRONG_INDEX",
            "SEND 1 of QP 0x148 never finishes",
            &["client has `pkey_index` = 0", "server has `pkey_index` = 1", &own, &other, "is now 1"],
        );
}

#[test]
fn a_misread_datagram_says_where_the_payload_starts() {
    for link in [LinkLayer::InfiniBand, LinkLayer::Roce] {
        pair("19_grh")
            .set(|options| options.link = link)
            .is_silent()
            .fails(
                "NO_ROOM",
                "receive 2 of QP 0x48 fails with IBV_WC_LOC_LEN_ERR (1)",
                &["holds 64 bytes", "needs 104", "from byte 40"],
            )
            .warns(
                "FROM_THE_START",
                "this reads a datagram's GRH area",
                &["server ran printf", "the payload, 64 bytes, starts at 0x", "from byte 40"],
            );
    }
}

#[test]
fn a_short_receive_gives_both_lengths_on_both_sides() {
    let facts = [
        "holds 100 bytes, but the message has 3,000",
        "server ran ibv_post_recv",
        "client ran ibv_post_send",
    ];
    pair("20_short_receive")
        .is_silent()
        .fails("SHORT", "receive 2 of QP 0x48 fails with IBV_WC_LOC_LEN_ERR (1)", &facts)
        .fails("SHORT", "SEND 1 of QP 0x148 fails with IBV_WC_REM_INV_REQ_ERR (9)", &facts);
}

#[test]
fn polling_for_an_unsignaled_send_is_told_that_it_has_finished() {
    let facts = [
        "has finished it, but without `IBV_SEND_SIGNALED`",
        "client ran ibv_post_send",
        "client ran ibv_poll_cq",
    ];
    pair("21_unsignaled").is_silent().fails("FOR_EVER", "no completion comes", &facts).fails(
        "GIVES_UP",
        "no completion comes",
        &facts,
    );
}

#[test]
fn a_psn_or_qkey_mismatch_gives_both_values() {
    let sent = "client has `sq_psn` = 200";
    pair("22_nothing_arrives")
        .is_silent()
        .fails("PSN_AHEAD", SEND_UNANSWERED, &[sent, "server has `rq_psn` = 0"])
        .fails("PSN_BEHIND", SEND_UNANSWERED, &[sent, "server has `rq_psn` = 5000"])
        .fails(
            "PSN_JUST_BEHIND",
            "this request succeeds, but nothing arrives",
            &[sent, "server has `rq_psn` = 201"],
        )
        .fails(
            "QKEY_DIFFERS",
            "this message is dropped in silence",
            &["its Q_Key is 0x2222", "server has `qkey` = 0x1111"],
        );
}

#[test]
fn ebusy_names_the_users_and_where_they_were_made() {
    pair("23_busy")
        .is_silent()
        .fails(
            "CQ_IN_USE",
            "`ibv_destroy_cq` fails with EBUSY",
            &["used by QP 0x148", "client ran ibv_create_qp"],
        )
        .fails(
            "PD_IN_USE",
            "`ibv_dealloc_pd` fails with EBUSY",
            &["MR 1 and QP 0x148", "client ran ibv_reg_mr", "`ibv_dereg_mr` and `ibv_destroy_qp` first"],
        );
}

#[test]
fn what_passes_by_luck_names_the_setting_that_shows_it() {
    let (strict, hostile) = ("`--strict-keys`", "`--timing hostile`");
    pair("24_luck")
        .is_silent()
        .warns(
            "LKEY_AS_RKEY",
            "this request passes by luck",
            &["the lkey of MR 1 on server", "server ran ibv_reg_mr", strict],
        )
        .warns("RKEY_AS_LKEY", "this request passes by luck", &["the rkey of MR 1", strict])
        .warns("EARLY_REUSE", "this reuse of a buffer passes by luck", &["client ran buf[63] = 1", hostile])
        .warns("RECEIVE_RACES", "this receive is in time only by luck", &["`rnr_retry` = 3", hostile]);
    pair("24_one_poll").is_silent().warns(
        "ONE_POLL",
        "this wait ends by luck",
        &["held 1 completion", "server ran ibv_req_notify_cq"],
    );
    let strict = pair("24_luck").set(|options| options.strict_keys = true);
    strict.is_silent();
    assert_eq!(strict.with("LKEY_AS_RKEY").tells("(10)", &["the other key of MR 1"]), Ending::Exited(10));
    assert_eq!(strict.with("RKEY_AS_LKEY").tells("(4)", &["the other key of MR 1"]), Ending::Exited(4));
}
