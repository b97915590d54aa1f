//! What the picture remembers at one position of a run.

use std::rc::Rc;

use cvm::{Unavailable, Value};

use super::ledger::Ledger;
use super::mads::{Correspondence, moved_by};
use super::partitions::{PartitionLog, broadcast_groups};
use super::requests::Marks;
use super::rings::{kernel_threads, rings};
use super::{Cluster, Freshness, KernelThreadView, Picture, Reading};
use crate::event::Event;
use crate::lesson::manifest::{PictureSpec, Row, Widget};
use crate::lesson::{evaluate, host_where};
use crate::mad::RequestId;
use crate::world::World;

const LADDER_RUNGS: usize = 24;

/// Consecutive scenes share whatever did not change.
#[derive(Clone, Default)]
pub(crate) struct Scene {
    ledger: Rc<Ledger>,
    marks: Rc<Marks>,
    correspondence: Rc<Correspondence>,
    moved_mad: Option<RequestId>,
    remarks: Vec<String>,
    kernel_threads: Vec<KernelThreadView>,
    /// Kept only for the pictures that show it.
    partitions: Option<Rc<PartitionLog>>,
    /// One for each row of each picture, in order.
    watched: Vec<Rc<Watched>>,
}

#[derive(Clone, PartialEq)]
enum Watched {
    Pending,
    Live(Value),
    Last(Value),
    Unavailable(String),
}

impl Watched {
    fn value(&self) -> Option<&Value> {
        match self {
            Self::Live(value) | Self::Last(value) => Some(value),
            _ => None,
        }
    }
}

impl Scene {
    /// The scene at `position`, which `mover` led to from this one with `events`.
    pub fn next<'a>(
        &self,
        specs: impl Iterator<Item = &'a PictureSpec>,
        mover: Option<&str>,
        events: &[Event],
        position: usize,
        world: &World,
    ) -> Self {
        let specs: Vec<_> = specs.collect();
        let partitions =
            specs.iter().any(|spec| matches!(spec.widget, Widget::Pkeys | Widget::Traps)).then(|| {
                Rc::new(self.partitions.clone().unwrap_or_default().next(events, position, world.fabric()))
            });
        let mut ledger = self.ledger.clone();
        for event in events.iter().filter(|event| Ledger::cares_about(event)) {
            Rc::make_mut(&mut ledger).record(event, position, world.sources(0));
        }
        let watch = |(index, row): (usize, &Row)| {
            let before = self.watched.get(index);
            let host = row.when.as_ref().and_then(|when| host_where(when, world)).unwrap_or(0);
            let result = match row.when.as_ref().map(|when| evaluate(when, world, host)) {
                Some(Ok(when)) if when.number == Some(0) => Err(Unavailable::Uninitialised),
                Some(Err(why)) => Err(why),
                _ => evaluate(&row.value, world, host),
            };
            let now = match (result, before.and_then(|before| before.value())) {
                (Ok(value), _) => Watched::Live(value),
                // It had a value, so no edit is to blame: another scope may use its names differently.
                (Err(_), Some(last)) => Watched::Last(last.clone()),
                (Err(why @ (Unavailable::UnknownName(_) | Unavailable::Invalid(_))), None) => {
                    Watched::Unavailable(why.to_string())
                }
                (Err(_), None) => Watched::Pending,
            };
            before.filter(|before| ***before == now).cloned().unwrap_or_else(|| Rc::new(now))
        };
        let marks = match world.ipoib() {
            Some(_) => Rc::new(self.marks.next(mover, events, position, world)),
            None => self.marks.clone(),
        };
        let (mut correspondence, mut remarks) = (self.correspondence.clone(), marks.remarks.clone());
        for event in events {
            if let Event::Mad(event) = event {
                remarks.extend(Rc::make_mut(&mut correspondence).record(event, mover));
            }
        }
        let kernel_threads = kernel_threads(&self.kernel_threads, world);
        Self {
            ledger,
            marks,
            correspondence,
            moved_mad: mover.and_then(|_| moved_by(events)),
            remarks,
            partitions,
            kernel_threads,
            watched: specs.iter().flat_map(|spec| &spec.rows).enumerate().map(watch).collect(),
        }
    }

    /// Sentences on the last step that only its history can tell.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    pub fn pictures<'a>(
        &self,
        specs: impl Iterator<Item = &'a PictureSpec>,
        previous: Option<&Self>,
        cluster: Cluster,
    ) -> Vec<Picture> {
        let Cluster { world, position, .. } = cluster;
        let mut indices = 0..;
        let picture = |spec: &PictureSpec| {
            let numbered = spec.rows.iter().zip(indices.by_ref());
            let mut rows: Vec<Reading> =
                numbered.map(|(row, index)| self.reading(row, index, previous)).collect();
            let title = spec.title.clone();
            Some(match spec.widget {
                Widget::Fields => Picture::Fields { title, rows },
                Widget::Bits => Picture::Bits { title, rows },
                Widget::Bar => Picture::Bar { title, total: rows.pop()?, parts: rows },
                Widget::RangeMap => Picture::RangeMap { title, input: spec.input.clone()? },
                Widget::Objects => {
                    Picture::Objects { title, nodes: self.ledger.nodes(position, world.sources(0)) }
                }
                Widget::Rings => Picture::Rings { title, rings: rings(&self.marks, position, world) },
                Widget::KernelThreads => Picture::KernelThreads { title, rows: self.kernel_threads.clone() },
                Widget::Fabric => Picture::Fabric { title, network: cluster.network() },
                Widget::Ladder => Picture::Ladder { title, ladder: cluster.ladder(LADDER_RUNGS) },
                Widget::Matrix => Picture::Matrix { title, axes: spec.axes.clone().try_into().ok()? },
                Widget::Pkeys => {
                    Picture::PKeys { title, tables: self.partitions.as_ref()?.tables(spec, world.fabric()) }
                }
                Widget::Traps => Picture::Traps { title, traps: self.partitions.as_ref()?.traps(position) },
                Widget::Broadcast => {
                    Picture::Broadcast { title, groups: broadcast_groups(spec, world.fabric()) }
                }
                Widget::Mads => {
                    Picture::Mads { title, mads: self.correspondence.view(world, self.moved_mad) }
                }
                Widget::Times => Picture::Times { title, variants: spec.variants.clone() },
                Widget::Listens => Picture::Listens { title, rows: self.ledger.rows(position) },
            })
        };
        specs.filter_map(picture).collect()
    }

    fn reading(&self, row: &Row, index: usize, previous: Option<&Self>) -> Reading {
        let watched = &*self.watched[index];
        let (freshness, text) = match watched {
            Watched::Pending => (Freshness::Pending, "not yet"),
            Watched::Live(value) => (Freshness::Live, value.text.as_str()),
            Watched::Last(value) => (Freshness::Last, value.text.as_str()),
            Watched::Unavailable(why) => (Freshness::Unavailable, why.as_str()),
        };
        let value = watched.value();
        Reading {
            label: row.label.clone(),
            expression: row.value.text.clone(),
            number: value.and_then(|value| value.number),
            bits: value.map_or(32, |value| value.bits),
            text: text.to_owned(),
            freshness,
            changed: previous.is_some_and(|previous| previous.watched[index].value() != value),
        }
    }
}
