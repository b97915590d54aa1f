//! Exhaustive breadth-first search over anything that can list its actions and apply one.
//!
//! A state is judged when it is first reached, so a counterexample is a shortest one, and among
//! those the one that prefers earlier actions. Only the frontier holds whole states; the rest
//! survive as a fingerprint and their edges.

mod graph;
mod scales;
#[cfg(test)]
mod tests;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasherDefault, Hash, Hasher};

use graph::Graph;
pub(crate) use scales::MOST_BYTES;
use scales::Scales;

/// What the search needs to know about a system.
pub(crate) trait Model: Clone {
    type Action: Clone;

    /// What can happen next. States with equal fingerprints list their actions in the same order.
    fn actions(&self) -> Vec<Self::Action>;

    /// Takes an action and returns the work it cost, in the unit of [`Search::run`]'s budget.
    fn apply(&mut self, action: &Self::Action) -> u64;

    fn standing(&self) -> Standing;

    /// Equal for two states exactly when their futures are the same.
    fn fingerprint(&self) -> u128;

    /// Roughly the bytes that it holds and does not share with `other`.
    fn bytes_apart_from(&self, _other: &Self) -> u64 {
        size_of::<Self>() as u64
    }
}

/// Whether a run goes on. The search looks no further than a state that is not running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Running,
    Finished,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Conclusion<A> {
    /// No state fails, and every state can still finish.
    Verified,
    Failed(Vec<A>),
    /// The path leads to a running state with no action.
    Deadlock(Vec<A>),
    /// `path` leads into states with no way out, and `cycle` goes round them once.
    Livelock {
        path: Vec<A>,
        cycle: Vec<A>,
    },
    /// The state limit was reached with nothing wrong found.
    OutOfStates,
    /// The same for [`MOST_BYTES`].
    OutOfMemory,
}

/// A search that can be run in slices. States are numbered in the order they are found.
pub(crate) struct Search<M: Model> {
    initial: M,
    max_states: u32,
    numbers: HashMap<Key, u32, BuildHasherDefault<LowBits>>,
    /// From where each state after the initial one was first reached.
    parents: Vec<u32>,
    graph: Graph,
    frontier: VecDeque<Unexplored<M>>,
    scales: Scales,
    work: u64,
    conclusion: Option<Conclusion<M::Action>>,
}

/// A state with the actions not yet tried from it.
struct Unexplored<M: Model> {
    number: u32,
    state: M,
    actions: std::vec::IntoIter<M::Action>,
}

impl<M: Model> Search<M> {
    /// Prepares to visit at most `max_states` states, the initial one among them.
    pub(crate) fn new(initial: M, max_states: u32) -> Self {
        let mut search = Search {
            initial: initial.clone(),
            max_states,
            numbers: HashMap::default(),
            parents: Vec::new(),
            graph: Graph::default(),
            frontier: VecDeque::new(),
            scales: Scales::default(),
            work: 0,
            conclusion: None,
        };
        search.conclusion = search.judge(0, initial);
        search
    }

    /// The number of distinct states found so far.
    pub(crate) fn states(&self) -> u32 {
        self.parents.len() as u32 + 1
    }

    /// The work spent so far, with at least 1 for each action.
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// Searches until `budget` is spent, trying at least one action. `None` means call again.
    pub(crate) fn run(&mut self, budget: u64) -> Option<Conclusion<M::Action>> {
        let stop_at = self.work.saturating_add(budget);
        while self.conclusion.is_none() {
            let Some((from, mut state, action)) = self.next_move() else {
                self.conclusion = Some(self.livelock().unwrap_or(Conclusion::Verified));
                break;
            };
            self.work = self.work.saturating_add(state.apply(&action).max(1));
            self.conclusion = self.arrive(from, state);
            if self.work >= stop_at {
                break;
            }
        }
        self.conclusion.clone()
    }

    fn next_move(&mut self) -> Option<(u32, M, M::Action)> {
        let front = self.frontier.front_mut()?;
        let (number, action) = (front.number, front.actions.next()?);
        // The last action takes the state itself, so that what it alone holds is not copied on write.
        let state = match front.actions.len() {
            0 => self.frontier.pop_front()?.state,
            _ => front.state.clone(),
        };
        Some((number, state, action))
    }

