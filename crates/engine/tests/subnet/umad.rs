//! libibumad as C programs see it. The programs check themselves with `assert`.

use rdma_lab_engine::verbs::LinkLayer;
use rdma_lab_engine::{Ending, RunOptions, Transcript, ViolationKind};

use crate::staged;

fn run_with(body: &str, hosts: &[&str], adjust: impl FnOnce(&mut RunOptions)) -> (Ending, String) {
    let source = format!(
        "#include \"mads.h\"\nint main(int argc, char **argv) {{ open_port(); milliseconds();\n{body}\n}}\n"
    );
    let ((files, mut options), mut transcript) = (staged(&source, hosts), Transcript::default());
    adjust(&mut options);
    let ending = rdma_lab_engine::run(&files, &options, &mut transcript);
    (ending, transcript.remarks.iter().map(|remark| format!("{}\n", remark.message)).collect())
}

/// Runs on host01 of two switches and four hosts, and gives what the lab explained.
fn passes(body: &str) -> String {
    let (ending, remarks) =
        run_with(body, &["host01"], |options| options.topology = Some("parallel.net".into()));
    assert_eq!(ending, Ending::Exited(0), "{remarks}");
    remarks
}

#[test]
fn the_structures_are_laid_out_as_in_libibumad() {
    passes(
        r#"assert(umad_size() == 64 && sizeof(ib_mad_addr_t) == 44 && sizeof(umad_port_t) == 112 && sizeof(umad_ca_t) == 208);
        ib_user_mad_t *umad = buffer();
        assert((char *)&umad->addr.lid - (char *)umad == 28 && (char *)&umad->addr.pkey_index - (char *)umad == 56);
        char names[2][UMAD_CA_NAME_LEN];
        umad_port_t own;
        assert(umad_get_cas_names(names, 2) == 1 && umad_get_port(names[0], 1, &own) == 0);
        assert(!strcmp(own.ca_name, "mlx5_0") && !strcmp(own.link_layer, "InfiniBand") && own.portnum == 1);
        assert(own.base_lid == 1 && own.sm_lid == 1 && own.state == 4 && own.phys_state == 5 && own.rate == 100);
        assert(be64toh(own.port_guid) == 0x2c90300000101 && be64toh(own.gid_prefix) >> 48 == 0xfe80 && ntohl(own.capmask) & 2);
        assert(own.pkeys_size == 128 && own.pkeys[0] == 0xffff && own.pkeys[127] == 0 && umad_release_port(&own) == 0);"#,
    );
}

#[test]
fn the_upper_half_of_a_tid_is_the_agents_number() {
    passes(
        r#"while (agent < 5) agent = umad_register(port, DIRECTED, 1, 0, NULL);
        void *sent = directed(NODE_INFO, 0x1234567800001001, "12"), *reply = ask(agent, sent);
        assert(tid(reply) == 0x0000000700001001 && tid(sent) == 0x1234567800001001 && ((ib_user_mad_t *)reply)->agent_id == 5);
        assert(field(sent, 0, 8) == 0x0181010100000002 && field(reply, 0, 8) == 0x0181018180000002);"#,
    );
}

#[test]
fn agents_answer_by_either_kind_of_route() {
    passes(
        r#"assert(!strcmp((char *)bytes(ask(agent, directed(DESCRIPTION, 1, ""))) + 64, "host01 mlx5_0"));
        void *info = ask(agent, directed(PORT_INFO, 2, "172"));
        assert(field(info, 193, 3) == 0x010801);
        int lid = field(info, 80, 2), by_lid = umad_register(port, LID_ROUTED, 1, 0, NULL);
        void *reply = ask(by_lid, request(LID_ROUTED, NODE_INFO, 3, lid));
        assert(field(reply, 84, 8) == 0x2c90300000401 && field(reply, 4, 2) == 0 && ntohs(umad_get_mad_addr(reply)->lid) == lid);
        void *query = request(SA, PATH, 4, 1);
        put(query, 48, 8, 0x30), put(query, 96, 2, lid), put(query, 98, 2, 1);
        reply = ask(umad_register(port, SA, 2, 0, NULL), query);
        assert(field(reply, 3, 3) == GET_RESP << 16 && field(reply, 72, 8) == 0x2c90300000401 && field(reply, 106, 2) == 0xffff);"#,
    );
}

#[test]
fn a_set_reaches_the_adapter() {
    passes(
        r#"void *set = directed(PKEYS, 1, "");
        put(set, 3, 1, SET), put(set, 64, 4, 0x7fff8005);
        umad_port_t own;
        assert(field(ask(agent, set), 64, 6) == 0x7fff80050000 && umad_get_port(NULL, 0, &own) == 0 && own.pkeys[1] == 0x8005);"#,
    );
}

