use std::rc::Rc;

use super::{Conclusion, Model, Search, Standing};
use crate::fingerprint;

fn conclude<M: Model>(model: M, max_states: u32) -> (Conclusion<M::Action>, u32) {
    let mut search = Search::new(model, max_states);
    let conclusion = search.run(u64::MAX).expect("the budget is endless");
    (conclusion, search.states())
}

/// Threads that each count to `steps` and share nothing.
#[derive(Clone, Hash)]
struct Counters {
    counts: Vec<u32>,
    steps: u32,
}

impl Model for Counters {
    type Action = usize;

    fn actions(&self) -> Vec<usize> {
        (0..self.counts.len()).filter(|&thread| self.counts[thread] < self.steps).collect()
    }

    fn apply(&mut self, &thread: &usize) -> u64 {
        self.counts[thread] += 1;
        10
    }

    fn standing(&self) -> Standing {
        if self.actions().is_empty() { Standing::Finished } else { Standing::Running }
    }

    fn fingerprint(&self) -> u128 {
        fingerprint::of(self)
    }
}

/// Two threads that each load a shared number and store it plus one.
#[derive(Clone, Default, Hash)]
struct LostUpdate {
    shared: u8,
    loaded: [u8; 2],
    steps: [u8; 2],
}

impl Model for LostUpdate {
    type Action = usize;

    fn actions(&self) -> Vec<usize> {
        (0..2).filter(|&thread| self.steps[thread] < 2).collect()
    }

    fn apply(&mut self, &thread: &usize) -> u64 {
        match self.steps[thread] {
            0 => self.loaded[thread] = self.shared,
            _ => self.shared = self.loaded[thread] + 1,
        }
        self.steps[thread] += 1;
        1
    }

    fn standing(&self) -> Standing {
        match (self.steps, self.shared) {
            ([2, 2], 2) => Standing::Finished,
            ([2, 2], _) => Standing::Failed,
            _ => Standing::Running,
        }
    }

    fn fingerprint(&self) -> u128 {
        fingerprint::of(self)
    }
}

const FINISHED: usize = 1_000_000;
const FAILED: usize = 1_000_001;

/// A graph given as lists of successors. An action is the state it leads to.
#[derive(Clone)]
struct Maze {
    edges: Rc<Vec<Vec<usize>>>,
    at: usize,
}

fn maze(edges: &[&[usize]]) -> Maze {
    Maze { edges: Rc::new(edges.iter().map(|targets| targets.to_vec()).collect()), at: 0 }
}

impl Model for Maze {
    type Action = usize;

    fn actions(&self) -> Vec<usize> {
        self.edges[self.at].clone()
    }

    fn apply(&mut self, &to: &usize) -> u64 {
        self.at = to;
        0
    }

    fn standing(&self) -> Standing {
        match self.at {
            FINISHED => Standing::Finished,
            FAILED => Standing::Failed,
            _ => Standing::Running,
        }
    }

    fn fingerprint(&self) -> u128 {
        fingerprint::of(&self.at)
    }
}

#[test]
fn independent_threads_multiply_their_states() {
    for (threads, steps, states) in [(1, 0, 1), (1, 1, 2), (2, 3, 16), (4, 9, 10_000)] {
        let model = Counters { counts: vec![0; threads], steps };
        assert_eq!(conclude(model, u32::MAX), (Conclusion::Verified, states));
    }
}

#[test]
fn the_state_limit_is_exact() {
    let model = Counters { counts: vec![0; 2], steps: 3 };
    assert_eq!(conclude(model.clone(), 16), (Conclusion::Verified, 16));
    assert_eq!(conclude(model, 15), (Conclusion::OutOfStates, 15));
}

#[test]
fn slices_respect_the_budget_and_change_nothing() {
    let mut search = Search::new(Counters { counts: vec![0; 2], steps: 3 }, u32::MAX);
    let mut slices = 0;
    while search.run(20).is_none() {
        slices += 1;
    }
    assert_eq!(slices, 12, "24 edges at two a slice");
    assert_eq!(search.work(), 240);
    assert_eq!((search.run(0), search.states()), (Some(Conclusion::Verified), 16));
}

#[test]
fn free_actions_still_use_up_the_budget() {
    assert_eq!(Search::new(maze(&[&[1], &[2], &[FINISHED]]), 10).run(2), None);
}

#[test]
fn ties_go_to_the_earlier_action() {
    assert_eq!(conclude(LostUpdate::default(), 100).0, Conclusion::Failed(vec![0, 1, 0, 1]));
}

#[test]
fn the_nearest_problem_wins_whatever_its_kind() {
    assert_eq!(conclude(maze(&[&[1, 2], &[FAILED], &[]]), 10).0, Conclusion::Deadlock(vec![2]));
    assert_eq!(conclude(maze(&[&[1, FAILED], &[2], &[]]), 10).0, Conclusion::Failed(vec![FAILED]));
}

