//! Reads lesson folders and examples from beside the page.

use engine::{Lesson, Preview, Texts};
use futures_util::future::{join_all, try_join_all};
use gloo::net::http::Request;
use serde::Deserialize;
use web_sys::RequestCache;

use crate::model::sandbox::{self, Examples};

const MANIFEST: &str = "lesson.toml";

#[derive(Debug)]
pub(super) enum Failure {
    Missing(String),
    Other(String),
}

impl Failure {
    pub fn reason(&self) -> String {
        match self {
            Failure::Missing(path) => format!("The server has no `{path}`."),
            Failure::Other(reason) => reason.clone(),
        }
    }
}

async fn text(path: String) -> Result<String, Failure> {
    let unreachable = |_| Failure::Other(format!("`{path}` could not be fetched. Check your connection."));
    // Revalidating keeps a lesson's files from mixing two releases.
    let response = Request::get(&path).cache(RequestCache::NoCache).send().await.map_err(unreachable)?;
    // Some servers, Trunk's among them, answer a missing file with the front page.
    let is_page = response.headers().get("content-type").is_some_and(|kind| kind.starts_with("text/html"));
    if response.status() == 404 || response.ok() && is_page {
        return Err(Failure::Missing(path));
    }
    if !response.ok() {
        return Err(Failure::Other(format!("The server answered {} for `{path}`.", response.status())));
    }
    let bytes = response.binary().await.map_err(unreachable)?;
    cvm::decode(&bytes).map_err(|reason| Failure::Other(format!("`{path}`: {reason}")))
}

async fn texts(folder: &str, files: &[String]) -> Result<Vec<String>, Failure> {
    let texts = try_join_all(files.iter().map(|file| text(format!("{folder}/{file}")))).await;
    texts.map_err(|failure| Failure::Other(failure.reason()))
}

async fn manifest(id: &str) -> Result<(String, Preview), Failure> {
    let manifest = text(format!("lessons/{id}/{MANIFEST}")).await?;
    let preview = Lesson::preview(&manifest).map_err(|error| Failure::Other(error.to_string()))?;
    Ok((manifest, preview))
}

/// Each listed lesson by its id. One that fails does not hide the others.
pub(super) async fn catalogue() -> Result<Vec<(String, Result<Preview, Failure>)>, Failure> {
    #[derive(Deserialize)]
    struct Index {
        lessons: Vec<String>,
    }
    let index: Index = serde_json::from_str(&text("lessons/index.json".into()).await?)
        .map_err(|error| Failure::Other(format!("`lessons/index.json` is damaged: {error}.")))?;
    let entry = |id: String| async move {
        let preview = manifest(&id).await.map(|(_, preview)| preview);
        (id, preview)
    };
    Ok(join_all(index.lessons.into_iter().map(entry)).await)
}

/// [`Failure::Missing`] means that there is no such lesson.
pub(super) async fn lesson(id: &str) -> Result<Lesson, Failure> {
    let (manifest, preview) = manifest(id).await?;
    let texts = texts(&format!("lessons/{id}"), &preview.files).await?;
    let mut files: Texts = preview.files.into_iter().zip(texts).collect();
    files.insert(MANIFEST.into(), manifest);
    Lesson::load(files).map_err(|error| Failure::Other(error.to_string()))
}

pub(super) async fn examples() -> Result<Examples, Failure> {
    const INDEX: &str = "examples/index.json";
    let damaged = |reason: String| Failure::Other(format!("`{INDEX}` is damaged: {reason}."));
    let index: sandbox::Index =
        serde_json::from_str(&text(INDEX.into()).await?).map_err(|error| damaged(error.to_string()))?;
    let texts = texts("examples", &index.files()).await?;
    index.load(texts).map_err(damaged)
}
