//! Registered memory: its bytes, and which of them the adapter owns or is moving.

use engine::view::{ByteRow, RegionView, Stretch, Usage};
use yew::prelude::*;

use super::Controls;
use crate::format::{counted, grouped};
use crate::model::cluster::{Request, Selection};
use crate::workbench::parts::{lane_class, remainder};

pub(super) fn draw(hosts: &[&str], regions: &[RegionView], unlisted: usize, controls: Controls) -> Html {
    let host = |(index, name): (usize, &&str)| {
        let own = || regions.iter().filter(|region| region.host == *name);
        // Among many, those in use come first. Two are both in view, and better left in place.
        let leads = |region: &&RegionView| !region.stretches.is_empty() || own().count() <= 2;
        let ordered = own().filter(leads).chain(own().rev().filter(|region| !leads(region)));
        html! {
            <div class={classes!("host", lane_class(index))} role="group" aria-label={format!("Memory of {name}")}>
                <h2>{*name}</h2>
                if own().next().is_none() { <p class="muted">{"No memory is registered."}</p> }
                <div class="parts">{for ordered.map(|entry| region(entry, controls))}</div>
            </div>
        }
    };
    html! {
        <>
            <div class="hosts">{for hosts.iter().enumerate().map(host)}</div>
            {remainder(regions.len() + unlisted, regions.len())}
            <p class="footnote">
                {"Only the rows in use are shown: a byte as its letter or else in hex, and as ·· if it was never set."}
            </p>
        </>
    }
}

fn look(usage: Usage) -> (&'static str, &'static str) {
    match usage {
        Usage::ToBeRead => ("owned strange", "to be read"),
        Usage::ToBeWritten => ("owned good", "to be written"),
        Usage::JustRead => ("moving strange", "just read"),
        Usage::JustWritten => ("moving good", "just written"),
    }
}

fn region(region: &RegionView, controls: Controls) -> Html {
    let share = |bytes: u64| (u128::from(bytes) * 1000 / u128::from(region.length.max(1))) as u32;
    let band = |stretch: &Stretch| {
        let (from, to) = (share(stretch.bytes.start), share(stretch.bytes.end));
        html! { <span class={look(stretch.usage).0} ~style={format!("--from:{from};--to:{to}")} /> }
    };
    let access = if region.access.is_empty() { "local read only".into() } else { region.access.join(", ") };
    let follows = |index: usize| {
        let end = |row: &ByteRow| row.offset + row.bytes.len() as u64;
        index == 0 || end(&region.rows[index - 1]) == region.rows[index].offset
    };
    html! {
        <div class="part region" role="group" aria-label={region.id.to_string()}>
            <p class="part-head">
                <strong>{region.id.to_string()}</strong>{" "}
                <small>{format!("{} at {:#x} · lkey {:#x} · rkey {:#x}", counted(region.length, "byte"), region.address, region.lkey, region.rkey)}</small>
                if region.is_freed { {" "}<span class="badge bad">{"freed, but still registered"}</span> }
            </p>
            <p class="facts">{access}</p>
            <div class="extent">{for region.stretches.iter().rev().map(band)}</div>
            <div class="bytes">
                for (index, entry) in region.rows.iter().enumerate() { {row(entry, &region.stretches, follows(index))} }
            </div>
            <div class="stretches">
                for index in 0..region.stretches.len() { {stretch(region, index, controls)} }
            </div>
        </div>
    }
}

fn row(row: &ByteRow, stretches: &[Stretch], follows: bool) -> Html {
    let cell = |(offset, byte): (u64, &Option<u8>)| {
        let usage = stretches.iter().find(|stretch| stretch.bytes.contains(&offset));
        let text = match *byte {
            Some(letter) if letter.is_ascii_graphic() => char::from(letter).to_string(),
            Some(other) => format!("{other:02x}"),
            None => "··".into(),
        };
        let class =
            classes!(usage.map(|stretch| look(stretch.usage).0), (text.len() == 1).then_some("letter"));
        html! { <span {class}>{text}</span> }
    };
    html! {
        <p class={classes!((!follows).then_some("after-gap"))}>
            <small>{row.offset}</small>{for (row.offset..).zip(&row.bytes).map(cell)}
        </p>
    }
}

fn stretch(region: &RegionView, index: usize, controls: Controls) -> Html {
    let Stretch { bytes, usage, request, origin, .. } = &region.stretches[index];
    let (class, words) = look(*usage);
    let range = format!("{} to {}", grouped(bytes.start), grouped(bytes.end - 1));
    let (name, rule) = match request.as_str() {
        "" => (format!("{words} by the adapter"), "The program's CPU took no part."),
        request => (format!("{words} for {request}"), "They are the adapter's until the request completes."),
    };
    let content = html! { {format!("{range}: {name}")} };
    let request = Request {
        key: format!("{} {} {index}", region.host, region.id),
        name,
        detail: format!("Bytes {range} of {}. {rule}", region.id),
        origin: origin.clone(),
    };
    controls.selector(Selection::Request(request), classes!("stretch", class), content)
}
