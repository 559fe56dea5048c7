//! A batch of worlds on one device.

use rayon::prelude::*;

use crate::backend::{Backend, Order};
use crate::case::{Case, CaseError};
use crate::impulse::{Impulse, Rehearsal};
use crate::initial::InitialFlow;
use crate::lattice::{CHECK_INTERVAL, ROW_PLANES};
use crate::start::Start;
use crate::units::SOUND_SPEED;
use crate::world::World;
use crate::{BodyReading, Control, DVec2, Device, Error, Failure, Fields, ProbeReading, Scales, Snapshot};

/// A back end takes at most this many steps at once, which bounds the memory for keyframes and the rounding in sums.
const LONGEST_ORDER: u64 = 4096;
const BRIEF_UPDATES: u64 = 100_000_000;

/// Worlds that share a grid and their bodies' shapes. Each has its own clock, and fails alone.
/// Every value is in the case's units, and bodies and probes are numbered in the case's order.
pub struct Simulation {
    worlds: Vec<World>,
    backend: Box<dyn Backend>,
    /// The latest, which serves again if the next world starts alike.
    impulse: Option<Impulse>,
}

impl Simulation {
    /// Starts `worlds` copies of `case`.
    pub fn new(case: &Case, worlds: usize, device: &Device) -> Result<Self, Error> {
        let mut simulation = Self::unstarted(case, worlds, device)?;
        (0..worlds).try_for_each(|world| simulation.start(world))?;
        // It adds a third to the memory of a lone world, which may never start again.
        simulation.impulse.take_if(|_| worlds == 1);
        Ok(simulation)
    }

    /// [`Self::new`] and then [`Self::restore`] in every world, without the cost of a start.
    pub fn resumed(case: &Case, snapshot: &Snapshot, worlds: usize, device: &Device) -> Result<Self, Error> {
        let mut simulation = Self::unstarted(case, worlds, device)?;
        (0..worlds).try_for_each(|world| simulation.restore(world, snapshot))?;
        Ok(simulation)
    }

    fn unstarted(case: &Case, worlds: usize, device: &Device) -> Result<Self, Error> {
        if worlds == 0 {
            return Err(Error::Mismatch("a simulation needs at least one world".into()));
        }
        let world = World::new(case, case.check()?, &[]);
        let backend = device.backend(&world.scene, &world.tracks, worlds)?;
        Ok(Self { backend, worlds: vec![world; worlds], impulse: None })
    }

    /// Starts one world again, from a case with the same grid, shapes and probes. Any other value may differ.
    /// A case with no time step of its own keeps the world's.
    pub fn reset(&mut self, world: usize, case: &Case) -> Result<(), Error> {
        self.worlds[world] = self.worlds[world].successor(case)?;
        self.start(world)
    }

    /// [`Self::reset`] and then [`Self::restore`], without the cost of a start.
    pub fn resume(&mut self, world: usize, case: &Case, snapshot: &Snapshot) -> Result<(), Error> {
        let successor = self.worlds[world].successor(case)?;
        snapshot.check_fit(&successor)?;
        self.worlds[world] = successor;
        self.restore(world, snapshot)
    }

    fn start(&mut self, index: usize) -> Result<(), Error> {
        let flow = InitialFlow::new(&self.worlds[index].case)?;
        let Some(rehearsal) = Rehearsal::new(&self.worlds[index], &flow) else { return self.load(index, flow, false) };
        if self.impulse.as_ref().is_none_or(|impulse| impulse.rehearsal != rehearsal) {
            let stand_in = rehearsal.world(&self.worlds[index]);
            let real = std::mem::replace(&mut self.worlds[index], stand_in);
            let fields = self.run_alone(index);
            self.worlds[index] = real;
            self.impulse = Some(Impulse { rehearsal, fields: fields? });
        }
        self.load(index, flow, true)
    }

