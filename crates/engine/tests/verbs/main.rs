//! The verbs as C programs see them.

mod captures;
mod causes;
mod connections;
mod hardware;
mod header;
mod misuse;
mod reference;
mod results;
mod timing;
mod wild;

use rdma_lab_engine::verbs::{DeviceKind, LinkLayer};
use rdma_lab_engine::{Ending, RunOptions, Session, Texts, Transcript};

const LINKS: [LinkLayer; 2] = [LinkLayer::InfiniBand, LinkLayer::Roce];

/// `source` as `main.c`, with the rig's headers beside it. The limit on steps keeps a hang short.
fn staged(device: DeviceKind, link: LinkLayer, source: &str) -> (Texts, RunOptions) {
    let files = [
        ("main.c", source),
        ("rig.h", include_str!("../reference/rig.h")),
        ("rig_cm.h", include_str!("../reference/rig_cm.h")),
        ("rig_stages.h", include_str!("../reference/rig_stages.h")),
    ];
    let mut options = RunOptions::new(["main.c"]);
    (options.device, options.link, options.max_steps) = (device, link, 50_000_000);
    (Texts::from(files.map(|(name, text)| (name.into(), text.into()))), options)
}

fn run_on(device: DeviceKind, link: LinkLayer, source: &str) -> (Ending, Transcript) {
    let ((files, options), mut transcript) = (staged(device, link, source), Transcript::default());
    (rdma_lab_engine::run(&files, &options, &mut transcript), transcript)
}

/// A session that has been stepped until it can go no further.
fn stepped_on(link: LinkLayer, source: &str) -> Session {
    let (files, options) = staged(DeviceKind::Mlx5, link, source);
    let mut session = Session::of_program(&files, &options).unwrap();
    while session.step() {}
    session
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

/// A `main` in which `body` has the connected ends `a` and `b`, a completion `wc`, and `wr`: a signaled SEND
/// of `sge`, which is the first 32 bytes of `a`'s buffer. `outside` comes before it.
fn conversation(qp_type: &str, outside: &str, body: &str) -> String {
    format!(
        "#include \"rig.h\"\n#include <fcntl.h>\n#include <pthread.h>\n#include <sched.h>\n#include <sys/time.h>\nstruct end a, b; {outside}\n\
         int main(void) {{ rig_open(); pair(&a, &b, IBV_QPT_{qp_type}); struct ibv_wc wc;\n\
         struct ibv_sge sge = sge_at(&a, 0, 32); struct ibv_send_wr wr = request(1, IBV_WR_SEND, &sge);\n{body}\n}}\n"
    )
}
