//! The lab's headers agree with libibverbs and librdmacm. One program, written from their text, runs in
//! the lab and under gcc. This needs gcc and both libraries, which `./dev test` installs.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{DeviceKind, LinkLayer, output_on};

const HEADERS: [&str; 5] = [
    include_str!("../../include/infiniband/verbs.h"),
    include_str!("../../include/infiniband/sa.h"),
    include_str!("../../include/rdma/bits/cma.h"),
    include_str!("../../include/rdma/rsocket.h"),
    include_str!("../../include/infiniband/ib.h"),
];

const PRELUDE: &str = r#"
#include <stdio.h>
#include <infiniband/ib.h>
#include <rdma/rdma_verbs.h>
#include <rdma/rsocket.h>
#define CONSTANT(name) printf("%s = %lld\n", #name, (long long)name);
#define TYPE(type) printf("%s: size %zu, alignment %zu\n", #type, sizeof(type), _Alignof(type));
#define FIELD(type, field) printf("%s %s: at %zu, size %zu\n", #type, #field, offsetof(type, field), sizeof(((type *)0)->field));
#define TEXTS(function) for (int i = -1; i < 30; i++) printf("%s(%d) = %s\n", #function, i, function(i));
int main(void) {
    TEXTS(ibv_wc_status_str) TEXTS(ibv_event_type_str) TEXTS(ibv_port_state_str) TEXTS(ibv_node_type_str)
    TEXTS(rdma_event_str)
"#;

/// The paths of the members up to the closing brace, and the name after it. The header has one member a line.
fn members<'a>(lines: &mut impl Iterator<Item = &'a str>) -> (Vec<String>, &'a str) {
    let mut paths = Vec::new();
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix('}') {
            return (paths, name.trim_matches([' ', ';']));
        }
        if line.ends_with('{') {
            let (inner, name) = members(lines);
            paths
                .extend(inner.iter().map(|path| format!("{name}.{path}").trim_start_matches('.').to_owned()));
        } else {
            let name = line.split([';', '[']).next().unwrap().rsplit([' ', '*']).next().unwrap();
            paths.extend((!name.starts_with("__private")).then(|| name.to_owned()));
        }
    }
    panic!("a brace is not closed");
}

fn probe() -> String {
    let mut source = PRELUDE.to_owned();
    let mut lines = HEADERS.iter().flat_map(|header| header.lines()).map(str::trim);
    while let Some(line) = lines.next() {
        let constant = line.trim_start_matches("#define ");
        if ["IBV_", "RDMA_", "RAI_"].iter().any(|prefix| constant.starts_with(prefix))
            && !line.ends_with("_H")
        {
            source += &format!("CONSTANT({})\n", constant.split([' ', ',']).next().unwrap());
        } else if let Some(c_type) =
            line.strip_suffix(" {").filter(|&c_type| c_type != "enum" && !c_type.contains("__"))
        {
            source += &format!("TYPE({c_type})\n");
            if !c_type.starts_with("enum") {
                source.extend(members(&mut lines).0.iter().map(|path| format!("FIELD({c_type}, {path})\n")));
            }
        }
    }
    source + "}\n"
}

fn output_under_gcc(source: &str) -> String {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("verbs-header-{}", std::process::id()));
    let file = program.with_extension("c");
    fs::write(&file, source).unwrap();
    let built = Command::new("gcc")
        .arg(&file)
        .arg("-o")
        .arg(&program)
        .args(["-libverbs", "-lrdmacm"])
        .output()
        .expect("gcc runs");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let output = Command::new(&program).output().unwrap();
    fs::remove_file(file).and(fs::remove_file(program)).unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn constants_layouts_and_texts_are_those_of_libibverbs() {
    let source = probe();
    let ours = output_on(DeviceKind::Mlx5, LinkLayer::InfiniBand, &source);
    let real = output_under_gcc(&source);
    for (our_line, real_line) in ours.lines().zip(real.lines()) {
        assert_eq!(our_line, real_line);
    }
    assert_eq!(ours.len(), real.len());
    for known in [
        "IBV_WC_RECV = 128",
        "struct ibv_send_wr wr.ud.remote_qkey: at 52",
        "struct ibv_wc imm_data: at 24",
        "struct rdma_cm_id qp_type: at 408",
    ] {
        assert!(ours.contains(known), "the probe should cover {known}");
    }
}
