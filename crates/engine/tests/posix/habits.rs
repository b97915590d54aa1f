//! Programs with the habits of those that people learn from.

use std::collections::BTreeMap;

use rdma_lab_engine::verbs::LinkLayer;
use rdma_lab_engine::view::Status;
use rdma_lab_engine::{Ending, HostOptions, RunOptions, Session};

use super::{Outcome, host, options, run, run_in, texts};

const OVERRIDDEN: &str = "'ROUNDS' keeps the value that -D gave it; gcc would take this one\n";

fn by_hand_options(both: &str, client: &str) -> RunOptions {
    let mut options = options(vec![
        host("server", "by_hand.c", both),
        host("client", "by_hand.c", &format!("{client} {both}")),
    ]);
    options.defines = vec!["ROUNDS=20".into()];
    options
}

fn by_hand(link: LinkLayer, both: &str, client: &str) -> Outcome {
    let mut options = by_hand_options(both, client);
    options.link = link;
    let mut outcome = run(&texts("habits"), &options);
    outcome.remarks = outcome.remarks.strip_prefix(OVERRIDDEN).expect("-D is said to win").into();
    outcome
}

/// Real layouts on the wire, huge queues, partly set requests, byte barriers, and both ways to spin.
#[test]
fn a_pair_that_connects_by_hand_runs_in_silence() {
    by_hand(LinkLayer::InfiniBand, "", "server").is_quiet_success_with("saw 20, MTU 4096\n");
}

#[test]
fn an_lkey_that_is_sent_as_the_rkey_works_and_is_pointed_out() {
    let mut options = by_hand_options("", "server");
    options.defines.push("KEY=lkey".into());
    let outcome = run(&texts("habits"), &options);
    assert_eq!(outcome.ending, Ending::Exited(0));
    outcome.remarks_on(&["which is the lkey of MR 1"]);
}

#[test]
fn it_runs_step_by_step_too() {
    let mut session = Session::of_program(&texts("habits"), &by_hand_options("", "192.0.2.1")).unwrap();
    while session.step() {}
    assert_eq!(
        (session.status(), session.output().as_str()),
        (Status::Finished, "server: saw 20, MTU 4096\n")
    );
    for words in
        ["listens on TCP port 18515", "connects to 192.0.2.1:18515", "sends 1 byte to client over TCP"]
    {
        assert!(session.steps().iter().any(|step| step.sentence.contains(words)), "{words}");
    }
}

#[test]
fn an_address_that_goes_through_htonl_fails_and_the_lab_says_what_the_program_does_not() {
    let outcome = by_hand(LinkLayer::InfiniBand, "", "server --narrow");
    assert_eq!((&outcome.ending, outcome.output.as_str()), (&Ending::Exited(1), ""));
    outcome.remarks_on(&["IBV_WC_REM_ACCESS_ERR"]);
}

#[test]
fn on_roce_lid_addressing_fails_until_there_is_a_gid_index() {
    let outcome = by_hand(LinkLayer::Roce, "", "server");
    assert_eq!(outcome.ending, Ending::Exited(1));
    outcome.remarks_on(&["`ibv_modify_qp` fails with EINVAL", "is_global"]);
    assert!(by_hand(LinkLayer::Roce, "--gid=3", "server").output.starts_with("saw 20"));
}

#[test]
fn clocks_advance_and_every_run_reads_the_same() {
    let [first, second] = [(); 2].map(|()| by_hand(LinkLayer::InfiniBand, "", "--report server"));
    assert_eq!((first.ending, &first.output), (Ending::Exited(0), &second.output));
    let rate = first.output.lines().find_map(|line| line.split_once(" a second")).unwrap().0;
    assert!((10_000..2_000_000).contains(&rate.parse().unwrap()), "{rate}");
}

#[test]
fn a_client_that_stays_on_loopback_or_starts_first_is_told_who_listens() {
    let outcome = by_hand(LinkLayer::InfiniBand, "", "127.0.0.1");
    assert_eq!(outcome.ending, Ending::Exited(1));
    outcome.remarks_on(&[
        "ECONNREFUSED",
        "127.0.0.1, which is client itself",
        "server (192.0.2.1) listens on port 18515",
    ]);
    let outcome =
        run_in("habits", vec![host("client", "by_hand.c", "server"), host("server", "by_hand.c", "")]);
    outcome.remarks_on(&["ECONNREFUSED", "no host has a listening socket"]);
    by_hand(LinkLayer::InfiniBand, "", "sever").remarks_on(&[
        "EAI_NONAME",
        "\"sever\"",
        "server has 192.0.2.1",
    ]);
}

fn echo_hosts() -> Vec<HostOptions> {
    vec![host("server", "echo_server.c link.c", ""), host("client", "echo_client.c link.c", "")]
}

