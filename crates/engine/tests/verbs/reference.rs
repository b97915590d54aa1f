//! The programs in `reference/` print what they printed on Linux.

use std::fs;
use std::path::Path;

use rdma_lab_engine::view::Status;
use rdma_lab_engine::{Session, Timing, Transcript};

use super::{DeviceKind, LINKS, LinkLayer, output_on, staged, stepped_on};

/// Each program's name, source and recording, once for each link layer that it is about.
fn programs() -> Vec<(String, LinkLayer, String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference");
    let mut programs = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".c") else { continue };
        let [source, recording] =
            ["c", "out"].map(|end| fs::read_to_string(path.with_extension(end)).unwrap());
        let links = LINKS.into_iter().filter(|&link| link == LinkLayer::Roce || !name.starts_with("roce_"));
        programs.extend(links.map(|link| (name.to_owned(), link, source.clone(), recording.clone())));
    }
    assert!(!programs.is_empty());
    programs.sort_by(|a, b| a.0.cmp(&b.0));
    programs
}

#[test]
fn every_program_prints_its_recording_on_every_device_and_link() {
    for (name, link, source, recording) in programs() {
        // These two ask for READ depths that must lie below the device's limit, which on mthca is 4.
        let needs_depth = ["cm_qp_attrs", "cm_qp_depths"].contains(&name.as_str());
        for device in [DeviceKind::Mlx5].into_iter().chain((!needs_depth).then_some(DeviceKind::Mthca)) {
            assert_eq!(output_on(device, link, &source), recording, "{name} on {device} and {link}");
        }
    }
}

#[test]
fn every_program_prints_its_recording_under_hostile_timing() {
    for (seed, (name, link, source, recording)) in (0..).zip(programs()) {
        let ((files, mut options), mut transcript) =
            (staged(DeviceKind::Mlx5, link, &source), Transcript::default());
        (options.timing, options.seed) = (Timing::Hostile, seed);
        rdma_lab_engine::run(&files, &options, &mut transcript);
        assert_eq!(String::from_utf8_lossy(&transcript.stdout), recording, "{name} on {link}, seed {seed}");
    }
}

#[test]
fn every_program_prints_its_recording_when_stepped_and_again_after_a_rewind() {
    for (name, link, source, recording) in
        programs().into_iter().filter(|program| program.1 == LinkLayer::Roce)
    {
        let mut session = stepped_on(link, &source);
        assert_eq!((session.status(), session.output()), (Status::Finished, recording), "{name}");
        let state = |session: &Session| {
            (
                session.simulated_nanoseconds(),
                session.cluster().capture(),
                session.globals("main"),
                session.status(),
            )
        };
        let (end, at_end) = (session.position(), state(&session));
        session.seek(end / 2);
        let at_half = state(&session);
        session.seek(end);
        assert!(state(&session) == at_end, "{name} at its end");
        session.reset();
        assert!((0..end / 2).all(|_| session.step()) && state(&session) == at_half, "{name} halfway");
    }
}
