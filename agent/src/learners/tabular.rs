//! Q-learning (Watkins and Dayan 1992), and Multi Q-learning (Duryea et al. 2016), of which it is the case with one
//! table.

use anyhow::{Result, bail, ensure};
use finwake_bridge::Spaces;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{LearnerKind, Takes, heads};
use crate::distribution::{Combinations, argmax};
use crate::experience::Step;
use crate::learner::{Blueprint, Context, Learner};
use crate::network::{View, download};
use crate::policy::Decision;
use crate::settings::{SettingError, Settings};

pub const Q: LearnerKind =
    LearnerKind { name: "q", takes: Takes::Discrete, defaults: &[DEFAULTS], has_critic: false, build };

pub const MULTI_Q: LearnerKind = LearnerKind { name: "multi-q", defaults: &[DEFAULTS, "n_tables = 4"], ..Q };

const DEFAULTS: &str = "
total_timesteps = 20_000
gamma = 0.99
learning_rate = 0.1
anneal_learning_rate = false
exploration_initial_eps = 1.0
exploration_final_eps = 0.05
exploration_fraction = 0.5
bins = 10
ranges = []
initial_value = 0.0
";

const MOST_VALUES: usize = 200_000_000;

/// Divides observations into the rows of a table, with the last observation running fastest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid(Vec<Bins>);

/// Equal bins from `low` to `high`. The outer ones also take whatever lies beyond.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bins {
    low: f32,
    high: f32,
    count: usize,
}

impl Grid {
    pub fn new(spaces: &Spaces, settings: &Settings) -> Result<Self, SettingError> {
        let width = spaces.observations.len();
        if !settings.ranges.is_empty() && settings.ranges.len() != width {
            return Err(SettingError::new("ranges", format!("give one [low, high] for each of {width} observations")));
        }
        let bins = spaces.observations.iter().enumerate().map(|(index, quantity)| {
            match settings.ranges.get(index).copied().or(quantity.range) {
                Some([low, high]) if quantity.whole && low <= high => {
                    Ok(Bins { low: low - 0.5, high: high + 0.5, count: (high - low) as usize + 1 })
                }
                Some([low, high]) if low < high && (high - low).is_finite() => {
                    Ok(Bins { low, high, count: settings.bins })
                }
                _ => {
                    let message = format!(
                        "a table needs a range for `{}`; give one [low, high] for each of the {width} observations, \
                         or use the learner dqn",
                        quantity.name
                    );
                    Err(SettingError::new("ranges", message))
                }
            }
        });
        let grid = Self(bins.collect::<Result<_, _>>()?);
        let columns = Combinations::new(heads(&spaces.actions)).count() * settings.n_tables.max(1);
        if grid.rows().saturating_mul(columns) > MOST_VALUES {
            let message =
                format!("the tables would hold over {MOST_VALUES} values; use fewer bins, or the learner dqn");
            return Err(SettingError::new("bins", message));
        }
        Ok(grid)
    }

    pub fn width(&self) -> usize {
        self.0.len()
    }

    pub fn rows(&self) -> usize {
        self.0.iter().fold(1, |rows, bins| rows.saturating_mul(bins.count))
    }

    pub fn row(&self, observation: &[f32]) -> usize {
        self.0.iter().zip(observation).fold(0, |row, (&Bins { low, high, count }, value)| {
            row * count + (((value - low) / (high - low) * count as f32) as usize).min(count - 1)
        })
    }
}

struct Tabular {
    grid: Grid,
    combinations: Combinations,
    tables: Vec<Vec<f32>>,
}

fn build(blueprint: &mut Blueprint) -> Result<Box<dyn Learner>> {
    let settings = blueprint.settings;
    let grid = Grid::new(blueprint.spaces, settings)?;
    let combinations = Combinations::new(heads(&blueprint.spaces.actions));
    let table = match blueprint.start.map(|policy| &policy.decision) {
        None => vec![settings.initial_value as f32; grid.rows() * combinations.count()],
        Some(Decision::Table { grid: other, values }) if *other == grid => values.clone(),
        Some(_) => bail!("it is not a table with the same bins"),
    };
    Ok(Box::new(Tabular { grid, combinations, tables: vec![table; settings.n_tables.max(1)] }))
}

impl Tabular {
    fn span(&self, observation: &[f32]) -> std::ops::Range<usize> {
        let (row, count) = (self.grid.row(observation), self.combinations.count());
        row * count..(row + 1) * count
    }

    fn mean(&self, places: std::ops::Range<usize>) -> Vec<f32> {
        places
            .map(|place| self.tables.iter().map(|table| table[place]).sum::<f32>() / self.tables.len() as f32)
            .collect()
    }

    /// What the other tables think of the action that table `chosen` thinks best.
    fn next_value(&self, chosen: usize, observation: &[f32]) -> f32 {
        let span = self.span(observation);
        let best = span.start + argmax(&self.tables[chosen][span]);
        let own = self.tables[chosen][best];
        match self.tables.len() {
            1 => own,
            count => (self.tables.iter().map(|table| table[best]).sum::<f32>() - own) / (count - 1) as f32,
        }
    }
}

impl Learner for Tabular {
    fn act(&mut self, observations: &View, actions: &mut [f32], context: &mut Context) {
        let epsilon = context.epsilon();
        let actions = actions.chunks_mut(context.spaces.actions.width());
        for (observation, action) in download(observations).chunks(self.grid.width()).zip(actions) {
            let choice = if context.random.random_bool(epsilon) {
                context.random.random_range(0..self.combinations.count())
            } else {
                argmax(&self.mean(self.span(observation)))
            };
            self.combinations.write(choice, action);
        }
        context.diagnostics.insert("exploration_rate", epsilon as f32);
    }

    fn learn(&mut self, step: &Step, context: &mut Context) -> Result<()> {
        let (rate, gamma) = (context.learning_rate() as f32, context.settings.gamma as f32);
        let actions = step.actions.chunks(context.spaces.actions.width());
        for (world, (observation, action)) in step.observations.chunks(self.grid.width()).zip(actions).enumerate() {
            let (chosen, outcome) = (context.random.random_range(0..self.tables.len()), step.after.outcomes[world]);
            let next = if outcome.terminated() { 0.0 } else { self.next_value(chosen, step.after.observation(world)) };
            let place = self.span(observation).start + self.combinations.index(action);
            let value = &mut self.tables[chosen][place];
            *value += rate * (outcome.reward + gamma * next - *value);
        }
        Ok(())
    }

    fn decision(&self) -> Decision {
        Decision::Table { grid: self.grid.clone(), values: self.mean(0..self.tables[0].len()) }
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(&self.tables)?)
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        let tables: Vec<Vec<f32>> = postcard::from_bytes(state)?;
        ensure!(tables.iter().map(Vec::len).eq(self.tables.iter().map(Vec::len)), "its tables have other sizes");
        self.tables = tables;
        Ok(())
    }
}
