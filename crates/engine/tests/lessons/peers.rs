//! Scenarios with several hosts, and with actors that only run to rest.

use rdma_lab_engine::Verdict;
use rdma_lab_engine::fabric::Interference;
use rdma_lab_engine::view::Picture;

use super::*;

/// The IPoIB lesson, with one piece of one file replaced.
pub(super) fn changed(file: &str, from: &str, to: &str) -> Result<Rc<Lesson>, String> {
    let mut files = ipoib_cm_race::lesson().files().clone();
    files.insert(file.into(), edited(&files[file], from, to));
    Lesson::load(files).map(Rc::new).map_err(|error| error.to_string())
}

fn check_join(lesson: &Rc<Lesson>, variant: &str) -> ScenarioReport {
    check(lesson, "join", code(lesson, variant))
}

#[test]
fn a_verdict_says_whose_order_was_searched() {
    let report = check_join(&ipoib_cm_race::lesson(), "july-30");
    assert!(
        report.bounds[0].starts_with("Only the order of cm-worker and napi is searched"),
        "{:?}",
        report.bounds
    );
}

#[test]
fn a_misspelt_choice_cannot_pass_a_race() {
    let report = check_join(&changed("lesson.toml", r#""napi"]"#, r#""nappy"]"#).unwrap(), "original");
    assert_eq!(report.verdict, Verdict::Inconclusive);
    assert!(report.summary.contains("`nappy`"), "{}", report.summary);
}

#[test]
fn letting_the_network_choose_too_changes_no_verdict() {
    let lesson = changed("lesson.toml", r#""napi"]"#, r#""napi", "network"]"#).unwrap();
    let (searched, usual) = (check_join(&lesson, "july-30"), check_join(&ipoib_cm_race::lesson(), "july-30"));
    assert_eq!(searched.verdict, Verdict::Verified, "{}", searched.summary);
    assert!(searched.states > usual.states);
    assert_eq!(check_join(&lesson, "original").verdict, Verdict::Violation);
}

#[test]
fn hosts_are_few_and_have_different_names() {
    let with = |hosts| changed("lesson.toml", r#"["alpha", "beta", "gamma"]"#, hosts).err().unwrap();
    assert!(with("[]").contains("from 1 to 16 hosts"));
    assert!(with(r#"["alpha", "alpha"]"#).contains("two hosts are called alpha"));
}

#[test]
fn a_harness_that_asks_too_much_is_told_so() {
    for (file, from, to, words) in [
        ("peers.c", r#"talk("gamma", 1)"#, r#"talk("delta", 1)"#, "`delta`"),
        ("peers.c", "BYTES 5000", "BYTES 70000", "too long for IP"),
        ("peers.c", "= workers,", "= 0,", "no worker"),
        ("peers.c", "lab_ipoib_up(&driver);", "", "before `lab_ipoib_up`"),
        ("peers.c", "lab_ipoib_up(&driver);", "lab_ipoib_up(&driver); lab_ipoib_up(&driver);", "a second"),
        ("ipoib.h", "RING_SIZE 2", "RING_SIZE 3", "power of two"),
        ("lesson.toml", "harness = []", "harness = []\nlink = \"roce\"", "IPoIB on RoCE"),
    ] {
        let report = check_join(&changed(file, from, to).unwrap(), "july-30");
        assert!(
            report.verdict == Verdict::Inconclusive && report.summary.contains(words),
            "{}",
            report.summary
        );
    }
}

#[test]
fn a_lesson_can_draw_its_fabric_and_ladder_but_not_lose_packets() {
    let widgets = "widget = \"fabric\"\ntitle = \"Hosts\"\n[[picture]]\nwidget = \"ladder\"";
    let lesson = changed("lesson.toml", "widget = \"rings\"", widgets).unwrap();
    let mut session = start(&lesson, "one-peer", code(&lesson, "original"), &[]);
    assert!(session.step() && !session.interfere(Interference::Cut(0)));
    let [Picture::Fabric { network, .. }, Picture::Ladder { ladder, .. }, _] = &session.pictures()[..] else {
        panic!()
    };
    assert_eq!(
        network.nodes.iter().map(|node| &node.name).collect::<Vec<_>>(),
        ["alpha", "beta", "gamma", "switch"]
    );
    assert_eq!(ladder.packets[0].name, "ARP request");
    let layers: Vec<_> = session.cluster().frame(1).unwrap().layers.iter().map(|layer| layer.name).collect();
    assert!(layers.starts_with(&["LRH", "GRH", "BTH", "DETH", "IPoIB", "ARP"]), "{layers:?}");
}
