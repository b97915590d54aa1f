//! The P_Key lesson against the values that follow from the matching rule and the three lookups.

use std::rc::Rc;

use rdma_lab_engine::view::{BroadcastGroup, PKeyTable, Picture, Trap};
use rdma_lab_engine::{Lesson, Matrix, MatrixCell, Session, Verdict, ViolationKind};

use crate::{built_in, check, code, edited, ending, folder, found, play, setup, start};

/// Exact, first match and prefer full.
const LOOKUPS: [&str; 3] = ["original", "ignore-bit", "prefer-full"];

fn lesson() -> Rc<Lesson> {
    built_in("pkey-membership")
}

/// A whole run. The client is beta and the server alpha, unless the inputs say otherwise.
fn run(lesson: &Rc<Lesson>, scenario: &str, variant: &str, inputs: &[(&str, &str)]) -> Session {
    play(start(lesson, scenario, code(lesson, variant), inputs))
}

fn table(session: &Session, host: &str) -> PKeyTable {
    let tables = session.pictures().into_iter().find_map(|picture| match picture {
        Picture::PKeys { tables, .. } => Some(tables),
        _ => None,
    });
    tables.unwrap().into_iter().find(|table| table.host == host).unwrap()
}

fn traps(session: &Session) -> Vec<Trap> {
    let traps = |picture| if let Picture::Traps { traps, .. } = picture { Some(traps) } else { None };
    session.pictures().into_iter().find_map(traps).unwrap()
}

fn groups(session: &Session) -> Vec<BroadcastGroup> {
    let groups = |picture| if let Picture::Broadcast { groups, .. } = picture { Some(groups) } else { None };
    session.pictures().into_iter().find_map(groups).unwrap()
}

/// The P_Key field of a layer of the first packet that has this name.
fn key_in(session: &Session, name: &str, layer: &str) -> Option<String> {
    let cluster = session.cluster();
    let id = (1..=cluster.packet_count()).find(|&id| cluster.packet(id).unwrap().name == name)?;
    let frame = cluster.frame(id).unwrap();
    let layer = frame.layers.iter().find(|own| own.name == layer).unwrap();
    Some(layer.fields.iter().find(|field| field.name == "P_Key").unwrap().value.clone())
}

fn matrix(lesson: &Rc<Lesson>, scenario: &str, variant: &str, inputs: &[(&str, &str)]) -> Vec<String> {
    let setup = setup(lesson, scenario, code(lesson, variant), inputs);
    let mut matrix = Matrix::new(lesson, &setup, &["client".into(), "server".into()]).unwrap();
    // The least budget shows that it can stop after any cell.
    let cells = std::iter::repeat_with(|| matrix.run(0)).flatten().next().unwrap();
    let row = |row: &[_]| row.iter().map(|cell: &MatrixCell| &*cell.class).collect::<Vec<_>>().join("|");
    cells.chunks(3).map(row).collect()
}

#[test]
fn the_receiver_takes_a_packet_or_counts_it_and_tells_the_manager() {
    let lesson = lesson();
    let taken = ["8001/8001", "8001/0001", "0001/8001", "7fff/ffff"].map(|pair| (pair, 0));
    let dropped = ["0001/0001", "7fff/7fff", "8001/8002", "ffff/8001", "8000/8000", "0000/8000"];
    for (pair, drops) in taken.into_iter().chain(dropped.map(|pair| (pair, 1))) {
        let (sent, own) = pair.split_once('/').unwrap();
        let sought = format!("0x{sent}");
        let session =
            run(&lesson, "any-key", "original", &[("beta", sent), ("alpha", own), ("sought", &sought)]);
        assert_eq!(ending(&session), None, "{pair}");
        assert_eq!([table(&session, "beta").dropped, table(&session, "alpha").dropped], [0, drops], "{pair}");
        assert_eq!(traps(&session).len(), usize::from(drops), "{pair}");
        let output = session.output();
        assert_eq!(output.contains("the datagram has arrived"), drops == 0, "{pair}");
        assert!(output.contains("the send's status is: success"), "{pair}: {output}");
    }
}

#[test]
fn each_lookup_gives_its_index() {
    let lesson = lesson();
    for (keys, sought, indices) in [
        ("ffff 8001", "0x8001", [Some(1), Some(1), Some(1)]),
        ("ffff 0001", "0x8001", [None, Some(1), Some(1)]),
        ("7fff", "0xffff", [None, Some(0), Some(0)]),
        ("ffff 8001", "0x0001", [None, Some(1), Some(1)]),
        ("ffff 0001 8001", "0x8001", [Some(2), Some(1), Some(2)]),
        ("ffff 0001 8001", "0x0001", [Some(1), Some(1), Some(2)]),
        ("ffff 8001 0001", "0x0001", [Some(2), Some(1), Some(1)]),
        ("ffff 0001", "0x8002", [None, None, None]),
        ("ffff 0000", "0x8000", [None, Some(1), Some(1)]),
    ] {
        let index = |variant| {
            let session = run(&lesson, "any-key", variant, &[("beta", keys), ("sought", sought)]);
            table(&session, "beta").user.map(|(_, index)| index)
        };
        assert_eq!(LOOKUPS.map(index), indices, "{sought} in {keys}");
    }
}

