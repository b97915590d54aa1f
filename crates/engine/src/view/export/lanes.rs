//! A run as swim lanes: a column for each actor, and a card for each step.

use super::sheet::{BOLD, INK, LINE, MARGIN, MUTED, PLAIN, RED, RIGHT, RULE, Sheet, lane_colour, wrap};
use super::{Export, place};
use crate::view::Step;
use crate::words::{excerpt, grouped};

const HEAD: usize = 60;
const TAIL: usize = 40;
const MOST_NOTES: usize = 2;
/// The room for a step's number and line.
const GUTTER: usize = 250;
/// The lanes share this width, until each would be narrower than [`NARROWEST_LANE`].
const ALL_LANES: usize = 780;
const NARROWEST_LANE: usize = 200;
const PADDING: usize = 8;
const GAP: usize = 6;

pub fn draw(export: &Export) -> String {
    let steps = export.excerpt(HEAD, TAIL);
    let mut actors: Vec<&str> = Vec::new();
    for (_, step) in steps.numbered() {
        if !actors.contains(&step.actor.as_str()) {
            actors.push(&step.actor);
        }
    }
    let lane_width = (ALL_LANES / actors.len().max(1)).max(NARROWEST_LANE);
    let left_of = |lane: usize| MARGIN + GUTTER + lane * lane_width;
    let mut sheet = Sheet::new(export, left_of(actors.len().max(1)) + MARGIN);
    for (lane, actor) in actors.iter().enumerate() {
        let heading = excerpt(actor, lane_width / 9);
        sheet.text((left_of(lane) + PADDING, sheet.y + LINE / 2), lane_colour(lane), BOLD, &heading);
    }
    sheet.y += LINE;
    let top = sheet.y;
    sheet.y += GAP;
    for (number, step) in steps.numbered() {
        if let Some(gap) = steps.gap_before(number) {
            sheet.divider(sheet.y + LINE, &gap);
            sheet.y += 2 * LINE + GAP;
        }
        let lane = actors.iter().position(|actor| *actor == step.actor).unwrap_or(0);
        let middle = sheet.y + GAP / 2 + LINE / 2;
        sheet.text((MARGIN + 64, middle), MUTED, RIGHT, &grouped(number as u64));
        sheet.text((MARGIN + 76, middle), MUTED, PLAIN, &end_of(&place(step), 24));
        card(&mut sheet, step, left_of(lane), lane_width - PADDING, lane_colour(lane));
    }
    for x in (0..actors.len()).map(|lane| left_of(lane) - PADDING / 2) {
        sheet.line((x, top - LINE), (x, sheet.y), RULE, r#" stroke-width="0.5""#);
    }
    sheet.finish(export)
}

/// Of a long path, the file's name and the line say the most.
fn end_of(text: &str, most: usize) -> String {
    match text.chars().count().saturating_sub(most) {
        0 => text.into(),
        surplus => ['…'].into_iter().chain(text.chars().skip(surplus + 1)).collect(),
    }
}

fn card(sheet: &mut Sheet, step: &Step, x: usize, width: usize, colour: &str) {
    let (sentence, ink, border) = match step.fails {
        true => (format!("× {}", step.sentence), RED, RED),
        false => (step.sentence.clone(), INK, colour),
    };
    let notes = step.notes.iter().take(MOST_NOTES).map(|note| (note.as_str(), MUTED));
    let more = (step.notes.len() > MOST_NOTES).then_some(("…", MUTED));
    let top = sheet.y;
    for (paragraph, ink) in [(sentence.as_str(), ink)].into_iter().chain(notes).chain(more) {
        for line in wrap(paragraph, width - 2 * PADDING) {
            sheet.text((x + PADDING, sheet.y + GAP / 2 + LINE / 2), ink, PLAIN, &line);
            sheet.y += LINE;
        }
    }
    sheet.card((x, top), (width, sheet.y + GAP - top), border);
    sheet.y += 2 * GAP;
}
