//! The verbs as C programs see them.

mod header;
mod misuse;
mod reference;
mod results;

use std::collections::BTreeMap;

use rdma_lab_engine::verbs::{DeviceKind, LinkLayer};
use rdma_lab_engine::{Ending, RunOptions, Transcript};

/// Runs `source` as `main.c`, with `rig.h` beside it.
fn run_on(device: DeviceKind, link: LinkLayer, source: &str) -> (Ending, Transcript) {
    let files = [("main.c", source), ("rig.h", include_str!("../reference/rig.h"))];
    let files = BTreeMap::from(files.map(|(name, text)| (name.to_owned(), text.to_owned())));
    let mut options = RunOptions::new(["main.c"]);
    (options.device, options.link) = (device, link);
    let mut transcript = Transcript::default();
    (rdma_lab_engine::run(&files, &options, &mut transcript), transcript)
}

/// What a program prints, which must exit with 0.
fn output_on(device: DeviceKind, link: LinkLayer, source: &str) -> String {
    let (ending, transcript) = run_on(device, link, source);
    let output = String::from_utf8(transcript.stdout).unwrap();
    assert_eq!(ending, Ending::Exited(0), "on {device} and {link}, after:\n{output}");
    output
}

/// The line of a [`program`] on which its body starts.
const BODY_LINE: u32 = 3;

/// A `main` in which `body` has an open device, and `e` with an RC QP, a CQ and an MR.
fn program(body: &str) -> String {
    format!(
        "#include \"rig.h\"\nint main(void) {{ rig_open(); struct end e = end_new(\"A\", IBV_QPT_RC);\n{body}\n}}\n"
    )
}