#[test]
fn each_lookup_connects_or_fails_in_its_own_way() {
    let lesson = lesson();
    let (full, limited, both) = ("ffff 8001", "ffff 0001", "ffff 0001 8001");
    for (own, peer, outcomes) in [
        (limited, full, ["EINVAL", "works", "works"]),
        (limited, limited, ["no route"; 3]),
        (full, full, ["works"; 3]),
        (full, limited, ["works"; 3]),
        (both, full, ["works"; 3]),
        (both, limited, ["works", "silent drop", "works"]),
    ] {
        for (variant, outcome) in LOOKUPS.into_iter().zip(outcomes) {
            let session = run(&lesson, "both", variant, &[("beta", own), ("alpha", peer)]);
            let said = ending(&session).map_or_else(|| session.output(), |violation| violation.message);
            let words = match outcome {
                "EINVAL" => "`rdma_create_qp` fails",
                "works" => "the message has arrived",
                "no route" => "nobody answers the ARP request",
                _ => "its message never arrived",
            };
            assert!(said.contains(words), "{variant}, {own} to {peer}: {said}");
            let path = key_in(&session, "SubnAdmGetResp(PathRecord)", "PathRecord");
            assert_eq!(path.as_deref(), (outcome != "no route").then_some("0x8001"));
        }
    }
}

#[test]
fn the_silent_drop_shows_only_in_the_receivers_counter_and_the_traps() {
    let lesson = lesson();
    let mut session = run(&lesson, "both", "ignore-bit", &[("beta", "ffff 0001 8001"), ("server", "gamma")]);
    assert_eq!(key_in(&session, "SEND Only", "BTH").unwrap(), "0x1");
    assert_eq!(["alpha", "beta", "gamma"].map(|host| table(&session, host).dropped), [0, 0, 3]);
    let [trap] = &traps(&session)[..] else { panic!("the traps should be alike") };
    assert_eq!((trap.number, trap.key, trap.count), (257, 0x0001, 3));
    assert_eq!(trap.ends.map(|(lid, qp)| (lid, qp.number())), [(3, 0x248), (4, 0x348)]);
    assert_eq!(trap.hosts, ["beta", "gamma"]);
    let steps = session.steps();
    assert!(steps.iter().flat_map(|step| &step.notes).any(|note| note.contains("IBV_WC_RETRY_EXC_ERR (12)")));
    assert!(steps.iter().any(|step| step.label == "↓ CM REQ"));
    assert!(!session.lanes().iter().any(|lane| lane == "alpha" || lane == "manager"));

    // The counter moves with the drop, and the manager hears of it only when the trap arrives.
    let drop = steps.iter().position(|step| step.sentence.contains("sends trap 257")).unwrap();
    let at = |session: &Session| (table(session, "gamma").dropped, traps(session).len());
    let seen = [0, 1, 2].map(|later| {
        session.seek(drop + later);
        at(&session)
    });
    assert_eq!(seen, [(0, 0), (1, 0), (1, 1)]);
}

#[test]
fn both_memberships_name_one_broadcast_group() {
    let lesson = lesson();
    for (alpha, others, given, mgid) in [
        ("ffff", "7fff", [0xffff, 0x7fff, 0x7fff], "ff12:401b:ffff::ffff:ffff"),
        ("ffff 8001", "ffff 0001", [0x8001, 0x0001, 0x0001], "ff12:401b:8001::ffff:ffff"),
    ] {
        let tables = [("alpha", alpha), ("beta", others), ("gamma", others)];
        let [group] = &groups(&start(&lesson, "one-entry", code(&lesson, "original"), &tables))[..] else {
            panic!("there should be one group")
        };
        assert_eq!((group.mgid.as_str(), group.key), (mgid, given[0]));
        assert_eq!(group.members.iter().map(|(_, key)| *key).collect::<Vec<_>>(), given);
    }
    let apart = start(&lesson, "one-entry", code(&lesson, "original"), &[("gamma", "ffff 0002")]);
    assert_eq!(groups(&apart).iter().map(|group| group.key).collect::<Vec<_>>(), [0x8001, 0x8002]);
}

#[test]
fn the_matrix_follows_the_tables_and_the_code() {
    let (lesson, both) = (lesson(), [("beta", "ffff 0001 8001")]);
    let with = |variant, inputs| matrix(&lesson, "both", variant, inputs);
    assert_eq!(with("original", &[]), ["|works|works", "EINVAL||no route", "EINVAL|no route|"]);
    assert_eq!(with("ignore-bit", &both), ["|works|works", "works||silent drop", "works|works|"]);
    assert_eq!(with("prefer-full", &both), ["|works|works", "works||works", "works|works|"]);
    assert_eq!(with("clear-bit", &[]), ["|EINVAL|EINVAL", "works||no route", "works|no route|"]);
    assert_eq!(
        matrix(&lesson, "any-key", "index-0", &[]),
        ["|arrives|arrives", "wrong key||wrong key", "wrong key|wrong key|"]
    );
}

