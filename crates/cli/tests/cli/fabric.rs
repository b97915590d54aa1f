//! `fabric`, and `run` on a topology.

use serde_json::json;

use crate::{Outcome, rdmalab_with};

const FILES: &[(&str, &[u8])] = &[
    ("five.net", include_bytes!("../../../engine/tests/reference/subnet/partitions/fabric.net")),
    ("both.conf", include_bytes!("../../../engine/tests/reference/subnet/partitions/both.conf")),
    ("open.conf", include_bytes!("../../../engine/tests/reference/subnet/partitions/missing-semicolon.conf")),
    ("windows.net", b"\xef\xbb\xbfCa 1 \"a\"\r\n[1]\t\"b\"\r\nCa 1 \"b\"\r\n[1] \"a\"\r\n"),
    ("latin.conf", b"# Gr\xf6\xdfe\r\nDefault=0x7fff : ALL=full ;\r\nred=1 : ALL ;\r\n"),
    ("broken.net", b"Ca 1 \"a\"\n[1] \"b\"\n"),
    ("apart.net", b"Ca 1 \"a\"\n[1] \"c\"\nCa 1 \"b\"\n[1] \"d\"\nCa 1 \"c\"\n[1] \"a\"\nCa 1 \"d\"\n[1] \"b\"\n"),
    ("rig.h", include_bytes!("../../../engine/tests/reference/rig.h")),
    ("ping.c", include_bytes!("../../../engine/benches/ping_pong/ping_pong.c")),
    (
        "port.c",
        br#"#include "rig.h"
        int main(void) {
            __be16 key;
            rig_open();
            ibv_query_pkey(rig.ctx, 1, 1, &key);
            printf("LID %d, GUID %lx, P_Key %x\n", rig.port.lid, be64toh(ibv_get_device_guid(rig.ctx->device)), be16toh(key));
        }"#,
    ),
];

fn rdmalab(arguments: &str) -> Outcome {
    rdmalab_with(FILES, arguments)
}

#[test]
fn json_has_each_ports_lid_and_keys() {
    let report =
        rdmalab("fabric --topology five.net --partitions both.conf --allow-both-pkeys --json").json();
    let (host, switch) = (&report["nodes"][1], &report["nodes"][5]);
    assert_eq!([&host["name"], &host["kind"], &switch["kind"]], ["host02 mlx5_0", "adapter", "switch"]);
    let port = json!({"number": 1, "guid": "0x0002c90300000201", "state": "active", "lid": 2, "pkeys": [0xffff, 0x20, 0x8020], "pkey_indexes": [0, 1, 2]});
    assert_eq!(host["ports"], json!([port]));
    assert_eq!(
        report["links"][1],
        json!({"ends": [{"node": 1, "port": 1}, {"node": 5, "port": 2}], "rate": "4xEDR"})
    );
}

#[test]
fn the_listing_is_the_same_however_the_files_were_saved() {
    let outcome = rdmalab("fabric --topology windows.net --partitions latin.conf");
    assert_eq!((outcome.status, &outcome.stderr[..]), (0, ""));
    assert!(
        outcome.stdout.starts_with("0 switches, 2 adapters, 1 link\nThe subnet manager runs on a port 1")
    );
    let port = "  port 1: LID 2, GUID 0x0000000000100003, P_Keys 0:0xffff 1:0x0001, 4xSDR to a port 1\n";
    assert!(outcome.stdout.ends_with(port), "{}", outcome.stdout);
}

#[test]
fn warnings_and_errors_name_their_file_and_line() {
    for (arguments, status, start) in [
        (
            "fabric --topology five.net --partitions open.conf",
            0,
            "open.conf:2:1: warning: `lab` is not a port GUID",
        ),
        ("fabric --topology broken.net", 2, "broken.net:2:1: error: the file has no node `b`"),
        ("fabric --topology absent.net", 2, "rdmalab: absent.net: there is no such file"),
        ("run port.c --partitions open.conf", 0, "open.conf:2:1: warning: "),
        ("run port.c --topology broken.net", 125, "broken.net:2:1: error: "),
        (
            "run port.c --topology five.net --link roce",
            125,
            "rdmalab: topology and partitions files are for InfiniBand",
        ),
        (
            "run --host a=port.c --host b=port.c --topology apart.net",
            125,
            "rdmalab: apart.net: no cables join the adapters of a and b",
        ),
        (
            "run --host a=port.c --host b=port.c --host c=port.c --topology windows.net",
            125,
            "rdmalab: windows.net: the topology has 2 adapters",
        ),
    ] {
        let outcome = rdmalab(arguments);
        assert!(
            outcome.status == status && outcome.stderr.starts_with(start),
            "{arguments}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn a_host_runs_on_the_adapter_of_its_name_or_else_the_first_that_is_left() {
    let outcome =
        rdmalab("run --host other=port.c --host host04=port.c --topology five.net --partitions both.conf");
    assert_eq!(
        outcome.stdout,
        "other: LID 1, GUID 2c90300000100, P_Key 0\nhost04: LID 4, GUID 2c90300000400, P_Key 20\n"
    );
}

#[test]
fn verbs_traffic_crosses_a_topology() {
    let hosts =
        ["run", "--host", "server=ping.c", "--host", "client=ping.c -- client", "-DROUNDS=3", "--topology"];
    for topology in ["five.net", "windows.net"] {
        let outcome = crate::rdmalab_in(FILES, hosts.into_iter().chain([topology]));
        assert_eq!((outcome.status, &outcome.stderr[..]), (0, ""));
    }
}