    /// Runs one world from rest to its end.
    fn run_alone(&mut self, index: usize) -> Result<Fields, Error> {
        self.load(index, InitialFlow::new(&self.worlds[index].case)?, false)?;
        let mut steps = vec![0; self.worlds.len()];
        steps[index] = self.worlds[index].scales.steps;
        self.advance(&steps)?;
        self.fields(index)
    }

    fn load(&mut self, index: usize, flow: InitialFlow, with_impulse: bool) -> Result<(), Error> {
        let world = &self.worlds[index];
        let start = Start::new(world, flow, self.impulse.as_ref().filter(|_| with_impulse));
        let status = start.status();
        self.backend.load(index, &world.scene, &status, &start.memory(), &mut start.rows())?;
        self.worlds[index].status = status;
        self.worlds[index].bend_probes(0);
        Ok(())
    }

    /// Takes `steps[w]` steps in world `w`. States do not depend on how steps are grouped into calls.
    pub fn advance(&mut self, steps: &[u64]) -> Result<(), Error> {
        if steps.len() != self.worlds.len() {
            return Err(Error::Mismatch(format!("give one step count for each of the {} worlds", self.worlds.len())));
        }
        let ends: Vec<u64> =
            self.worlds.iter().zip(steps).map(|(w, &n)| n.saturating_add(w.status.step.into())).collect();
        if ends.iter().any(|&end| end > i32::MAX as u64) {
            return Err(Error::Mismatch(format!("a world can take at most {} steps", i32::MAX)));
        }
        let remaining = |world: &World, end: u64| {
            if world.status.failed { 0 } else { (end - u64::from(world.status.step)).min(LONGEST_ORDER) as u32 }
        };
        let stepping = self.worlds.iter_mut().zip(&ends).filter(|(world, end)| remaining(world, **end) > 0);
        stepping.for_each(|(world, _)| world.begin_advance());
        loop {
            let parts: Vec<_> =
                self.worlds.iter().zip(&ends).map(|(w, &end)| (w.status.step, remaining(w, end))).collect();
            if parts.iter().all(|&(_, steps)| steps == 0) {
                return Ok(());
            }
            let cover = |(world, &(from, steps)): (&mut World, &(u32, u32))| {
                world.tracks.iter_mut().for_each(|track| track.cover(from, from + steps));
                if steps > 0 {
                    world.bend_probes(from + steps);
                }
            };
            self.worlds.par_iter_mut().zip(&parts).for_each(cover);
            let orders = self.worlds.iter_mut().zip(&parts).map(|(world, &(_, steps))| Order {
                steps,
                scene: &world.scene,
                tracks: &world.tracks,
                status: &mut world.status,
            });
            self.backend.advance(&mut orders.collect::<Vec<_>>())?;
            for (index, (from, _)) in parts.into_iter().enumerate() {
                let world = &mut self.worlds[index];
                world.gather(world.status.step - from);
                self.diagnose(index)?;
            }
        }
    }

    /// The steps of all its worlds that take a twentieth of a second or so, for callers that must heed signals.
    pub fn brief_steps(&self) -> u64 {
        let cells = self.worlds.len() * self.scales().cells.iter().product::<usize>();
        (BRIEF_UPDATES / cells as u64).max(CHECK_INTERVAL.into())
    }

    fn diagnose(&mut self, index: usize) -> Result<(), Error> {
        if self.worlds[index].status.failed && self.worlds[index].failure.is_none() {
            let fields = self.fields(index)?;
            self.worlds[index].failure = Some(self.worlds[index].diagnose(&fields));
        }
        Ok(())
    }

    /// Changes one value of a body's gait, prescribed motion or jets, smoothly, over `blend_time`. The change starts
    /// within a thirty-second of a period, and takes at least an eighth of one.
    pub fn adjust(
        &mut self,
        world: usize,
        body: usize,
        control: Control,
        value: f64,
        blend_time: f64,
    ) -> Result<(), Error> {
        let World { case, tracks, units, status, .. } = &mut self.worlds[world];
        let adjusted = tracks[body].adjust(control, value, units, status.step, blend_time / units.time);
        adjusted.map_err(|message| CaseError::new(format!("body.{}.{control}", case.bodies[body].name), message).into())
    }

