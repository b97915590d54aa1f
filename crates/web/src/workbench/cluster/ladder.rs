//! The ladder diagram: a rail for each end, time running down, and a row for each thing that happened.

use engine::fabric::PacketId;
use engine::view::{Fate, Ladder, Moment, PacketSummary, QpPlace, Rung};
use yew::prelude::*;

use super::{Controls, packet_tone, tone_class};
use crate::format::{duration, grouped};
use crate::model::cluster::{Request, Selection};
use crate::workbench::parts::{lane_class, spoken};

/// Matches `--rung` in the style sheet.
const ROW_HEIGHT: usize = 24;
/// Per cent of the width kept for the words on each side. Matches `--margin`.
const MARGIN: usize = 38;
/// A longer silence gets a row of its own.
const PAUSE_NANOSECONDS: u64 = 500_000;

enum Row<'a> {
    Rung(&'a Rung),
    Pause(u64),
}

struct Sheet<'a> {
    ladder: &'a Ladder,
    rows: Vec<Row<'a>>,
    rail_count: usize,
    /// The rail of each of the ladder's columns.
    rails: Vec<usize>,
    focus: Option<PacketId>,
    controls: Controls<'a>,
}

pub(super) fn draw(ladder: &Ladder, focus: Option<PacketId>, controls: Controls) -> Html {
    let mut rows = Vec::new();
    let mut before = ladder.rungs.first().map_or(0, |rung| rung.nanoseconds);
    for rung in &ladder.rungs {
        let silence = rung.nanoseconds.saturating_sub(std::mem::replace(&mut before, rung.nanoseconds));
        rows.extend((silence >= PAUSE_NANOSECONDS).then_some(Row::Pause(silence)));
        rows.push(Row::Rung(rung));
    }
    let (rail_count, rails) = ladder.rails();
    let sheet = Sheet { ladder, rows, rail_count, rails, focus, controls };
    let rail = |rail: usize| {
        let mut qps =
            ladder.columns.iter().zip(&sheet.rails).filter(|(_, on)| **on == rail).map(|(qp, _)| qp);
        let (place, host) = qps.next()?;
        let name = match qps.count() {
            0 => format!("{:#x}", place.qp.number()),
            others => format!("{} QPs", others + 1),
        };
        let (x, lane) = (format!("{}%", sheet.x(*place)), lane_class(place.host));
        Some((
            html! { <span class={lane.clone()} ~style={format!("left:{x}")}><b>{host}</b>{" "}{name}</span> },
            html! { <line class={classes!("rail", lane)} x1={x.clone()} x2={x} y2="100%" /> },
        ))
    };
    let (headings, lines): (Vec<Html>, Vec<Html>) = (0..rail_count).filter_map(rail).unzip();
    html! {
        <div class={classes!("ladder", (rail_count > 2).then_some("crowded"))} role="group" aria-label="Ladder">
            <div class="ladder-head">{for headings}</div>
            <div class="ladder-body">
                <div class="rungs">
                    <svg aria-hidden="true">
                        {for lines}
                        {ladder.packets.iter().map(|packet| sheet.flight(packet)).collect::<Html>()}
                    </svg>
                    {sheet.keyed_rows()}
                </div>
                if ladder.has_earlier { <p class="footnote">{"Go back in the run to see what came before."}</p> }
            </div>
        </div>
    }
}

