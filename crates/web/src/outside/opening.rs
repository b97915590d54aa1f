//! From a lesson's name, a folder, a link or some C to what a workbench opens.

use std::rc::Rc;

use engine::Lesson;
use futures_util::future::try_join_all;
use web_sys::Url;

use super::fetch::{self, Failure, MANIFEST};
use crate::model::sandbox::Examples;
use crate::model::sandbox::opening::Opened;
use crate::model::text::{MAX_CHARACTERS, utf16_length};
use crate::model::visit::{Shown, Visit};

#[derive(Clone)]
pub(crate) enum Material {
    /// And whether the lab has it under its id.
    Lesson(Rc<Lesson>, bool),
    Programs(Rc<Examples>),
}

pub(crate) fn is_id(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

pub(crate) async fn built_in(id: &str) -> Result<Rc<Lesson>, Failure> {
    let unknown = || Failure::Refused(format!("The lab has no lesson called `{id}`."));
    if !is_id(id) {
        return Err(unknown());
    }
    match fetch::lesson(&fetch::own(&format!("lessons/{id}"))).await {
        Err(Failure::Missing(_)) => Err(unknown()),
        found => found.map(Rc::new),
    }
}

/// `address` may be relative to the page.
fn resolve(address: &str) -> Result<Url, Failure> {
    let page = gloo::utils::document().base_uri().ok().flatten().unwrap_or_default();
    let url = Url::new_with_base(address.trim(), &page).ok().filter(|url| url.protocol().starts_with("http"));
    url.ok_or_else(|| Failure::Refused(format!("`{address}` is not an http or https address.")))
}

/// The address of a lesson's folder, or of its manifest.
pub(crate) async fn folder_at(address: &str) -> Result<Rc<Lesson>, Failure> {
    let url = resolve(address)?;
    let path = url.pathname();
    let folder = format!("{}{}", url.origin(), path.trim_end_matches(MANIFEST).trim_end_matches('/'));
    fetch::lesson(&folder).await.map(Rc::new)
}

/// Files that were picked or dropped. The manifest that lies highest marks the folder.
pub(crate) fn folder_of(files: &[Opened]) -> Result<Rc<Lesson>, String> {
    let folders = files.iter().filter_map(|file| file.path.strip_suffix(MANIFEST));
    let folder = folders.filter(|it| it.is_empty() || it.ends_with('/')).min_by_key(|folder| folder.len());
    let folder =
        folder.ok_or(format!("These files have no `{MANIFEST}`. Choose the lesson's whole folder."))?;
    let text = |name: &str| {
        let file = files.iter().find(|file| file.path.strip_prefix(folder) == Some(name));
        let bytes = file.map_or(Err("the file is missing".into()), |file| file.bytes.clone());
        bytes.and_then(|bytes| cvm::decode(&bytes)).map_err(|why| format!("`{name}`: {why}."))
    };
    let mut names = Lesson::preview(&text(MANIFEST)?).map_err(|error| error.to_string())?.files;
    names.push(MANIFEST.into());
    let texts =
        names.into_iter().map(|name| Ok((name.clone(), text(&name)?))).collect::<Result<_, String>>()?;
    Lesson::load(texts).map(Rc::new).map_err(|error| error.to_string())
}

/// Each file under the last part of its address.
pub(crate) async fn files_at(addresses: &[&str]) -> Result<Vec<Opened>, Failure> {
    let file = async |address: &str| {
        let url = resolve(address)?;
        let path = url.pathname().rsplit('/').next().unwrap_or_default().to_owned();
        let path = js_sys::decode_uri_component(&path).map_or(path, String::from);
        Ok(Opened { path, bytes: Ok(fetch::bytes(&url.href()).await?) })
    };
    try_join_all(addresses.iter().map(|address| file(address))).await
}

pub(crate) async fn material_for(visit: &Visit) -> Result<Material, Failure> {
    Ok(match &visit.shown {
        Shown::Lesson(shown) if shown.code.values().any(|code| utf16_length(&code.text) > MAX_CHARACTERS) => {
            return Err(Failure::Refused("Its code is longer than the editor holds.".into()));
        }
        Shown::Lesson(shown) => match shown.folder.clone().map(Lesson::load) {
            Some(lesson) => {
                Material::Lesson(Rc::new(lesson.map_err(|it| Failure::Refused(it.to_string()))?), false)
            }
            None => Material::Lesson(built_in(&shown.id).await?, true),
        },
        Shown::Program(shown) => {
            shown.project.check().map_err(Failure::Refused)?;
            Material::Programs(Rc::new(Examples::only(shown)))
        }
    })
}

/// Where a reader's changes to a link or an embed are kept, apart from their own work. `origin` is the text
/// that it came from. The hash, FNV-1a, is part of stored keys and so must never change.
pub(crate) fn page_for(visit: &Visit, origin: &str) -> String {
    let kind = if let Shown::Lesson(_) = visit.shown { "lesson" } else { "program" };
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("visited-{kind}/{:016x}", origin.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