#[test]
fn the_initial_state_is_judged() {
    assert_eq!(conclude(maze(&[&[]]), 10), (Conclusion::Deadlock(vec![]), 1));
    assert_eq!(conclude(Maze { at: FAILED, ..maze(&[]) }, 10), (Conclusion::Failed(vec![]), 1));
    assert_eq!(conclude(maze(&[&[0]]), 10).0, Conclusion::Livelock { path: vec![], cycle: vec![0] });
}

#[test]
fn a_loop_with_an_exit_is_no_livelock() {
    assert_eq!(conclude(maze(&[&[0, 1], &[0, 2], &[1, FINISHED]]), 10), (Conclusion::Verified, 4));
}

#[test]
fn a_livelock_is_shown_where_it_can_no_longer_be_left() {
    let model = maze(&[&[FINISHED, 1], &[1, 2], &[3, 4], &[4], &[2]]);
    assert_eq!(conclude(model, 10).0, Conclusion::Livelock { path: vec![1, 2], cycle: vec![4, 2] });
}

#[test]
fn only_a_fully_explored_loop_counts_at_the_state_limit() {
    let closed = maze(&[&[1, 2], &[1], &[3], &[FINISHED]]);
    assert_eq!(conclude(closed, 3).0, Conclusion::Livelock { path: vec![1], cycle: vec![1] });
    assert_eq!(conclude(maze(&[&[1], &[1, 2], &[FINISHED]]), 2).0, Conclusion::OutOfStates);
}

#[test]
fn a_long_ring_needs_no_deep_recursion() {
    let length = 200_000;
    let ring = Maze { edges: Rc::new((1..=length).map(|next| vec![next % length]).collect()), at: 0 };
    let Conclusion::Livelock { path, cycle } = conclude(ring, u32::MAX).0 else { panic!("no livelock") };
    assert_eq!((path.len(), cycle.len()), (0, length));
}

fn reachable(maze: &Maze, from: usize) -> Vec<usize> {
    let mut found = vec![from];
    let mut next = 0;
    while let Some(&state) = found.get(next) {
        for &target in maze.edges.get(state).into_iter().flatten() {
            if !found.contains(&target) {
                found.push(target);
            }
        }
        next += 1;
    }
    found
}

#[test]
fn livelocks_agree_with_plain_reachability_on_random_graphs() {
    let mut livelocks = 0;
    for seed in 0..2000u32 {
        let random = |state: usize, draw: usize| fingerprint::of(&(seed, state, draw)) as u16 as usize;
        let target = |roll: usize| if roll % 9 == 8 { FINISHED } else { roll % 9 };
        let successors = |state| (0..=random(state, 9) % 3).map(|draw| target(random(state, draw))).collect();
        let model = Maze { edges: Rc::new((0..8).map(successors).collect()), at: 0 };
        let states = reachable(&model, 0);
        let can_finish = |&state: &usize| reachable(&model, state).contains(&FINISHED);
        match conclude(model.clone(), 100) {
            (Conclusion::Verified, count) => {
                assert!(states.iter().all(can_finish), "seed {seed}");
                assert_eq!(count as usize, states.len(), "seed {seed}");
            }
            (Conclusion::Livelock { path, cycle }, _) => {
                let entrance = path.last().unwrap_or(&0);
                assert!(!can_finish(entrance), "seed {seed}");
                assert_eq!(cycle.last(), Some(entrance), "seed {seed}");
                livelocks += 1;
            }
            other => panic!("seed {seed}: {other:?}"),
        }
    }
    assert!((200..1800).contains(&livelocks), "the graphs should give both answers");
}

/// Counters whose every state weighs so many bytes.
#[derive(Clone)]
struct Heavy(Counters, u64);

impl Model for Heavy {
    type Action = <Counters as Model>::Action;

    fn actions(&self) -> Vec<Self::Action> {
        self.0.actions()
    }

    fn apply(&mut self, action: &Self::Action) -> u64 {
        self.0.apply(action)
    }

    fn standing(&self) -> Standing {
        self.0.standing()
    }

    fn fingerprint(&self) -> u128 {
        self.0.fingerprint()
    }

    fn bytes_apart_from(&self, _: &Self) -> u64 {
        self.1
    }
}

#[test]
fn only_the_frontier_counts_against_the_limit_on_memory() {
    // Of 1,000 states, the frontier holds about 80 at most.
    let model = |share: u64| Heavy(Counters { counts: vec![0; 3], steps: 9 }, super::MOST_BYTES / share);
    assert_eq!(conclude(model(100), u32::MAX), (Conclusion::Verified, 1_000));
    assert_eq!(conclude(model(60), u32::MAX).0, Conclusion::OutOfMemory);
}
