//! The shared receive request of IPoIB's connected mode.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use rdma_lab_engine::Verdict;
use rdma_lab_engine::view::{BufferState, Picture, Rings, Step};

use super::*;

const FILL: &str = "cm-worker";
const REPOST: &str = "napi";
/// The body of the original's `post_receive`.
const POST: &str = "    rx_wr.wr_id = id | IPOIB_OP_CM | IPOIB_OP_RECV;
    rx_sge[0].addr = ring->slot[id].mapping[0];
    rx_sge[1].addr = ring->slot[id].mapping[1];
    return ib_post_recv(ring->qp, &rx_wr, NULL);
";

pub(super) fn lesson() -> Rc<Lesson> {
    built_in("ipoib-cm-race")
}

fn rings(session: &Session) -> Rings {
    let Picture::Rings { rings, .. } = session.pictures().remove(0) else { panic!("the rings come first") };
    rings
}

fn last(session: &Session) -> &Step {
    &session.steps()[session.position() - 1]
}

fn next_of(session: &Session, actor: &str) -> String {
    session.actors().into_iter().find(|own| own.name == actor).unwrap().next
}

/// gamma's request and beta's packet have both arrived.
fn at_the_race(code: &str, inputs: &[(&str, &str)]) -> Session {
    let mut session = start(&lesson(), "damage", code, inputs);
    until(&mut session, "network", "packet from beta");
    session
}

/// Whether the id, and whether the addresses, are wrong: on gamma's queue and on beta's.
type Faults = [(bool, bool); 2];
const CLEAN: Faults = [(false, false); 2];

/// Plays every order of one fill's post and one repost, merging none, and counts their outcomes.
fn paths(code: &str, is_post_split: bool) -> BTreeMap<Faults, u32> {
    fn explore(
        session: &mut Session,
        moves: &[&[&str]],
        done: [usize; 2],
        counts: &mut BTreeMap<Faults, u32>,
    ) {
        if done == [moves.len(); 2] {
            let rings = rings(session).rings;
            let faults = [(1, "slot 0", "gamma-1"), (0, "slot 1", "beta-4")].map(|(ring, id, buffer)| {
                let newest = rings[ring].queue.last().unwrap();
                (newest.id != id, newest.targets != [buffer])
            });
            return *counts.entry(faults).or_default() += 1;
        }
        let position = session.position();
        for (index, actor) in
            [FILL, REPOST].into_iter().enumerate().filter(|&(index, _)| done[index] < moves.len())
        {
            session.seek(position);
            moves[done[index]].iter().for_each(|words| until(session, actor, words));
            let mut done = done;
            done[index] += 1;
            explore(session, moves, done, counts);
        }
    }
    let mut session = at_the_race(code, &[]);
    for actor in [FILL, REPOST] {
        while !next_of(&session, actor).contains("wr_id` to") {
            assert!(session.choose(actor));
        }
    }
    let (write, store, id, addresses) =
        ("wr_id` to", "[1].addr` to", "copies the id", "copies the addresses");
    let moves: &[&[&str]] = match is_post_split {
        true => &[&[write], &[store], &[id], &[addresses]],
        false => &[&[write], &[store], &[id, addresses]],
    };
    let mut counts = BTreeMap::new();
    explore(&mut session, moves, [0, 0], &mut counts);
    assert_eq!(counts.values().sum::<u32>(), if is_post_split { 70 } else { 20 });
    counts
}

/// How many of the 20 and of the 70 paths are clean, and which faults ever appear.
fn summary(code: &str) -> ([u32; 2], Faults) {
    let counts = [false, true].map(|is_post_split| paths(code, is_post_split));
    let either =
        |one: Faults, other: &Faults| [0, 1].map(|qp| (one[qp].0 | other[qp].0, one[qp].1 | other[qp].1));
    let seen = counts.iter().flat_map(BTreeMap::keys).fold(CLEAN, either);
    (counts.map(|counts| counts.get(&CLEAN).copied().unwrap_or(0)), seen)
}

#[test]
fn the_original_is_clean_on_2_of_20_paths_and_4_of_70() {
    let lesson = lesson();
    assert_eq!(summary(code(&lesson, "original")), ([2, 4], [(true, true); 2]));
    let counts = paths(code(&lesson, "original"), false);
    let either_way = |[one, other]: Faults| counts[&[one, other]] + counts[&[other, one]];
    let (right, id, addresses, both) = ((false, false), (true, false), (false, true), (true, true));
    assert_eq!([[id, right], [both, right], [id, addresses]].map(either_way), [6, 8, 4]);
}

