//! The edges between numbered states, and the hunt for states that can never be left.

use std::collections::{BTreeMap, VecDeque};

/// Each state's successors, in the order of its actions. A state with none is a way out: it is
/// finished, or it has not been explored.
#[derive(Default)]
pub(super) struct Graph {
    /// Where each state's successors start in `targets`.
    starts: Vec<usize>,
    targets: Vec<u32>,
    /// Every cycle has an edge that does not lead to a higher number.
    has_back_edge: bool,
}

/// What Tarjan's algorithm knows about a state.
#[derive(Clone, Copy, Default)]
struct Mark {
    /// The order of the visit, from 1; 0 before it.
    order: u32,
    low: u32,
    in_closed_component: bool,
    /// It is a way out, or has an edge to another component.
    leaks: bool,
}

impl Graph {
    /// States must be given their edges in rising order.
    pub(super) fn add_edge(&mut self, from: u32, to: u32) {
        self.starts.resize(from as usize + 1, self.targets.len());
        self.targets.push(to);
        self.has_back_edge |= to <= from;
    }

    /// Makes the state that was being explored count as unexplored.
    pub(super) fn forget_edges_of(&mut self, state: u32) {
        if let Some(&start) = self.starts.get(state as usize) {
            self.targets.truncate(start);
        }
    }

    fn successors(&self, state: u32) -> &[u32] {
        let start_of = |state: usize| self.starts.get(state).copied().unwrap_or(self.targets.len());
        &self.targets[start_of(state as usize)..start_of(state as usize + 1)]
    }

    /// The first of the actions of `from` that leads to `to`.
    pub(super) fn choice(&self, from: u32, to: u32) -> Option<usize> {
        self.successors(from).iter().position(|&next| next == to)
    }

    /// The lowest-numbered state in any strongly connected component with no way out.
    pub(super) fn first_trapped_state(&self, states: u32) -> Option<u32> {
        if !self.has_back_edge {
            return None;
        }
        let mut marks = vec![Mark::default(); states as usize];
        let mut open = Vec::new();
        let mut walk = vec![(0u32, 0usize)];
        let mut visits = 0;
        let mut first: Option<u32> = None;
        while let Some((state, edge)) = walk.last_mut() {
            let (state, here) = (*state, *state as usize);
            let successors = self.successors(state);
            if marks[here].order == 0 {
                visits += 1;
                marks[here] =
                    Mark { order: visits, low: visits, leaks: successors.is_empty(), ..Mark::default() };
                open.push(state);
            }
            if let Some(&next) = successors.get(*edge) {
                let target = marks[next as usize];
                if target.order == 0 {
                    // This edge is looked at again once the walk comes back.
                    walk.push((next, 0));
                    continue;
                }
                *edge += 1;
                if target.in_closed_component {
                    marks[here].leaks = true;
                } else {
                    marks[here].low = marks[here].low.min(target.low);
                }
                continue;
            }
            walk.pop();
            if marks[here].low == marks[here].order {
                let trapped = close_component(state, &mut open, &mut marks);
                first = first.into_iter().chain(trapped).min();
            }
        }
        first
    }

    /// Which action to take at each step of a shortest trip from `start` back to it.
    pub(super) fn shortest_cycle(&self, start: u32) -> Vec<usize> {
        let mut reached_by = BTreeMap::new();
        let mut queue = VecDeque::from([start]);
        while let Some(state) = queue.pop_front().filter(|_| !reached_by.contains_key(&start)) {
            for (choice, &next) in self.successors(state).iter().enumerate() {
                reached_by.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    (state, choice)
                });
            }
        }
        let mut choices = Vec::new();
        let mut state = start;
        while let Some(&(previous, choice)) = reached_by.get(&state) {
            choices.push(choice);
            if previous == start {
                break;
            }
            state = previous;
        }
        choices.reverse();
        choices
    }
}

/// Takes `root`'s component off `open`. Returns its lowest state if it has no way out.
fn close_component(root: u32, open: &mut Vec<u32>, marks: &mut [Mark]) -> Option<u32> {
    let (mut lowest, mut leaks) = (root, false);
    while let Some(member) = open.pop() {
        let mark = &mut marks[member as usize];
        mark.in_closed_component = true;
        leaks |= mark.leaks;
        lowest = lowest.min(member);
        if member == root {
            break;
        }
    }
    (!leaks).then_some(lowest)
}
