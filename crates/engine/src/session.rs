//! One run of a lesson, as the workbench and `rdmalab trace` drive it.

use std::rc::Rc;

use cvm::{Diagnostic, FileId, Location, ThreadId, Variable};

use crate::check::schedule_to;
use crate::event::Event;
use crate::explain;
use crate::lesson::{Goal, Lesson, Setup, StartError};
use crate::timeline::Timeline;
use crate::view::{Actor, Picture, Scene, StackFrame, Status, Step};
use crate::world::{Action, World};

/// A run that can be stepped, rewound and looked into.
pub struct Session {
    lesson: Rc<Lesson>,
    scenario: String,
    timeline: Timeline,
    steps: Vec<Step>,
    /// One for each position, so one more than there are steps.
    scenes: Vec<Scene>,
    lanes: Vec<String>,
    set_up_output: String,
}

impl Session {
    /// Compiles the scenario and runs its set-up.
    pub fn start(lesson: &Rc<Lesson>, setup: &Setup) -> Result<Self, StartError> {
        let scenario = lesson.find_scenario(&setup.scenario)?;
        let inputs = lesson.input_values(&setup.inputs)?;
        let mut events = Vec::new();
        let world = lesson.stage(scenario, &setup.edits)?.boot(&mut events).set_up(&inputs, &mut events);
        let mut session = Self {
            lesson: lesson.clone(),
            scenario: setup.scenario.clone(),
            steps: Vec::new(),
            scenes: vec![Scene::default().next(lesson.pictures(&setup.scenario), &events, 0, &world)],
            lanes: Vec::new(),
            set_up_output: explain::output(&events),
            timeline: Timeline::new(world),
        };
        session.extend_lanes();
        Ok(session)
    }