#[test]
fn a_discarded_reply_is_followed_by_no_notice() {
    passes(
        r#"assert(!post(directed(NODE_INFO, 0x1002, "1")) && !post(directed(NODE_INFO, 0x1001, "1")));
        assert(await(0x1001, 1000, 0) == 0 && discards == 1 && milliseconds() == 0);
        assert(await(0x1002, 1000, 0) == -ETIMEDOUT && discards == 1 && milliseconds() == 1000);
        assert(umad_poll(port, 5000) == -ETIMEDOUT);"#,
    );
}

#[test]
fn a_thread_that_discards_anothers_reply_leaves_both_without_one() {
    let source = r#"#include "mads.h"
        void *call(void *id) { return (void *)(long)await((long)id, 1000, 0); }
        int main(void) {
            pthread_t threads[2];
            void *results[2];
            open_port(), milliseconds();
            for (long turn = 0; turn < 2; turn++) {
                pthread_create(&threads[turn], NULL, call, (void *)(0x1001 + turn));
                post(directed(NODE_INFO, 0x1002 - turn, "1"));
                usleep(100);
                if (!turn) pthread_join(threads[0], &results[0]);
            }
            pthread_join(threads[1], &results[1]);
            printf("%ld %ld, %d discards", (long)results[0], (long)results[1], discards);
        }"#;
    let ((files, options), mut transcript) = (staged(source, &["a"]), Transcript::default());
    assert_eq!(rdma_lab_engine::run(&files, &options, &mut transcript), Ending::Exited(0));
    assert_eq!(String::from_utf8_lossy(&transcript.stdout), "-110 -110, 2 discards");
}

#[test]
fn each_descriptor_has_one_queue_for_all_its_agents() {
    passes(
        r#"int other = umad_open_port("mlx5_0", 1), theirs = umad_register(other, DIRECTED, 1, 0, NULL);
        int second = umad_register(port, LID_ROUTED, 1, 0, NULL), length = 256;
        struct pollfd both[] = {{umad_get_fd(port), POLLIN}, {umad_get_fd(other), POLLIN}};
        assert(theirs == 0 && !umad_send(other, theirs, directed(NODE_INFO, 1, "1"), 256, 1000, 0));
        assert(poll(both, 2, -1) == 1 && both[1].revents == POLLIN && umad_recv(port, buffer(), &length, 0) == -EAGAIN);
        assert(!umad_send(port, second, request(LID_ROUTED, NODE_INFO, 1, 2), 256, 1000, 0) && !post(directed(NODE_INFO, 1, "1")));
        assert(field(next(), 1, 1) == LID_ROUTED && field(next(), 1, 1) == DIRECTED && umad_poll(port, 0) == -ETIMEDOUT);
        assert(umad_close_port(other) == 0 && poll(both, 2, 0) == 1 && both[1].revents == POLLNVAL);"#,
    );
}

#[test]
fn an_unanswered_request_comes_back_as_a_notice() {
    let remarks = passes(
        r#"int sends = 0;
        do sends += !post(directed(NODE_INFO, 0x1001, "15")); while (await(0x1001, 1000, 0) == ETIMEDOUT && sends < 3);
        assert(sends == 3 && milliseconds() == 3000);
        assert(!umad_send(port, agent, directed(NODE_INFO, 7, "121"), 256, 100, 4));
        void *notice = next();
        assert(umad_status(notice) == ETIMEDOUT && tid(notice) == 0x200000007 && field(notice, 3, 1) == GET && milliseconds() == 3500);"#,
    );
    assert!(
        remarks.contains("sw1 has no cable at port 5")
            && remarks.contains("host02 mlx5_0, which is not a switch"),
        "{remarks}"
    );
}

#[test]
fn a_leftover_notice_fails_the_next_call_unless_the_length_is_reset() {
    let remarks = passes(
        r#"for (int keeps_length = 0; keeps_length < 2; keeps_length++) {
            assert(!post(directed(NODE_INFO, 0x1001, "15")) && await(0x1001, 999, 0) == -ETIMEDOUT && !umad_poll(port, 2));
            assert(!post(directed(NODE_INFO, 0x1002, "1")) && await(0x1002, 1000, keeps_length) == (keeps_length ? -EINVAL : 0));
        }
        assert(discards == 2 && (uint32_t)tid(next()) == 0x1002);"#,
    );
    assert!(remarks.contains("`*length` is 24, but the next MAD has 256 bytes"), "{remarks}");
}

#[test]
fn a_reply_is_dropped_unless_a_request_still_waits_for_it() {
    let remarks = passes(
        r#"assert(!umad_send(port, agent, directed(NODE_INFO, 1, "1"), 256, 0, 0) && umad_poll(port, 2000) == -ETIMEDOUT);
        assert(!post(directed(NODE_INFO, 2, "15")) && !umad_unregister(port, agent) && umad_poll(port, 2000) == -ETIMEDOUT);"#,
    );
    assert!(remarks.contains("no request waits for it"), "{remarks}");
}

