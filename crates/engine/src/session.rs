//! One run, as the workbench and `rdmalab trace` drive it.

mod recording;
mod retelling;
mod running;
mod stops;
mod window;

use std::collections::BTreeMap;
use std::rc::Rc;

use cvm::{Diagnostic, FileId, Files, Location, Variable};

pub use recording::{Recording, Replayed};
pub use stops::{Pause, Stops, Watchpoint};

use window::{Window, origin, printed};

use crate::check::schedule_to;
use crate::event::{Event, Gist};
use crate::explain::{self, Digest, Explanation};
use crate::fabric::Interference;
use crate::lesson::manifest::PictureSpec;
use crate::lesson::{Goal, Lesson, Setup, StartError};
use crate::program::RunOptions;
use crate::timeline::{Cursor, Timeline};
use crate::view::{Actor, Cluster, Journal, Picture, Printout, Scene, StackFrame, Status, Step};
use crate::violation::{Violation, ViolationKind};
use crate::words::grouped;
use crate::world::{Action, Faults, Intervention, Thread, World};

/// A lesson keeps every step and every packet.
const MOST_LESSON_STEPS: usize = 250_000;
const MOST_PAYLOAD_MEBIBYTES: usize = 64;
/// Positions are the same on 32-bit targets.
const MOST_STEPS: u64 = 2_000_000_000;

/// The lesson and scenario that a run belongs to.
struct Course {
    lesson: Rc<Lesson>,
    scenario: String,
}

fn pictures(course: &Option<Course>) -> impl Iterator<Item = &PictureSpec> {
    course.iter().flat_map(|course| course.lesson.pictures(&course.scenario))
}

/// A run that can be stepped, rewound and looked into.
pub struct Session {
    course: Option<Course>,
    timeline: Timeline,
    present: Cursor,
    most_steps: usize,
    window: Window,
    lanes: Vec<String>,
    /// The hosts that exited during set-up, and so have no part in the run.
    bystanders: Vec<usize>,
    warnings: Vec<Diagnostic>,
    printout: Printout,
    digest: Digest,
}

impl Session {
    /// Compiles a lesson's scenario and runs its set-up.
    pub fn start(lesson: &Rc<Lesson>, setup: &Setup) -> Result<Self, StartError> {
        let scenario = lesson.find_scenario(&setup.scenario)?;
        let inputs = lesson.input_values(&setup.inputs)?;
        let mut events = Vec::new();
        let world = lesson.stage(scenario, &setup.edits)?.boot(&mut events).set_up(&inputs, &mut events);
        let world = world.looking_for(lesson.signs(&scenario.name));
        let warnings = world.machine(0).program().warnings().to_vec();
        let course = Course { lesson: lesson.clone(), scenario: setup.scenario.clone() };
        Ok(Self::new(Some(course), world, warnings, &events, MOST_LESSON_STEPS))
    }

    /// Compiles programs that belong to no lesson.
    pub fn of_program(files: &dyn Files, options: &RunOptions) -> Result<Self, StartError> {
        let (world, warnings) = options.stage(files, true)?;
        Ok(Self::new(None, world, warnings, &[], options.max_steps.min(MOST_STEPS) as usize))
    }

    fn new(
        course: Option<Course>,
        world: World,
        warnings: Vec<Diagnostic>,
        set_up: &[Event],
        most_steps: usize,
    ) -> Self {
        let mut journal = Journal::default();
        journal.record(0, world.clock(), set_up);
        let bystanders = (0..world.host_count()).filter(|&host| world.has_exited(host)).collect();
        let present = Cursor::new(world);
        let mut session = Self {
            window: Window::new(
                0,
                Scene::default().next(pictures(&course), None, set_up, 0, &present.world),
                journal,
            ),
            course,
            digest: Digest::new(&present.world),
            timeline: Timeline::new(present.clone()),
            present,
            most_steps,
            lanes: Vec::new(),
            bystanders,
            warnings,
            printout: Printout::default(),
        };
        session.record(set_up);
        session.extend_lanes();
        session
    }

    /// The compiler's warnings.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Moves along the recorded future, or else lets the default actor move. False if nobody can.
    pub fn step(&mut self) -> bool {
        self.upcoming().is_some_and(|action| self.take(action))
    }

    /// Lets the named actor move, or makes one move of a [`Counterexample`](crate::Counterexample). If the
    /// recorded future went otherwise, it is dropped.
    pub fn choose(&mut self, name: &str) -> bool {
        let (world, choices) = (self.world(), self.choices());
        let named = choices.iter().find(|action| world.name(**action) == name);
        let action = named.or_else(|| choices.iter().find(|action| world.actor(**action) == name));
        let fault = || world.actions_and_faults().into_iter().find(|action| world.name(*action) == name);
        action.copied().or_else(fault).is_some_and(|action| self.act(action))
    }

