//! One drawing for each kind of [`Picture`].

mod listens;
mod mads;
mod matrix;
mod objects;
mod partitions;
mod range_map;
mod readings;
mod rings;
mod survey;
mod times;

use engine::Setup;
use engine::view::Picture;
use yew::prelude::*;

use super::parts::View;
use super::{Shared, cluster};
use crate::markdown::sentence;
use crate::model::course::Course;
use matrix::Matrix;
use range_map::RangeMap;
use times::Times;

pub(super) fn all(view: View<Course>) -> Html {
    view.bench.scene.pictures.iter().map(|picture| one(view, picture)).collect()
}

fn one(view: View<Course>, picture: &Picture) -> Html {
    let (title, drawing) = match picture {
        Picture::Fields { title, rows } => (title, readings::fields(rows)),
        Picture::Bar { title, parts, total } => (title, readings::bar(parts, total)),
        Picture::Bits { title, rows } => (title, readings::bits(rows)),
        Picture::Objects { title, nodes } => (title, objects::tree(nodes)),
        Picture::Listens { title, rows } => (title, listens::table(rows)),
        Picture::Rings { title, rings } => (title, rings::draw(view.general(), rings)),
        Picture::KernelThreads { title, rows } => (title, rings::kernel_threads(view.general(), rows)),
        Picture::Fabric { title, network } => (title, cluster::fabric_alone(view.general(), network)),
        Picture::Ladder { title, ladder } => (title, cluster::ladder_alone(view.general(), ladder)),
        Picture::Matrix { title, axes } => (title, matrix(view, axes)),
        Picture::Mads { title, mads } => (title, mads::draw(view.general(), mads)),
        Picture::Times { title, variants } => (title, times(view, variants)),
        Picture::PKeys { title, tables } => (title, partitions::tables(view, tables)),
        Picture::Traps { title, traps } => (title, partitions::traps(traps)),
        Picture::Broadcast { title, groups } => (title, partitions::broadcast(groups)),
        Picture::RangeMap { title, input } => (title, range_map(view, input)),
    };
    html! { <div class="picture"><h2 class="eyebrow">{sentence(title)}</h2>{drawing}</div> }
}

/// With a value for each of the scenario's inputs.
fn whole_setup(course: &Course) -> Setup {
    let inputs = course.scenario().inputs.iter().map(|name| (name.clone(), course.input_value(name)));
    Setup { inputs: inputs.collect(), ..course.setup.clone() }
}

fn range_map(view: View<Course>, input: &str) -> Html {
    html! {
        <RangeMap
            lesson={Shared(view.subject().lesson.clone())}
            setup={whole_setup(view.subject())}
            compiled={view.bench.live().is_some()}
            input={input.to_owned()}
            send={view.send}
        />
    }
}

fn times(view: View<Course>, variants: &[String]) -> Html {
    html! {
        <Times
            lesson={Shared(view.subject().lesson.clone())}
            setup={whole_setup(view.subject())}
            compiled={view.bench.live().is_some()}
            variants={variants.to_vec()}
        />
    }
}

fn matrix(view: View<Course>, axes: &[String; 2]) -> Html {
    html! {
        <Matrix
            lesson={Shared(view.subject().lesson.clone())}
            setup={whole_setup(view.subject())}
            compiled={view.bench.live().is_some()}
            axes={axes.clone()}
            send={view.send}
        />
    }
}