#[test]
fn misuse_gets_the_librarys_answer() {
    passes(
        r#"void *dead = directed(NODE_INFO, 1, "15");
        assert(!post(dead) && post(dead) == -EIO && errno == EINVAL && umad_status(next()) == ETIMEDOUT && !post(dead));
        assert(post(directed(NODE_INFO, 2, "2")) == -EIO && errno == EINVAL);
        for (int length = 35; length < 300; length += 222) assert(umad_send(port, agent, dead, length, 1, 0) == -EIO && errno == EINVAL);
        assert(umad_send(port, 9, dead, 256, 1, 0) == -EIO && errno == EINVAL && umad_send(99, 0, dead, 256, 1, 0) == -EIO && errno == EBADF);
        assert(umad_recv(port, NULL, NULL, 0) == -EINVAL && umad_unregister(port, 9) == -1);
        assert(umad_open_port("qib0", 0) == -ENODEV && umad_open_port("mlx5_0", 2) == -EINVAL);
        while (agent >= 0 && agent < 32) agent = umad_register(port, SA, 2, 0, NULL);
        assert(agent == -EPERM && errno == ENOMEM);"#,
    );
}

#[test]
fn a_program_serves_the_methods_that_it_registers_for() {
    let body = r#"long methods[2] = {1 << GET};
        if (!strcmp(argv[1], "server")) {
            agent = umad_register(port, VENDOR, 1, 0, methods);
            assert(umad_register(port, VENDOR, 1, 0, methods) == -EPERM);
            void *mad = next();
            put(mad, 3, 1, GET_RESP), put(mad, 24, 1, 42);
            return post(mad) || umad_poll(port, 10) != -ETIMEDOUT;
        }
        agent = umad_register(port, VENDOR, 1, 0, NULL);
        void *set = request(VENDOR, 1, 2, 1);
        put(set, 3, 1, SET);
        assert(field(ask(agent, request(VENDOR, 1, 1, 1)), 24, 1) == 42 && field(ask(agent, set), 4, 2) == 0x000c);"#;
    assert_eq!(run_with(body, &["server", "client"], |_| {}).0, Ending::Exited(0));
}

#[test]
fn what_a_real_subnet_would_answer_and_this_one_cannot_stops_the_run() {
    for (body, link, words) in [
        ("post(directed(0x17, 1, \"1\"));", LinkLayer::InfiniBand, "the SMP attribute 0x17"),
        ("post(request(DIRECTED, NODE_INFO, 1, 1));", LinkLayer::InfiniBand, "partly by LID"),
        (
            "ask(umad_register(port, SA, 2, 0, NULL), request(SA, 0x11, 1, 1));",
            LinkLayer::InfiniBand,
            "the SA attribute 0x11",
        ),
        (
            "ask(umad_register(port, 4, 1, 0, NULL), request(4, 0x12, 1, 1));",
            LinkLayer::InfiniBand,
            "performance",
        ),
        ("umad_dump(buffer());", LinkLayer::InfiniBand, "umad_dump"),
        ("", LinkLayer::Roce, "umad on RoCE"),
    ] {
        let (Ending::Stopped(violation), _) = run_with(body, &["a"], |options| options.link = link) else {
            panic!("{body}")
        };
        assert!(
            violation.kind == ViolationKind::Unmodelled && violation.message.contains(words),
            "{violation}"
        );
    }
}

#[test]
fn without_a_lid_an_smp_still_leaves_by_the_cabled_port() {
    let body = "agent = umad_register(port, LID_ROUTED, 1, 0, NULL);
        assert(post(request(LID_ROUTED, NODE_INFO, 1, 2)) == 0 && umad_status(next()) == ETIMEDOUT);";
    let (ending, remarks) = run_with(body, &["a", "b"], |options| options.has_subnet_manager = false);
    assert!(
        ending == Ending::Exited(0) && remarks.contains("LID") && !remarks.contains("port 0"),
        "{remarks}"
    );
}

#[test]
fn unplugging_a_host_cuts_the_cable_that_it_uses() {
    let net = "Switch 2 \"sw\"\n[1] \"a\"[1]\n[2] \"b\"[1]\n\n\
        Hca 2 \"a\"\n[1] \"sw\"[1]\n[2] \"b\"[2]\n\nHca 2 \"b\"\n[1] \"sw\"[2]\n[2] \"a\"[2]\n";
    let source = "#include \"mads.h\"
        int main(int argc, char **argv) {
            umad_port_t own;
            assert(umad_get_port(NULL, 1, &own) == 0 && (own.state == 4) == (argv[1][0] == 'a'));
        }";
    let ((mut files, mut options), mut transcript) = (staged(source, &["a", "b"]), Transcript::default());
    files.insert("spare.net".into(), net.into());
    (options.topology, options.hosts[1].is_unplugged) = (Some("spare.net".into()), true);
    assert_eq!(rdma_lab_engine::run(&files, &options, &mut transcript), Ending::Exited(0));
}