    /// Drops, delays or duplicates a packet, or cuts or mends a link, as a step of the run. False unless
    /// [`Session::can_interfere`].
    pub fn interfere(&mut self, interference: Interference) -> bool {
        self.can_interfere(interference) && self.act(Action::Interfere(interference))
    }

    /// Whether that can be done now. A lesson allows only what is left of its scenario's faults.
    pub fn can_interfere(&self, interference: Interference) -> bool {
        self.world().can_afford(interference)
            && self.status() == Status::Running
            && self.world().fabric().clone().interfere(interference)
    }

    /// What is left of a lesson's faults.
    pub fn faults_left(&self) -> Faults {
        self.world().faults_left()
    }

    /// Adds to the standard input of an [interactive](crate::HostOptions::is_interactive) host, as a step of
    /// the run. False if it takes no more.
    pub fn type_input(&mut self, host: usize, bytes: &[u8]) -> bool {
        self.intervene(Intervention::Type { host, bytes: bytes.to_vec() })
    }

    /// Ends such a host's input, as Ctrl-D does.
    pub fn end_input(&mut self, host: usize) -> bool {
        self.intervene(Intervention::EndInput { host })
    }

    /// Starts a host that is [held](crate::HostOptions::is_held), as a step of the run.
    pub fn start_host(&mut self, host: usize, arguments: &[String]) -> bool {
        self.intervene(Intervention::Start { host, arguments: arguments.to_vec() })
    }

    /// Whether the host's program has looked for input that has yet to be typed. While any host does, or is
    /// held, a run in which nobody can move is still [`Status::Running`].
    pub fn wants_input(&self, host: usize) -> bool {
        self.world().wants_input(host)
    }

    pub fn host_count(&self) -> usize {
        self.world().host_count()
    }

    /// The status of the host's process, once it has exited.
    pub fn exit_status(&self, host: usize) -> Option<i32> {
        (host < self.host_count()).then(|| self.world().status_of(host))?
    }

    /// Whether the host waits for [`Session::start_host`].
    pub fn is_held(&self, host: usize) -> bool {
        self.world().is_held(host)
    }

    /// The files that the host's program has made or changed so far, by path.
    pub fn written_files(&self, host: usize) -> BTreeMap<String, Vec<u8>> {
        let files = (host < self.world().host_count()).then(|| self.world().files(host).written());
        files.into_iter().flatten().map(|(path, bytes)| (path.to_owned(), bytes)).collect()
    }

    /// Goes to the state after `position` steps, or to the last one.
    pub fn seek(&mut self, position: usize) {
        let position = position.min(self.length());
        self.prepare_seek(position, &mut || true);
        self.timeline.wind(&mut self.present, position);
        self.look_around();
    }

    /// Goes back to the start and forgets every step.
    pub fn reset(&mut self) {
        self.seek(0);
        self.forget_future();
    }

    /// Plays a schedule from the start, and says how many of its steps were possible.
    pub fn follow(&mut self, schedule: &[String]) -> usize {
        self.reset();
        schedule.iter().take_while(|name| self.choose(name)).count()
    }

    /// Finds a schedule that meets `goal` and plays it. False if none was found.
    pub fn reach(&mut self, goal: &Goal) -> bool {
        let Some(condition) = &goal.run else { return false };
        self.reset();
        // The default schedule reads best, since it switches threads least.
        while !self.meets(goal) && self.step() {}
        if !self.meets(goal) {
            self.reset();
            schedule_to(self.world(), condition).into_iter().flatten().all(|action| self.act(action));
        }
        self.meets(goal)
    }

    /// Whether `goal` holds now. One that needs Check never does.
    pub fn meets(&self, goal: &Goal) -> bool {
        self.course.as_ref().is_some_and(|course| course.scenario == goal.scenario)
            && goal.run.as_ref().is_some_and(|condition| condition.holds(self.world()))
    }

    /// How many steps lie behind.
    pub fn position(&self) -> usize {
        self.present.position
    }

    /// How many steps are recorded, behind and ahead.
    pub fn length(&self) -> usize {
        self.timeline.length()
    }

    /// The recorded steps from [`Session::first_step`] on. In a lesson that is all of them, and otherwise at
    /// least the 40 on each side of the position.
    pub fn steps(&self) -> &[Step] {
        &self.window.steps
    }

    /// How many steps lie before the first of [`Session::steps`].
    pub fn first_step(&self) -> usize {
        self.window.first
    }

    /// The step that leads to `position`, if it is among [`Session::steps`].
    pub fn step_to(&self, position: usize) -> Option<&Step> {
        self.steps().get(position.checked_sub(self.first_step() + 1)?)
    }