    fn arrive(&mut self, from: u32, state: M) -> Option<Conclusion<M::Action>> {
        let number = self.states();
        // Many cases are over in one move, and have no two states to tell apart.
        let is_only_move = number == 1 && self.frontier.is_empty() && number < self.max_states;
        let is_sure_to_be_new = match state.standing() {
            // A failure counts even if the model leaves it out of the fingerprint.
            Standing::Failed => true,
            Standing::Finished => is_only_move,
            Standing::Running => false,
        };
        if !is_sure_to_be_new {
            if self.numbers.is_empty() {
                self.numbers.insert(Key::of(&self.initial), 0);
            }
            match self.numbers.entry(Key::of(&state)) {
                Entry::Occupied(known) => {
                    self.graph.add_edge(from, *known.get());
                    return None;
                }
                Entry::Vacant(_) if number >= self.max_states || self.scales.are_overloaded(number) => {
                    self.graph.forget_edges_of(from);
                    let stop = if number < self.max_states {
                        Conclusion::OutOfMemory
                    } else {
                        Conclusion::OutOfStates
                    };
                    return Some(self.livelock().unwrap_or(stop));
                }
                Entry::Vacant(unknown) => unknown.insert(number),
            };
        }
        self.graph.add_edge(from, number);
        self.parents.push(from);
        self.judge(number, state)
    }

    /// Concludes from a new state, or queues it if it has somewhere to go.
    fn judge(&mut self, number: u32, state: M) -> Option<Conclusion<M::Action>> {
        match state.standing() {
            Standing::Failed => Some(Conclusion::Failed(self.path_to(number).0)),
            Standing::Finished => None,
            Standing::Running => {
                let actions = state.actions();
                if actions.is_empty() {
                    return Some(Conclusion::Deadlock(self.path_to(number).0));
                }
                if let (Some(oldest), Some(newest)) = (self.frontier.front(), self.frontier.back()) {
                    self.scales.add(number, oldest.number, || state.bytes_apart_from(&newest.state));
                }
                self.frontier.push_back(Unexplored { number, state, actions: actions.into_iter() });
                None
            }
        }
    }

    /// The first way by which a state was reached, and the state itself.
    fn path_to(&self, mut number: u32) -> (Vec<M::Action>, M) {
        let mut choices = Vec::new();
        while number != 0 {
            let parent = self.parents[number as usize - 1];
            choices.extend(self.graph.choice(parent, number));
            number = parent;
        }
        choices.reverse();
        let mut state = self.initial.clone();
        (replay(&mut state, choices), state)
    }

    fn livelock(&self) -> Option<Conclusion<M::Action>> {
        let entrance = self.graph.first_trapped_state(self.states())?;
        let (path, mut state) = self.path_to(entrance);
        Some(Conclusion::Livelock { path, cycle: replay(&mut state, self.graph.shortest_cycle(entrance)) })
    }
}

/// Edges do not keep their actions, so a replay names them.
fn replay<M: Model>(state: &mut M, choices: Vec<usize>) -> Vec<M::Action> {
    let take = |choice| {
        let action = state.actions().into_iter().nth(choice)?;
        state.apply(&action);
        Some(action)
    };
    choices.into_iter().map_while(take).collect()
}

/// A fingerprint in a form that needs no padding beside a state's number.
#[derive(PartialEq, Eq)]
struct Key([u32; 4]);

impl Key {
    fn of(state: &impl Model) -> Key {
        let fingerprint = state.fingerprint();
        Key([0, 32, 64, 96].map(|shift| (fingerprint >> shift) as u32))
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.0[1]) << 32 | u64::from(self.0[0]));
    }
}

/// Fingerprints are already mixed, so the table uses their bits as they are.
#[derive(Default)]
struct LowBits(u64);

impl Hasher for LowBits {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |bits, &byte| bits.rotate_left(8) ^ u64::from(byte));
    }

    fn write_u64(&mut self, bits: u64) {
        self.0 = bits;
    }
}
