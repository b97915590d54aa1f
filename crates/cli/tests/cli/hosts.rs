//! `run --host` and `--pcap`.

use std::fs;
use std::process::Command;

use crate::{Outcome, rdmalab_in};

const PING_PONG: &[u8] = include_bytes!("../../../engine/benches/ping_pong/ping_pong.c");
const RIG: &[u8] = include_bytes!("../../../engine/tests/reference/rig.h");
/// Its arguments are a word to print, a status, and how to wait in between.
const ACTOR: &[u8] = br#"#include "rig.h"
    int main(int argc, char **argv) {
        struct ibv_async_event event;
        struct ibv_wc wc;
        rig_open();
        struct ibv_cq *cq = ibv_create_cq(rig.ctx, 1, NULL, NULL, 0);
        printf("%s on ", argv[1]);
        printf("LID %d\n", rig.port.lid);
        if (!strcmp(argv[3], "sleep")) sleep(1);
        if (!strcmp(argv[3], "block")) ibv_get_async_event(rig.ctx, &event);
        if (!strcmp(argv[3], "poll")) while (!ibv_poll_cq(cq, 1, &wc)) {}
        if (!strcmp(argv[3], "doze")) while (!ibv_poll_cq(cq, 1, &wc)) usleep(10000);
        fprintf(stderr, "done");
        return atoi(argv[2]);
    }"#;
const FILES: &[(&str, &[u8])] = &[("a.c", ACTOR), ("ping.c", PING_PONG), ("rig.h", RIG)];

fn run(hosts: &[&str], options: &[&str]) -> Outcome {
    let hosts = hosts.iter().flat_map(|host| ["--host", host]);
    rdmalab_in(FILES, ["run"].into_iter().chain(hosts).chain(options.iter().copied()))
}

#[test]
fn hosts_start_in_order_and_the_first_bad_status_counts() {
    let outcome = run(&["x=a.c -- 'one word' 0 sleep", "y=a.c -- two 3 sleep", "z=a.c -- three 4 no"], &[]);
    assert_eq!(outcome.stdout, "x: one word on LID 1\ny: two on LID 2\nz: three on LID 3\n");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (3, "x: done\ny: done\nz: done\n"));
}

#[test]
fn a_server_may_be_left_waiting_but_the_last_host_may_not() {
    for wait in ["block", "poll", "doze"] {
        let outcome = run(&[&format!("server=a.c -- s 9 {wait}"), "client=a.c -- c 0 no"], &[]);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, "client: done\n"), "{wait}");
    }
    let outcome = run(&["server=a.c -- s 0 poll", "client=a.c -- c 0 block"], &[]);
    assert_eq!(outcome.status, 124);
    assert!(
        ["server spins", "client waits for an asynchronous event"]
            .iter()
            .all(|words| outcome.stderr.contains(words))
    );
}

#[test]
fn a_bad_host_or_capture_is_refused_before_anything_runs() {
    let good = "x=a.c -- x 0 no";
    for (hosts, options, words) in [
        (&["a.c"][..], &[][..], "the host's name"),
        (&["x="], &[], "has no C file"),
        (&["=a.c"], &[], "cannot name a host"),
        (&["x=a.c -- 'open"], &[], "a quote is not closed"),
        (&["x=gone.c"], &[], "gone.c"),
        (&[good, "X=a.c"], &[], "two hosts are called X"),
        (&[good], &["a.c"], "cannot be used with"),
        (&[good], &["--pcap", "no/such/folder.pcap"], "cannot write no/such/folder.pcap"),
        (&[good], &["--pcap", "ping.c"], "would overwrite ping.c"),
    ] {
        let outcome = run(hosts, options);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (125, ""), "{hosts:?} {options:?}");
        assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
        assert_eq!(fs::read(outcome.folder.path().join("ping.c")).unwrap(), PING_PONG);
    }
}

