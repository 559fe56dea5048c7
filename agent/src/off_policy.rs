//! The collection loop and the replay memory of every learner that replays.

use anyhow::Result;
use finwake_bridge::{Actions, Mirror, Spaces};
use rand::RngExt;
use tch::Tensor;

use crate::distribution::draw_uniformly;
use crate::experience::{Experience, Step};
use crate::learner::{Blueprint, Context, Learner, restore_tensors, save_tensors};
use crate::network::View;
use crate::policy::Decision;

pub const DEFAULTS: &str = "
total_timesteps = 10_000
buffer_size = 1_000_000
learning_starts = 200
train_freq = 1
gradient_steps = -1
n_steps = 1
mirror = true
";

/// The part of such a learner that is its own.
pub trait Update {
    fn explore(&self, observations: &View, actions: &mut [f32], context: &mut Context);

    /// Makes update number `count`, from 1.
    fn update(&mut self, sample: &Sample, count: u64, context: &mut Context) -> Result<()>;

    /// Called after each step of `worlds` worlds, before any update.
    fn stepped(&mut self, _worlds: u64, _context: &Context) {}

    fn decision(&self) -> Decision;

    /// All that it has learned.
    fn state(&self) -> Vec<&Tensor>;
}

/// Transitions drawn from memory. The target of each is `reward + discount * value(next_input)`.
pub struct Sample {
    pub inputs: Tensor,
    pub actions: Vec<f32>,
    pub rewards: Vec<f32>,
    pub discounts: Vec<f32>,
    pub next_inputs: Tensor,
}

pub struct OffPolicy<U> {
    rule: U,
    memory: Experience,
    updates: u64,
    /// A policy that was adopted acts from the first step, where a new one waits for `learning_starts`.
    adopted: bool,
}

impl<U: Update + 'static> OffPolicy<U> {
    pub fn boxed(rule: U, blueprint: &Blueprint) -> Box<dyn Learner> {
        let steps = blueprint.settings.buffer_size.div_ceil(blueprint.worlds);
        let memory = Experience::new(blueprint.spaces, blueprint.worlds, steps);
        Box::new(Self { rule, memory, updates: 0, adopted: blueprint.start.is_some() })
    }
}

impl<U: Update> Learner for OffPolicy<U> {
    fn act(&mut self, observations: &View, actions: &mut [f32], context: &mut Context) {
        if context.steps < context.settings.learning_starts && !self.adopted {
            draw_uniformly(&context.spaces.actions, actions, context.random);
        } else {
            self.rule.explore(observations, actions, context);
        }
    }

    fn learn(&mut self, step: &Step, context: &mut Context) -> Result<()> {
        let (settings, worlds) = (context.settings, step.after.worlds() as u64);
        self.memory.push(step);
        self.rule.stepped(worlds, context);
        if context.steps > settings.learning_starts && (context.steps / worlds).is_multiple_of(settings.train_freq) {
            for _ in 0..u64::try_from(settings.gradient_steps).unwrap_or(settings.train_freq * worlds) {
                self.updates += 1;
                self.rule.update(&draw(&self.memory, context), self.updates, context)?;
            }
        }
        Ok(())
    }

    fn decision(&self) -> Decision {
        self.rule.decision()
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(&(save_tensors(self.rule.state()), &self.memory, self.updates, self.adopted))?)
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        let tensors: Vec<Vec<f32>>;
        (tensors, self.memory, self.updates, self.adopted) = postcard::from_bytes(state)?;
        restore_tensors(self.rule.state(), &tensors)
    }
}

fn draw(memory: &Experience, context: &mut Context) -> Sample {
    let (settings, spaces, width) = (context.settings, context.spaces, memory.observation_width);
    let (size, scale) = (settings.batch_size, context.normaliser.reward_scale());
    let mut observations = vec![0.0; 2 * size * width];
    let (now, next) = observations.split_at_mut(size * width);
    let (mut actions, mut rewards, mut discounts) = (Vec::new(), Vec::new(), Vec::new());
    for (now, next) in now.chunks_mut(width).zip(next.chunks_mut(width)) {
        let index = context.random.random_range(0..memory.count());
        let (reward, last, discount) = memory.look_ahead(index, settings.n_steps, settings.gamma as f32);
        now.copy_from_slice(&memory.observations[index * width..][..width]);
        next.copy_from_slice(&memory.next_observations[last * width..][..width]);
        let start = actions.len();
        actions.extend_from_slice(memory.action(index));
        rewards.push(reward * scale);
        discounts.push(discount);
        if let Some(mirror) = spaces.mirror.as_ref().filter(|_| settings.mirror && context.random.random()) {
            reflect(spaces, mirror, [now, next], &mut actions[start..]);
        }
    }
    let inputs = context.inputs(&View::new(&observations, width));
    let [inputs, next_inputs] = [0, size].map(|start| inputs.narrow(0, start as i64, size as i64));
    Sample { inputs, actions, rewards, discounts, next_inputs }
}

fn reflect(spaces: &Spaces, mirror: &Mirror, observations: [&mut [f32]; 2], action: &mut [f32]) {
    for observation in observations {
        observation.iter_mut().zip(&mirror.observations).filter(|(_, odd)| **odd).for_each(|(x, _)| *x = -*x);
    }
    for (index, value) in action.iter_mut().enumerate().filter(|(index, _)| mirror.actions[*index]) {
        *value = match &spaces.actions {
            Actions::Discrete(heads) => (heads[index].choices - 1) as f32 - *value,
            Actions::Continuous(_) => -*value,
        };
    }
}
