//! Failures between two hosts are blamed on the right host and the right thing.

use std::fs;
use std::path::Path;

use rdma_lab_engine::{HostOptions, RunOptions, Texts, Transcript};

use super::LinkLayer;

/// Runs a program of the site's page of errors on two hosts, with `edits` made to it.
fn run(name: &str, link: LinkLayer, edits: &[(&str, &str)]) -> (String, String) {
    let site = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static");
    let folders = ["examples", "reference/runs"].map(|folder| fs::read_dir(site.join(folder)).unwrap());
    let read = |file: fs::DirEntry| {
        Some((file.file_name().into_string().ok()?, fs::read_to_string(file.path()).ok()?))
    };
    let mut files: Texts = folders.into_iter().flatten().filter_map(|file| read(file.unwrap())).collect();
    for (from, to) in edits {
        assert!(files[name].contains(from), "no `{from}` to replace");
        files.insert(name.into(), files[name].replace(from, to));
    }
    let (mut options, mut transcript) = (RunOptions::new([name]), Transcript::default());
    options.hosts = ["server", "client"].map(|host| HostOptions::new(host, [name])).into();
    options.hosts[1].arguments.push("server".into());
    options.link = link;
    rdma_lab_engine::run(&files, &options, &mut transcript);
    (
        String::from_utf8(transcript.stdout).unwrap(),
        transcript.explanations.iter().map(ToString::to_string).collect(),
    )
}

#[test]
fn a_bad_response_is_found_by_the_requester() {
    let (_, told) = run("bad-response.c", LinkLayer::InfiniBand, &[]);
    assert!(told.contains("at client, a packet carries 512 bytes"), "{told}");
}

#[test]
fn an_invalid_gid_is_traced_to_the_pkey() {
    let (_, told) = run("stale-path.c", LinkLayer::InfiniBand, &[]);
    assert!(told.contains("P_Key 0xffff") && told.contains("table of server holds [0] 0x8001"), "{told}");
}

#[test]
fn a_rejection_is_promised_only_where_it_is_delivered() {
    const PROMISE: &str = "ends in RDMA_CM_EVENT_REJECTED with status 4";
    let (output, told) = run("gave-up.c", LinkLayer::InfiniBand, &[]);
    assert!(output.contains("REJECTED), status 4") && told.contains(PROMISE), "{output}{told}");
    let (output, told) = run("gave-up.c", LinkLayer::InfiniBand, &[("sleep(1)", "sleep(3)")]);
    assert!(!output.contains("REJECTED") && !told.contains(PROMISE), "{output}{told}");
    assert!(told.contains("withdrawn before the server accepts it"), "{told}");
}

#[test]
fn both_ends_have_the_rate_of_the_path() {
    let show = "struct ibv_sa_path_rec *path = ID->route.path_rec; \
        printf(\"%d %d %d\\n\", path->rate, path->rate_selector, path->numb_path); return;";
    let [server, client] = ["id", "c.id"].map(|id| show.replace("ID", id));
    let client = format!("sleep(1); {client}");
    // 16 is IBV_RATE_100_GBPS, for four lanes of EDR.
    for (link, line) in [(LinkLayer::InfiniBand, "16 2 1\n"), (LinkLayer::Roce, "0 2 1\n")] {
        let edits = [("sleep(1);", &*server), ("set_only_pkey(CLIENT_LID, 0x8001);", &client)];
        assert_eq!(run("gave-up.c", link, &edits).0, line.repeat(2), "on {link}");
    }
}
