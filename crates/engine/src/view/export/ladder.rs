//! A run's packets as a ladder: a rail for each end, and time running down.

use super::Export;
use super::sheet::{
    BOLD, CENTRED, DASHED, LINE, MARGIN, MUTED, PLAIN, RIGHT, Sheet, lane_colour, tone_colour, width_of,
};
use crate::view::{Fate, Ladder, Moment, PacketSummary, QpPlace, Rung};
use crate::words::{duration, excerpt, grouped};

pub const MOST_RUNGS: usize = 300;

const ROW: usize = 22;
/// The room for a rung's step.
const GUTTER: usize = 80;
const NARROWEST_GAP: usize = 220;
/// Between a rail and its words.
const CLEARANCE: usize = 12;
/// A longer silence gets a row of its own.
const PAUSE_NANOSECONDS: u64 = 500_000;

/// A rung in words.
struct Label {
    at: QpPlace,
    text: String,
    colour: &'static str,
}

struct Layout<'a> {
    ladder: &'a Ladder,
    /// The rail of each of the ladder's columns.
    rails: Vec<usize>,
    rail_count: usize,
    /// The room for words beside a rail, and between two rails.
    words: usize,
    gap: usize,
    /// Where each rung is, and where the rails start and end.
    ys: Vec<usize>,
    top: usize,
    bottom: usize,
}

pub fn draw(export: &Export, ladder: &Ladder) -> String {
    let (rail_count, rails) = ladder.rails();
    let names_qps = rails.len() > rail_count;
    let labels: Vec<_> = ladder.rungs.iter().map(|rung| label(ladder, rung, names_qps)).collect();
    let widest = labels.iter().flatten().map(|label| width_of(&label.text)).max().unwrap_or(0);
    let words = widest.max(NARROWEST_GAP / 2) + 2 * CLEARANCE;
    let gap = if rail_count > 2 { words.max(NARROWEST_GAP) } else { NARROWEST_GAP };
    let mut layout = Layout { ladder, rails, rail_count, words, gap, ys: Vec::new(), top: 0, bottom: 0 };
    let mut sheet = Sheet::new(export, layout.rail_x(rail_count - 1) + words + MARGIN);
    if ladder.has_earlier {
        sheet.paragraph(MUTED, "This is the latest traffic. What came before is left out.");
        sheet.y += LINE / 2;
    }
    layout.top = sheet.y + 2 * LINE;
    let pauses = layout.place_rungs();
    (0..rail_count).for_each(|rail| layout.rail(&mut sheet, rail));
    pauses.iter().for_each(|(y, length)| sheet.divider(*y, &format!("{} later", duration(*length))));
    ladder.packets.iter().for_each(|packet| layout.flight(&mut sheet, packet));
    sheet.text((MARGIN + GUTTER - CLEARANCE, layout.top - LINE / 2), MUTED, RIGHT, "step");
    let mut numbered = None;
    for ((rung, label), &y) in ladder.rungs.iter().zip(&labels).zip(&layout.ys) {
        if numbered.replace(rung.position) != Some(rung.position) {
            let step = if rung.position == 0 { "set-up".into() } else { grouped(rung.position as u64) };
            sheet.text((MARGIN + GUTTER - CLEARANCE, y), MUTED, RIGHT, &step);
        }
        label.iter().for_each(|label| layout.words(&mut sheet, rung, label, y));
    }
    sheet.y = layout.bottom;
    sheet.finish(export)
}

fn label(ladder: &Ladder, rung: &Rung, names_qp: bool) -> Option<Label> {
    let packet = |id| ladder.packets.iter().find(|packet| packet.id == id);
    let (at, text, tone) = match &rung.moment {
        Moment::Mark { at, text, tone, .. } => (*at, text.clone(), *tone),
        Moment::Leaves(id) => {
            let packet = packet(*id)?;
            // QP0 and QP1 send only MADs, whose PSN tells nothing.
            let psn = if packet.from.qp.number() > 1 { format!(", PSN {}", packet.psn) } else { "".into() };
            let again = if packet.is_repeat { ", again" } else { "" };
            (packet.from, format!("{}{psn}{again}", packet.name), packet.tone())
        }
        Moment::Ends(id) => {
            let packet = packet(*id)?;
            (packet.to.unwrap_or(packet.from), packet.fate.label().into(), packet.tone())
        }
    };
    let text = if names_qp { format!("{text} (QP {:#x})", at.qp.number()) } else { text };
    Some(Label { at, text, colour: tone_colour(tone) })
}