    /// The compiler's warnings.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.world().machine().program().warnings()
    }

    /// Moves along the recorded future, or else lets the default actor move. False if nobody can.
    pub fn step(&mut self) -> bool {
        self.timeline.suggested().map(|action| self.act(action)).is_some()
    }

    /// Lets the named actor move. If the recorded future went otherwise, it is dropped.
    pub fn choose(&mut self, actor: &str) -> bool {
        let world = self.world();
        let action = world.actions().into_iter().find(|action| world.name(*action) == actor);
        action.map(|action| self.act(action)).is_some()
    }

    /// Goes to the state after `position` steps, or to the last one.
    pub fn seek(&mut self, position: usize) {
        self.timeline.seek(position);
    }

    /// Goes back to the start and forgets every step.
    pub fn reset(&mut self) {
        self.timeline.seek(0);
        self.timeline.forget_future();
        self.steps.clear();
        self.scenes.truncate(1);
    }

    /// Plays a schedule from the start, and says how many of its steps were possible.
    pub fn follow(&mut self, schedule: &[String]) -> usize {
        self.reset();
        schedule.iter().take_while(|actor| self.choose(actor)).count()
    }

    /// Finds a schedule that meets `goal` and plays it. False if none was found.
    pub fn reach(&mut self, goal: &Goal) -> bool {
        let Some(condition) = &goal.run else { return false };
        self.reset();
        // The default schedule reads best, since it switches threads least.
        while !self.meets(goal) && self.step() {}
        if !self.meets(goal) {
            self.reset();
            schedule_to(self.world(), condition).into_iter().flatten().for_each(|action| self.act(action));
        }
        self.meets(goal)
    }

    /// Whether `goal` holds now. One that needs Check never does.
    pub fn meets(&self, goal: &Goal) -> bool {
        goal.scenario == self.scenario
            && goal.run.as_ref().is_some_and(|condition| condition.holds(self.world()))
    }

    /// How many steps lie behind.
    pub fn position(&self) -> usize {
        self.timeline.position()
    }

    /// Every recorded step, behind and ahead.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn status(&self) -> Status {
        match self.world().violation() {
            Some(violation) if violation.kind.is_gap() => Status::Stopped(violation.clone()),
            Some(violation) => Status::Violated(violation.clone()),
            None if self.world().has_finished() => Status::Finished,
            None => Status::Running,
        }
    }

    /// The name of every actor seen so far, in the order of their appearance.
    pub fn lanes(&self) -> &[String] {
        &self.lanes
    }

    /// Whom [`Session::step`] would move.
    pub fn next_actor(&self) -> Option<String> {
        self.timeline.suggested().map(|action| self.world().name(action))
    }

    /// Every actor that exists now, with what it would do next.
    pub fn actors(&self) -> Vec<Actor> {
        let world = self.world();
        let possible = world.actions();
        let actor = |action| {
            let can_move = possible.contains(&action);
            let next = if can_move {
                let mut future = world.clone();
                let (origin, mut events) = (self.origin(action), Vec::new());
                future.apply(action, &mut events);
                explain::step(String::new(), origin, &events, &future)
                    .sentence
                    .trim_end_matches('.')
                    .to_owned()
            } else {
                self.why_still(action)
            };
            Actor { name: world.name(action), next, can_move, frames: self.frames(action) }
        };
        self.cast().into_iter().map(actor).collect()
    }

    /// Where the thread that moved last now stands.
    pub fn last_location(&self) -> Option<Location> {
        Some(self.world().sources().locate(self.origin(self.timeline.last()?)?))
    }

    pub fn pictures(&self) -> Vec<Picture> {
        let position = self.position();
        let previous = position.checked_sub(1).map(|previous| &self.scenes[previous]);
        self.scenes[position].pictures(self.lesson.pictures(&self.scenario), previous, position, self.world())
    }

    /// The variables of one of [`Actor::frames`].
    pub fn variables(&self, actor: &str, frame: usize) -> Vec<Variable> {
        let world = self.world();
        let thread = world.threads().find(|thread| world.name(Action::Thread(*thread)) == actor);
        thread.map(|thread| world.machine().variables(thread, frame)).unwrap_or_default()
    }

    /// The globals of the files that are stepped through.
    pub fn globals(&self) -> Vec<Variable> {
        let world = self.world();
        let files = (0..world.sources().file_count() as u32).map(FileId);
        files
            .filter(|file| world.rules().steps_in(*file))
            .flat_map(|file| world.machine().globals(file))
            .collect()
    }

    /// Everything printed so far.
    pub fn output(&self) -> String {
        let printed = self.steps[..self.position()].iter().map(|step| step.output.as_str());
        [self.set_up_output.as_str()].into_iter().chain(printed).collect()
    }

    pub fn simulated_nanoseconds(&self) -> u64 {
        self.world().clock()
    }

    fn world(&self) -> &World {
        self.timeline.present()
    }

    fn act(&mut self, action: Action) {
        let position = self.position();
        if self.timeline.recorded() == Some(action) {
            return self.timeline.seek(position + 1);
        }
        let (actor, origin) = (self.world().name(action), self.origin(action));
        let events: Vec<Event> = self.timeline.branch(action);
        let world = self.timeline.present();
        self.steps.truncate(position);
        self.steps.push(explain::step(actor, origin, &events, world));
        self.scenes.truncate(position + 1);
        let scene =
            self.scenes[position].next(self.lesson.pictures(&self.scenario), &events, position + 1, world);
        self.scenes.push(scene);
        self.extend_lanes();
    }

    /// Every thread, then whatever else could move now.
    fn cast(&self) -> Vec<Action> {
        let others = self.world().actions().into_iter().filter(|action| !matches!(action, Action::Thread(_)));
        self.world().threads().map(Action::Thread).chain(others).collect()
    }

    fn extend_lanes(&mut self) {
        for action in self.cast() {
            let name = self.world().name(action);
            if !self.lanes.contains(&name) {
                self.lanes.push(name);
            }
        }
    }

    fn origin(&self, action: Action) -> Option<cvm::Span> {
        self.world().place(thread_of(action)?)
    }

    fn frames(&self, action: Action) -> Vec<StackFrame> {
        let world = self.world();
        let running = thread_of(action).filter(|_| world.exit_status().is_none());
        let frames = running.into_iter().flat_map(|thread| world.machine().frames(thread));
        let shown = |frame: cvm::Frame| StackFrame {
            location: world.sources().locate(frame.span),
            stepped: world.rules().steps_in(frame.span.file),
            function: frame.function,
        };
        frames.map(shown).collect()
    }

    fn why_still(&self, action: Action) -> String {
        let (world, thread) = (self.world(), thread_of(action).unwrap_or_default());
        if world.exit_status().is_some() || world.machine().has_ended(thread) {
            "has ended".into()
        } else if let Some(waiting) = world.wait_clause(thread) {
            waiting
        } else if world.violation().is_some() {
            "is stopped".into()
        } else {
            "waits for a window in which it may run".into()
        }
    }
}

fn thread_of(action: Action) -> Option<ThreadId> {
    match action {
        Action::Thread(thread) => Some(thread),
        Action::Worker | Action::Timer(_) => None,
    }
}
