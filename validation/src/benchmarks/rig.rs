//! Runs a benchmark's case, and keeps its bodies' history.

use anyhow::{Result, bail};
use finwake_runner::Stop;
use finwake_solver::{BodyReading, Case, Device, Simulation};

use super::curve::Curve;

pub struct Rig {
    pub device: Device,
    pub stop: Stop,
}

pub struct Run {
    pub simulation: Simulation,
    /// The time at the end of each interval, and every body's reading then.
    rows: Vec<(f64, Vec<BodyReading>)>,
}

impl Rig {
    /// Runs the text of a case file to its end, in about `intervals` equal parts.
    pub fn run(&self, case: &str, intervals: u64) -> Result<Run> {
        let case: Case = toml::from_str(case)?;
        let mut simulation = Simulation::new(&case, 1, &self.device)?;
        let (steps, mut rows) = (simulation.scales().steps, Vec::new());
        while simulation.steps(0) < steps {
            simulation.advance(&[steps.div_ceil(intervals).min(steps - simulation.steps(0))])?;
            if let Some(failure) = simulation.failure(0) {
                return Err(failure.into());
            }
            if self.stop.requested() {
                bail!("stopped");
            }
            rows.push((simulation.time(0), (0..case.bodies.len()).map(|body| simulation.body(0, body)).collect()));
        }
        Ok(Run { simulation, rows })
    }
}

impl Run {
    /// A function of all the bodies' readings, against time.
    pub fn curve(&self, value: impl Fn(&[BodyReading]) -> f64) -> Curve {
        Curve(self.rows.iter().map(|(time, bodies)| [*time, value(bodies)]).collect())
    }

    /// The first body's mean force along `axis` in each interval, over `scale`, against the interval's middle.
    pub fn force(&self, axis: usize, scale: f64) -> Curve {
        let starts = [0.0].into_iter().chain(self.rows.iter().map(|row| row.0));
        let point = |(start, (end, bodies)): (f64, &(f64, Vec<BodyReading>))| {
            [start.midpoint(*end), bodies[0].mean_load.force[axis] / scale]
        };
        Curve(starts.zip(&self.rows).map(point).collect())
    }
}
