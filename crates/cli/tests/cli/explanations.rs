//! Explanations on standard error, and the options that set up ports.

use super::{Outcome, rdmalab_in};

macro_rules! mistake {
    ($name:literal) => {
        include_bytes!(concat!("../../../engine/tests/mistakes/", $name))
    };
}

fn pair(program: &[u8], options: &str) -> Outcome {
    let hosts = ["run", "--host", "server=a.c", "--host", "client=a.c -- server"];
    rdmalab_in(
        &[("pair.h", mistake!("pair.h")), ("a.c", program)],
        hosts.into_iter().chain(options.split(' ')),
    )
}

#[track_caller]
fn assert_says(outcome: &Outcome, status: i32, in_order: &[&str]) {
    let mut rest = outcome.stderr.as_str();
    for words in in_order {
        rest = rest.split_once(words).unwrap_or_else(|| panic!("{words} in\n{}", outcome.stderr)).1;
    }
    assert_eq!(outcome.status, status, "{}", outcome.stderr);
}

#[test]
fn the_status_comes_first_and_the_fix_last() {
    let outcome = pair(mistake!("04_remote_access.c"), "-D PAST_END");
    let words = [
        "client: pair.h:",
        "IBV_WC_REM_ACCESS_ERR (10)",
        "client:   cause:",
        " on server)",
        "ibv_reg_mr",
        "client:   fix:",
    ];
    assert_says(&outcome, 10, &words);
}

#[test]
fn a_flood_is_told_once_and_then_counted() {
    let outcome = pair(mistake!("09_flushes.c"), "-D BAD_KEY");
    assert_says(&outcome, 4, &["failure: WRITE 1", "failure: this poll", "note: 5 more like this"]);
    assert_eq!(outcome.stderr.matches("failure:").count(), 2);
}

#[test]
fn explanations_can_be_hidden() {
    let failed = pair(mistake!("09_flushes.c"), "-D BAD_KEY --no-explanations");
    assert_eq!((failed.status, failed.stderr.as_str()), (4, ""));
    let hung = pair(mistake!("21_unsignaled.c"), "-D FOR_EVER --no-explanations");
    assert!(hung.status == 124 && !hung.stderr.contains("IBV_SEND_SIGNALED"), "{}", hung.stderr);
}

#[test]
fn the_options_reach_the_ports() {
    let program = mistake!("10_port_not_active.c");
    let facts =
        pair(program, "--devinfo --link roce --mtu 4096 --mtu client=2048 --gids v2-ipv4 --memlock 1M");
    assert_says(
        &facts,
        0,
        &[
            "server: ulimit -l",
            "1024 KiB",
            "active_mtu",
            "4096",
            "192.0.2.1 (RoCE v2)",
            "client: active_mtu",
            "2048",
        ],
    );
    assert_says(&pair(program, "--memlock 4"), 1, &["ENOMEM", "limit is 4,096 bytes"]);
    assert_says(&pair(program, "--unplug server"), 12, &["IBV_PORT_DOWN"]);
    assert_says(&pair(program, "--no-subnet-manager"), 12, &["IBV_PORT_INIT"]);
    assert_says(&pair(mistake!("24_luck.c"), "-D LKEY_AS_RKEY --strict-keys"), 10, &["the other key"]);
}

#[test]
fn a_bad_setting_is_named() {
    for (options, words) in [
        ("--mtu 1500", "choose 256, 512"),
        ("--mtu nobody=1024", "the hosts are: server, client"),
        ("--unplug nobody", "the hosts are: server, client"),
        ("--link roce --gids v3", "choose v1-ipv6"),
        ("--memlock 64é", "a size such as 64K"),
        ("--memlock 99999999999999999G", "a size such as 64K"),
    ] {
        assert_says(&pair(mistake!("10_port_not_active.c"), options), 125, &[words]);
    }
}