impl Layout<'_> {
    fn rail_x(&self, rail: usize) -> usize {
        MARGIN + GUTTER + self.words + rail * self.gap
    }

    fn rail_of(&self, place: QpPlace) -> usize {
        let column = self.ladder.columns.iter().position(|(column, _)| *column == place);
        column.map_or(0, |column| self.rails[column])
    }

    /// Gives each rung a row, and returns the row and length of each long silence.
    fn place_rungs(&mut self) -> Vec<(usize, u64)> {
        let (mut y, mut pauses) = (self.top, Vec::new());
        let mut before = self.ladder.rungs.first().map_or(0, |rung| rung.nanoseconds);
        for rung in &self.ladder.rungs {
            let silence = rung.nanoseconds.saturating_sub(std::mem::replace(&mut before, rung.nanoseconds));
            if silence >= PAUSE_NANOSECONDS {
                y += ROW;
                pauses.push((y, silence));
            }
            y += ROW;
            self.ys.push(y);
        }
        self.bottom = y + ROW;
        pauses
    }

    fn rail(&self, sheet: &mut Sheet, rail: usize) {
        let mut qps = self.ladder.columns.iter().zip(&self.rails).filter(|(_, on)| **on == rail);
        let Some(((place, host), _)) = qps.next() else { return };
        let name = match qps.count() {
            0 => format!("QP {:#x}", place.qp.number()),
            others => format!("{} QPs", others + 1),
        };
        let (x, colour) = (self.rail_x(rail), lane_colour(place.host));
        sheet.text((x, self.top - LINE * 3 / 2), colour, &[CENTRED, BOLD].concat(), &excerpt(host, 24));
        sheet.text((x, self.top - LINE / 2), colour, CENTRED, &name);
        sheet.line((x, self.top), (x, self.bottom), colour, PLAIN);
    }

    /// A packet that was lost, or is still on its way, gets only half way.
    fn flight(&self, sheet: &mut Sheet, packet: &PacketSummary) {
        let y =
            |moment| self.ladder.rungs.iter().position(|rung| rung.moment == moment).map(|at| self.ys[at]);
        let from = self.rail_of(packet.from);
        let neighbour = if from + 1 < self.rail_count { from + 1 } else { from - 1 };
        let to = packet.to.map(|to| self.rail_of(to)).filter(|&to| to != from).unwrap_or(neighbour);
        let (from, to) = (self.rail_x(from), self.rail_x(to));
        let start = (from, y(Moment::Leaves(packet.id)).unwrap_or(self.top));
        let end_y = y(Moment::Ends(packet.id)).unwrap_or(self.bottom);
        let (colour, half_way) = (tone_colour(packet.tone()), ((from + to) / 2, end_y));
        match packet.fate {
            Fate::InFlight | Fate::Delayed(_) => sheet.line(start, half_way, colour, DASHED),
            Fate::Lost { .. } => {
                let (x, y) = half_way;
                sheet.line(start, half_way, colour, PLAIN);
                sheet.line((x - 6, y - 6), (x + 6, y + 6), colour, PLAIN);
                sheet.line((x - 6, y + 6), (x + 6, y - 6), colour, PLAIN);
            }
            Fate::Taken | Fate::Declined { .. } => {
                sheet.line(start, (to, end_y), colour, PLAIN);
                sheet.shape((to, end_y), colour, &arrowhead(start, (to, end_y)));
            }
        }
    }

    /// The first rail's words go on its left, and the others' on their right.
    fn words(&self, sheet: &mut Sheet, rung: &Rung, label: &Label, y: usize) {
        let rail = self.rail_of(label.at);
        let x = self.rail_x(rail);
        let (x_of_words, side) = if rail == 0 { (x - CLEARANCE, RIGHT) } else { (x + CLEARANCE, PLAIN) };
        if (1..self.rail_count - 1).contains(&rail) {
            sheet.card((x_of_words - 2, y - 7), (width_of(&label.text) * 7 / 8, 14), "none");
        }
        let weight = if matches!(rung.moment, Moment::Leaves(_)) { BOLD } else { PLAIN };
        if !matches!(rung.moment, Moment::Ends(_)) {
            sheet.shape((x, y), label.colour, "m-3 -3h6v6h-6z");
        }
        sheet.text((x_of_words, y), label.colour, &[side, weight].concat(), &label.text);
    }
}

/// Path commands from the tip. Some slide tools drop markers.
fn arrowhead(from: (usize, usize), tip: (usize, usize)) -> String {
    let (dx, dy) = (from.0 as i64 - tip.0 as i64, from.1 as i64 - tip.1 as i64);
    let length = (dx * dx + dy * dy).isqrt().max(1);
    let (back, aside) = ((dx * 12 / length, dy * 12 / length), (dy * 5 / length, -dx * 5 / length));
    format!("l{} {}l{} {}z", back.0 + aside.0, back.1 + aside.1, -2 * aside.0, -2 * aside.1)
}
