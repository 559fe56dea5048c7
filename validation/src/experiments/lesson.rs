//! Trains one learner on one task until it has converged, in the papers' unit of episodes, and tests what it learned.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use finwake_agent::{Actor, Episode, Plan, Policy, Trainer};
use finwake_bridge::{Account, Environment};
use finwake_input::Document;
use finwake_record::Plot;
use finwake_runner::Job;
use finwake_runner::learn::Trial;
use finwake_solver::Device;
use finwake_tasks::Task;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Study;

/// A learner has converged at the first of `RUN` evaluations in a row that succeed at least this often.
const CONVERGED: f64 = 0.9;
const RUN: usize = 3;
pub const CONVERGENCE: &str = "A learner has converged at the first of three evaluations in a row that succeed 90 % of \
                               the time. Figures are medians over the seeds, with their range in brackets.";
/// The episodes that evaluate a policy, those that test it, and those of training are all different.
const JUDGING_SEEDS: u64 = 1 << 62;
const TESTING_SEEDS: u64 = 1 << 61;

/// Each is in episodes.
#[derive(Clone, Copy)]
pub struct Budget {
    pub most: usize,
    pub evaluate_every: usize,
    /// How long a learner that has converged goes on without bettering its return by a hundredth.
    pub patience: usize,
}

pub struct Lesson {
    name: String,
    task: Task,
    pub plan: Plan,
    pub document: Document,
    device: Device,
}

/// An evaluation of the policy without exploration, after some episodes of training.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Point {
    pub episodes: usize,
    pub success: f64,
    pub mean_return: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Learned {
    pub curve: Vec<Point>,
    pub seconds: f64,
    #[serde(skip)]
    pub file: PathBuf,
}

/// Finished episodes.
pub struct Played(pub Vec<Play>);

#[derive(Clone, Default)]
pub struct Play {
    pub episode: Episode,
    pub account: Account,
    /// The path of the scene's tracer.
    pub track: Vec<[f64; 2]>,
    pub figures: Vec<(String, Vec<[f64; 2]>)>,
}

impl Lesson {
    /// The built-in `task` with the user's changes and then `set`. `name` is what its files and messages are called.
    pub fn new(job: &Job, name: &str, task: &str, set: &[&str]) -> Result<Self> {
        let file = finwake_tasks::files().into_iter().find(|file| file.name == task).expect("the task is built in");
        let mut document = Document::parse(task, file.text)?;
        job.overrides.iter().map(String::as_str).chain(set.iter().copied()).try_for_each(|one| document.set(one))?;
        let task = Task::read(&document)?;
        let plan = Plan::new(&document.clone().take("learner")?, &task.spaces());
        let plan = plan.map_err(|error| document.error(&format!("learner.{}", error.key), error.message))?;
        Ok(Self { name: name.into(), task, plan, document, device: job.device()? })
    }

    fn count(&self, key: &str) -> usize {
        self.document.get(key).and_then(toml::Value::as_integer).map_or(8, |count| count.clamp(1, 4096) as usize)
    }

    /// Trains once for each seed, in parallel; from each of `starts` in turn, if there are any.
    pub fn learn(&self, study: &Study, budget: Budget, starts: &[Learned]) -> Result<Vec<Learned>> {
        let seeds: Vec<u64> = study.seeds(5).collect();
        let learn = |(index, &seed): (usize, &u64)| {
            let name = format!("{}-seed-{seed}", self.name);
            let file = study.parts().file(&format!("{name}.safetensors"))?;
            let learned = study.once(&name, || {
                let start = starts.get(index).map(Learned::policy).transpose()?;
                let (learned, policy) = self.train(study, budget, seed, start.as_ref(), |_, _| Ok(()))?;
                finwake_runner::write_atomically(&file, &policy.to_bytes()?)?;
                let Point { episodes, success, .. } = learned.curve[learned.curve.len() - 1];
                study.say(&format!("{name}: {:.0} % success after {episodes} episodes", 100.0 * success));
                Ok(learned)
            })?;
            Ok(Learned { file, ..learned })
        };
        seeds.par_iter().enumerate().with_max_len(1).map(learn).collect()
    }