#[test]
fn half_a_fix_leaves_the_other_half_racing() {
    let lesson = lesson();
    assert_eq!(summary(code(&lesson, "private-request")), ([8, 10], [(false, true); 2]));
    // A shared request shares its pointer to the list too. Only with that made private do ids alone race.
    let private_list = code(&lesson, "private-list");
    let mut session = at_the_race(private_list, &[]);
    until(&mut session, FILL, "copies the id");
    until(&mut session, REPOST, "has finished");
    assert!(session.choose(FILL) && ending(&session).unwrap().message.starts_with("Dead stack frame"));
    let linked_apart =
        edited(private_list, "rx_wr.sg_list = sge;", "struct ib_recv_wr wr = rx_wr; wr.sg_list = sge;");
    assert_eq!(summary(&edited(&linked_apart, "&rx_wr", "&wr")), ([2, 10], [(true, false); 2]));
}

#[test]
fn the_first_merged_fix_is_clean_on_no_path_and_the_others_on_all() {
    let lesson = lesson();
    // beta's own fill is spared, or there would be no working connection to repost on.
    let from_the_second_fill = "static int calls; wr->sg_list = ++calls == 2 ? sge : rx_sge;";
    let july_14 = edited(code(&lesson, "july-14"), "wr->sg_list = rx_sge;", from_the_second_fill);
    assert_eq!(summary(&july_14), ([0, 0], [(false, true), (false, false)]));
    for variant in ["july-30", "on-stack"] {
        assert_eq!(summary(code(&lesson, variant)), ([20, 70], CLEAN), "{variant}");
    }
}

#[test]
fn the_shortest_story_ends_in_another_connections_buffer_even_on_one_cpu() {
    for cpu in ["own-cpu", "same-cpu"] {
        let mut session = at_the_race(code(&lesson(), "original"), &[("napi", cpu)]);
        until(&mut session, FILL, "[1].addr` to gamma-1");
        until(&mut session, REPOST, "[0].addr` to beta-4");
        assert!(last(&session).notes[0].starts_with("That overwrites `rx_sge[0].addr`, which cm-worker set"));
        assert_eq!(session.actors()[1].can_move, cpu == "own-cpu");
        until(&mut session, REPOST, "has finished");
        until(&mut session, FILL, "posts beta-4 as slot 1 on gamma's queue");
        let picture = rings(&session);
        assert!(picture.rings[1].queue[0].fault.as_ref().unwrap().contains("another connection's buffer"));
        assert_eq!(picture.requests[0].cells[0].writer.as_deref(), Some(REPOST));
        let crash = ending(&play(session)).unwrap();
        assert_eq!(crash.kind, ViolationKind::Memory);
        assert!(crash.message.contains("gamma's packet to beta-4, another connection's buffer"), "{crash}");
    }
}

#[test]
fn a_wrong_id_frees_a_buffer_that_is_still_posted() {
    let mut session = at_the_race(code(&lesson(), "original"), &[]);
    until(&mut session, FILL, "wr_id` to slot 0");
    until(&mut session, REPOST, "has finished");
    let session = play(session);
    let crash = ending(&session).unwrap();
    assert!(crash.message.contains("to gamma-2, which has been freed"), "{crash}");
    let line = |location: &cvm::Location| {
        code(&lesson(), "original").lines().nth(location.line as usize - 1).unwrap().to_owned()
    };
    assert!(line(crash.location.as_ref().unwrap()).contains("ib_post_recv"));
    assert!(line(&crash.notes[0].0).contains("netif_receive_skb"));
    let buffers = &rings(&session).rings[1].buffers;
    assert!(
        buffers.iter().any(|buffer| (buffer.name.as_str(), buffer.state) == ("gamma-2", BufferState::Freed))
    );
}

#[test]
fn a_softirq_cannot_cut_into_a_post_on_its_own_cpu() {
    let mut session = at_the_race(code(&lesson(), "original"), &[("napi", "same-cpu")]);
    until(&mut session, FILL, "copies the id");
    assert_eq!(next_of(&session, REPOST), "cannot start while cm-worker has softirqs off on CPU 0");
    assert!(!session.choose(REPOST));
}

#[test]
fn each_protection_holds_on_only_one_kind_of_machine() {
    let lesson = lesson();
    for (variant, safe, other, kind) in
        [("plain-lock", 1, 0, ViolationKind::Deadlock), ("softirqs-off", 0, 1, ViolationKind::Requirement)]
    {
        let edits = lesson.edits_for(lesson.variant(variant).unwrap());
        let on = |cpu| {
            Check::new(&lesson, &edits, &["join".into()], &[("napi".into(), cpu)].into()).unwrap().finish()
        };
        assert_eq!((on(safe).verdict, found(&on(other).scenarios[0])), (Verdict::Verified, Some(kind)));
    }
}

