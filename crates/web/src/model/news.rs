//! What a page that embeds the lab is told.

use serde::Serialize;

/// `type` becomes the name of a DOM event, and the rest its `detail`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum News {
    Ready,
    Error { message: String },
    Step { step: usize, steps: usize, sentence: String },
    Goal { act: String, goal: String },
    Verdict { verdict: engine::Verdict, headline: String },
}