    pub fn snapshot(&mut self, index: usize) -> Result<Snapshot, Error> {
        let world = &self.worlds[index];
        let mut rows = Vec::with_capacity(ROW_PLANES * world.scales.cells[0] * world.scales.cells[1]);
        Ok(Snapshot {
            version: Snapshot::VERSION,
            cells: world.scales.cells,
            time_step: world.scales.time_step,
            memory: self.backend.store(index, &world.status, &mut |row| rows.extend_from_slice(row))?,
            status: world.status.clone(),
            controls: world.tracks.iter().map(|track| track.controls().clone()).collect(),
            totals: world.totals.clone(),
            rows,
        })
    }

    /// Puts a world, which keeps its own case, into the state of `snapshot`.
    pub fn restore(&mut self, index: usize, snapshot: &Snapshot) -> Result<(), Error> {
        let world = &mut self.worlds[index];
        snapshot.check_fit(world)?;
        let (Snapshot { status, memory, controls, totals, rows, .. }, scene) = (snapshot, &world.scene);
        let row = ROW_PLANES * world.scales.cells[0];
        self.backend
            .load(index, scene, status, memory, &mut |y, values| values.copy_from_slice(&rows[y * row..][..row]))?;
        world.tracks.iter_mut().zip(controls).for_each(|(track, controls)| track.set_controls(controls.clone()));
        (world.status, world.totals, world.failure) = (status.clone(), totals.clone(), None);
        world.bend_probes(status.step);
        self.diagnose(index)
    }

    pub fn fields(&mut self, index: usize) -> Result<Fields, Error> {
        let world = &self.worlds[index];
        let (cells, cell) = (world.scales.cells, world.scales.cell);
        let mut fields = Fields {
            time: world.time(),
            cells,
            cell,
            origin: world.status.origin.as_dvec2() * cell,
            velocity: Vec::with_capacity(cells[0] * cells[1]),
            pressure: Vec::with_capacity(cells[0] * cells[1]),
            vorticity: Vec::new(),
        };
        let acceleration = world.scene.collision.acceleration;
        self.backend.store(index, &world.status, &mut |row| fields.push_row(row, acceleration, &world.units))?;
        fields.find_vorticity(world.scene.edges.periodic());
        Ok(fields)
    }

    pub fn worlds(&self) -> usize {
        self.worlds.len()
    }

    /// Those of the first world.
    pub fn scales(&self) -> &Scales {
        self.scales_of(0)
    }

    pub fn scales_of(&self, world: usize) -> &Scales {
        &self.worlds[world].scales
    }

    pub fn case(&self, world: usize) -> &Case {
        &self.worlds[world].case
    }

    pub fn steps(&self, world: usize) -> u64 {
        self.worlds[world].status.step.into()
    }

    pub fn time(&self, world: usize) -> f64 {
        self.worlds[world].time()
    }

    /// Of the fastest flow in any cell at any step so far.
    pub fn max_mach(&self, world: usize) -> f64 {
        f64::from(self.worlds[world].status.fastest).sqrt() / SOUND_SPEED
    }

    pub fn failure(&self, world: usize) -> Option<Failure> {
        self.worlds[world].failure.clone()
    }

    pub fn body(&self, world: usize, index: usize) -> BodyReading {
        self.worlds[world].body(index)
    }

    pub fn probe(&self, world: usize, index: usize) -> ProbeReading {
        self.worlds[world].probe(index)
    }

    /// The body's outline as it now is, counter-clockwise. Its number of points never changes.
    pub fn outline(&self, world: usize, index: usize) -> Vec<DVec2> {
        self.worlds[world].outline(index)
    }
}
