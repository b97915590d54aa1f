//! When the adapter gets to a request, and what becomes of threads that poll.

use rdma_lab_engine::Hunt;
use rdma_lab_engine::view::Status;

use super::{DeviceKind, Ending, LinkLayer, conversation, run_on, staged, stepped_on};

/// A correct program prints this, and the lab has nothing to remark.
fn assert_prints(outside: &str, body: &str, expected: &str) {
    assert_prints_and_warns(outside, body, expected, None);
}

fn assert_prints_and_warns(outside: &str, body: &str, expected: &str, warning: Option<&str>) {
    let source = conversation("RC", outside, body);
    let (ending, transcript) = run_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &source);
    let output = String::from_utf8_lossy(&transcript.stdout);
    let remarks: Vec<_> =
        transcript.remarks.iter().filter_map(|remark| remark.message.split(": ").next()).collect();
    assert_eq!(
        (ending, &*output, remarks),
        (Ending::Exited(0), expected, Vec::from_iter(warning)),
        "{outside}\n{body}"
    );
    let session = stepped_on(LinkLayer::InfiniBand, &source);
    assert_eq!(
        (session.status(), &*session.output()),
        (Status::Finished, expected),
        "stepped: {outside}\n{body}"
    );
}

#[test]
fn a_buffer_that_is_reused_too_soon_is_sent_changed() {
    for (before, between, expected, warning) in [
        ("", "", "new", Some("this changes a message that is still to be sent")),
        ("wr.send_flags |= IBV_SEND_INLINE;", "", "old", None),
        ("", "while (!ibv_poll_cq(a.cq, 1, &wc)) {}", "old", None),
        // The message has landed in this same process, which can therefore know that it has left.
        ("", "usleep(10);", "old", None),
        ("", "getchar();", "old", None),
    ] {
        let body = format!(
            r#"recv_at(&b, 2, 0, 32); strcpy(a.buf, "old"); {before}
            post(&a, &wr); {between}
            strcpy(a.buf, "new");
            wait_wc(b.cq, &wc, QUIET_MS); printf("%s", b.buf);"#
        );
        assert_prints_and_warns("", &body, expected, warning);
    }
}

/// The SEND has met an RNR NAK, so time must pass before it arrives.
const LATE_SEND: &str = "a.buf[31] = 1; post(&a, &wr); usleep(10); recv_at(&b, 2, 0, 32);\n";