#[test]
fn no_table_makes_a_right_lookup_look_wrong() {
    let lesson = lesson();
    let tables = ["", "8000", "0001", "8001", "7fff 0002 8001", "0 0001 ffff 8001", "ffff 7fff 8002 0001"];
    for scenario in ["both", "any-key"] {
        for three in tables.windows(3) {
            let inputs = [("alpha", three[0]), ("beta", three[1]), ("gamma", three[2])];
            for class in matrix(&lesson, scenario, "prefer-full", &inputs).join("|").split('|') {
                let is_fair = ["", "works", "no route", "arrives", "barred", "no entry"].contains(&class);
                assert!(is_fair, "{scenario} with {three:?}: {class}");
            }
        }
    }
}

#[test]
fn code_that_no_variant_has_is_judged_by_what_it_does() {
    let lesson = lesson();
    let original = code(&lesson, "original");
    let with_body = |body: &str| format!("{}{{ {body} }}", &original[..original.find('{').unwrap()]);
    let twice = "int found = ibv_get_pkey_index(verbs, port, pkey | htons(0x8000));
        if (found < 0) found = ibv_get_pkey_index(verbs, port, pkey & htons(0x7fff));
        *index = found;
        return found < 0 ? -EINVAL : 0;";
    for scenario in ["one-entry", "both", "any-key"] {
        assert_eq!(check(&lesson, scenario, &with_body(twice)).verdict, Verdict::Verified, "{scenario}");
    }
    let stops_at_a_gap = edited(code(&lesson, "prefer-full"), "&entry);", "&entry) && entry;");
    for (text, kind, words) in [
        (with_body("*index = 1; return 0;"), ViolationKind::Requirement, "not of the path's partition"),
        (with_body("*index = 64; return 0;"), ViolationKind::Requirement, "past the table's end"),
        (with_body("return 0;"), ViolationKind::Uninitialised, "was never set"),
        (with_body("void exit(int); exit(0);"), ViolationKind::Deadlock, "alpha waits"),
        (with_body("void exit(int); exit(3);"), ViolationKind::Requirement, "before its work was done"),
        (stops_at_a_gap, ViolationKind::Requirement, "entry 3, 0x0001, would work"),
    ] {
        let report = check(&lesson, "one-entry", &text);
        assert_eq!(found(&report), Some(kind), "{}", report.summary);
        assert!(report.summary.contains(words), "{}", report.summary);
    }
}

#[test]
fn tables_are_read_as_people_type_them() {
    let lesson = lesson();
    let input = lesson.input("beta").unwrap();
    for text in ["ffff 0 8001", "[ffff 0000 8001]", "0xFFFF, 0x0, 0x8001, 0"] {
        assert_eq!(input.show(input.parse(text).unwrap()), "[ffff 0000 8001]", "{text}");
    }
    assert_eq!(input.show(input.with_entry(input.default, 0, " ").unwrap()), "[0000 0001]");
    assert_eq!(input.with_entry(0, 4, "1").unwrap_err(), "beta has no entry 4");
    for (text, cause) in
        [("18001", "four hex digits"), ("ffff -1", "not \"-1\""), ("1 2 3 4 5", "holds 4 P_Keys")]
    {
        assert!(input.parse(text).unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn mistakes_with_tables_and_their_pictures_are_named() {
    for (from, to, message) in [
        ("pkeys_of = \"gamma\"", "pkeys_of = \"delta\"", "no scenario has `delta` in its `hosts`"),
        ("pkeys_of = \"gamma\"", "pkeys_of = \"beta\"", "beta has more than one P_Key table"),
        ("default = \"ffff 8001\"", "default = 0x8001", "alpha is a P_Key table, which is written like"),
        ("device = \"mthca\"", "link = \"roce\"", "P_Key tables are for InfiniBand"),
        ("[[scenario.sweep]]", "[[scenario.sweep]]\nover = [\"gamma\"]", "a sweep must list its `values`"),
        ("[\"manager\",", "[\"Beta\",", "two hosts are called beta"),
        ("axes = [\"client\", \"server\"]", "axes = [\"client\"]", "it needs two `axes`"),
        ("axes = [\"client\",", "axes = [\"sought\",", "`sought` must have from 1 to 12 `choices`"),
        ("hosts = [\"alpha\",", "hosts = [\"delta\",", "none of its scenarios has the host `delta`"),
    ] {
        let mut files = folder("../../static/lessons/pkey-membership");
        files.insert("lesson.toml".into(), edited(&files["lesson.toml"], from, to));
        let complaint = Lesson::load(files).err().expect(message).to_string();
        assert!(complaint.contains(message), "{complaint}");
    }
}