    /// Gives the last policy, as the papers test theirs. `watch` sees each that is evaluated, after the episodes that
    /// led to it.
    pub fn train(
        &self,
        study: &Study,
        budget: Budget,
        seed: u64,
        start: Option<&Policy>,
        mut watch: impl FnMut(usize, &Policy) -> Result<()>,
    ) -> Result<(Learned, Policy)> {
        let (started, mut worlds) = (Instant::now(), self.task.worlds(self.count("train.envs"), &self.device)?);
        let mut trainer = Trainer::new(self.plan.clone(), &*worlds, seed, start)?;
        let mut learned = Learned { curve: Vec::new(), seconds: 0.0, file: PathBuf::new() };
        let (mut episodes, mut bettered, mut record) = (0, 0, (0.0, f64::MIN));
        loop {
            let policy = trainer.policy();
            watch(episodes, &policy)?;
            let played = self.play(study, Some(&policy), self.count("train.eval_episodes"), JUDGING_SEEDS)?;
            let point = Point { episodes, success: played.success(), mean_return: played.mean_return() };
            learned.curve.push(point);
            if (point.success, point.mean_return) > record {
                (bettered, record) = (episodes, (point.success, point.mean_return + 0.01 * point.mean_return.abs()));
            }
            let settled = learned.converged().is_finite() && episodes >= bettered + budget.patience;
            if episodes >= budget.most || (settled && !study.full) {
                learned.seconds = started.elapsed().as_secs_f64();
                return Ok((learned, policy));
            }
            let next = (episodes + 1).next_multiple_of(budget.evaluate_every).min(budget.most);
            while episodes < next {
                study.check_stop()?;
                episodes += trainer.step(&mut *worlds, episodes as f64 / budget.most as f64)?.len();
            }
        }
    }

    /// Plays episodes that no training has seen. Without a policy every action is zero.
    pub fn test(&self, study: &Study, policy: Option<&Policy>, episodes: usize) -> Result<Played> {
        self.play(study, policy, episodes, TESTING_SEEDS)
    }

    pub fn test_each(&self, study: &Study, learned: &[Learned], episodes: usize) -> Result<Vec<Played>> {
        learned.par_iter().map(|one| self.test(study, Some(&one.policy()?), episodes)).collect()
    }

    fn play(&self, study: &Study, policy: Option<&Policy>, episodes: usize, first_seed: u64) -> Result<Played> {
        let (actor, mut worlds) = (policy.map(Actor::new).transpose()?, self.task.worlds(episodes, &self.device)?);
        let worlds: &mut dyn Environment = &mut *worlds;
        let (mut trial, mut plays) = (Trial::new(worlds, episodes, first_seed), vec![Play::default(); episodes]);
        while trial.fill(worlds)? {
            study.check_stop()?;
            plays[0].track.extend(trial.playing[0].and_then(|_| worlds.scene(0).tracer));
            actor.iter().for_each(|actor| actor.act(&mut trial.batch));
            worlds.step(&mut trial.batch)?;
            trial.count();
        }
        // Each episode has a world to itself, which stays as the episode left it.
        for (world, episode) in trial.finished {
            (plays[world].episode, plays[world].account) = (episode, worlds.account(world));
        }
        plays[0].track.extend(worlds.scene(0).tracer);
        plays[0].figures = worlds.scene(0).figures;
        Ok(Played(plays))
    }
}

impl Learned {
    pub fn policy(&self) -> Result<Policy> {
        Policy::from_bytes(&std::fs::read(&self.file)?)
    }

    /// The episodes that it took, or infinity.
    pub fn converged(&self) -> f64 {
        let run = self.curve.windows(RUN).find(|run| run.iter().all(|point| point.success >= CONVERGED));
        run.map_or(f64::INFINITY, |run| run[0].episodes as f64)
    }
}

impl Played {
    fn mean(&self, value: impl Fn(&Play) -> f64) -> f64 {
        self.0.iter().map(value).sum::<f64>() / self.0.len() as f64
    }

    pub fn success(&self) -> f64 {
        self.mean(|play| play.episode.success.into())
    }

    pub fn percent(&self) -> f64 {
        100.0 * self.success()
    }

    pub fn mean_return(&self) -> f64 {
        self.mean(|play| play.episode.total_reward)
    }

    /// The mean of one of the task's own measures.
    pub fn measure(&self, name: &str) -> f64 {
        self.mean(|play| play.account.measures.iter().find(|(known, _)| *known == name).expect("the task has it").1)
    }

    /// The points of one series in one of the first episode's charts.
    pub fn series(&self, chart: usize, series: usize) -> Vec<[f64; 2]> {
        self.0[0].account.charts[chart].series[series].2.clone()
    }
}

/// One number for each seed.
pub fn each<T>(seeds: &[T], value: impl Fn(&T) -> f64) -> Vec<f64> {
    seeds.iter().map(value).collect()
}

/// The return in evaluation against episodes of training, with a line for each seed of each learner.
pub fn learning_curves<'a>(title: &str, learners: impl IntoIterator<Item = (&'a str, &'a Vec<Learned>)>) -> Plot {
    let seeds = learners.into_iter().flat_map(|(label, seeds)| seeds.iter().map(move |seed| (label, seed)));
    seeds.fold(Plot::new(title, "episodes of training", "return"), |plot, (label, seed)| {
        plot.line(label, seed.curve.iter().map(|point| (point.episodes as f64, point.mean_return)))
    })
}
