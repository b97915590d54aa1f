//! Each program in `linux/` prints the same in the lab as it does under gcc, glibc and this machine's kernel.
//! They use only their own folder, and their own sockets on loopback.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use rdma_lab_engine::{Ending, HostOptions};

use super::{folder, run_in};

fn output_on_linux(name: &str) -> String {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("linux-{name}-{}", std::process::id()));
    fs::create_dir_all(&scratch).unwrap();
    let source = folder("linux").join(format!("{name}.c"));
    let mut gcc = Command::new("gcc");
    let built = gcc
        .args(["-w", "-pthread", "-o", name])
        .arg(source)
        .current_dir(&scratch)
        .output()
        .expect("gcc runs");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let ran = Command::new(scratch.join(name))
        .current_dir(&scratch)
        .env_clear()
        .stdin(Stdio::null())
        .output()
        .unwrap();
    fs::remove_dir_all(scratch).unwrap();
    assert!(ran.status.success(), "{}", ran.status);
    String::from_utf8(ran.stdout).unwrap()
}

fn compare(name: &str) {
    let real = output_on_linux(name);
    let lab = run_in("linux", vec![HostOptions::new("host", [format!("{name}.c")])]);
    let differences = real.lines().zip(lab.output.lines()).filter(|(real, ours)| real != ours);
    let differences: String =
        differences.take(20).map(|(real, ours)| format!("Linux: {real}\n  lab: {ours}\n")).collect();
    assert!(differences.is_empty(), "\n{differences}");
    assert_eq!((lab.ending, lab.output.len()), (Ending::Exited(0), real.len()));
    assert!(real.lines().count() > 20);
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            compare(stringify!($name));
        }
    )*};
}

programs!(tcp files waiting cancel options names);