#[test]
fn only_the_posted_patch_costs_288_bytes_of_stack() {
    let lesson = lesson();
    for (variant, bytes) in [("on-stack", 288), ("july-30", 0), ("original", 0)] {
        let session = play(start(&lesson, "one-peer", code(&lesson, variant), &[]));
        let Picture::KernelThreads { rows, .. } = &session.pictures()[1] else { panic!() };
        assert_eq!(
            rows.iter().map(|row| (row.stack_bytes, row.most_stack_bytes)).collect::<Vec<_>>(),
            [(0, bytes); 2]
        );
    }
}

#[test]
fn the_picture_shows_the_first_merged_fix_pointing_at_the_shared_list() {
    let lesson = lesson();
    for (variant, list) in [("july-14", "rx_sge"), ("july-30", "own->sge")] {
        let mut session = start(&lesson, "one-peer", code(&lesson, variant), &[]);
        while session.step() && !last(&session).sentence.contains("copies the id") {}
        let Rings { requests, lists, .. } = rings(&session);
        assert_eq!((requests[1].name.as_str(), requests[1].owner.as_deref()), ("own->wr", Some(FILL)));
        assert_eq!(lists[requests[1].list.unwrap()].name, list);
    }
}

/// The original with `before` and `after` round the three moves of a post.
fn wrapped(before: &str, after: &str) -> String {
    let body = format!("{before}\n{} {after} return err;", POST.replace("return", "int err ="));
    edited(code(&lesson(), "original"), POST, &body)
}

fn verdicts(code: &str) -> Vec<ScenarioReport> {
    ["join", "two-fills"].map(|scenario| check(&lesson(), scenario, code)).into()
}

#[test]
fn fixes_that_no_variant_has_are_verified() {
    let lesson = lesson();
    let own_pair = |declaration: &str, after: &str| {
        let names = "#define rx_wr own->wr\n#define rx_sge own->sge\n";
        let set_up = "init_rx_sge(rx_sge); rx_wr.next = NULL; rx_wr.sg_list = rx_sge; rx_wr.num_sge = 2;";
        let pair = "struct pair { struct ib_recv_wr wr; struct ib_sge sge[2]; }";
        wrapped(
            &format!("{pair}; {declaration}\n{names}{set_up}"),
            &format!("{after}\n#undef rx_wr\n#undef rx_sge\n"),
        )
    };
    let one_list =
        "static struct ib_recv_wr wrs[2]; static struct ib_sge sges[2][2]; static DEFINE_MUTEX(turn);
        mutex_lock(&turn);
        for (int id = 0; id < 2; id++) {
            alloc_rx_skb(ring, id);
            init_rx_sge(sges[id]);
            for (int i = 0; i < 2; i++) sges[id][i].addr = ring->slot[id].mapping[i];
            wrs[id] = (struct ib_recv_wr){ id ? NULL : wrs + 1, id | 0xc0000000, sges[id], 2 };
        }
        int err = ib_post_recv(ring->qp, wrs, NULL);
        mutex_unlock(&turn);
        return err;";
    for fix in [
        own_pair(
            "static struct pair all[NR_CPUS][2]; struct pair *own = &all[smp_processor_id()][in_serving_softirq()];",
            "",
        ),
        own_pair("struct pair *own = kmalloc(sizeof *own, GFP_ATOMIC);", "kfree(own);"),
        wrapped(
            "static int busy; local_bh_disable(); while (xchg(&busy, 1)) cpu_relax();",
            "busy = 0; local_bh_enable();",
        ),
        wrapped(
            "static spinlock_t l; unsigned long flags; spin_lock_irqsave(&l, flags);",
            "spin_unlock_irqrestore(&l, flags);",
        ),
        wrapped(
            "static spinlock_t l; local_bh_disable(); while (!spin_trylock(&l)) {}",
            "spin_unlock_bh(&l);",
        ),
        edited(code(&lesson, "original"), "int err = 0;", one_list).replace("id < RING_SIZE && !err", "0"),
        edited(
            code(&lesson, "on-stack"),
            "void set_up(void)\n{",
            "void *kept; void set_up(void) { kept = kzalloc(9, GFP_KERNEL);",
        ),
    ] {
        for report in verdicts(&fix) {
            assert_eq!(report.verdict, Verdict::Verified, "{}\n{fix}", report.summary);
        }
    }
}

