//! Hostile timing and loss: they break wrong programs, spare right ones, and follow from the seed.

use rdma_lab_engine::view::Status;
use rdma_lab_engine::{Ending, RunOptions, StartError, Texts, Timing, ViolationKind};

use super::{RACES, files, finish, ping_pong, race, run, session_of};

fn hostile((files, options): &(Texts, RunOptions), seed: u64) -> (Texts, RunOptions) {
    let mut options = options.clone();
    (options.timing, options.seed, options.max_steps) = (Timing::Hostile, seed, 2_000_000);
    (files.clone(), options)
}

#[test]
fn kind_timing_hides_each_race_and_some_seed_shows_it() {
    for (name, source) in RACES {
        let program = race(source, false);
        assert_eq!(run(&program).0, Ending::Exited(0), "{name}");
        // The narrowest of these windows is hit by about one seed in fifty.
        assert!((0..500).any(|seed| run(&hostile(&program, seed)).0 != Ending::Exited(0)), "{name}");
    }
}

#[test]
fn a_seed_gives_one_run_whether_it_is_free_or_in_a_session() {
    let times = [0, 1, 2].map(|seed| {
        let mut program = hostile(&ping_pong(20), seed);
        program.1.loss = 0.05;
        let source = program.0["main.c"]
            .replace(r#"printf("%d\n", round)"#, r#"if (is_client) printf("%ld\n", clock())"#);
        program.0.insert("main.c".into(), format!("#include <time.h>\n{source}"));
        let (_, transcript) = run(&program);
        program.1.stepped_over.push("rig.h".into());
        let mut session = session_of(&program);
        finish(&mut session);
        assert_eq!(session.output_of(1).as_bytes(), transcript.stdout);
        session.simulated_nanoseconds()
    });
    assert!(times[0] != times[1] && times[1] != times[2]);
}

#[test]
fn a_hold_up_is_a_step_that_says_who_waits() {
    let mut session = session_of(&hostile(&ping_pong(20), 1));
    while session.step() {}
    let told =
        |text| session.steps().iter().any(|step| step.actor == "timing" && step.sentence.starts_with(text));
    assert!(
        session.status() == Status::Finished && told("holds up the packets from") && told("holds up client")
    );
}

#[test]
fn a_hold_up_never_makes_the_transport_time_out() {
    let (mut files, options) = ping_pong(20);
    let source = files["main.c"].replace("climb(", "attr.timeout = 1, attr.retry_cnt = 0; climb(");
    files.insert("main.c".into(), source);
    for seed in 0..12 {
        assert_eq!(
            run(&hostile(&(files.clone(), options.clone()), seed)).0,
            Ending::Exited(0),
            "seed {seed}"
        );
    }
}

#[test]
fn hold_ups_do_not_add_up_to_a_program_s_own_time_limit() {
    let source = "#include <pthread.h>\n#include <time.h>\n#include <unistd.h>\nvolatile int work;
        void *worker(void *unused) { while (work < 20000) work++; return 0; }
        int main(void) { pthread_t thread; time_t start = time(0); pthread_create(&thread, 0, worker, 0);
            while (work < 20000) usleep(1000);
            return time(0) > start + 1; }";
    for seed in 0..6 {
        assert_eq!(run(&hostile(&(files(source), RunOptions::new(["main.c"])), seed)).0, Ending::Exited(0));
    }
}

#[test]
fn loss_has_its_rate_and_rc_recovers_from_it() {
    let (files, mut options) = ping_pong(400);
    // The last host to finish must stay, in case its last ACK is lost.
    let source = files["main.c"].trim_end().strip_suffix('}').unwrap().to_owned() + "sleep(5); }";
    options.loss = 0.02;
    let mut session = session_of(&(super::files(&source), options));
    let mut drops = 0;
    while session.step() {
        drops += u64::from(session.step_to(session.position()).unwrap().sentence.starts_with("drops"));
    }
    assert_eq!(session.status(), Status::Finished);
    let packets = session.cluster().packet_count();
    assert!((packets / 100..packets * 3 / 100).contains(&drops), "{drops} of {packets}");
}

#[test]
fn a_network_that_loses_everything_fails_the_first_request() {
    let mut program = race(RACES[5].1, true);
    program.1.loss = 1.0;
    let (ending, transcript) = run(&program);
    assert!(
        ending == Ending::Exited(1) && transcript.remarks[0].to_string().contains("IBV_WC_RETRY_EXC_ERR")
    );
    for loss in [-0.1, 1.5, f64::NAN] {
        program.1.loss = loss;
        assert!(
            matches!(run(&program).0, Ending::NotStarted(StartError::Invalid(why)) if why.contains("from 0 to 1"))
        );
    }
}

#[test]
fn a_real_hang_is_still_found() {
    let source = "#include \"rig.h\"\n#include <pthread.h>\nstruct end a, b; volatile int stop;
        void *spin(void *unused) { while (!stop) {} return 0; }
        int main(void) { pthread_t thread; struct ibv_wc wc; rig_open(); pair(&a, &b, IBV_QPT_RC);
            pthread_create(&thread, 0, spin, 0); send_at(&a, 1, 0, 8);
            while (!ibv_poll_cq(a.cq, 1, &wc) && !stop) {} }";
    for seed in 0..8 {
        let (ending, _) = run(&hostile(&(files(source), RunOptions::new(["main.c"])), seed));
        let is_hang = |why: &rdma_lab_engine::Violation| {
            why.kind == ViolationKind::Hang && why.message.contains("never end")
        };
        assert!(matches!(&ending, Ending::Stopped(why) if is_hang(why)), "{ending:?}");
    }
}