    pub fn status(&self) -> Status {
        match self.world().violation() {
            Some(violation) if violation.kind.is_gap() => Status::Stopped(violation.clone()),
            Some(violation) => Status::Violated(violation.clone()),
            None if self.world().has_finished() => Status::Finished,
            None if self.is_exhausted() => Status::Stopped(self.exhaustion()),
            None => Status::Running,
        }
    }

    /// Whether the run is too long for another step to be recorded.
    fn is_exhausted(&self) -> bool {
        let is_full = || self.window.journal.payload_bytes() >> 20 >= MOST_PAYLOAD_MEBIBYTES;
        self.position() >= self.most_steps
            || self.course.is_some() && self.position() == self.length() && is_full()
    }

    fn exhaustion(&self) -> Violation {
        let kept = match self.position() >= self.most_steps {
            true => format!("{} steps", grouped(self.most_steps as u64)),
            false => format!("{MOST_PAYLOAD_MEBIBYTES} MiB of packets"),
        };
        let message = format!("a run that can be rewound holds at most {kept}; `rdmalab run` goes further");
        Violation::new(ViolationKind::Limit, &message, None)
    }

    /// The name of every actor seen so far, in the order of their appearance.
    pub fn lanes(&self) -> &[String] {
        &self.lanes
    }

    /// Whom [`Session::step`] would move.
    pub fn next_actor(&self) -> Option<String> {
        self.upcoming().map(|action| self.world().actor(action))
    }

    /// Every actor that exists now, with what it would do next.
    pub fn actors(&self) -> Vec<Actor> {
        let (world, choices) = (self.world(), self.choices());
        let actor = |action| {
            let can_move = choices.contains(&action);
            let next = if can_move {
                let mut future = world.clone();
                let (origin, mut events) = (origin(world, action), Vec::new());
                future.apply(action, &mut events);
                explain::step(String::new(), origin, &events, &future)
                    .sentence
                    .trim_end_matches('.')
                    .to_owned()
            } else {
                action.thread().map(|thread| self.why_still(thread)).unwrap_or_default()
            };
            Actor { name: world.actor(action), next, can_move, frames: self.frames(action) }
        };
        self.cast().into_iter().map(actor).collect()
    }

    /// Where the thread that moved last now stands, unless it is one that only runs to rest.
    pub fn last_location(&self) -> Option<Location> {
        let thread = self.present.last?.thread().filter(|&thread| !self.world().runs_to_rest(thread))?;
        Some(self.world().locate(self.world().place(thread)?))
    }

    /// Whether the thread that moved last is still inside a call to a file that is stepped over.
    pub fn is_mid_call(&self) -> bool {
        let innermost = self.present.last.and_then(|action| self.frames(action).into_iter().next());
        innermost.is_some_and(|frame| !frame.stepped)
    }

    /// The lesson's own pictures.
    pub fn pictures(&self) -> Vec<Picture> {
        let (index, scenes) = (self.position() - self.first_step(), &self.window.scenes);
        let previous = index.checked_sub(1).map(|previous| &scenes[previous]);
        scenes[index].pictures(pictures(&self.course), previous, self.cluster())
    }

