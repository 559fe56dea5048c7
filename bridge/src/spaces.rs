//! What a task shows a learner, and what it lets the learner do.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spaces {
    pub observations: Vec<Quantity>,
    pub actions: Actions,
    pub mirror: Option<Mirror>,
}

/// One number of an observation or of a continuous action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantity {
    pub name: String,
    /// The least and the greatest value. A continuous action always has them.
    pub range: Option<[f32; 2]>,
    /// Whether it takes only whole values, so that a table gives each its own row.
    pub whole: bool,
}

impl Quantity {
    pub fn unbounded(name: impl Into<String>) -> Self {
        Self { name: name.into(), range: None, whole: false }
    }

    pub fn within(name: impl Into<String>, low: f32, high: f32) -> Self {
        Self { name: name.into(), range: Some([low, high]), whole: false }
    }

    /// One of `0..count`.
    pub fn index(name: impl Into<String>, count: usize) -> Self {
        Self { name: name.into(), range: Some([0.0, count as f32 - 1.0]), whole: true }
    }

    pub fn bounds(&self) -> [f32; 2] {
        self.range.unwrap_or([f32::NEG_INFINITY, f32::INFINITY])
    }
}

/// One choice among `0..choices`, which a batch holds as a whole `f32`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub name: String,
    pub choices: usize,
}

impl Head {
    pub fn new(name: impl Into<String>, choices: usize) -> Self {
        Self { name: name.into(), choices }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Actions {
    /// One choice from each head.
    Discrete(Vec<Head>),
    Continuous(Vec<Quantity>),
}

impl Actions {
    /// The numbers in one action.
    pub fn width(&self) -> usize {
        match self {
            Self::Discrete(heads) => heads.len(),
            Self::Continuous(values) => values.len(),
        }
    }

    pub fn name(&self, index: usize) -> &str {
        match self {
            Self::Discrete(heads) => &heads[index].name,
            Self::Continuous(values) => &values[index].name,
        }
    }

    pub fn bounds(&self, index: usize) -> [f32; 2] {
        match self {
            Self::Discrete(heads) => [0.0, heads[index].choices as f32 - 1.0],
            Self::Continuous(values) => values[index].bounds(),
        }
    }

    /// Moves a continuous action into its range, and refuses one that is not a number or not a choice.
    pub fn admit(&self, action: &mut [f32]) -> Result<()> {
        for (index, value) in action.iter_mut().enumerate() {
            let (name, [low, high]) = (self.name(index), self.bounds(index));
            match self {
                Self::Discrete(_) => ensure!(
                    value.fract() == 0.0 && (low..=high).contains(value),
                    "the action `{name}` is {value}, but must be a whole number from 0 to {high}"
                ),
                Self::Continuous(_) => {
                    ensure!(!value.is_nan(), "the action `{name}` is NaN, but must be a number from {low} to {high}");
                    *value = value.clamp(low, high);
                }
            }
        }
        Ok(())
    }
}

/// A left-right symmetry of the task: the mirror image of any step is as likely, and earns the same reward.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mirror {
    /// Which observations change sign.
    pub observations: Vec<bool>,
    /// Which actions run from the other end of their range or list of choices.
    pub actions: Vec<bool>,
}
