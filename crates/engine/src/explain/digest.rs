//! The one way from events to explanations, for a free run and for a session alike. Floods are folded.

use std::rc::Rc;

use cvm::{Diagnostic, Program, Severity};

use super::{Explanation, Note, Place};
use crate::aside::Site;
use crate::diagnose::Finding;
use crate::event::Event;
use crate::world::World;

/// The different explanations that one line may have, and that a run may have.
const MOST_PER_LINE: usize = 20;
const MOST_PER_RUN: usize = 500;
/// Beyond this many repeats, the count at an earlier step is only a lower bound.
const MOST_TALLIES: usize = 1024;

struct Entry {
    site: Site,
    /// Its words without their numbers. Findings at one site that agree in these are repeats.
    gist: String,
    explanation: Explanation,
    /// The steps in which it came again, each with the count so far.
    repeats: Vec<(usize, u64)>,
}

pub(crate) struct Digest {
    /// Each host's name and program.
    hosts: Vec<(String, Rc<Program>)>,
    is_lesson: bool,
    entries: Vec<Entry>,
}

impl Digest {
    pub fn new(world: &World) -> Digest {
        let host = |host| (world.fabric().name(host).to_owned(), world.machine(host).program().clone());
        Digest {
            hosts: (0..world.host_count()).map(host).collect(),
            is_lesson: world.is_lesson(),
            entries: Vec::new(),
        }
    }

    /// Gives the explanation that `event` calls for, unless it has been given before.
    pub fn record(&mut self, step: usize, event: &Event) -> Option<&Explanation> {
        let finding = Finding::of(event)?;
        let brief = format!("{} {}", finding.brief(), finding.why.advice.as_deref().unwrap_or_default());
        let words = brief.split(' ').filter(|word| !word.bytes().any(|byte| byte.is_ascii_digit()));
        let (site, gist) = (finding.site, words.map(|word| word.trim_end_matches('s')).collect());
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.site == site && entry.gist == gist) {
            let count = entry.repeats.last().map_or(0, |(_, count)| *count);
            entry.repeats.pop_if(|(last, _)| *last == step);
            if entry.repeats.len() == MOST_TALLIES {
                entry.repeats = entry.repeats.iter().skip(1).step_by(2).copied().collect();
            }
            entry.repeats.push((step, count + 1));
            return None;
        }
        let of_line = self.entries.iter().filter(|entry| entry.site == site).count();
        if of_line >= MOST_PER_LINE || self.entries.len() >= MOST_PER_RUN {
            return None;
        }
        let note = |(site, text): (Option<Site>, _)| Note { text, place: site.map(|site| self.place(site)) };
        let option = finding.why.option.filter(|_| !self.is_lesson).map(|text| (None, text.into()));
        let explanation = Explanation {
            is_warning: finding.is_warning,
            symptom: finding.symptom,
            cause: finding.why.cause,
            place: self.place(site),
            notes: finding.why.notes.into_iter().chain(option).map(note).collect(),
            advice: finding.why.advice,
            step,
            repeats: 0,
        };
        self.entries.push(Entry { site, gist, explanation, repeats: Vec::new() });
        self.entries.last().map(|entry| &entry.explanation)
    }

    /// The explanations as they stood after `step`.
    pub fn up_to(&self, step: usize) -> impl Iterator<Item = Explanation> {
        self.entries.iter().take_while(move |entry| entry.explanation.step <= step).map(move |entry| {
            let past = &entry.repeats[..entry.repeats.partition_point(|(at, _)| *at <= step)];
            Explanation { repeats: past.last().map_or(0, |(_, count)| *count), ..entry.explanation.clone() }
        })
    }

    /// Forgets what came after `step`.
    pub fn truncate(&mut self, step: usize) {
        self.entries.retain(|entry| entry.explanation.step <= step);
        for Entry { repeats, .. } in &mut self.entries {
            repeats.truncate(repeats.partition_point(|(at, _)| *at <= step));
        }
    }

    fn place(&self, Site { host, span }: Site) -> Place {
        let (name, program) = &self.hosts[host];
        let Diagnostic { location, length, source_line, .. } =
            Diagnostic::new(Severity::Note, "", span, program.sources());
        Place { host, host_name: (self.hosts.len() > 1).then(|| name.clone()), location, length, source_line }
    }
}