    /// The network, the queues and the registered memory as they stand now.
    pub fn cluster(&self) -> Cluster<'_> {
        let Cursor { world, position, last_traffic, .. } = &self.present;
        let (journal, timeline) = (&self.window.journal, &self.timeline);
        Cluster { world, journal, timeline, position: *position, last_traffic: *last_traffic }
    }

    /// The variables of one of [`Actor::frames`].
    pub fn variables(&self, actor: &str, frame: usize) -> Vec<Variable> {
        let variables = |thread: Thread| self.world().machine(thread.host).variables(thread.id, frame);
        self.thread_called(actor).map(variables).unwrap_or_default()
    }

    /// The globals of the files that are stepped through, on the actor's host or else the first.
    pub fn globals(&self, actor: &str) -> Vec<Variable> {
        let (world, host) = (self.world(), self.thread_called(actor).map_or(0, |thread| thread.host));
        let files = (0..world.sources(host).file_count() as u32).map(FileId);
        files
            .filter(|file| world.host_rules(host).steps_in(*file))
            .flat_map(|file| world.machine(host).globals(file))
            .collect()
    }

    /// What has been printed so far. With several hosts, each line starts with the name of who printed it.
    /// Of a long output the middle is left out, and a line there says so.
    pub fn output(&self) -> String {
        self.printout.text(self.position(), None, &self.window.output)
    }

    /// One host's part of [`Session::output`], with no names added.
    pub fn output_of(&self, host: usize) -> String {
        self.printout.text(self.position(), Some(host), &self.window.output)
    }

    /// What has gone wrong so far and why, oldest first, as [`run`](crate::run) would tell it.
    pub fn explanations(&self) -> Vec<Explanation> {
        self.digest.up_to(self.position()).collect()
    }

    pub fn simulated_nanoseconds(&self) -> u64 {
        self.world().clock()
    }

    fn world(&self) -> &World {
        &self.present.world
    }

    fn thread_called(&self, name: &str) -> Option<Thread> {
        self.world().threads().find(|thread| self.world().thread_name(*thread) == name)
    }

    /// Outside a lesson, the learner may also let the next timer run out while others could still move.
    fn choices(&self) -> Vec<Action> {
        let world = self.world();
        let mut choices = world.actions();
        if !world.is_lesson() && !choices.is_empty() {
            choices.extend(
                world
                    .earliest_timers()
                    .next()
                    .map(|(_, timer)| timer)
                    .filter(|timer| !choices.contains(timer)),
            );
        }
        choices
    }

    fn upcoming(&self) -> Option<Action> {
        self.timeline.upcoming(&self.present)
    }

    /// Takes any action. If the recorded future went otherwise, it is dropped.
    fn act(&mut self, action: Action) -> bool {
        if !self.is_exhausted() && self.upcoming() != Some(action) {
            self.forget_future();
            self.timeline.depart(action);
        }
        self.take(action)
    }

    fn intervene(&mut self, intervention: Intervention) -> bool {
        if self.is_exhausted() || !self.world().allows(&intervention) {
            return false;
        }
        self.forget_future();
        self.timeline.intervene(intervention);
        self.take(Action::User)
    }

    /// Takes the upcoming action, as a step that somebody watches.
    fn take(&mut self, action: Action) -> bool {
        if self.is_exhausted() {
            return false;
        }
        self.advance(action, true, &mut Gist::default());
        self.look_around();
        true
    }

    /// Takes the upcoming action, leaves its events in the empty `gist`, and says how many statements it ran.
    fn advance(&mut self, action: Action, tells: bool, gist: &mut Gist) -> u64 {
        let is_new = self.position() == self.length();
        let effect;
        if tells && self.position() == self.window.end() {
            self.add_lane(self.world().actor(action));
            (effect, gist.0) = self.window.tell(&mut self.timeline, &mut self.present, action, &self.course);
        } else {
            effect = self.timeline.play(&mut self.present, action, gist);
        }
        if is_new && !gist.0.is_empty() {
            self.record(&gist.0);
        }
        if is_new && (self.world().violation().is_some() || self.world().has_finished()) {
            self.record(&self.world().last_words());
        }
        effect.statements
    }

    /// Keeps what has to outlast the window, of the new step that led to the present.
    fn record(&mut self, events: &[Event]) {
        if let Some(piece) = printed(&self.present, events) {
            self.printout.record(piece);
        }
        for event in events {
            self.digest.record(self.present.position, event);
        }
    }

    fn forget_future(&mut self) {
        let position = self.position();
        self.timeline.forget_after(position);
        self.printout.truncate(position);
        self.digest.truncate(position);
        self.window.truncate(position);
    }

    /// Every thread, then the first move of each other actor that has one.
    fn cast(&self) -> Vec<Action> {
        let world = self.world();
        let threads = world.threads().filter(|thread| !self.bystanders.contains(&thread.host));
        let (mut cast, mut seen): (Vec<_>, Vec<_>) = (threads.map(Action::Thread).collect(), Vec::new());
        for action in self.choices().into_iter().filter(|action| action.thread().is_none()) {
            let actor = world.actor(action);
            if !seen.contains(&actor) {
                seen.push(actor);
                cast.push(action);
            }
        }
        cast
    }

    fn extend_lanes(&mut self) {
        self.cast().into_iter().for_each(|action| self.add_lane(self.world().actor(action)));
    }

    fn add_lane(&mut self, name: String) {
        if !self.lanes.contains(&name) {
            self.lanes.push(name);
        }
    }

    fn frames(&self, action: Action) -> Vec<StackFrame> {
        let world = self.world();
        let Some(Thread { host, id }) = action.thread().filter(|thread| !world.has_ended(*thread)) else {
            return Vec::new();
        };
        let shown = |frame: cvm::Frame| StackFrame {
            location: world.sources(host).locate(frame.span),
            stepped: world.host_rules(host).steps_in(frame.span.file),
            function: frame.function,
        };
        world.machine(host).frames(id).into_iter().map(shown).collect()
    }

    fn why_still(&self, thread: Thread) -> String {
        let world = self.world();
        if world.has_ended(thread) {
            "has ended".into()
        } else if let Some(waiting) = world.wait_clause(thread) {
            waiting
        } else if world.violation().is_some() {
            "is stopped".into()
        } else if let Some(forced) = world.forced() {
            format!("waits until {} has moved", world.actor(forced))
        } else {
            "waits for a window in which it may run".into()
        }
    }
}
