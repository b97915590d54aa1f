//! The parts of a path.

use super::{Context, Outcome, Table, done};

pub(super) const TABLES: &[Table] = &[
    Table::new(
        "string.h",
        &[("char *basename(const char *)", |c| done(c.arg(0)? + after_last_slash(&c.string(0)?) as u64))],
    ),
    Table::new("libgen.h", &[("char *__xpg_basename(char *)", basename), ("char *dirname(char *)", dirname)]),
];

fn after_last_slash(path: &[u8]) -> usize {
    path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)
}

fn without_final_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)]
}

fn argument(c: &Context) -> Result<Vec<u8>, crate::Fault> {
    if c.arg(0)? == 0 { Ok(Vec::new()) } else { c.string(0) }
}

/// Ends the argument at `end`, and returns it from `start` on.
fn cut(c: &mut Context, path: &[u8], start: usize, end: usize) -> Outcome {
    let address = c.arg(0)?;
    if end < path.len() {
        c.memory_mut().write_uint(address + end as u64, 1, 0)?;
    }
    done(address + start as u64)
}

fn basename(c: &mut Context) -> Outcome {
    let path = argument(c)?;
    match without_final_slashes(&path) {
        [] => done(c.static_string(if path.is_empty() { "." } else { "/" })?),
        name => cut(c, &path, after_last_slash(name), name.len()),
    }
}

fn dirname(c: &mut Context) -> Outcome {
    let path = argument(c)?;
    let name = without_final_slashes(&path);
    match without_final_slashes(&name[..after_last_slash(name)]) {
        [] if path.starts_with(b"/") => cut(c, &path, 0, 1),
        [] => done(c.static_string(".")?),
        folder => cut(c, &path, 0, folder.len()),
    }
}
