//! Reads the lab's own files, and authors' folders and programs.

use std::cell::RefCell;

use engine::{Lesson, Preview, Texts};
use futures_util::future::{join, join_all, try_join_all};
use gloo::net::http::Request;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use web_sys::RequestCache;

use crate::glossary;
use crate::model::sandbox::opening::{MOST_FILE_BYTES, too_large};
use crate::model::sandbox::{Examples, Index};

pub(crate) const MANIFEST: &str = "lesson.toml";
const STORY: &str = "lesson.md";

thread_local! {
    /// The address of the lab's folder, and the release that is running.
    static HOME: RefCell<(String, String)> = RefCell::default();
}

pub(super) fn set_home(root: String, release: String) {
    HOME.set((root, release));
}

/// The address of one of the lab's own files.
pub(crate) fn own(path: &str) -> String {
    HOME.with_borrow(|(root, _)| format!("{root}{path}"))
}

#[derive(Debug)]
pub(crate) enum Failure {
    Missing(String),
    /// Trying again may help.
    Other(String),
    Refused(String),
}

impl Failure {
    pub fn reason(&self) -> String {
        match self {
            Failure::Missing(path) => format!("The server has no `{path}`."),
            Failure::Other(reason) | Failure::Refused(reason) => reason.clone(),
        }
    }
}

fn short(address: &str) -> &str {
    address.strip_prefix(&own("")).unwrap_or(address)
}

pub(super) async fn bytes(address: &str) -> Result<Vec<u8>, Failure> {
    let path = short(address);
    let unreachable = |_| {
        let advice =
            if path == address { ", and that its server sends `Access-Control-Allow-Origin`" } else { "" };
        Failure::Other(format!("`{path}` could not be fetched. Check your connection{advice}."))
    };
    // Revalidating keeps a lesson's files from mixing two releases.
    // The fragment never leaves the browser. It tells the service worker whose copy to give.
    let marked = HOME.with_borrow(|(_, release)| format!("{address}#{release}"));
    let response = Request::get(&marked).cache(RequestCache::NoCache).send().await.map_err(unreachable)?;
    let header = |name| response.headers().get(name).unwrap_or_default();
    // Some servers, Trunk's among them, answer a missing file with the front page.
    if response.status() == 404 || response.ok() && header("content-type").starts_with("text/html") {
        return Err(Failure::Missing(path.into()));
    }
    if !response.ok() {
        return Err(Failure::Other(format!("The server answered {} for `{path}`.", response.status())));
    }
    let refusal = || Failure::Refused(format!("`{path}` is too large: {}.", too_large()));
    if header("content-length").parse().is_ok_and(|length: u64| length > MOST_FILE_BYTES as u64) {
        return Err(refusal());
    }
    let bytes = response.binary().await.map_err(unreachable)?;
    if bytes.len() > MOST_FILE_BYTES { Err(refusal()) } else { Ok(bytes) }
}

async fn text(address: String) -> Result<String, Failure> {
    let refused = |reason| Failure::Refused(format!("`{}`: {reason}", short(&address)));
    cvm::decode(&bytes(&address).await?).map_err(refused)
}

pub(crate) async fn json<T: DeserializeOwned>(path: &str) -> Result<T, Failure> {
    serde_json::from_str(&text(own(path)).await?)
        .map_err(|error| Failure::Other(format!("`{path}` is damaged: {error}.")))
}

/// Loads the glossary beside `load`, and refuses what may belong to another release than this code.
pub(crate) async fn of_this_release<T>(load: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    #[derive(Deserialize)]
    struct Release {
        id: String,
    }
    let load_glossary = async {
        // Without it, words merely go unexplained.
        if glossary::loaded().is_none()
            && let Ok(found) = json("reference/glossary.json").await
        {
            glossary::install(found);
        }
    };
    let (loaded, ()) = join(load, load_glossary).await;
    match json::<Release>("release.json").await {
        Ok(Release { id }) if HOME.with_borrow(|(_, running)| id != *running) => Err(Failure::Other(
            "The lab has been updated since this page opened. Reload to get the new one.".into(),
        )),
        _ => loaded,
    }
}

async fn manifest(folder: &str) -> Result<(String, Preview), Failure> {
    let manifest = text(format!("{folder}/{MANIFEST}")).await?;
    let preview = Lesson::preview(&manifest).map_err(|error| Failure::Refused(error.to_string()))?;
    Ok((manifest, preview))
}

/// `lessons/index.json`.
#[derive(Deserialize)]
pub(crate) struct Course {
    pub lessons: Vec<String>,
    #[serde(default)]
    pub tracks: Vec<Track>,
}

#[derive(Deserialize)]
pub(crate) struct Track {
    pub title: String,
    pub summary: String,
    /// Its first lesson. It lasts until the next track's.
    pub from: String,
}

pub(crate) async fn course() -> Result<Course, Failure> {
    json("lessons/index.json").await
}

pub(crate) async fn preview(id: &str) -> Result<Preview, Failure> {
    Ok(manifest(&own(&format!("lessons/{id}"))).await?.1)
}

/// With what each lesson says of itself. One that fails does not hide the others.
pub(crate) async fn catalogue() -> Result<(Course, Vec<Result<Preview, Failure>>), Failure> {
    let course = course().await?;
    let previews = join_all(course.lessons.iter().map(|id| preview(id))).await;
    Ok((course, previews))
}

/// [`Failure::Missing`] means that the folder has no manifest.
pub(super) async fn lesson(folder: &str) -> Result<Lesson, Failure> {
    let (manifest, preview) = manifest(folder).await?;
    // The story may be `lesson.txt`, which docs generators leave alone. In the lab's own folders it is.
    let as_text = || text(format!("{folder}/lesson.txt"));
    let file = async |file: &String| match file.as_str() {
        STORY if folder.starts_with(&own("lessons/")) => as_text().await,
        STORY => match text(format!("{folder}/{STORY}")).await {
            Err(failure) => as_text().await.or(Err(failure)),
            found => found,
        },
        _ => text(format!("{folder}/{file}")).await,
    };
    let texts = try_join_all(preview.files.iter().map(file)).await;
    let texts = texts.map_err(|failure| Failure::Other(failure.reason()))?;
    let mut files: Texts = preview.files.into_iter().zip(texts).collect();
    files.insert(MANIFEST.into(), manifest);
    Lesson::load(files).map_err(|error| Failure::Refused(error.to_string()))
}

/// The programs in one of the lab's folders, or `only` one of them.
pub(crate) async fn programs(folder: &str, only: Option<&str>) -> Result<Examples, Failure> {
    let mut index: Index = json(&format!("{folder}/index.json")).await?;
    only.into_iter().for_each(|id| index.narrow(id));
    let file = |file: String| {
        text(own(&format!("{}/{file}", if index.borrowed.contains(&file) { "examples" } else { folder })))
    };
    let texts = try_join_all(index.files().into_iter().map(file)).await?;
    index.load(texts).map_err(|reason| match only {
        Some(id) => Failure::Refused(format!("The lab has no program called `{id}`.")),
        None => Failure::Other(format!("`{folder}/index.json` is damaged: {reason}.")),
    })
}
