//! The start of an episode: random values, and a warm-up with the free bodies held.

use std::sync::Arc;

use anyhow::{Result, bail};
use finwake_bridge::{Batch, Random};
use finwake_solver::Case;
use finwake_solver::case::Body;
use rand::SeedableRng;

use super::{Episode, Flow, observe};

/// Draws of a random start, before it is taken that none is allowed.
const MOST_DRAWS: usize = 100;

impl Flow {
    /// Starts an episode in each of these worlds, from its seed.
    pub(super) fn start(&mut self, seeds: &[(usize, u64)], batch: &mut Batch) -> Result<()> {
        let rules = Arc::clone(&self.rules);
        let (mut starts, mut steps) = (Vec::new(), vec![0; self.episodes.len()]);
        for &(world, seed) in seeds {
            let mut random = Random::seed_from_u64(seed);
            let drawn = match rules.warm_up.filter(|_| rules.randomise.is_empty()) {
                Some(warm_up) => self.skip_to(world, rules.steps_in(warm_up.0[0])).map(|()| Vec::new())?,
                None => self.draw(world, &mut random)?,
            };
            if let Some(warm_up) = rules.warm_up {
                steps[world] = rules.steps_in(warm_up.draw(&mut random)) - self.simulation.steps(world);
            }
            starts.push((world, drawn, random));
        }
        self.advance(&steps)?;
        for (world, drawn, mut random) in starts {
            if rules.warm_up.is_some() {
                let flow = self.simulation.snapshot(world)?;
                self.simulation.resume(world, &rules.case_drawn(&drawn)?, &flow)?;
            }
            let prop = rules.prop.as_ref().map(|prop| prop.start(&self.simulation, world, &mut random));
            let (levers, prop) = (rules.starting_values(&drawn), prop.unwrap_or_default());
            let sums = vec![0.0; rules.report.len()];
            self.episodes[world] = Episode { levers, drawn, prop, sums, ..Episode::default() };
            let values = self.measure(world, &[]);
            match self.simulation.failure(world) {
                // The first action will end the episode as blown up.
                Some(_) => batch.begin(world).fill(0.0),
                None => observe(&rules, &values, &values, batch.begin(world))?,
            }
            self.episodes[world].values = values;
        }
        Ok(())
    }

    /// Puts a world at time zero, with values for `task.randomise` that the case allows, and gives them.
    fn draw(&mut self, world: usize, random: &mut Random) -> Result<Vec<f64>> {
        let mut draws = 0;
        loop {
            let drawn: Vec<f64> = self.rules.randomise.iter().map(|(_, span)| span.draw(random)).collect();
            draws += 1;
            match self.restart(world, &drawn) {
                Ok(()) => return Ok(drawn),
                Err(cause) if draws == MOST_DRAWS => bail!("task.randomise gives no start that is allowed: {cause}"),
                Err(_) => {}
            }
        }
    }

    /// Takes a world through the part of the warm-up that every episode shares, which is simulated only once.
    fn skip_to(&mut self, world: usize, step: u64) -> Result<()> {
        if let Some(flow) = &self.warmed {
            return Ok(self.simulation.resume(world, &held(self.rules.case.clone()), flow)?);
        }
        self.restart(world, &[])?;
        let steps: Vec<_> = (0..self.episodes.len()).map(|other| if other == world { step } else { 0 }).collect();
        self.advance(&steps)?;
        self.warmed = Some(self.simulation.snapshot(world)?);
        Ok(())
    }

    /// Puts a world at time zero, with these values for `task.randomise`.
    fn restart(&mut self, world: usize, drawn: &[f64]) -> Result<()> {
        let case = self.rules.case_drawn(drawn)?;
        Ok(self.simulation.reset(world, &if self.rules.warm_up.is_some() { held(case) } else { case })?)
    }
}

/// Stops forces from moving any body. Gaits and prescribed motions carry on.
fn held(mut case: Case) -> Case {
    for body in &mut case.bodies {
        *body = Body { density: None, free: None, spring: <_>::default(), damper: <_>::default(), ..body.clone() };
    }
    case
}
