//! Lessons that use the format as no built-in one does.

use std::rc::Rc;

use rdma_lab_engine::{Check, Lesson, RangeMap, Texts, ViolationKind};

use crate::{check, code, edited, ending, play, sample_files, setup, start};

/// The sample, with these replacements in its manifest.
fn files_with(changes: &[(&str, &str)]) -> Texts {
    let mut files = sample_files();
    let manifest = files.get_mut("lesson.toml").unwrap();
    changes.iter().for_each(|(from, to)| *manifest = edited(manifest, from, to));
    files
}

fn load(files: Texts) -> Rc<Lesson> {
    Rc::new(Lesson::load(files).unwrap())
}

fn with_main(mut files: Texts, source: &str) -> Rc<Lesson> {
    files.insert("main.c".into(), source.into());
    load(files)
}

#[test]
fn too_many_hosts_or_rows_are_named_beside_the_mistakes_in_the_c() {
    let hosts: Vec<String> = (0..255).map(|number| format!("h{number}")).collect();
    let rows = "{ label = \"\", value = \"1\" }, ".repeat(300);
    for (from, to, message) in [
        ("step_bound = 500", format!("hosts = {hosts:?}"), "from 1 to 16 hosts"),
        ("rows = [", format!("rows = [{rows}"), "more than 300 rows"),
    ] {
        let files = files_with(&[(from, &to)]);
        let complaint = Lesson::read(&|name| Ok(files[name].clone())).err().unwrap().to_string();
        assert!(complaint.contains(message), "{complaint}");
    }
}

#[test]
fn a_sweep_that_repeats_a_wide_input_goes_over_it_once() {
    let over = format!("over = {:?}", ["amount"; 20_000]);
    let wide = ("max = 9\nsample = { within = 0,", "max = 4294967295\nsample = { within = 8000,");
    let cases = |files| {
        let check = Check::new(&load(files), &Texts::new(), &["two".into()], &Default::default());
        check.unwrap().progress().cases
    };
    assert_eq!(cases(files_with(&[wide, ("over = [\"amount\"]", &over)])), cases(files_with(&[wide])));
}

#[test]
fn a_verdict_claims_only_the_values_that_were_tried() {
    let bounds = |draw: &str| {
        let lesson = load(files_with(&[("over = [", &format!("{draw}\nover = ["))]));
        check(&lesson, "two", code(&lesson, "locked")).bounds.join(" ")
    };
    assert!(bounds("").contains("each power of two"));
    let drawn = bounds("draw = 2");
    assert!(drawn.contains("seeded values") && !drawn.contains("each power of two"), "{drawn}");

    let lesson = load(files_with(&[("values = {", "values = { amount = [1, 2],")]));
    let listed = check(&lesson, "two", code(&lesson, "locked")).bounds.join(" ");
    assert!(listed.contains("`amount` is 1 or 2") && !listed.contains("sampled"), "{listed}");
}

#[test]
fn each_range_map_has_its_own_bands() {
    let map = |input: &str| {
        format!(
            "[[picture]]\nwidget = \"range-map\"\ntitle = \"Map\"\ninput = \"{input}\"\n\
             band = [{{ class = \"of {input}\", detail = \"Any\", tone = \"good\", run = {{ finished = true }} }}]\n"
        )
    };
    let other = "[[input]]\nname = \"other\"\nlabel = \"Other\"\ndefault = 1\nmax = 9\n[[preset]]";
    let lesson = load(files_with(&[
        ("[[preset]]", other),
        ("inputs = [", "inputs = [\"other\", "),
        ("[[picture]]", &format!("{}{}[[picture]]", map("amount"), map("other"))),
    ]));
    for input in ["amount", "other"] {
        let mut map =
            RangeMap::new(&lesson, &setup(&lesson, "two", code(&lesson, "locked"), &[]), input).unwrap();
        assert_eq!(map.run(u64::MAX).unwrap()[0].class, format!("of {input}"));
    }
}

#[test]
fn ipoib_on_a_second_host_is_a_gap_in_the_lab() {
    let hosts =
        "hosts = [\"a\", \"b\"]\nruns_on_every_host = true\ndefines = [\"RING_SIZE=4\", \"RX_PIECES=1\"]";
    let lesson = with_main(
        files_with(&[("step_bound = 500", hosts)]),
        "#include <lab/harness.h>\n#include <lab/ipoib.h>\n#include <lab/pair.h>
        static void set_up(void) {}
        int main(void) {
            struct lab_ipoib driver = { set_up, .workers = 1 };
            lab_begin();
            if (lab_host() == 1) lab_ipoib_up(&driver);
            else pause();
            lab_done();
        }",
    );
    let stopped = ending(&play(start(&lesson, "two", code(&lesson, "locked"), &[]))).unwrap();
    assert!(
        stopped.kind == ViolationKind::Unmodelled && stopped.message.contains("but the first"),
        "{stopped:?}"
    );
}

#[test]
fn a_goal_can_wait_for_any_call_to_be_refused() {
    let source = "#include <lab/harness.h>\n#include <rdma/rdma_cma.h>\n#include <netinet/in.h>
        int main(void) {
            struct rdma_cm_id *id;
            lab_begin();
            struct sockaddr_in nobody = { AF_INET, htons(7000), { htonl(INADDR_LOOPBACK) } };
            connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&nobody, sizeof nobody);
            rdma_create_id(rdma_create_event_channel(), &id, NULL, RDMA_PS_TCP);
            rdma_create_qp(id, NULL, &(struct ibv_qp_init_attr){ .qp_type = IBV_QPT_RC });
            lab_done();
        }";
    for (name, is_met) in
        [("connect", true), ("ECONNREFUSED", true), ("rdma_create_qp", true), ("bind", false)]
    {
        let goal = (
            "violation = [\"requirement\"], when = \"total == 3\"",
            &*format!("seen = [{{ refused = \"{name}\" }}]"),
        );
        let lesson = with_main(files_with(&[goal]), source);
        let session = play(start(&lesson, "two", code(&lesson, "original"), &[]));
        assert_eq!(session.meets(&lesson.acts()[0].goals[0]), is_met, "{name}");
    }
}