#[test]
fn wrong_fixes_are_told_what_is_wrong() {
    let lesson = lesson();
    let changed = |from, to| edited(code(&lesson, "on-stack"), from, to);
    let lock = |take: &str, give: &str| wrapped(&format!("static spinlock_t l; {take}(&l);"), give);
    for (attempt, words) in [
        (wrapped("udelay(100);", ""), "A receive on"),
        (wrapped("static int busy; while (busy) {} busy = 1;", "busy = 0;"), "A receive on"),
        (wrapped("static int busy; while (xchg(&busy, 1)) {}", "busy = 0;"), "interrupted by napi on CPU 0"),
        (wrapped("static DEFINE_MUTEX(m); mutex_lock(&m);", "mutex_unlock(&m);"), "not allowed in a softirq"),
        (lock("spin_lock_bh", "msleep(1);"), "not allowed under a spin lock"),
        (lock("spin_lock_bh", "spin_unlock(&l);"), "`fill_ring` returns with softirqs still off"),
        (lock("spin_lock", "spin_unlock_bh(&l);"), "has not turned them off"),
        (lock("spin_lock_bh", ""), "a spin lock that it already holds"),
        (lock("spin_unlock", ""), "does not hold it"),
        (changed("    init_rx_sge(sge);", "init_rx_sge(sge); kmalloc(8, GFP_ATOMIC);"), "is never freed"),
        (changed("    init_rx_sge(sge);", ""), "uninitialised"),
        (changed("= RX_PIECES", "= 1"), "never reached"),
        (changed("= RX_PIECES", "= -1"), "never reached"),
        (changed("= RX_PIECES", "= 0"), "has no addresses"),
        (changed(" | IPOIB_OP_CM", ""), "names no slot"),
        (changed("    wr.wr_id", "wr.next = &wr; wr.wr_id"), "never reached"),
        (changed("id < RING_SIZE", "id < 1"), "never reached"),
        (changed("id < RING_SIZE", "id <= RING_SIZE"), "has no slot 2"),
        (changed("\n    post_receive(ring, id);", ""), "never reached"),
        (changed("netif_receive_skb(full);", ""), "never reached"),
        (
            changed("netif_receive_skb(full);", "netif_receive_skb(full); netif_receive_skb(full);"),
            "freed already",
        ),
        (changed("netif_receive_skb(full);", "netif_receive_skb(NULL);"), "not a live buffer"),
        (changed("\n    alloc_rx_skb(ring, id);", ""), "which has been freed"),
        (changed("ring->qp", "NULL"), "not a live QP"),
        (changed("ib_post_recv(ring->qp", "ib_post_srq_recv((void *)ring->qp"), "not a live SRQ"),
        (changed("&wr, NULL", "NULL, NULL"), "NULL"),
        (changed("int err = 0;", "int err = 0; __napi();"), "does not model"),
        (changed("int err = 0;", "int err = 0; lab_ipoib_idle(1);"), "belongs to the lesson's harness"),
        (changed("int err = 0;", "int err = 0; for (;;) alloc_rx_skb(ring, 0);"), "has not returned"),
    ] {
        let report = check(&lesson, "join", &attempt);
        assert!(
            report.verdict != Verdict::Verified && report.summary.contains(words),
            "{words}: {}",
            report.summary
        );
    }
}

/// For each packet of a capture, those of `fields` that it has.
fn dissect(capture: &[u8], fields: &str) -> String {
    let mut tshark = Command::new("tshark")
        .args("-r - -T fields -o ip.check_checksum:TRUE -o udp.check_checksum:TRUE".split(' '))
        .args(fields.split(' ').flat_map(|field| ["-e", field]))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("tshark is installed");
    tshark.stdin.take().unwrap().write_all(capture).unwrap();
    let output = String::from_utf8(tshark.wait_with_output().unwrap().stdout).unwrap();
    output.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// Wireshark does not put a message's packets together, so the datagram here fits in one.
#[test]
fn wireshark_reads_the_arp_the_connection_and_the_udp() {
    let lesson = peers::changed("peers.c", "BYTES 5000", "BYTES 1001").unwrap();
    let session = play(start(&lesson, "one-peer", code(&lesson, "original"), &[]));
    let fields = "frame.protocols _ws.expert.message infiniband.grh.dgid arp.opcode arp.hw.type arp.src.hw \
                  arp.dst.proto_ipv4 infiniband.mad.attributeid infiniband.cm.req.serviceid ip.src ip.len \
                  ip.checksum.status udp.checksum.status";
    let expected = "\
erf:infiniband:ethertype:arp ff12:401b:ffff::ffff:ffff 1 32 80000048fe800000000000000002c90300000200 192.0.2.1
erf:infiniband:ethertype:arp 2 32 80000048fe800000000000000002c90300000100 192.0.2.2
erf:infiniband 0x0010 0x1000000000000048
erf:infiniband 0x0013
erf:infiniband 0x0014
erf:infiniband:ethertype:ip:udp:data 192.0.2.2 1029 1 1
erf:infiniband
";
    assert_eq!(dissect(&session.cluster().capture(), fields), expected);
}