impl Sheet<'_> {
    fn x(&self, place: QpPlace) -> usize {
        let column = self.ladder.columns.iter().position(|(column, _)| *column == place);
        MARGIN + column.map_or(0, |column| self.rails[column]) * (100 - 2 * MARGIN) / (self.rail_count - 1)
    }

    fn y(&self, moment: &Moment) -> Option<usize> {
        let index = self.rows.iter().position(|row| matches!(row, Row::Rung(rung) if rung.moment == *moment));
        index.map(|index| index * ROW_HEIGHT + ROW_HEIGHT / 2)
    }

    /// A packet that was lost, or is still on its way, gets only half way.
    fn ends(&self, packet: &PacketSummary) -> (usize, usize) {
        let from = self.x(packet.from);
        let to = packet.to.map(|to| self.x(to)).filter(|&to| to != from).unwrap_or(100 - from);
        (from, if matches!(packet.fate, Fate::Taken | Fate::Declined { .. }) { to } else { (from + to) / 2 })
    }

    fn flight(&self, packet: &PacketSummary) -> Html {
        let (from, to) = self.ends(packet);
        let (start, end) = (self.y(&Moment::Leaves(packet.id)), self.y(&Moment::Ends(packet.id)));
        let (x1, x2) = (format!("{from}%"), format!("{to}%"));
        let (y1, y2) =
            (start.unwrap_or(0).to_string(), end.unwrap_or(self.rows.len() * ROW_HEIGHT).to_string());
        let class = classes!(
            "flight",
            packet_tone(packet),
            end.is_none().then_some("unfinished"),
            (self.focus == Some(packet.id)).then_some("focus"),
        );
        html! {
            <g key={packet.id} {class}>
                <line {x1} {y1} x2={x2.clone()} y2={y2.clone()} />
                if matches!(packet.fate, Fate::Lost { .. }) {
                    <text x={x2} y={y2} dy="5">{"✕"}</text>
                } else if end.is_some() {
                    <circle cx={x2} cy={y2} r="3.5" />
                }
            </g>
        }
    }

    /// The window slides as the run goes on. Keys let the rows that stay be left alone.
    fn keyed_rows(&self) -> Html {
        let (mut step, mut within_step) = (0, 0);
        let keyed = |(index, row): (usize, &Row)| {
            within_step += 1;
            if let Row::Rung(rung) = row
                && rung.position > step
            {
                (step, within_step) = (rung.position, 0);
            }
            html! { <key={format!("{step}.{within_step}")}>{self.row(index, row)}</> }
        };
        self.rows.iter().enumerate().map(keyed).collect()
    }

    fn row(&self, index: usize, row: &Row) -> Html {
        let rung = match row {
            Row::Pause(length) => {
                return html! { <p class="pause"><span>{duration(*length)}{" later"}</span></p> };
            }
            Row::Rung(rung) => rung,
        };
        let (place, selection, class, content) = match &rung.moment {
            Moment::Mark { at, text, tone, origin } => {
                let detail = format!("On {}, at step {}.", at.qp, grouped(rung.position as u64));
                let request =
                    Request { key: index.to_string(), name: text.clone(), detail, origin: origin.clone() };
                (*at, Selection::Request(request), classes!("mark", tone_class(*tone)), html! { {text} })
            }
            Moment::Leaves(id) | Moment::Ends(id) => {
                let Some(packet) = self.ladder.packets.iter().find(|packet| packet.id == *id) else {
                    return html! { <p /> };
                };
                // QP0 and QP1 send only MADs, whose PSN tells nothing.
                let name = if packet.from.qp.number() <= 1 {
                    packet.name.clone()
                } else {
                    format!("{} {}", packet.name, packet.psn)
                };
                let (place, class, content) = match (&rung.moment, &packet.fate) {
                    (Moment::Leaves(_), _) => {
                        let content = html! { <>{packet.is_repeat.then(|| spoken("again, "))}{name}</> };
                        (packet.from, classes!("leaves", packet.is_repeat.then_some("repeat")), content)
                    }
                    (_, fate) => {
                        let content = html! { <>{spoken(&format!("{name} "))}{fate.label()}</> };
                        (
                            packet.to.unwrap_or(packet.from),
                            classes!("ends", (*fate == Fate::Taken).then_some("taken")),
                            content,
                        )
                    }
                };
                (place, Selection::Packet(*id), classes!(class, packet_tone(packet)), content)
            }
        };
        let side = if self.x(place) <= 50 { "left" } else { "right" };
        html! {
            <p class={side} ~style={format!("--x:{}%", self.x(place))}>
                {self.controls.selector(selection, class, content)}
                if self.rails.len() > self.rail_count { <small>{format!("{:#x}", place.qp.number())}</small> }
            </p>
        }
    }
}
