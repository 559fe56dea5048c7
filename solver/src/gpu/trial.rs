//! A short timing that chooses the kernel for a case on the user's device.
//!
//! Drivers may round differently from one kernel to another, so a kernel is chosen only if it gives the plain one's
//! bytes. The choice then leaves no trace in any result.

use std::hash::{DefaultHasher, Hasher};
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};

use super::{Allowance, Gpu, Kernel};
use crate::Error;
use crate::backend::{Backend, BodyState, Memory, Order, Status};
use crate::lattice::CHECK_INTERVAL;
use crate::motion::Track;
use crate::scene::Scene;

/// A batch of this many cells fills a large GPU, and overflows its cache many times.
const MOST_CELLS: usize = 1 << 23;
const TIMED_STEPS: u32 = 2 * CHECK_INTERVAL;
/// The first advance compiles, and the best of the others counts.
const ADVANCES: u32 = 3;
/// The size of the disturbance in each population, which gives every bit of the result a chance to differ.
const NOISE: f32 = 1e-3;

struct Trial<'a> {
    gpu: Gpu,
    scene: &'a Scene,
    tracks: Vec<Track>,
    statuses: Vec<Status>,
}

/// The fastest of `kernels` for `worlds` worlds like this one, or the plain kernel where there is no room for a trial.
pub fn choose_kernel(
    allowance: &Allowance,
    kernels: &[Kernel],
    scene: &Scene,
    tracks: &[Track],
    worlds: usize,
) -> Result<Kernel, Error> {
    let worlds = worlds.min(MOST_CELLS.div_ceil(scene.edges.cells.as_usizevec2().element_product()));
    let deepest = kernels.iter().copied().max_by_key(Kernel::steps).unwrap_or(Kernel::PLAIN);
    let Ok(gpu) = Gpu::new(allowance, scene, worlds, deepest) else { return Ok(Kernel::PLAIN) };
    let mut tracks = tracks.to_vec();
    tracks.iter_mut().for_each(|track| track.cover(0, kernels.len() as u32 * ADVANCES * TIMED_STEPS));
    let mut trial = Trial { gpu, scene, tracks, statuses: vec![Status::default(); worlds] };
    (0..worlds).try_for_each(|world| trial.start(world))?;
    let mut timed =
        kernels.iter().map(|&kernel| Ok((trial.time(kernel)?, kernel))).collect::<Result<Vec<_>, Error>>()?;
    timed.sort_by_key(|(time, _)| *time);
    let mut plain = None;
    for (_, kernel) in timed.into_iter().take_while(|(_, kernel)| *kernel != Kernel::PLAIN) {
        let expected = plain.map_or_else(|| trial.outcome(Kernel::PLAIN), Ok)?;
        if trial.outcome(kernel)? == *plain.insert(expected) {
            return Ok(kernel);
        }
    }
    Ok(Kernel::PLAIN)
}

impl Trial<'_> {
    fn start(&mut self, world: usize) -> Result<(), Error> {
        let scene = self.scene;
        self.statuses[world] = Status {
            bodies: scene.bodies.iter().map(|body| BodyState { pose: body.home, ..BodyState::default() }).collect(),
            probes: vec![Vec3::ZERO; scene.probes.len()],
            ..Status::default()
        };
        let memory = Memory {
            marker_forces: vec![Vec2::ZERO; scene.bodies.iter().map(|body| body.markers).sum()],
            outflow_biases: vec![Vec3::ZERO; scene.edges.outlets().count()],
        };
        let values = 9 * scene.edges.cells.x as usize;
        let noise: Vec<f32> = (0..2 * values).map(|index| NOISE * (index as f32).powi(2).sin()).collect();
        self.gpu.load(world, scene, &self.statuses[world], &memory, &mut |y, row| {
            row[..values].copy_from_slice(&noise[y * y % values..][..values]);
            row[values..].fill(0.0);
        })
    }

    fn advance(&mut self, worlds: usize, steps: u32) -> Result<(), Error> {
        let orders = self.statuses.iter_mut().enumerate().map(|(world, status)| Order {
            steps: if world < worlds { steps } else { 0 },
            scene: self.scene,
            tracks: &self.tracks,
            status,
        });
        self.gpu.advance(&mut orders.collect::<Vec<_>>())
    }

    fn time(&mut self, kernel: Kernel) -> Result<Duration, Error> {
        self.gpu.kernel = kernel;
        let mut best = Duration::MAX;
        for _ in 0..ADVANCES {
            let started = Instant::now();
            self.advance(self.statuses.len(), TIMED_STEPS)?;
            // A world that has failed takes no time.
            if !self.statuses[0].failed {
                best = best.min(started.elapsed());
            }
        }
        Ok(best)
    }

    /// A digest of the first world's lattice, which any difference in its bodies reaches too.
    fn outcome(&mut self, kernel: Kernel) -> Result<u64, Error> {
        self.gpu.kernel = kernel;
        self.start(0)?;
        self.advance(1, TIMED_STEPS - 1)?;
        let mut digest = DefaultHasher::new();
        self.gpu.store(0, &self.statuses[0], &mut |row| digest.write(bytemuck::cast_slice(row)))?;
        digest.write_u32(self.statuses[0].fastest.to_bits());
        Ok(digest.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{Adapters, Context};
    use crate::world::World;

    fn software_driver_and_box() -> (Allowance, Scene) {
        let adapter = Adapters::all().software.as_ref().expect("the software driver is installed");
        let context = Context::new(adapter, "software".into()).unwrap();
        let text = "domain = { size = [40, 30], cell = 1 }\nfluid.kinematic_viscosity = 0.1\ntime.end = 1000";
        let case: crate::Case = toml::from_str(text).unwrap();
        let scene = World::new(&case, case.check().unwrap(), &[]).scene;
        (Allowance { largest_binding: context.largest_binding(), context: context.into() }, scene)
    }

    #[test]
    fn a_kernel_that_gives_other_bytes_is_never_chosen() {
        let (allowance, scene) = software_driver_and_box();
        let right = *allowance.context.kernels().last().unwrap();
        // Rounds of three steps do not fit the schedule.
        let wrong = Kernel { steps: 3, ..right };
        assert_eq!(choose_kernel(&allowance, &[wrong], &scene, &[], 1), Ok(Kernel::PLAIN));
        assert_eq!(choose_kernel(&allowance, &[wrong, right], &scene, &[], 1), Ok(right));
    }

    #[test]
    fn an_advance_that_is_sent_in_many_submissions_gives_the_same_bytes() {
        let (allowance, scene) = software_driver_and_box();
        let gpu = Gpu::new(&allowance, &scene, 1, Kernel::PLAIN).unwrap();
        let mut trial = Trial { gpu, scene: &scene, tracks: Vec::new(), statuses: vec![Status::default()] };
        let [whole, parted] = [f64::INFINITY, 0.0].map(|pace| {
            trial.gpu.pace = pace;
            trial.outcome(Kernel::PLAIN).unwrap()
        });
        assert_eq!(whole, parted);
    }
}
