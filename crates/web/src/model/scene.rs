//! Everything drawn about the run, read from the session once per change.

use cvm::Variable;
use engine::view::{Actor, Picture, Status};
use engine::{Explanation, Session};

use super::cluster::ClusterScene;

pub(crate) struct Scene {
    pub status: Status,
    pub actors: Vec<Actor>,
    pub next_actor: Option<String>,
    pub pictures: Vec<Picture>,
    /// Empty unless a panel that shows it is open, as are `output` and `scope`.
    pub cluster: ClusterScene,
    pub output: String,
    pub scope: Scope,
    /// Those that the subject lists.
    pub explanations: Vec<Explanation>,
}

/// One frame's variables and the globals, now and one step earlier.
#[derive(Default)]
pub(crate) struct Scope {
    pub actor: String,
    pub frame: usize,
    pub locals: Vec<Variable>,
    pub globals: Vec<Variable>,
    /// `None` where there is nothing to compare with.
    pub locals_before: Option<Vec<Variable>>,
    pub globals_before: Option<Vec<Variable>>,
}

impl Default for Scene {
    fn default() -> Scene {
        Scene {
            status: Status::Running,
            actors: Vec::new(),
            next_actor: None,
            pictures: Vec::new(),
            cluster: ClusterScene::default(),
            output: String::new(),
            scope: Scope::default(),
            explanations: Vec::new(),
        }
    }
}

impl Scene {
    pub fn of(session: &Session) -> Scene {
        Scene {
            status: session.status(),
            actors: session.actors(),
            next_actor: session.next_actor(),
            pictures: session.pictures(),
            ..Scene::default()
        }
    }

    /// Reads the `wanted` actor and frame, or else where the last mover stands.
    pub fn inspect(&mut self, session: &mut Session, wanted: Option<&(String, usize)>, compare: bool) {
        let position = session.position();
        let mover = session.step_to(position).map(|step| &step.actor);
        let name = wanted.map(|(actor, _)| actor).or(mover);
        let mut threads = self.actors.iter().filter(|actor| !actor.frames.is_empty());
        let thread = threads.clone().find(|actor| Some(&actor.name) == name).or(threads.next());
        let scope = &mut self.scope;
        let actor = thread.map_or("", |thread| &thread.name);
        scope.globals = session.globals(actor);
        if let Some(thread) = thread {
            let stepped = thread.frames.iter().position(|frame| frame.stepped).unwrap_or(0);
            scope.actor = thread.name.clone();
            scope.frame = wanted.map_or(stepped, |&(_, frame)| frame).min(thread.frames.len() - 1);
            scope.locals = session.variables(&scope.actor, scope.frame);
        }
        if compare && position > 0 {
            session.seek(position - 1);
            scope.globals_before = Some(session.globals(actor));
            scope.locals_before = thread.and_then(|now| {
                // Calls and returns renumber the frames, but not their depth from the outermost.
                let before = session.actors().into_iter().find(|actor| actor.name == now.name)?;
                let frame = before.frames.len().checked_sub(now.frames.len() - scope.frame)?;
                let same_call = before.frames[frame].function == now.frames[scope.frame].function;
                same_call.then(|| session.variables(&now.name, frame))
            });
            session.seek(position);
        }
    }
}
