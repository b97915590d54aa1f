//! Acts and goals.

use engine::view::Status;
use engine::{Act, Goal, Prediction, Session, Variant};

use super::{CheckState, Course};
use crate::model::commands::Command;
use crate::model::drafts::{Version, VersionChange};
use crate::model::news::News;
use crate::model::{Bench, Subject};

/// The one control that is drawn as the obvious thing to do.
#[derive(Debug, PartialEq)]
pub(crate) enum NextMove {
    Command(Command),
    RestoreScenario,
    LoadVariant,
    Predict,
    Continue,
}

impl Course {
    pub fn act(&self) -> &Act {
        &self.lesson.acts()[self.act]
    }

    pub fn goal(&self) -> Option<&Goal> {
        self.act().goals.get(self.goal)
    }

    pub fn unreached_goal(&self) -> Option<&Goal> {
        self.goal().filter(|goal| !self.saved.has_reached(self.act(), goal))
    }

    /// The act's question, until it is answered or its surprise has been seen.
    pub fn open_prediction(&self) -> Option<&Prediction> {
        let is_open = !self.saved.predictions.contains_key(&self.act().id) && !self.has_seen_surprise();
        self.act().prediction.as_ref().filter(|_| is_open || self.asks_again)
    }

    /// The question and the learner's answer, once the run has settled it.
    pub fn settled_prediction(&self) -> Option<(&Prediction, &str)> {
        let is_settled = self.goal == 0 && (self.has_seen_surprise() || self.act().goals.is_empty());
        let chosen = self.saved.predictions.get(&self.act().id).map_or("", String::as_str);
        Some((self.act().prediction.as_ref().filter(|_| is_settled)?, chosen))
    }

    fn has_seen_surprise(&self) -> bool {
        self.act().goals.first().is_some_and(|goal| self.saved.has_reached(self.act(), goal))
    }

    pub fn in_own_scenario(&self) -> bool {
        self.setup.scenario == self.act().scenario
    }

    /// The version that the goal is about, when another is showing. A check goal's or a challenge's is its solution.
    pub fn variant_to_load(&self) -> Option<&Variant> {
        let goal = self.goal().filter(|goal| !goal.needs_check() && !goal.challenge)?;
        let variant = self.lesson.variant(goal.variant.as_ref()?)?;
        (self.version() != Version::of(&variant.name)).then_some(variant)
    }

    pub fn next_move(&self, status: &Status) -> NextMove {
        match self.unreached_goal() {
            _ if self.open_prediction().is_some() => NextMove::Predict,
            None => NextMove::Continue,
            Some(goal) if goal.needs_check() => NextMove::Command(Command::Check),
            Some(_) if !self.in_own_scenario() => NextMove::RestoreScenario,
            Some(_) if self.variant_to_load().is_some() => NextMove::LoadVariant,
            Some(_) if *status == Status::Running => NextMove::Command(Command::Step),
            Some(_) => NextMove::Command(Command::Reset),
        }
    }

    pub(super) fn open_act(&mut self, index: usize) {
        let lesson = self.lesson.clone();
        let Some(act) = lesson.acts().get(index) else { return };
        self.act = index;
        self.saved.act = act.id.clone();
        if act.goals.is_empty() {
            self.saved.reached.insert(act.id.clone());
        }
        self.goal = act.goals.iter().position(|goal| !self.saved.has_reached(act, goal)).unwrap_or(0);
        (self.hints_shown, self.asks_again) = (0, false);
        self.check = CheckState::Idle;
        self.count_progress();
    }

    /// Whether the run has just reached the current goal.
    pub(super) fn judge_run(&mut self, session: &Session) -> bool {
        // A goal that names a version is not met by another of the lesson's own.
        let counts =
            || session.position() > 0 && (self.variant_to_load().is_none() || self.version().draft > 0);
        let reached = self.unreached_goal().is_some_and(|goal| session.meets(goal)) && counts();
        if reached {
            self.reach_goal();
        }
        reached
    }

    pub(super) fn judge_report(&mut self) {
        if let CheckState::Done(report) = &self.check
            && !self.verdict_is_stale()
            && self.goal().is_some_and(|goal| goal.needs_check() && goal.met_by(report))
        {
            self.reach_goal();
        }
    }

    fn reach_goal(&mut self) {
        let act = &self.lesson.acts()[self.act];
        self.saved.reach(act, &act.goals[self.goal]);
        self.news.push(News::Goal { act: act.id.clone(), goal: act.goals[self.goal].id.clone() });
        self.count_progress();
    }

    fn count_progress(&mut self) {
        let acts = self.lesson.acts();
        self.saved.acts_done = acts.iter().filter(|act| self.saved.has_finished(act)).count() as u32;
        self.saved.act_count = acts.len() as u32;
    }
}

impl Bench<Course> {
    pub(super) fn open_goal(&mut self, index: usize) {
        let is_live = self.live().is_some();
        let course = &mut self.subject;
        (course.goal, course.hints_shown) = (index, 0);
        if let Some(session) = self.session.as_ref().filter(|_| is_live) {
            course.judge_run(session);
        }
        course.judge_report();
    }

    pub(super) fn show_me(&mut self) {
        let course = &mut self.subject;
        let lesson = course.lesson.clone();
        let act = &lesson.acts()[course.act];
        let Some(goal) = act.goals.get(course.goal) else { return };
        course.setup = lesson.demonstration(act, goal);
        let before = course.version();
        let starting = || lesson.variants().iter().find(|variant| variant.replaces == course.editable());
        if let Some(variant) = goal.variant.as_ref().and_then(|name| lesson.variant(name)).or_else(starting) {
            course
                .saved
                .drafts_mut(&variant.replaces)
                .change(VersionChange::Choose(Version::of(&variant.name)));
            self.text_revision += 1;
        }
        self.enter(self.subject.setup.clone());
        if goal.needs_check() {
            self.show_change();
            self.start_check();
        } else {
            self.travel(&|session| _ = session.reach(goal));
        }
        if before.draft > 0 {
            let (now, kept) = (self.subject.title(&self.subject.version()), self.subject.title(&before));
            self.notice = Some(format!("Now showing “{now}”. “{kept}” is in the menu above."));
        }
    }
}
