//! A run is the same whether it is stepped, run in slices or rewound.

use rdma_lab_engine::fabric::Interference;
use rdma_lab_engine::view::Status;
use rdma_lab_engine::{Pause, RunOptions, Session, Stops, ViolationKind};

use super::{alone, files, finish, ping_pong, session_of};

/// Everything that the page draws.
fn looks(session: &Session) -> impl PartialEq + std::fmt::Debug + use<> {
    let (cluster, position) = (session.cluster(), session.position());
    let told: Vec<_> =
        (position.saturating_sub(39)..=position).map(|at| session.step_to(at).cloned()).collect();
    assert!(told.iter().skip(1).all(Option::is_some), "at {position}");
    (
        (position, session.simulated_nanoseconds(), session.status(), session.output(), told),
        (session.actors(), session.variables("client", 0), session.explanations()),
        (cluster.ladder(40), cluster.network(), cluster.queues(), cluster.packet_count()),
    )
}

#[test]
fn running_and_seeking_show_what_stepping_does() {
    let program = ping_pong(500);
    let (mut stepped, mut seen) = (session_of(&program), Vec::new());
    while stepped.step() {
        if stepped.position().is_multiple_of(1_237) {
            seen.push((stepped.position(), looks(&stepped)));
        }
    }
    assert!(stepped.first_step() > 0 && stepped.status() == Status::Finished);

    let (mut run, mut slices) = (session_of(&program), 0);
    let mut glances = 0u32;
    while run.run(&Stops::default(), &mut || (glances += 1, !glances.is_multiple_of(50)).1)
        == Pause::Interrupted
    {
        slices += 1;
    }
    assert!(slices > 3 && run.steps().len() < 1_000);
    assert_eq!(looks(&run), looks(&stepped));
    for (position, expected) in seen.iter().rev().chain(&seen) {
        run.seek(*position);
        assert_eq!(&looks(&run), expected);
        assert!(run.step_to((position + 40).min(run.length())).is_some());
    }
}

#[test]
fn plain_computing_shows_the_same_when_it_is_run_sought_or_replayed() {
    let source = "#include <stdio.h>
        int main(void) {
            int sum = 2140000000, table[9] = {0};
            for (int i = 0; i < 25000; i++) {
                sum += table[i % 9] = i;
                if (i % 6000 == 0) printf(\"%d\\n\", sum);
            }
            return table[sum & 15 | 12];
        }";
    let sight = |session: &Session| (looks(session), session.variables("main", 0));
    let (mut stepped, mut seen) = (alone(source), Vec::new());
    while stepped.step() {
        if stepped.position().is_multiple_of(9_001) {
            seen.push((stepped.position(), sight(&stepped)));
        }
    }
    assert!(stepped.position() > 1 << 16 && matches!(stepped.status(), Status::Violated(_)));

    let (mut run, mut replayed) = (alone(source), alone(source));
    finish(&mut run);
    replayed.replay(&mut run.recording(), &mut || true);
    assert_eq!(sight(&run), sight(&stepped));
    assert_eq!(sight(&replayed), sight(&stepped));
    for (position, expected) in seen.iter().rev().chain(&seen) {
        run.seek(*position);
        assert_eq!(&sight(&run), expected);
    }
}

#[test]
fn a_choice_in_the_past_starts_a_future_that_can_be_replayed() {
    let mut session = session_of(&ping_pong(300));
    finish(&mut session);
    let (output, nanoseconds) = (session.output_of(1), session.simulated_nanoseconds());
    session.seek(5_000);
    while session.cluster().network().in_flight.iter().all(|packet| packet.payload_bytes == 0) {
        session.step();
    }
    let packet = session.cluster().network().in_flight.last().unwrap().id;
    assert!(session.interfere(Interference::Drop(packet)));
    let at_loss = (session.position(), looks(&session));
    assert_eq!(session.length(), at_loss.0);
    finish(&mut session);
    assert!(session.output_of(1) == output && session.simulated_nanoseconds() > nanoseconds + 100_000_000);

    let at_end = looks(&session);
    session.seek(at_loss.0);
    assert_eq!(looks(&session), at_loss.1);
    session.seek(0);
    finish(&mut session);
    assert_eq!(looks(&session), at_end);
}

#[test]
fn a_far_seek_can_be_prepared_in_slices() {
    // Snapshots lie far apart only in a long run.
    let mut session = session_of(&ping_pong(2_500));
    finish(&mut session);
    let end = session.position();
    let slices = (1..).find(|_| session.prepare_seek(146_400, &mut || false)).unwrap();
    assert!(slices > 10 && session.position() == end);
}

#[test]
fn the_ladder_and_the_capture_outlast_a_long_silence() {
    let mut session = alone(
        "#include \"rig.h\"
        int main(void) { struct end a, b; rig_open(); pair(&a, &b, IBV_QPT_RC);
            recv_at(&b, 2, 0, 32); send_at(&a, 1, 0, 32); show(&a);
            for (volatile int i = 0; i < 20000; i++) {} }",
    );
    while session.run(&Stops::default(), &mut || false) == Pause::Interrupted {}
    assert!(session.first_step() > 10_000);
    let (ladder, capture) = (session.cluster().ladder(40), session.cluster().capture());
    assert_eq!(ladder.packets.iter().map(|packet| packet.payload_bytes).collect::<Vec<_>>(), [32, 0]);
    session.seek(2_000);
    assert!(capture.omitted == 0 && capture == session.cluster().capture());
}

#[test]
fn a_capture_says_how_many_packets_it_leaves_out() {
    let mut session = alone(
        "#include \"rig.h\"
        int main(void) { struct end a, b; struct ibv_wc wc; rig_open(); pair(&a, &b, IBV_QPT_UC);
            char *big = calloc(1, 1 << 20); struct ibv_mr *mr = ibv_reg_mr(rig.pd, big, 1 << 20, ACCESS_ALL);
            for (int i = 0; i < 65; i++) {
                one_sided(&a, 1, IBV_WR_RDMA_WRITE, (struct ibv_sge){(uintptr_t)big, 1 << 20, mr->lkey}, big, mr->rkey);
                MUST(wait_wc(a.cq, &wc, 100) == 1);
            }
            usleep(1000); }",
    );
    finish(&mut session);
    assert_eq!((session.cluster().packet_count(), session.cluster().capture().omitted), (65 * 1024, 1024));
}

#[test]
fn repeated_explanations_are_counted_to_the_end() {
    let mut session = alone(
        "#include \"rig.h\"\nint main(void) { rig_open(); for (int i = 0; i < 3000; i++) ibv_create_cq(rig.ctx, -1, 0, 0, 0); }",
    );
    finish(&mut session);
    assert_eq!(
        session.explanations().iter().map(|explanation| explanation.repeats).collect::<Vec<_>>(),
        [2_999]
    );
}

#[test]
fn an_endless_run_stops_at_its_limit() {
    let mut options = RunOptions::new(["main.c"]);
    options.max_steps = 20_000;
    let mut session = session_of(&(files("int n; int main(void) { for (;;) n++; }"), options));
    finish(&mut session);
    assert!(matches!(session.status(), Status::Stopped(why) if why.kind == ViolationKind::Limit));
    assert!(session.position() == 20_000 && !session.step());
    session.seek(10);
    assert!(session.status() == Status::Running && session.step());
}
