//! Reads lesson folders from beside the page.

use engine::{Lesson, Preview, Texts};
use futures_util::future::{join_all, try_join_all};
use gloo::net::http::Request;
use serde::Deserialize;
use web_sys::RequestCache;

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
    let texts = try_join_all(preview.files.iter().map(|file| text(format!("lessons/{id}/{file}")))).await;
    let texts = texts.map_err(|failure| Failure::Other(failure.reason()))?;
    let mut files: Texts = preview.files.into_iter().zip(texts).collect();
    files.insert(MANIFEST.into(), manifest);
    Lesson::load(files).map_err(|error| Failure::Other(error.to_string()))
}
