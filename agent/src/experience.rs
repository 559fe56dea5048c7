//! The store of transitions behind both replay memories and rollouts.

use finwake_bridge::{Batch, Outcome, Spaces};
use serde::{Deserialize, Serialize};

/// Transitions in order of time, then of world. When it is full, the oldest give way.
#[derive(Serialize, Deserialize)]
pub struct Experience {
    pub observations: Vec<f32>,
    pub actions: Vec<f32>,
    pub next_observations: Vec<f32>,
    pub outcomes: Vec<Outcome>,
    pub observation_width: usize,
    pub action_width: usize,
    worlds: usize,
    capacity: usize,
    /// Where the next transition goes.
    head: usize,
}

/// One step of every world.
pub struct Step<'a> {
    pub observations: &'a [f32],
    /// As the learner chose them: a continuous action has the range ±1, and may lie beyond it.
    pub actions: &'a [f32],
    /// The observations and outcomes that followed, before any reset.
    pub after: &'a Batch,
}

impl Experience {
    /// With room for `steps` steps of every world.
    pub fn new(spaces: &Spaces, worlds: usize, steps: usize) -> Self {
        Self {
            observations: Vec::new(),
            actions: Vec::new(),
            next_observations: Vec::new(),
            outcomes: Vec::new(),
            observation_width: spaces.observations.len(),
            action_width: spaces.actions.width(),
            worlds,
            capacity: steps * worlds,
            head: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.outcomes.len()
    }

    /// Whether the latest step filled the last place, so that the store runs from oldest to newest.
    pub fn has_come_round(&self) -> bool {
        self.head == 0
    }

    pub fn push(&mut self, step: &Step) {
        fn put<T: Copy>(store: &mut Vec<T>, start: usize, values: &[T]) {
            if start == store.len() {
                store.extend_from_slice(values);
            } else {
                store[start..start + values.len()].copy_from_slice(values);
            }
        }
        put(&mut self.observations, self.head * self.observation_width, step.observations);
        put(&mut self.actions, self.head * self.action_width, step.actions);
        put(&mut self.next_observations, self.head * self.observation_width, &step.after.observations);
        put(&mut self.outcomes, self.head, &step.after.outcomes);
        self.head = (self.head + self.worlds) % self.capacity;
    }

    pub fn action(&self, index: usize) -> &[f32] {
        &self.actions[index * self.action_width..][..self.action_width]
    }

    /// The transition that followed in the same episode, if it is known.
    fn successor(&self, index: usize) -> Option<usize> {
        let next = (index + self.worlds) % self.capacity;
        (self.outcomes[index].end.is_none() && next - next % self.worlds != self.head).then_some(next)
    }

    /// Follows an episode for up to `steps` transitions. Gives their discounted reward, the last of them, and the
    /// weight of the value after it, which only a real end makes zero.
    pub fn look_ahead(&self, index: usize, steps: usize, gamma: f32) -> (f32, usize, f32) {
        let (mut reward, mut last, mut discount) = (0.0, index, 1.0);
        for index in std::iter::successors(Some(index), |&index| self.successor(index)).take(steps) {
            reward += discount * self.outcomes[index].reward;
            discount *= gamma;
            last = index;
        }
        (reward, last, if self.outcomes[last].terminated() { 0.0 } else { discount })
    }

    /// Generalised advantage estimates (Schulman et al. 2016) of a store that has just come round.
    pub fn advantages(&self, [values, next_values]: [&[f32]; 2], scale: f32, gamma: f32, lambda: f32) -> Vec<f32> {
        let mut advantages = vec![0.0; self.count()];
        for index in (0..self.count()).rev() {
            let (reward, _, discount) = self.look_ahead(index, 1, gamma);
            let later = self.successor(index).map_or(0.0, |next| advantages[next]);
            advantages[index] = scale * reward + discount * next_values[index] - values[index] + gamma * lambda * later;
        }
        advantages
    }
}

#[cfg(test)]
mod tests {
    use finwake_bridge::{Actions, End, Head, Quantity};

    use super::*;

    /// Two worlds, of which the second earns nothing and never ends.
    fn filled(room: usize, steps: &[(f32, Option<End>)]) -> Experience {
        let actions = Actions::Discrete(vec![Head::new("a", 2)]);
        let spaces = Spaces { observations: vec![Quantity::unbounded("x")], actions, mirror: None };
        let mut experience = Experience::new(&spaces, 2, room);
        for &(reward, end) in steps {
            let outcomes = [Outcome { reward, end, success: false }, Outcome::default()].into();
            let after = Batch { observations: [0.0; 2].into(), actions: [0.0; 2].into(), outcomes };
            experience.push(&Step { observations: &[0.0; 2], actions: &[0.0; 2], after: &after });
        }
        experience
    }

    #[test]
    fn advantages_match_a_calculation_by_hand() {
        let steps = [(1.0, None), (2.0, Some(End::Terminated)), (3.0, None), (4.0, Some(End::Truncated)), (5.0, None)];
        let values = [1.0, 0.0, 4.0, 0.0, 2.0, 0.0, 6.0, 0.0, 3.0, 0.0];
        let next_values = [4.0, 0.0, 100.0, 0.0, 6.0, 0.0, 10.0, 0.0, 8.0, 0.0];
        // With γ = λ = 1/2 the errors are 1 + 2 − 1, 2 − 4, 3 + 3 − 2, 4 + 5 − 6 and 5 + 4 − 3.
        let expected = [2.0 - 2.0 / 4.0, 0.0, -2.0, 0.0, 4.0 + 3.0 / 4.0, 0.0, 3.0, 0.0, 6.0, 0.0];
        assert_eq!(filled(5, &steps).advantages([&values, &next_values], 1.0, 0.5, 0.5), expected);
    }

    #[test]
    fn several_step_returns_stop_at_an_end_and_at_the_newest_step() {
        let steps = [(9.0, None), (1.0, None), (2.0, Some(End::Terminated)), (4.0, None), (8.0, None)];
        let experience = filled(4, &steps);
        assert_eq!(experience.look_ahead(2, 3, 0.5), (2.0, 4, 0.0));
        assert_eq!(experience.look_ahead(6, 3, 0.5), (8.0, 0, 0.25));
        let cut = filled(4, &[(1.0, Some(End::Truncated)), (2.0, None)]);
        assert_eq!(cut.look_ahead(0, 3, 0.5), (1.0, 0, 0.5));
    }
}
