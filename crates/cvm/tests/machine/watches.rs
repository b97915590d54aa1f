//! Watches on memory.

use cvm::Touch;

use super::rig::Rig;

/// The code that first touches bytes 8 to 15 of a heap block in this way, when `body` runs.
fn toucher(touch: Touch, body: &str) -> Option<String> {
    let source = format!(
        "#include <stdlib.h>\n#include <string.h>\nstruct all {{ char bytes[32]; }} copy;\n\
         int main(void) {{\nchar *p = calloc(1, 32);\nint seen = 0;\n{body}\nreturn 0;\n}}"
    );
    let mut rig = Rig::new(&source);
    while rig.machine.memory().heap_blocks().next().is_none() {
        rig.step();
    }
    let start = rig.machine.memory().heap_blocks().next().unwrap().address;
    let watch = rig.machine.memory_mut().watch(start + 8..start + 16, touch);
    // The embedder's own accesses do not count.
    rig.machine.memory_mut().write(start, &[0; 32]).unwrap();
    rig.machine.memory().read(start, 32).unwrap();
    rig.run();
    let touches = rig.machine.memory_mut().take_touches();
    assert!(touches.iter().all(|(id, _)| *id == watch) && rig.machine.memory_mut().take_touches().is_empty());
    touches.first().map(|(_, span)| rig.text(*span))
}

#[test]
fn the_first_write_is_noted_however_it_is_made() {
    for (body, code) in [
        ("p[7] = p[8]; p[16] = 1; p[15] = 1; p[8] = 1;", "p[15]"),
        ("*(long *)(p + 1) = 1;", "(long *)(p + 1)"),
        ("memset(p, 1, 8); memset(p, 1, 9);", "memset(p, 1, 9)"),
        ("strcpy(p, \"eight...\");", "strcpy"),
        ("*(struct all *)p = copy;", "(struct all *)p"),
        ("struct { long a; int flag : 1; } *h = (void *)p; h->flag = 1;", "h->flag"),
    ] {
        let found = toucher(Touch::Write, body);
        assert!(found.as_ref().is_some_and(|found| found.contains(code)), "{body}: {found:?}");
    }
}

#[test]
fn a_read_counts_only_as_far_as_it_goes() {
    assert_eq!(toucher(Touch::Read, "p[8] = 1; seen = strlen(p) + p[7] + p[16];"), None);
    assert!(toucher(Touch::Read, "seen = p[15];").is_some_and(|found| found.contains("p[15]")));
    assert!(toucher(Touch::Read, "memcpy(&copy, p, 9);").is_some_and(|found| found.contains("memcpy")));
    for (body, code) in [
        ("struct { long a; int flag : 1; } *h = (void *)p; seen = h->flag;", "h->flag"),
        ("seen = atoi(p + 8);", "atoi"),
    ] {
        assert!(toucher(Touch::Read, body).is_some_and(|found| found.contains(code)), "{body}");
    }
}
