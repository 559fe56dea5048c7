//! What a task adds to a flow.

use finwake_bridge::{Account, Random, Scene};
use finwake_solver::{DVec2, Simulation};

/// Something in a task that the fluid does not feel, such as food or a path. It adds quantities for formulas to use.
pub trait Prop: Send + Sync {
    fn names(&self) -> Vec<String>;

    /// Its state at the start of an episode.
    fn start(&self, simulation: &Simulation, world: usize, random: &mut Random) -> Vec<f64>;

    /// Adds one value for each name. It is called at the start of an episode and after each action.
    fn measure(&self, simulation: &Simulation, world: usize, state: &mut [f64], values: &mut Vec<f64>);

    fn scene(&self, simulation: &Simulation, world: usize, state: &[f64]) -> Scene;

    fn account(&self, _state: &[f64]) -> Account {
        Account::default()
    }

    /// What of it is recorded beside the bodies.
    fn marks(&self, _simulation: &Simulation, _world: usize, _state: &[f64]) -> Vec<Mark> {
        Vec::new()
    }
}

pub struct Mark {
    pub name: &'static str,
    pub position: DVec2,
    pub velocity: DVec2,
    pub radius: f64,
}

impl Mark {
    /// The disc that stands for it in a picture.
    pub fn outline(&self) -> Vec<DVec2> {
        let point = |index| DVec2::from_angle(f64::from(index) / 24.0 * std::f64::consts::TAU);
        (0..24).map(|index| self.position + self.radius * point(index)).collect()
    }
}
