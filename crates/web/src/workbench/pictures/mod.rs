//! One drawing for each kind of [`Picture`].

mod listens;
mod objects;
mod range_map;
mod readings;

use engine::Setup;
use engine::view::Picture;
use yew::prelude::*;

use super::SharedLesson;
use super::parts::View;
use crate::markdown::sentence;
use range_map::RangeMap;

pub(super) fn all(view: View) -> Html {
    view.bench.scene.pictures.iter().map(|picture| one(view, picture)).collect()
}

fn one(view: View, picture: &Picture) -> Html {
    let (title, drawing) = match picture {
        Picture::Fields { title, rows } => (title, readings::fields(rows)),
        Picture::Bar { title, parts, total } => (title, readings::bar(parts, total)),
        Picture::Bits { title, rows } => (title, readings::bits(rows)),
        Picture::Objects { title, nodes } => (title, objects::tree(nodes)),
        Picture::Listens { title, rows } => (title, listens::table(rows)),
        Picture::RangeMap { title, input } => (title, range_map(view, input)),
    };
    html! { <div class="picture"><h2 class="eyebrow">{sentence(title)}</h2>{drawing}</div> }
}

fn range_map(view: View, input: &str) -> Html {
    let bench = view.bench;
    let inputs = bench.scenario().inputs.iter().map(|name| (name.clone(), bench.input_value(name))).collect();
    html! {
        <RangeMap
            lesson={SharedLesson(bench.lesson.clone())}
            setup={Setup { inputs, ..bench.setup.clone() }}
            compiled={bench.live().is_some()}
            input={input.to_owned()}
            send={view.send}
        />
    }
}
