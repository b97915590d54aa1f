//! The tables of layers in docs/architecture.md are the ones that the imports show.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The row of each module in the first table under the crate's heading.
fn layers(name: &str) -> BTreeMap<String, usize> {
    let page = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let section = page.split_once(&format!("\n## {name}\n")).unwrap().1.lines();
    let table =
        section.skip_while(|line| !line.starts_with("| Layer")).take_while(|line| line.starts_with('|'));
    let mut layers = BTreeMap::new();
    for (row, line) in table.enumerate() {
        let modules = line.split('|').nth(2).unwrap().split('`').skip(1).step_by(2);
        layers.extend(modules.map(|module| (module.to_owned(), row)));
    }
    layers
}

/// Each source file at or under `path`, without its comments and tests.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        Vec::new()
    } else if path.is_dir() {
        path.read_dir().unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect()
    } else if path.extension().is_some_and(|ending| ending == "rs") {
        let text = fs::read_to_string(path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        vec![(path.to_owned(), code.filter(|line| !line.trim_start().starts_with("//")).collect())]
    } else {
        Vec::new()
    }
}

/// The first name of a path, or of each path in braces: `a` and `d` for `{a::{b, c}, d}`.
fn heads(path: &str) -> Vec<&str> {
    let name_at =
        |at: usize| path[at..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    if !path.starts_with('{') {
        return name_at(0).into_iter().collect();
    }
    let (mut depth, mut names) = (0, Vec::new());
    for (at, character) in path.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => names.extend(name_at(at + 1).filter(|name| !name.is_empty())),
            _ => {}
        }
    }
    names
}

fn breaches(name: &str, root: &str) -> Vec<String> {
    let (layers, folder) = (layers(name), in_repository(&format!("crates/{name}/src")));
    let exports = fs::read_to_string(folder.join(root)).unwrap();
    let mut homes = BTreeMap::new();
    for (module, items) in exports.split("pub use ").skip(1).filter_map(|rest| rest.split_once("::")) {
        homes.extend(heads(items).into_iter().map(|item| (item, module)));
    }
    let module_of = |path: &Path| {
        let first = Path::new(path.strip_prefix(&folder).unwrap().iter().next().unwrap());
        first.file_stem().unwrap().to_str().unwrap().to_owned()
    };
    let files: Vec<_> = sources(&folder).into_iter().filter(|(path, _)| *path != folder.join(root)).collect();
    let missing = layers.keys().filter(|module| !files.iter().any(|(path, _)| module_of(path) == **module));
    let mut breaches: Vec<_> = missing.map(|module| format!("there is no module `{module}`")).collect();
    for (path, code) in &files {
        let Some(own) = layers.get(&module_of(path)) else {
            breaches.push(format!("{} is in no layer", path.display()));
            continue;
        };
        for used in code.split("crate::").skip(1).flat_map(heads) {
            if layers.get(*homes.get(used).unwrap_or(&used)).is_none_or(|layer| layer > own) {
                breaches.push(format!("{} uses `{used}`, of a later layer", path.display()));
            }
        }
    }
    breaches
}

#[test]
fn a_module_uses_only_its_own_layer_and_earlier_ones() {
    assert_eq!([breaches("engine", "lib.rs"), breaches("web", "main.rs")].concat(), [""; 0]);
}

#[test]
fn every_path_of_a_grouped_import_is_seen() {
    assert_eq!(heads("{a::{b, c}, d,\n}; use e"), ["a", "d"]);
    assert_eq!(heads("a::{b, c};"), ["a"]);
}