#[test]
fn a_capture_holds_both_hosts_packets() {
    for (link, source, expected) in [
        ("ib", "infiniband.lrh.slid", "2:4 1:17 1:4 2:17"),
        ("roce", "ip.src", "2:0 2:1 2:1 2:2 1:17 1:0 1:1 1:1 1:2 2:17"),
    ] {
        let outcome = run(
            &["server=ping.c", "client=ping.c -- client"],
            &["-DROUNDS=1", "--link", link, "--pcap", "out.pcap"],
        );
        assert_eq!((outcome.status, outcome.stdout.as_str(), outcome.stderr.as_str()), (0, "", ""));
        let arguments =
            format!("-n -r out.pcap -T fields -E separator=: -e {source} -e infiniband.bth.opcode");
        let tshark =
            Command::new("tshark").args(arguments.split(' ')).current_dir(outcome.folder.path()).output();
        let frames = String::from_utf8(tshark.expect("tshark is needed").stdout).unwrap();
        assert_eq!(frames.replace("192.0.2.", "").trim().replace('\n', " "), expected);
    }
}

#[test]
fn a_server_that_only_counts_while_it_spins_lets_the_client_start() {
    let source = br#"#include "rig.h"
        long turns;
        int main(void) {
            rig_open();
            struct end e = end_new("", IBV_QPT_RC);
            struct ibv_qp_attr attr = good_attr(rig.port.lid == 1 ? 0x148 : 0x48);
            attr.ah_attr.dlid = 3 - rig.port.lid;
            climb(e.qp, attr, IBV_QPS_RTS);
            if (rig.port.lid == 2) return e.buf[0] = 7, send_at(&e, 1, 0, 1);
            recv_at(&e, 1, 0, 1);
            while (!*(volatile char *)e.buf) turns++;
            return e.buf[0];
        }"#;
    let arguments = "run --host server=a.c --host client=a.c --max-steps 30000000".split(' ');
    assert_eq!(rdmalab_in(&[("a.c", source), ("rig.h", RIG)], arguments).status, 7);
}

/// Prints its standard input and the file in its argument, and then overwrites that file.
const CAT: &[u8] = br#"#include <stdio.h>
    int main(int argc, char **argv) {
        char line[32];
        while (fgets(line, sizeof line, stdin)) printf("%d %s", N, line);
        FILE *file = fopen(argv[1], "r+");
        if (!file) return 1;
        printf("%s", fgets(line, sizeof line, file));
        rewind(file);
        fputs("NEW", file);
    }"#;

#[test]
fn programs_get_only_the_files_that_are_named_and_never_change_them() {
    let files: &[(&str, &[u8])] = &[("cat.c", CAT), ("data", b"old text\n"), ("typed", b"one\ntwo\n")];
    let run = |arguments: &[&str]| {
        let outcome = rdmalab_in(files, ["run", "-DN=1"].iter().chain(arguments).copied());
        assert_eq!(fs::read(outcome.folder.path().join("data")).unwrap(), b"old text\n");
        outcome
    };
    let unnamed = run(&["cat.c", "--", "data"]);
    assert!(unnamed.status == 1 && unnamed.stderr.contains("has no file called data"), "{}", unnamed.stderr);
    let named = run(&["cat.c", "--file", "data", "--", "./data"]);
    assert_eq!(named.stdout, "old text\n");
    assert_eq!(
        named.stderr,
        "note: the program wrote data (9 bytes), in memory only; --show-files prints it\n"
    );

    let two = run(&[
        "--show-files",
        "--host",
        "a=cat.c -D N=2 --file data -- data < typed",
        "--host",
        "b=cat.c -- data",
    ]);
    assert_eq!((two.status, two.stdout.as_str()), (1, "a: 2 one\na: 2 two\na: old text\n"));
    assert!(
        two.stderr.ends_with("a: note: the program wrote data (9 bytes):\na: NEW text\n"),
        "{}",
        two.stderr
    );
    for (host, words) in
        [("a=cat.c --file", "needs a value"), ("a=cat.c -x", "come after --"), ("a=cat.c < gone", "gone")]
    {
        let outcome = run(&["--host", host]);
        assert!(outcome.status == 125 && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
}
