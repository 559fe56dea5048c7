//! The environment of every task in a flow: a case, and formulas for what is observed, rewarded and counted as an end.

mod lever;
mod prop;
pub mod quantities;
mod rules;
mod start;
mod stride;
mod variation;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use finwake_bridge::{Account, Batch, End, Environment, Outcome, Scene, Spaces};
use finwake_solver::{Device, Failure, Simulation, Snapshot};
pub use prop::{Mark, Prop};
use quantities::Formula;
pub use quantities::heading;
use rules::Driver;
pub use rules::Rules;
use serde::{Deserialize, Serialize};
use stride::Mean;
pub use stride::Stride;

/// An episode, apart from its flow.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Episode {
    /// One for each of `task.randomise`.
    drawn: Vec<f64>,
    levers: Vec<f64>,
    prop: Vec<f64>,
    /// The quantities after the latest action.
    values: Vec<f64>,
    /// The actions so far, and the sum over them of each of `task.report`.
    actions: u32,
    sums: Vec<f64>,
}

pub struct Flow {
    rules: Arc<Rules>,
    simulation: Simulation,
    episodes: Vec<Episode>,
    /// The flow at the earliest end of the warm-up.
    warmed: Option<Snapshot>,
    solving: Duration,
    /// Over all worlds.
    time_steps: u64,
    last_failure: Option<Failure>,
}

impl Flow {
    pub fn new(rules: Arc<Rules>, worlds: usize, device: &Device) -> Result<Self> {
        let simulation = Simulation::new(&rules.case, worlds, device)?;
        let episodes = vec![Episode::default(); worlds];
        Ok(Self {
            rules,
            simulation,
            episodes,
            warmed: None,
            solving: Duration::ZERO,
            time_steps: 0,
            last_failure: None,
        })
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// The time spent in stepping the solver so far.
    pub fn solving(&self) -> Duration {
        self.solving
    }

    /// Million cell updates for each second of that time.
    pub fn mlups(&self) -> f64 {
        let cells: usize = self.simulation.scales().cells.iter().product();
        1e-6 * cells as f64 * self.time_steps as f64 / self.solving.as_secs_f64()
    }

    /// Where and when the latest episode to blow up did so.
    pub fn last_failure(&self) -> Option<&Failure> {
        self.last_failure.as_ref()
    }

    /// A quantity that formulas can name, as it was after a world's latest action.
    pub fn quantity(&self, world: usize, name: &str) -> Option<f64> {
        self.episodes[world].values.get(self.rules.names.iter().position(|known| known == name)?).copied()
    }

    /// The mean of each of `task.report` over a world's episode, if it has taken an action.
    pub fn reported(&self, world: usize) -> Vec<(&str, f64)> {
        let Episode { actions, ref sums, .. } = self.episodes[world];
        let sums = self.rules.report.iter().zip(sums).filter(|_| actions > 0);
        sums.map(|((name, _), sum)| (name.as_str(), sum / f64::from(actions))).collect()
    }

    /// The values that a world's actions have set.
    pub fn levers(&self, world: usize) -> &[f64] {
        &self.episodes[world].levers
    }

    pub fn marks(&self, world: usize) -> Vec<Mark> {
        let marks = |prop: &Arc<dyn Prop>| prop.marks(&self.simulation, world, &self.episodes[world].prop);
        self.rules.prop.iter().flat_map(marks).collect()
    }

    /// Takes a step in pieces. `watch` is called before the first and after each, and gives the most time steps that
    /// may pass before it is called again.
    pub fn step_watched(&mut self, batch: &mut Batch, mut watch: impl FnMut(&mut Self) -> Result<u64>) -> Result<()> {
        let (rules, worlds) = (Arc::clone(&self.rules), self.episodes.len());
        let running = batch.admit(&rules.spaces, worlds)?;
        let (last_step, mut steps) = (self.simulation.scales().steps, vec![0; worlds]);
        for &world in &running {
            steps[world] = rules.steps_per_action.min(last_step - self.simulation.steps(world));
            self.pull_levers(world, batch.action(world))?;
        }
        let mut stride = Stride::new(&self.simulation, steps);
        while let Some(piece) = stride.next_piece(watch(self)?) {
            self.advance(&piece)?;
            stride.gather(&self.simulation, &piece);
        }
        for world in running {
            batch.outcomes[world] = self.judge(world, stride.means(world), batch.observation_mut(world))?;
        }
        Ok(())
    }

    fn pull_levers(&mut self, world: usize, action: &[f32]) -> Result<()> {
        let (rules, Episode { levers, values, .. }) = (&self.rules, &mut self.episodes[world]);
        if self.simulation.failure(world).is_some() {
            return Ok(());
        }
        for (index, (lever, setting)) in rules.levers.iter().zip(levers).enumerate() {
            *setting = match &rules.driver {
                Driver::Learner => lever.value(action[index], *setting),
                Driver::Formulas(formulas) => lever.nearest(value(&formulas[index], values, values)?.into()),
                Driver::Nobody => continue,
            };
            self.simulation.adjust(world, lever.body, lever.control, *setting, rules.blend_time)?;
        }
        Ok(())
    }

    fn advance(&mut self, steps: &[u64]) -> Result<()> {
        let started = Instant::now();
        self.simulation.advance(steps)?;
        self.solving += started.elapsed();
        self.time_steps += steps.iter().sum::<u64>();
        Ok(())
    }

    fn measure(&mut self, world: usize, means: &[Mean]) -> Vec<f64> {
        let (episode, mut values) = (&mut self.episodes[world], Vec::new());
        quantities::measure(&self.simulation, world, means, &mut values);
        values.extend(&episode.levers);
        if let Some(prop) = &self.rules.prop {
            prop.measure(&self.simulation, world, &mut episode.prop, &mut values);
        }
        // The places of `fail` and `success`.
        values.extend([0.0; 2]);
        values
    }

    fn judge(&mut self, world: usize, means: &[Mean], observation: &mut [f32]) -> Result<Outcome> {
        if let Some(failure) = self.simulation.failure(world) {
            self.last_failure = Some(failure);
            return Ok(Outcome::BLOWN_UP);
        }
        let mut now = self.measure(world, means);
        if !now.iter().all(|&value| (value as f32).is_finite()) {
            return Ok(Outcome::BLOWN_UP);
        }
        let (rules, before) = (&self.rules, &self.episodes[world].values);
        let holds = |test: &Option<Formula>| test.as_ref().map_or(Ok(0.0), |test| value(test, &now, before));
        let lost = (0..rules.case.bodies.len()).any(|index| self.simulation.body(world, index).exit.is_some());
        let fail = lost || holds(&rules.fail)? != 0.0;
        let success = !fail && holds(&rules.success)? != 0.0;
        now.splice(now.len() - 2.., [fail, success].map(f64::from));
        observe(rules, &now, before, observation)?;
        let reward = value(&rules.reward, &now, before)?;
        let timed_out = self.simulation.steps(world) >= self.simulation.scales().steps;
        let end = if fail || success { Some(End::Terminated) } else { timed_out.then_some(End::Truncated) };
        let success = success || (end == Some(End::Truncated) && rules.success.is_none());
        let reported =
            rules.report.iter().map(|(_, formula)| value(formula, &now, before)).collect::<Result<Vec<_>>>()?;
        let episode = &mut self.episodes[world];
        episode.sums.iter_mut().zip(reported).for_each(|(sum, value)| *sum += f64::from(value));
        (episode.values, episode.actions) = (now, episode.actions + 1);
        Ok(Outcome { reward, end, success })
    }
}

fn value(formula: &Formula, now: &[f64], before: &[f64]) -> Result<f32> {
    let (value, Formula { key, text, .. }) = (formula.evaluate(now, before) as f32, formula);
    ensure!(
        value.is_finite(),
        "{key}: `{text}` gives {value} at time {}. Keep it from dividing by zero or taking the root of a negative \
         number; forces and power are zero at the start",
        now[0]
    );
    Ok(value)
}

fn observe(rules: &Rules, now: &[f64], before: &[f64], observation: &mut [f32]) -> Result<()> {
    for (slot, formula) in observation.iter_mut().zip(&rules.observe) {
        *slot = value(formula, now, before)?;
    }
    Ok(())
}

impl Environment for Flow {
    fn spaces(&self) -> &Spaces {
        &self.rules.spaces
    }

