//! The programs in `reference/` print what they printed on Linux.

use std::fs;
use std::path::Path;

use super::{DeviceKind, LinkLayer, output_on};

#[test]
fn every_program_prints_its_recording_on_every_device_and_link() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "c")).collect();
    assert!(!programs.is_empty());
    for path in programs {
        let source = fs::read_to_string(&path).unwrap();
        let recording = fs::read_to_string(path.with_extension("out")).unwrap();
        for device in [DeviceKind::Mlx5, DeviceKind::Mthca] {
            let is_about_roce = path.file_name().unwrap().to_str().unwrap().starts_with("roce_");
            for link in [LinkLayer::Roce].into_iter().chain((!is_about_roce).then_some(LinkLayer::InfiniBand))
            {
                assert_eq!(
                    output_on(device, link, &source),
                    recording,
                    "{} on {device} and {link}",
                    path.display()
                );
            }
        }
    }
}
