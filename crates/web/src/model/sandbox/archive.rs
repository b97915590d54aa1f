//! A program as a tar file, with a Makefile for the real libraries.

use std::collections::BTreeMap;

use super::outline::{include_folders, includes};
use super::project::{Kind, Project};

pub(super) const FOLDER: &str = "rdma-lab";
const BLOCK: usize = 512;
/// Headers that the lab has and an installed rdma-core has not.
const STAND_INS: [(&str, &str); 3] = [
    ("config.h", include_str!("../../../../cvm/include/config.h")),
    ("ccan/minmax.h", include_str!("../../../../engine/include/ccan/minmax.h")),
    ("util/compiler.h", include_str!("../../../../engine/include/util/compiler.h")),
];
const STAND_IN_FOLDER: &str = "stand-ins";
const LIBRARIES: [(&str, &str); 3] =
    [("rdma/", "-lrdmacm"), ("infiniband/umad", "-libumad"), ("infiniband/", "-libverbs")];

pub(super) fn tar(project: &Project) -> Vec<u8> {
    let mut files: BTreeMap<String, &[u8]> =
        project.files.iter().map(|(path, content)| (path.clone(), content.bytes())).collect();
    for (name, text) in stand_ins(project) {
        files.insert(format!("{STAND_IN_FOLDER}/{name}"), text.as_bytes());
    }
    // make prefers a GNUmakefile to the program's own Makefile, which stays as it is.
    let has = |name: &str| files.keys().any(|path| path.eq_ignore_ascii_case(name));
    let name = ["Makefile", "GNUmakefile"].into_iter().find(|name| !has(name)).unwrap_or("rdma-lab.mk");
    let makefile = makefile(project);
    files.insert(name.into(), makefile.as_bytes());

    let mut archive = Vec::new();
    for (path, bytes) in files {
        archive.extend(header(&format!("{FOLDER}/{path}"), bytes.len()));
        archive.extend(bytes);
        archive.resize(archive.len().next_multiple_of(BLOCK), 0);
    }
    archive.extend([0; 2 * BLOCK]);
    archive
}

/// A ustar header. Its fields are text, and its numbers octal.
fn header(path: &str, size: usize) -> [u8; BLOCK] {
    const CHECKSUM: usize = 148;
    /// Any time will do, but tar warns of 0.
    const MODIFIED: u32 = 1_700_000_000;
    let mut header = [0; BLOCK];
    let put = |header: &mut [u8; BLOCK], at: usize, text: &str| {
        header[at..].iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    };
    put(&mut header, 0, path);
    // The mode, owner, group, size and time; room for the checksum; and "a plain file".
    put(&mut header, 100, &format!("0000644\0{0:07}\0{0:07}\0{size:011o}\0{MODIFIED:011o}\0        0", 0));
    put(&mut header, 257, "ustar\x0000");
    let sum: u32 = header.iter().map(|&byte| u32::from(byte)).sum();
    put(&mut header, CHECKSUM, &format!("{sum:06o}\0"));
    header
}

fn included(project: &Project) -> impl Iterator<Item = &str> {
    let sources = project.texts().filter(|(path, _)| Kind::of(path) != Kind::Data);
    sources.flat_map(|(_, text)| includes(text)).map(|(name, _)| name)
}

fn stand_ins(project: &Project) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_own =
        |name: &str| project.files.keys().any(|path| format!("/{path}").ends_with(&format!("/{name}")));
    STAND_INS.into_iter().filter(move |(name, _)| included(project).any(|it| it == *name) && !is_own(name))
}

/// One word of a recipe, safe from both make and the shell.
fn word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./=".contains(letter));
    let text = text.replace('$', "$$").replace(char::is_control, " ");
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

fn makefile(project: &Project) -> String {
    let uses = |prefix: &str| included(project).any(|name| name.starts_with(prefix));
    // librdmacm's header brings in that of libibverbs.
    let is_linked = |&(prefix, flag): &(&str, &str)| uses(prefix) || flag == "-libverbs" && uses("rdma/");
    let libraries: String =
        LIBRARIES.into_iter().filter(is_linked).map(|(_, flag)| format!("{flag} ")).collect();
    let folders =
        include_folders(project).into_iter().chain(stand_ins(project).next().map(|_| STAND_IN_FOLDER.into()));
    let folders: Vec<String> = folders.map(|folder| word(&format!("-I{folder}"))).collect();
    let mut text = format!(
        "# Builds each host's program in bin/. It needs rdma-core's development files\n\
         # (on Debian: libibverbs-dev and librdmacm-dev).\n\n\
         CFLAGS ?= -O2 -g -Wall\nLDLIBS = {libraries}-lpthread -lm\n\n.PHONY: all clean\nall:\n\tmkdir -p bin\n"
    );
    let mut commands = String::new();
    for host in &project.hosts {
        let program = word(&format!("bin/{}", host.name.replace('/', "_")));
        let defines = host.definitions().unwrap_or_default().into_iter().map(|it| word(&format!("-D{it}")));
        // gcc would take these for options.
        let units = project.units_of(host).map(|unit| match unit.starts_with(['-', '@']) {
            true => word(&format!("./{unit}")),
            false => word(unit),
        });
        let words: Vec<String> = folders.iter().cloned().chain(defines).chain(units).collect();
        text += &format!("\t$(CC) $(CFLAGS) {} -o {program} $(LDFLAGS) $(LDLIBS)\n", words.join(" "));
        let command = format!("#   {program} {}", host.arguments.replace(char::is_control, " "));
        commands += &format!("{}\n", command.trim_end_matches([' ', '\\']));
    }
    text + "\nclean:\n\trm -rf bin\n\n# In the lab they ran in this order, each on a host of that name:\n"
        + &commands
}