    fn worlds(&self) -> usize {
        self.episodes.len()
    }

    fn reset(&mut self, seeds: &[Option<u64>], batch: &mut Batch) -> Result<()> {
        ensure!(seeds.len() == self.worlds(), "{} seeds were given for {} worlds", seeds.len(), self.worlds());
        let seeded = seeds.iter().enumerate().filter_map(|(world, seed)| Some((world, (*seed)?)));
        self.start(&seeded.collect::<Vec<_>>(), batch)
    }

    fn step(&mut self, batch: &mut Batch) -> Result<()> {
        self.step_watched(batch, |_| Ok(u64::MAX))
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        let flows = (0..self.worlds()).map(|world| self.simulation.snapshot(world)).collect::<Result<Vec<_>, _>>()?;
        Ok(postcard::to_stdvec(&(&self.episodes, flows))?)
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        let (episodes, flows): (Vec<Episode>, Vec<Snapshot>) = postcard::from_bytes(state)?;
        ensure!(episodes.len() == self.worlds(), "the state holds {} worlds, not {}", episodes.len(), self.worlds());
        for (world, (episode, flow)) in episodes.iter().zip(&flows).enumerate() {
            self.simulation.resume(world, &self.rules.case_drawn(&episode.drawn)?, flow)?;
        }
        self.episodes = episodes;
        Ok(())
    }

    fn account(&self, world: usize) -> Account {
        self.rules.prop.as_ref().map(|prop| prop.account(&self.episodes[world].prop)).unwrap_or_default()
    }

    fn scene(&self, world: usize) -> Scene {
        match &self.rules.prop {
            Some(prop) => prop.scene(&self.simulation, world, &self.episodes[world].prop),
            None => {
                let tracer = self.simulation.body(world, self.rules.levers[0].body).position;
                Scene { tracer: Some(tracer.into()), figures: Vec::new() }
            }
        }
    }
}
