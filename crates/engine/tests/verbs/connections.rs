//! rdma_cm between two hosts: lost and late messages, absent peers, misuse, and what Wireshark sees.

use rdma_lab_engine::fabric::Interference;
use rdma_lab_engine::view::Status;
use rdma_lab_engine::{Ending, HostOptions, Session, ViolationKind};

use super::captures::dissect;
use super::{DeviceKind, LINKS, LinkLayer, run_on, staged};

const DELIVERED: &str = "server got \"a message sent over rdma_cm\"";

/// Runs `cm_pair.c`. `meddle` sees the name of each packet as it leaves, and may act on it.
/// Gives the session at its end, and the names of the CM's messages.
fn pair(
    link: LinkLayer,
    server: &str,
    defines: &[&str],
    mut meddle: impl FnMut(&str) -> Option<fn(rdma_lab_engine::fabric::PacketId) -> Interference>,
) -> (Session, Vec<String>) {
    let (files, mut options) = staged(DeviceKind::Mlx5, link, include_str!("cm_pair.c"));
    options.hosts = ["server", "client"].map(|name| HostOptions::new(name, ["main.c"])).into();
    options.hosts[1].arguments.push(server.into());
    options.defines = defines.iter().map(|&define| define.into()).collect();
    let mut session = Session::of_program(&files, &options).unwrap();
    let (mut seen, mut messages) = (Vec::new(), Vec::new());
    while session.step() {
        for packet in session.cluster().network().in_flight {
            if !seen.contains(&packet.id) {
                seen.push(packet.id);
                messages.extend(packet.name.strip_prefix("CM ").map(str::to_owned));
                if let Some(act) = meddle(&packet.name) {
                    assert!(session.interfere(act(packet.id)));
                    seen.extend(
                        session
                            .cluster()
                            .network()
                            .in_flight
                            .last()
                            .map(|copy| copy.id)
                            .filter(|id| matches!(act(*id), Interference::Duplicate(_))),
                    );
                }
            }
        }
    }
    (session, messages)
}

fn assert_delivered(session: &Session, context: &str) {
    let output = session.output();
    assert!(
        session.status() == Status::Finished && output.matches(DELIVERED).count() == 1,
        "{context}: {output}"
    );
    assert!(!output.contains("RDMA_CM_EVENT") && !output.contains("failed"), "{context}: {output}");
}

#[test]
fn each_lost_message_is_made_good() {
    for (lost, expected) in [
        ("none", "REQ REP RTU DREQ DREP"),
        ("REQ", "REQ REQ REP RTU DREQ DREP"),
        ("RTU", "REQ REP RTU REP RTU DREQ DREP"),
        ("DREQ", "REQ REP RTU DREQ DREQ DREP"),
    ] {
        let mut is_first = true;
        let drop_once = |name: &str| {
            (name == format!("CM {lost}") && std::mem::take(&mut is_first)).then_some(Interference::Drop as _)
        };
        let (session, messages) = pair(LinkLayer::InfiniBand, "server", &[], drop_once);
        assert_delivered(&session, lost);
        assert_eq!(messages.join(" "), expected);
    }
}

#[test]
fn random_loss_delay_and_duplication_still_give_one_connection() {
    for seed in 0..40u64 {
        let (mut state, mut budget) = (seed, 4);
        let meddle = |name: &str| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let acts: [fn(_) -> _; 3] = [Interference::Drop, Interference::Delay, Interference::Duplicate];
            let act = acts
                .get((state >> 40) as usize % 5)
                .copied()
                .filter(|_| name.starts_with("CM ") && budget > 0);
            budget -= i32::from(act.is_some());
            act
        };
        let (session, messages) = pair(LINKS[seed as usize % 2], "server", &[], meddle);
        assert_delivered(&session, &format!("seed {seed}, {messages:?}"));
    }
}

#[test]
fn a_request_that_nobody_answers_is_sent_sixteen_times() {
    let (session, messages) =
        pair(LinkLayer::InfiniBand, "server", &[], |name| (name == "CM REQ").then_some(Interference::Drop));
    assert_eq!(messages, ["REQ"; 16]);
    assert!(session.output().contains("RDMA_CM_EVENT_UNREACHABLE, status -110"), "{}", session.output());
    // Each waits 4096 ms, and twice the packet lifetime of 1024 ms.
    assert_eq!(session.simulated_nanoseconds() / 1_000_000, 16 * 6144);
}

#[test]
fn a_slow_listener_asks_for_time() {
    let (session, messages) = pair(LinkLayer::InfiniBand, "server", &["SERVER_DELAY=40"], |_| None);
    assert_delivered(&session, "slow");
    assert_eq!(messages.join(" "), "REQ REQ MRA REP RTU DREQ DREP");
}

#[test]
fn the_time_that_was_asked_for_does_not_carry_over_to_the_disconnect() {
    let unanswered = |name: &str| (name == "CM DREQ").then_some(Interference::Drop as fn(_) -> _);
    let seconds = |delay| {
        let (session, messages) = pair(LinkLayer::InfiniBand, "server", &[delay], unanswered);
        assert_eq!(messages.iter().filter(|name| *name == "DREQ").count(), 16);
        session.simulated_nanoseconds() / 1_000_000_000
    };
    assert_eq!(seconds("SERVER_DELAY=41"), seconds("SERVER_DELAY=1") + 40);
}

