//! `rdmalab grade`

use serde_json::{Value, json};

use crate::authoring::Folder;
use crate::{Outcome, lesson_file, rdmalab_with};

const SAMPLE: &[u8] = include_bytes!("progress-v1.json");

/// The cells under the heading.
fn rows(table: &str) -> Vec<Vec<&str>> {
    let heading = "\u{feff}\"learner\",\"lesson\",\"result\",\"code\",\"detail\",\"claimed\",\"file\"\r\n";
    let lines = table.strip_prefix(heading).expect(table).split_terminator("\r\n");
    lines.map(|line| line[1..line.len() - 1].split("\",\"").collect()).collect()
}

/// The first of `drafts` is in the editor.
fn export(learner: &str, key: &str, file: &str, drafts: &[&str]) -> Vec<u8> {
    let version = |draft: usize| json!({"variant": "original", "draft": draft});
    let drafts: Value =
        (1..).zip(drafts).map(|(at, text)| json!({"version": version(at), "text": text})).collect();
    let work =
        json!({"acts_done": 3, "act_count": 3, "files": {file: {"chosen": version(1), "drafts": drafts}}});
    let records = json!({key: {"version": 1, "work": work}});
    json!({"format": "rdma-lab-progress", "version": 1, "learner": learner, "records": records})
        .to_string()
        .into()
}

#[test]
fn the_version_1_sample_is_graded_by_its_code_and_not_by_its_claims() {
    let outcome = rdmalab_with(&[("zoe.json", SAMPLE)], "grade zoe.json");
    let mut rows = rows(&outcome.stdout);
    rows.sort();
    let results: Vec<_> = rows.iter().map(|row| row[..3].join(": ")).collect();
    assert_eq!(
        results,
        [
            "Zoë: duplicate-listen: does not compile",
            "Zoë: mad-rpc-threads: violation",
            "Zoë: mine: unknown lesson",
            "Zoë: pkey-membership: no draft",
            "Zoë: qp-cap-overflow: damaged",
        ]
    );
    assert_eq!(rows[3][3], "ready-made “Exact, else any”");
    assert_eq!((rows[1][5], rows[1][6]), ("acts done: 6 of 6", "zoe.json"));
    assert!(outcome.status == 1 && outcome.stderr.contains("zoe.json: qp-cap-overflow: "));
}

#[test]
fn the_best_draft_counts_and_a_copy_is_called_one() {
    let folder = Folder::new();
    let (original, fix) = (folder.text("note.c"), folder.text("variants/complete_first.c"));
    let (copy, own) =
        (format!("// mine\n{}", fix.replace("    ", "\t")), fix.replace("pair_complete", "pair_wait"));
    let export = |learner, drafts: &[&str]| export(learner, "folder/mine", "note.c", drafts);
    let exports = [
        export("Ann", &[original, &own, "}"]),
        export("=1+1", &[&copy]),
        export("", &[original]),
        export("Ann", &["}"]),
    ];
    let mut files = folder.files();
    files.extend(["a.json", "b.json", "c.json", "d.json"].into_iter().zip(exports.iter().map(|it| &it[..])));
    let outcome =
        rdmalab_with(&files, "grade d.json a.json b.json c.json --lessons mine,duplicate-listen -o out.csv");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (0, ""), "{}", outcome.stderr);
    let table = std::fs::read_to_string(outcome.folder.path().join("out.csv")).unwrap();
    assert_eq!(
        rows(&table).iter().map(|row| row[..4].join("|")).collect::<Vec<_>>(),
        [
            "'=1+1|mine|verified|same as ready-made “Complete first” (draft of “Original”)",
            "'=1+1|duplicate-listen|not started|",
            "Ann|mine|verified|own draft of “Original”",
            "Ann|duplicate-listen|not started|",
            "c.json|mine|violation|same as ready-made “Original” (draft of “Original”)",
            "c.json|duplicate-listen|not started|",
        ]
    );
}

#[test]
fn a_damaged_file_is_named_and_the_others_are_graded() {
    let good =
        export("Ann", "lesson/duplicate-listen", "listen.c", &[&lesson_file("duplicate-listen", "listen.c")]);
    let good = [b"\xef\xbb\xbf", &good[..], b"\r\n"].concat();
    let deep = "[".repeat(100_000);
    for (bytes, cause) in [
        (&SAMPLE[..100], "cut short"),
        (b"[1]", "not an export"),
        (deep.as_bytes(), "not JSON"),
        (br#"{"format":"rdma-lab-progress","version":2}"#, "in version 2"),
        (br#"{"format":"rdma-lab-progress","version":1,"records":7}"#, "damaged"),
    ] {
        let Outcome { status, stdout, stderr, .. } =
            rdmalab_with(&[("bad.json", bytes), ("good.json", &good)], "grade bad.json good.json");
        assert!(
            status == 1 && stderr.starts_with("rdmalab: bad.json: ") && stderr.contains(cause),
            "{stderr}"
        );
        assert_eq!(rows(&stdout)[0][..3], ["Ann", "duplicate-listen", "violation"]);
    }
}

#[test]
fn an_export_is_never_overwritten() {
    let outcome = rdmalab_with(&[("a.json", SAMPLE), ("b.json", SAMPLE)], "grade -o a.json b.json");
    assert_eq!(outcome.status, 2);
    assert_eq!(std::fs::read(outcome.folder.path().join("a.json")).unwrap(), SAMPLE);
}
