//! The one conversion between a case's units and the lattice's, in which the cell, the step and the fluid's
//! density are all 1.

/// The lattice's speed of sound.
pub const SOUND_SPEED: f64 = 0.577_350_269_189_625_8;

/// One lattice unit of each quantity, in the case's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    pub length: f64,
    pub time: f64,
    pub density: f64,
}

impl Units {
    pub fn speed(&self) -> f64 {
        self.length / self.time
    }

    pub fn acceleration(&self) -> f64 {
        self.speed() / self.time
    }

    pub fn viscosity(&self) -> f64 {
        self.speed() * self.length
    }

    pub fn pressure(&self) -> f64 {
        self.density * self.speed().powi(2)
    }

    /// Per unit depth, as are those below.
    pub fn force(&self) -> f64 {
        self.pressure() * self.length
    }

    /// Also the unit of torque.
    pub fn energy(&self) -> f64 {
        self.force() * self.length
    }

    pub fn power(&self) -> f64 {
        self.force() * self.speed()
    }
}