fn echo(defines: &[&str]) -> (String, Outcome) {
    let mut hosts = echo_hosts();
    let port = run_in("habits", hosts[..1].to_vec()).output.trim().to_owned();
    (hosts[1].arguments, hosts[1].input) = (vec!["server".into(), port.clone()], "one two\n".into());
    hosts[1].defines = defines.iter().map(|&define| define.into()).collect();
    (port, run_in("habits", hosts))
}

/// Two mains, headers that bring others, zeroed parameters, one poll an event, a server that never exits, a thread
/// that is cancelled where it blocks, and a connection that is freed as soon as it ends.
#[test]
fn a_pair_that_counts_on_kind_timing_gets_it() {
    let (port, outcome) = echo(&[]);
    assert_eq!(outcome.ending, Ending::Exited(0));
    assert_eq!(outcome.output, format!("{port}\nechoed one\nechoed two\nserved\n"));
}

#[test]
fn a_receive_that_is_posted_only_once_connected_is_in_time() {
    let (mut hosts, (port, expected)) = (echo_hosts(), echo(&[]));
    hosts[0].defines = vec!["LATE".into()];
    (hosts[1].arguments, hosts[1].input) = (vec!["server".into(), port], "one two\n".into());
    assert_eq!(run_in("habits", hosts.clone()).output, expected.output);
    let mut session = Session::of_program(&texts("habits"), &options(hosts)).unwrap();
    while session.step() {}
    assert_eq!(
        (session.status(), session.output().replace("server: ", "").replace("server's serve: ", "")),
        (Status::Finished, expected.output)
    );
}

#[test]
fn wholly_unset_connection_parameters_draw_a_warning_and_count_as_zeroes() {
    let (_, outcome) = echo(&["CARELESS"]);
    assert!(
        outcome.ending == Ending::Exited(0) && outcome.output.ends_with("served\n"),
        "{:?}",
        outcome.ending
    );
    outcome.remarks_on(&["uninitialised"]);
}

#[test]
fn the_user_reads_the_port_starts_the_client_types_and_can_rewind_it_all() {
    let mut hosts = echo_hosts();
    (hosts[1].is_held, hosts[1].is_interactive) = (true, true);
    let mut session = Session::of_program(&texts("habits"), &options(hosts)).unwrap();
    let settle = |session: &mut Session| while session.step() {};
    settle(&mut session);
    assert!(session.status() == Status::Running && session.is_held(1) && !session.wants_input(1));
    let port = session.output().trim().replace("server: ", "");
    assert!(!session.start_host(0, &[]) && !session.type_input(0, b"x") && !session.start_host(9, &[]));
    assert!(session.start_host(1, &["server".into(), port]));
    settle(&mut session);
    let before_typing = session.position();
    assert!(session.wants_input(1) && session.type_input(1, b"hel"));
    settle(&mut session);
    assert!(session.wants_input(1) && session.type_input(1, b"lo\n") && session.end_input(1));
    settle(&mut session);
    let (output, end) = (session.output(), session.position());
    assert!(
        session.status() == Status::Finished && output.ends_with("echoed hello\nserver: served\n"),
        "{output}"
    );

    session.seek(0);
    assert!(session.is_held(1));
    settle(&mut session);
    assert_eq!((session.status(), session.output(), session.position()), (Status::Finished, output, end));

    session.seek(before_typing);
    assert!(session.type_input(1, b"other\n") && session.end_input(1));
    settle(&mut session);
    assert!(session.output().contains("echoed other") && !session.output().contains("hello"));
}

fn copy_hosts(holders: &[usize]) -> Vec<HostOptions> {
    let mut hosts = vec![host("alpha", "copy.c", ""), host("beta", "copy.c", "")];
    for (index, host) in hosts.iter_mut().enumerate() {
        host.files.insert("./roles.conf".into(), "server: alpha\n".into());
        host.files.extend(holders.contains(&index).then(|| ("data".into(), data())));
    }
    hosts
}

fn data() -> Vec<u8> {
    (0..40_000u32).map(|index| (index % 251) as u8).collect()
}

/// The client is IPv4 and the server IPv6, and the connection ends only because the client exits.
#[test]
fn each_host_has_its_own_name_and_files() {
    let mut session = Session::of_program(&texts("habits"), &options(copy_hosts(&[1]))).unwrap();
    while session.step() {}
    assert_eq!(session.status(), Status::Finished);
    let log = |text: &str| ("logs/copy.log".to_owned(), text.as_bytes().to_vec());
    assert_eq!(session.written_files(0), BTreeMap::from([("data".into(), data()), log("alpha moved 40000")]));
    assert_eq!(session.written_files(1), BTreeMap::from([log("beta moved 40000")]));
    session.seek(0);
    assert!(session.written_files(0).is_empty());

    run_in("habits", copy_hosts(&[0, 1])).remarks_on(&["EEXIST", "alpha already has data"]);
    run_in("habits", copy_hosts(&[])).remarks_on(&["ENOENT", "beta has no file called data", "roles.conf"]);
}