#[test]
fn every_kind_of_polling_loop_sees_its_message() {
    for polling in [
        "while (!ibv_poll_cq(b.cq, 1, &wc)) {}",
        "long turns = 0; while (!ibv_poll_cq(b.cq, 1, &wc)) turns++; MUST(turns > 0);",
        "struct timeval start, now; gettimeofday(&start, 0);
         do gettimeofday(&now, 0); while (!ibv_poll_cq(b.cq, 1, &wc) && now.tv_sec < start.tv_sec + 2);",
        "while (!((volatile char *)b.buf)[31]) {}",
        "while (!ibv_poll_cq(b.cq, 1, &wc)) usleep(1);",
        "while (!((volatile char *)b.buf)[31]) qp_state(a.qp);",
    ] {
        assert_prints("", &format!(r#"{LATE_SEND}{polling} printf("%d", b.buf[31]);"#), "1");
    }
}

#[test]
fn a_loop_that_counts_or_watches_the_clock_can_give_up() {
    let watch = "struct timeval start, now; gettimeofday(&start, 0);
        do gettimeofday(&now, 0); while (!ibv_poll_cq(b.cq, 1, &wc) && now.tv_sec < start.tv_sec + 2);";
    for polling in [watch, "for (int i = 0; i < 5000 && !ibv_poll_cq(b.cq, 1, &wc); i++) {}"] {
        assert_prints("", &format!(r#"{polling} printf("gave up");"#), "gave up");
    }
}

#[test]
fn a_spin_sees_the_byte_that_a_write_changes() {
    let body = r#"a.buf[31] = 7; one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge, b.buf, b.mr->rkey);
        while (!((volatile char *)b.buf)[31]) {}
        printf("%d", b.buf[31]);"#;
    assert_prints("", body, "7");
}

#[test]
fn polling_under_a_lock_leaves_the_lock_to_others() {
    let unlock = "pthread_mutex_unlock(&mutex);";
    for (lock, unlock) in [
        ("pthread_mutex_lock(&mutex);", unlock),
        ("while (pthread_mutex_trylock(&mutex)) {}", unlock),
        ("while (pthread_mutex_trylock(&mutex)) usleep(50);", unlock),
        ("pthread_rwlock_wrlock(&rwlock);", "pthread_rwlock_unlock(&rwlock);"),
        ("while (__sync_lock_test_and_set(&word, 1)) {}", "__sync_lock_release(&word);"),
    ] {
        let outside = format!(
            "pthread_mutex_t mutex; pthread_rwlock_t rwlock; int word;
            void *poller(void *wc) {{
                for (int found = 0; !found;) {{
                    {lock}
                    found = ibv_poll_cq(b.cq, 1, wc);
                    {unlock}
                }}
                return 0;
            }}"
        );
        let body = format!(
            r#"pthread_t thread; recv_at(&b, 2, 0, 32); pthread_create(&thread, 0, poller, &wc); sleep(1);
            {lock}
            post(&a, &wr);
            {unlock}
            pthread_join(thread, 0); printf("%u", wc.byte_len);"#
        );
        assert_prints(&outside, &body, "32");
        let (files, options) =
            staged(DeviceKind::Mlx5, LinkLayer::InfiniBand, &conversation("RC", &outside, &body));
        let report = Hunt::new(&files, &options, 60).unwrap().finish();
        assert_eq!(report.summary, "Every run ended well.", "{lock} {:?}", report.schedule);
    }
}

#[test]
fn a_hang_is_found_and_explained() {
    let poll = "while (!ibv_poll_cq(a.cq, 1, &wc)) {}";
    let second = "void *poller(void *wc) { while (!ibv_poll_cq(b.cq, 1, wc)) {} return 0; }";
    let with_channel = "struct ibv_comp_channel *channel = ibv_create_comp_channel(rig.ctx); struct ibv_cq *cq; void *context;
        struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, ibv_create_cq(rig.ctx, 4, NULL, channel, 0));
        a = end_from(\"A\", &init); climb(a.qp, good_attr(0), IBV_QPS_INIT); recv_at(&a, 1, 0, 8);";
    let event = "force(a.qp, IBV_QPS_ERR); ibv_get_cq_event(channel, &cq, &context);";
    for (body, words) in [
        (
            format!("recv_at(&b, 2, 0, 32); wr.send_flags = 0; post(&a, &wr); {poll}"),
            ["main spins", "without `IBV_SEND_SIGNALED`"],
        ),
        (
            format!("post(&a, &wr); {poll}"),
            ["main spins", "no receive posted, and `rnr_retry` = 7 retries for ever"],
        ),
        (
            format!("pthread_t thread; pthread_create(&thread, 0, poller, &wc); {poll}"),
            ["main spins", "poller spins"],
        ),
        (
            "post(&a, &wr); while (!ibv_poll_cq(a.cq, 1, &wc)) usleep(100);".into(),
            ["main spins", "retries for ever"],
        ),
        ("while (!ibv_poll_cq(a.cq, 1, &wc)) sched_yield();".into(), ["main spins", "can never end"]),
        (format!("{with_channel} {event}"), ["othing can move", "main waits for a completion event"]),
        (
            format!(
                "{with_channel} ibv_req_notify_cq(a.cq, 0); {event} ibv_destroy_qp(a.qp); ibv_destroy_cq(a.cq);"
            ),
            ["main waits to destroy CQ 3", "1 event taken and not acknowledged"],
        ),
    ] {
        let source = conversation("RC", second, &body);
        let (ending, transcript) = run_on(DeviceKind::Mlx5, LinkLayer::Roce, &source);
        let session = stepped_on(LinkLayer::Roce, &source);
        let (Ending::Stopped(run), Status::Violated(stepped)) = (ending, session.status()) else {
            panic!("{body}\ndoes not hang")
        };
        for (violation, explanations) in [(run, transcript.explanations), (stepped, session.explanations())] {
            let text: String =
                explanations.iter().map(ToString::to_string).chain([violation.to_string()]).collect();
            assert!(
                words.iter().all(|words| text.contains(words)) && !text.contains("has not ended"),
                "{text}"
            );
        }
    }
}

#[test]
fn retries_that_will_end_are_no_hang_however_many_there_are() {
    let body = r#"struct ibv_qp_attr hasty = good_attr(a.qp->qp_num), lost = good_attr(0xdead);
        hasty.min_rnr_timer = 1, lost.timeout = 11;
        force(b.qp, IBV_QPS_RESET); climb(b.qp, hasty, IBV_QPS_RTS); post(&a, &wr);
        struct end c = end_new("C", IBV_QPT_RC); climb(c.qp, lost, IBV_QPS_RTS); send_at(&c, 1, 0, 8);
        while (!ibv_poll_cq(c.cq, 1, &wc)) {}
        printf("%d", wc.status == IBV_WC_RETRY_EXC_ERR);"#;
    let (ending, transcript) = run_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &conversation("RC", "", body));
    assert_eq!((ending, &transcript.stdout[..]), (Ending::Exited(0), &b"1"[..]));
}

#[test]
fn dma_to_freed_memory_goes_on_with_a_warning() {
    for (end, expected) in [("a", "32 0"), ("b", "32 -1")] {
        let body = format!(
            r#"a.buf[0] = 1; b.buf[0] = 2; recv_at(&b, 2, 0, 32); post(&a, &wr); free({end}.buf);
            wait_wc(b.cq, &wc, QUIET_MS); printf("%u %d", wc.byte_len, &{end} == &a ? b.buf[0] : -1);"#
        );
        let (ending, transcript) =
            run_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &conversation("RC", "", &body));
        assert_eq!((ending, &transcript.stdout[..]), (Ending::Exited(0), expected.as_bytes()));
        let [warning] = &transcript.remarks[..] else { panic!("{:?}", transcript.remarks) };
        assert!(warning.to_string().contains("warning: the adapter still uses MR"), "{warning}");
    }
}
