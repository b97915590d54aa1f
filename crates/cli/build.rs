//! Embeds the site's lesson folders, so that the binary runs outside the checkout.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../static/lessons");
    println!("cargo::rerun-if-changed={}", root.display());
    let index: serde_json::Value = serde_json::from_slice(&fs::read(root.join("index.json"))?)?;
    let mut table = String::from("&[");
    for id in index["lessons"].as_array().ok_or("index.json has no list of lessons")? {
        let id = id.as_str().ok_or("a lesson's id must be a string")?;
        let folder = root.join(id);
        write!(table, "({id:?}, &[")?;
        for path in files_under(&folder)? {
            let name = path.strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
            write!(table, "({name:?}, include_bytes!({path:?})),")?;
        }
        table.push_str("]),");
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("lessons.rs"), table + "]")?;
    Ok(())
}

fn files_under(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_under(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
