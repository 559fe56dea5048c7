//! Timing whole steps, as a task takes them: keyframes, sides, bodies, fluid and read-back.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use finwake_input::BadInput;
use finwake_runner::{Stop, memory};
use finwake_solver::{Case, Device, Simulation};
use serde::Serialize;

/// Bursts are whole multiples of the steps that the CPU takes in one trip through memory.
const FEWEST_STEPS: u64 = 16;
/// The peers are timed in bursts of this length too.
const BURST: Duration = Duration::from_millis(10);
/// A GPU gets through that in a few steps, and a task's action has hundreds.
const GPU_BURST: Duration = Duration::from_millis(100);

/// Steps copies of a case for as long as it is asked to, starting them again when they reach the case's end.
pub struct Stepper<'a> {
    case: &'a Case,
    simulation: Simulation,
}

/// Rates are in million cell updates a second.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Timing {
    /// The mean.
    pub mlups: f64,
    pub median_mlups: f64,
    pub best_mlups: f64,
    pub cells: [usize; 2],
    pub worlds: usize,
    /// Of each world.
    pub steps: u64,
    pub seconds: f64,
}

impl<'a> Stepper<'a> {
    pub fn new(case: &'a Case, worlds: usize, device: &Device) -> Result<Self, BadInput> {
        let [nx, ny] = (case.domain.size / case.domain.cell).round().to_array();
        if device.kernels().is_empty() {
            let fits = memory::require(memory::BYTES_A_CELL * nx * ny * worlds as f64);
            fits.map_err(|shortage| BadInput(format!("this {shortage}; use a smaller --cells or --envs")))?;
        }
        let simulation = Simulation::new(case, worlds, device).map_err(|error| BadInput(error.to_string()))?;
        Ok(Self { case, simulation })
    }

    /// The cell updates in one step of all worlds.
    fn cells(&self) -> u64 {
        (self.simulation.worlds() * self.simulation.scales().cells.iter().product::<usize>()) as u64
    }

    /// The time that `steps` steps take. Restarts do not count.
    pub fn time(&mut self, mut steps: u64) -> Result<Duration> {
        let (worlds, end) = (self.simulation.worlds(), self.simulation.scales().steps);
        let mut time = Duration::ZERO;
        while steps > 0 {
            if self.simulation.steps(0) == end {
                (0..worlds).try_for_each(|world| self.simulation.reset(world, self.case))?;
            }
            let counts = vec![steps.min(end - self.simulation.steps(0)); worlds];
            let started = Instant::now();
            self.simulation.advance(&counts)?;
            time += started.elapsed();
            steps -= counts[0];
            if let Some(failure) = self.simulation.failure(0) {
                bail!(failure);
            }
        }
        Ok(time)
    }

    /// Warms up, and then times bursts for `duration` or until asked to stop.
    pub fn measure(&mut self, device: &Device, duration: Duration, stop: &Stop) -> Result<Timing> {
        let shortest = if device.is_hardware_gpu() { GPU_BURST } else { BURST };
        self.time(FEWEST_STEPS)?;
        let mut steps = FEWEST_STEPS;
        let mut bursts = vec![self.time(steps)?];
        while bursts[0] < shortest {
            steps *= 2;
            bursts[0] = self.time(steps)?;
        }
        let mut total = bursts[0];
        while total < duration && !stop.requested() {
            let burst = self.time(steps)?;
            bursts.push(burst);
            total += burst;
        }
        bursts.sort();
        let mlups = |burst: Duration| (self.cells() * steps) as f64 / burst.as_secs_f64() / 1e6;
        Ok(Timing {
            mlups: mlups(total / bursts.len() as u32),
            median_mlups: mlups(bursts[bursts.len() / 2]),
            best_mlups: mlups(bursts[0]),
            cells: self.simulation.scales().cells,
            worlds: self.simulation.worlds(),
            steps: steps * bursts.len() as u64,
            seconds: total.as_secs_f64(),
        })
    }
}

#[cfg(test)]
mod tests {
    use finwake_runner::Job;
    use finwake_solver::DeviceChoice;

    use super::*;
    use crate::{Cells, workload};

    #[test]
    fn the_rate_counts_every_world_and_the_case_restarts_at_its_end() {
        let job = Job { overrides: vec!["time.end=50".into()], ..Job::default() };
        let case = workload(&job, "fluid", Some(Cells([40, 30]))).unwrap();
        let device = Device::open(DeviceChoice::Cpu).unwrap();
        let mut stepper = Stepper::new(&case, 3, &device).unwrap();
        stepper.time(120).unwrap();
        assert_eq!(stepper.simulation.steps(2), 20);
        let Timing { mlups, steps, seconds, .. } = stepper.measure(&device, 3 * BURST, &Stop::default()).unwrap();
        assert!((mlups * 1e6 * seconds / (3 * 40 * 30 * steps) as f64 - 1.0).abs() < 1e-3);
    }

    #[test]
    fn a_batch_too_large_for_memory_is_refused() {
        let case = workload(&Job::default(), "fluid", Some(Cells([60_000, 60_000]))).unwrap();
        let refusal = Stepper::new(&case, 60_000, &Device::open(DeviceChoice::Cpu).unwrap()).err().unwrap();
        assert!(refusal.0.contains("--cells"), "{refusal}");
    }
}
