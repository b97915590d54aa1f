use cvm::Severity;
use engine::subnet::{CableEnd, Membership};

use super::*;
use crate::model::record::Record;

fn fabric(files: &Files) -> Fabric {
    Report::of(files).fabric.unwrap()
}

fn of_topology(text: &str) -> Files {
    Files { topology: text.into(), partitions: String::new(), allow_both_pkeys: false }
}

fn ends(files: &Files, names: [&str; 2]) -> [CableEnd; 2] {
    let fabric = fabric(files);
    names.map(|name| CableEnd { node: fabric.search(name)[0], port: 1 })
}

fn open_partitions(files: &Files, names: [&str; 2]) -> Vec<u16> {
    let all = passage(files, ends(files, names)).unwrap().partitions;
    all.iter().filter(|standing| standing.can_talk).map(|standing| standing.partition).collect()
}

#[test]
fn a_record_of_version_1_is_read_and_written_as_it_was() {
    let text = include_str!("saved-v1.json");
    let saved = Saved::parse(text).unwrap();
    assert_eq!(saved.files.topology, "Hca 1 \"alpha\"\n");
    assert!(saved.files.allow_both_pkeys);
    assert_eq!(saved.replaced, Some(of_topology("Hca 1 \"older\"\n")));
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(json(&saved.to_json()), json(text));
}

#[test]
fn own_text_outlasts_any_number_of_examples() {
    let mut saved = Saved { files: of_topology("mine"), replaced: None };
    EXAMPLES.iter().for_each(|example| saved.replace(example.files()));
    saved.bring_back();
    assert_eq!(saved, Saved { files: of_topology("mine"), replaced: None });
    saved.replace(of_topology("opened"));
    saved.bring_back();
    assert_eq!(saved, Saved { files: of_topology("mine"), replaced: Some(of_topology("opened")) });
}

#[test]
fn an_opened_topology_keeps_only_the_users_own_partitions() {
    let opened = |files: Files| files.with_file(Kind::Topology, "mine".into()).partitions;
    assert_eq!(opened(EXAMPLES[0].files()), "");
    assert_eq!(opened(EXAMPLES[0].files().with(Kind::Partitions, "own".into())), "own");
}

#[test]
fn only_the_example_with_a_mistake_draws_a_remark() {
    let counts = EXAMPLES.each_ref().map(|example| Report::of(&example.files()).remarks.len());
    assert_eq!(counts, [0, 1, 0, 0]);
}

#[test]
fn the_examples_do_what_their_comments_say() {
    let [storage, semicolon, both, _] = EXAMPLES.each_ref().map(|example| example.files());
    assert_eq!(open_partitions(&storage, ["guest", "head"]), [0x7fff]);
    assert_eq!(open_partitions(&storage, ["node02", "store1"]), [0x10]);
    assert_eq!(open_partitions(&storage, ["node01", "node04"]), [0x20]);
    assert!(open_partitions(&storage, ["node01", "node02"]).is_empty());
    assert!(open_partitions(&storage, ["guest", "store1"]).is_empty());
    assert_eq!(open_partitions(&semicolon, ["guest", "store1"]), [0x7fff]);
    let members =
        |files: &Files| passage(files, ends(files, ["store1", "guest"])).unwrap().partitions[0].members;
    assert_eq!(members(&both), [Membership::Both, Membership::Limited]);
    assert_eq!(members(&Files { allow_both_pkeys: false, ..both }), [Membership::Full, Membership::Limited]);
}

#[test]
fn a_route_follows_cables_and_an_island_has_none() {
    let files = EXAMPLES[0].files();
    let (nodes, pair) = (fabric(&files).nodes, ends(&files, ["head", "guest"]));
    let route = passage(&files, pair).unwrap().route.unwrap();
    let names: Vec<&str> = route.iter().map(|[_, entry]| &nodes[entry.node].name[..5]).collect();
    assert_eq!(names, ["leaf1", "spine", "leaf3", "guest"]);
    for [exit, entry] in route {
        let port = nodes[exit.node].ports.iter().find(|port| port.number == exit.port).unwrap();
        assert_eq!(port.cable.as_ref().unwrap().0, entry);
    }
    assert_eq!(passage(&files, [pair[0], CableEnd { node: 99, port: 1 }]), None);

    let island = "\nHca 1 \"x\"\n[1] \"y\"[1]\n\nHca 1 \"y\"\n[1] \"x\"[1]\n";
    let files = of_topology(&(files.topology + island));
    for names in [["head", "x"], ["x", "y"]] {
        assert_eq!(passage(&files, ends(&files, names)).unwrap().route, None);
    }
}

#[test]
fn an_error_quotes_its_line() {
    let report = Report::of(&of_topology("Hca 1 \"a\"\n[1] \"nobody\"[1]\n"));
    let [error] = &report.remarks[..] else { panic!("{report:?}") };
    assert_eq!((error.severity, error.location.line), (Severity::Error, 2));
    assert_eq!((error.source_line.as_str(), Kind::of(error)), ("[1] \"nobody\"[1]", Kind::Topology));
}

#[test]
fn a_node_is_found_by_name_lid_or_guid() {
    let fabric = fabric(&EXAMPLES[0].files());
    let names =
        |query| fabric.search(query).into_iter().map(|node| &fabric.nodes[node].name).collect::<Vec<_>>();
    assert_eq!(names("STORE"), ["store1", "store2"]);
    assert_eq!(names("lid 2"), ["store1"]);
    assert_eq!(names("0x0002c90300a00091"), ["guest"]);
    assert_eq!(names("0002:c903:00a0:0091"), ["guest"]);
    assert!(names(" ").is_empty());
}

#[test]
fn every_node_is_drawn_inside_the_picture_and_is_found_where_it_is() {
    let odd = "Switch 2 \"a\"\n[1] \"b\"[1]\n\nSwitch 2 \"b\"\n[1] \"a\"[1]\n\nHca 1 \"bare\"\n\n\
               Hca 1 \"x\"\n[1] \"y\"[1]\n\nHca 1 \"y\"\n[1] \"x\"[1]\n";
    for files in EXAMPLES.iter().map(|example| example.files()).chain([of_topology(odd)]) {
        let fabric = fabric(&files);
        for (style, room) in [(Style::Named, 900), (Style::Compact, 0)] {
            let layout = Layout::new(&fabric, style, room);
            for node in 0..fabric.nodes.len() {
                assert!(!layout.rects_of(node).is_empty());
                for Rect { x, y, width, height } in layout.rects_of(node) {
                    assert_eq!(layout.node_at(x + 1, y + 1), Some(node));
                    assert!(x + width <= layout.width && y + height <= layout.height);
                }
            }
        }
    }
}

#[test]
fn a_spine_with_an_adapter_of_its_own_stays_above_the_leaves() {
    let mut files = EXAMPLES[0].files();
    files.topology += "[4] \"extra\"[1]\n\nHca 1 \"extra\"\n[1] \"spine2\"[4]\n";
    let fabric = fabric(&files);
    let layout = Layout::new(&fabric, Style::Named, 0);
    let top = |name| layout.rect_of(fabric.search(name)[0]).unwrap().y;
    assert!(top("spine1") == top("spine2") && top("spine2") < top("leaf1") && top("leaf1") == top("leaf3"));
}