#[test]
fn an_absent_address_times_out() {
    for link in LINKS {
        let (session, messages) = pair(link, "192.0.2.9", &[], |_| None);
        assert!(session.output().contains("RDMA_CM_EVENT_ADDR_ERROR, status -110") && messages.is_empty());
        assert_eq!(session.simulated_nanoseconds() / 1_000_000, 500);
        let notes: String = session.steps().iter().flat_map(|step| step.notes.clone()).collect();
        assert!(notes.contains("no host has the address 192.0.2.9; server has 192.0.2.1"), "{notes}");
    }
}

#[test]
fn wireshark_finds_the_fields_that_linux_sent() {
    let fields: Vec<String> = "bth.opcode bth.p_key deth.q_key mad.mgmtclass mad.classversion mad.method \
        mad.attributeid cm.req.serviceid.protocol cm.req.serviceid.dport cm.req.responderres cm.req.initdepth \
        cm.req.remoteresptout cm.req.localresptout cm.req.retrcount cm.req.pkey cm.req.rnrretrcount \
        cm.req.maxcmretr cm.req.ip_cm.ipv cm.req.ip_cm.private cm.rep.respres cm.rep.initdepth cm.rep.rnrretrcount"
        .split(' ')
        .map(|field| format!("infiniband.{field}"))
        .chain(["_ws.malformed".into(), "_ws.expert.message".into()])
        .collect();
    let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
    let recorded = dissect(include_bytes!("../reference/captures/cm_exchange.pcap"), &fields);
    for link in LINKS {
        let (session, _) = pair(link, "server", &[], |_| None);
        let mut frames = dissect(&session.cluster().capture(), &fields);
        frames.retain(|frame| frame[3].is_empty() || frame[3] == "0x07");
        assert_eq!(frames, recorded[..7], "on {link}");
    }
}

/// `body` is on line 2, and has a channel, a listener, a resolved id with a QP, and an event that has been taken.
fn with_ids(body: &str) -> (Ending, String) {
    let source = format!(
        "#include \"rig_cm.h\"\nint main(void) {{ struct rdma_event_channel *ch = rdma_create_event_channel(); \
         struct rdma_cm_id *listener = listen_on(ch, \"192.0.2.1\", 7), *id = resolve(\"A\", ch, \"192.0.2.1\", 7); \
         struct end e = equip(\"A\", id); void *out = e.buf; {body} }}"
    );
    let (ending, transcript) = run_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &source);
    (ending, transcript.remarks.iter().map(|remark| remark.message.clone()).collect())
}

#[test]
fn every_call_stops_on_a_bad_id_channel_or_event() {
    let of_id = "rdma_destroy_id(h) rdma_migrate_id(h,ch) rdma_set_option(h,0,0,out,1) rdma_create_qp(h,0,out) \
        rdma_bind_addr(h,out) rdma_listen(h,1) rdma_resolve_addr(h,0,out,1) rdma_resolve_route(h,1) \
        rdma_connect(h,0) rdma_accept(h,0) rdma_reject(h,0,0) rdma_establish(h) rdma_notify(h,4) \
        rdma_disconnect(h) rdma_init_qp_attr(h,out,out) rdma_get_request(h,out)";
    let of_channel = "rdma_destroy_event_channel(h) rdma_get_cm_event(h,out)";
    let an_event = "(rdma_connect(id, 0), next_event(\"A\", ch, 1000))";
    for (live, destroy, calls) in [
        ("new_id(ch)", "rdma_destroy_id(h)", of_id),
        ("rdma_create_event_channel()", "rdma_destroy_event_channel(h)", of_channel),
        (an_event, "rdma_ack_cm_event(h)", "rdma_ack_cm_event(h)"),
    ] {
        for call in calls.split(' ') {
            for spoil in [destroy, "h = e.qp", "h = memcpy(malloc(512), h, 4)"] {
                let (ending, _) = with_ids(&format!("void *h = {live}; {spoil}; {call};"));
                let Ending::Stopped(violation) = ending else { panic!("{spoil}; {call}: {ending:?}") };
                let place = violation.location.as_ref().map(|at| (at.file.as_str(), at.line));
                assert_eq!(
                    (violation.kind, place),
                    (ViolationKind::Memory, Some(("main.c", 2))),
                    "{violation}"
                );
            }
        }
    }
}

#[test]
fn private_data_go_with_their_event() {
    let (ending, _) = with_ids(
        "rdma_connect(id, 0); struct rdma_cm_event *event = next_event(\"A\", ch, 1000), copy = *event; \
         rdma_ack_cm_event(event); return *(char *)copy.param.conn.private_data;",
    );
    assert!(
        matches!(ending, Ending::Stopped(ref violation) if violation.kind == ViolationKind::Memory),
        "{ending:?}"
    );
}

#[test]
fn unset_parameters_are_warned_of_and_taken_as_zero() {
    let (ending, remarks) = with_ids("struct rdma_conn_param unset; return rdma_connect(id, &unset);");
    assert_eq!(ending, Ending::Exited(0));
    assert!(remarks.contains("`responder_resources`, `initiator_depth`"), "{remarks}");
}

#[test]
fn an_id_outlives_its_channel_only_to_be_destroyed() {
    let body = "rdma_destroy_event_channel(ch); MUST(rdma_connect(id, 0) == -1 && errno == EBADF); return rdma_destroy_id(id);";
    assert_eq!(with_ids(body).0, Ending::Exited(0));
}
