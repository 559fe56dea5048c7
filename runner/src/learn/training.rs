//! One training, into one folder: its steps, evaluations and checkpoints.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use finwake_agent::{Actor, Trainer};
use finwake_input::BadInput;
use finwake_record::{duration, figures};
use serde_json::{Value, json};

use super::journal::{Best, History, Journal, Row};
use super::setup::{Setup, read_policy};
use super::trial::Trial;
use super::{POLICY_FILE, TASK_FILE, checkpoint, curves};
use crate::{Ending, Folder, Job, Outcome, Worlds};

const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(30);
const BETWEEN_WRITES: Duration = Duration::from_millis(250);
/// The points in each of TensorBoard's curves.
const LOGS: u32 = 200;
/// The episodes that choose the best policy are none of those that `finwake eval` plays.
const EVALUATION_SEEDS: u64 = 1 << 62;
const TICKS: u64 = 1_000_000;

/// What went before a training.
pub(super) struct Origin {
    /// The policy to carry on from, or its folder.
    pub policy: Option<PathBuf>,
    /// A summary of each stage.
    pub stages: Vec<Value>,
}

/// Opens the folder only once everything else has been accepted.
pub(super) fn train_into(
    job: &Job,
    setup: &Setup,
    origin: &Origin,
    open: impl FnOnce() -> Result<Folder>,
) -> Result<(Outcome, History)> {
    let (started, schedule) = (Instant::now(), &setup.schedule);
    let mut worlds = Worlds::new(&setup.task, schedule.envs, job)?;
    let judges = Worlds::new(&setup.task, schedule.eval_episodes.min(schedule.envs.max(32)), job)?;
    let start = origin.policy.as_deref().map(read_policy).transpose()?;
    let trainer = Trainer::new(setup.plan.clone(), worlds.environment(), schedule.seed, start.as_ref());
    let mut trainer = trainer.map_err(|error| match &origin.policy {
        Some(path) => BadInput(format!("cannot start from the policy {}: {error:#}", path.display())),
        None => BadInput(format!("{error:#}")),
    })?;
    let folder = open()?;
    let history = checkpoint::resume(&folder, &setup.table()?, &mut trainer, worlds.environment())?;
    folder.write(TASK_FILE, setup.text()?)?;
    history.best.iter().try_for_each(|best| folder.write(POLICY_FILE, &best.policy))?;
    let (resumed_from_step, earlier_seconds, journal) = (trainer.steps(), history.seconds, Journal::new(&folder)?);
    let mut training = Training {
        job,
        setup,
        folder,
        worlds,
        judges,
        trainer,
        history,
        journal,
        started,
        earlier_seconds,
        saved: started,
    };
    let ending = training.run()?;
    training.finish(origin, resumed_from_step, ending)
}

struct Training<'a> {
    job: &'a Job,
    setup: &'a Setup,
    folder: Folder,
    worlds: Worlds,
    /// Worlds for evaluation alone, so that the episodes in training are not disturbed.
    judges: Worlds,
    trainer: Trainer,
    history: History,
    journal: Journal,
    started: Instant,
    earlier_seconds: f64,
    /// When the latest checkpoint was written.
    saved: Instant,
}

impl Training<'_> {
    fn run(&mut self) -> Result<Ending> {
        let (setup, schedule) = (self.setup, &self.setup.schedule);
        let mut bar = self.job.progress(&setup.name, TICKS);
        let (learner, device) = (setup.plan.kind.name, self.worlds.device());
        let resumed = Some(self.trainer.steps()).filter(|&steps| steps > 0);
        let resumed = resumed.map_or(String::new(), |steps| format!(", from step {steps}"));
        bar.say(&format!(
            "Training {learner}, seed {}, in {} worlds on {device}{resumed}",
            schedule.seed, schedule.envs
        ));
        let mut written = Instant::now();
        loop {
            // A budget that was lowered on resuming may be spent with no evaluation made.
            let due = self.history.evaluation_due || (self.progress() == 1.0 && self.history.best.is_none());
            if due && !self.evaluate()? {
                return Ok(Ending::Stopped);
            }
            bar.set((self.progress() * TICKS as f64) as u64, || self.status());
            if self.progress() == 1.0 || self.is_good_enough() {
                return Ok(Ending::Done);
            }
            if self.job.stop.requested() {
                return Ok(Ending::Stopped);
            }
            let episodes = self.history.rows.len();
            self.step()?;
            let counted =
                schedule.checkpoint_every.is_some_and(|every| self.history.rows.len() / every > episodes / every);
            if counted || self.saved.elapsed() >= BETWEEN_CHECKPOINTS {
                self.save()?;
            } else if written.elapsed() >= BETWEEN_WRITES {
                self.journal.write(&self.history)?;
                written = Instant::now();
            }
        }
    }

    fn progress(&self) -> f64 {
        self.setup.schedule.progress(self.trainer.steps(), self.history.rows.len())
    }

    fn seconds(&self) -> f64 {
        self.earlier_seconds + self.started.elapsed().as_secs_f64()
    }

    fn status(&self) -> String {
        let (steps, episodes, recent) = (self.trainer.steps(), self.history.rows.len(), self.history.recent());
        let score =
            format!(", return {}, success {:.0} %", figures(recent.mean_return, 3), 100.0 * recent.success_rate);
        format!("{steps} steps, {episodes} episodes{}", if episodes > 0 { &score } else { "" })
    }

    fn is_good_enough(&self) -> bool {
        let (schedule, Some(best)) = (&self.setup.schedule, &self.history.best) else { return false };
        let aims =
            [(schedule.stop_at_success, best.score.success_rate), (schedule.stop_at_return, best.score.mean_return)];
        aims.iter().any(|(aim, _)| aim.is_some()) && aims.iter().all(|(aim, got)| aim.is_none_or(|aim| *got >= aim))
    }

    fn step(&mut self) -> Result<()> {
        let (schedule, before) = (&self.setup.schedule, self.progress());
        let ended = self.trainer.step(self.worlds.environment(), before)?;
        let steps = self.trainer.steps();
        let wanted = schedule.episodes.map_or(usize::MAX, |budget| budget as usize - self.history.rows.len());
        for (_, episode) in ended.into_iter().take(wanted) {
            self.history.rows.push(Row { steps, seconds: self.seconds(), episode });
        }
        let after = self.progress();
        let crosses = |parts: u32| (after * f64::from(parts)).floor() > (before * f64::from(parts)).floor();
        if crosses(LOGS) {
            let diagnostics = self.trainer.diagnostics().iter();
            self.history.log(steps, diagnostics.map(|(name, &value)| (format!("train/{name}"), value.into())));
            if !self.history.rows.is_empty() {
                let score = self.history.recent();
                let tags = ["rollout/ep_rew_mean", "rollout/ep_len_mean", "rollout/success_rate"];
                self.history
                    .log(steps, tags.into_iter().zip([score.mean_return, score.mean_length, score.success_rate]));
            }
        }
        self.history.evaluation_due =
            after == 1.0 || (crosses(schedule.evaluations.get()) && self.can_afford_evaluation());
        Ok(())
    }

    /// A step of a flow costs as much in evaluation as in training, so evaluations take at most a third of them.
    fn can_afford_evaluation(&mut self) -> bool {
        let since = self.trainer.steps() - self.history.evaluations.last().map_or(0, |&(steps, _)| steps);
        let cost = self.history.recent().mean_length * self.setup.schedule.eval_episodes as f64;
        self.worlds.flow().is_none() || (cost > 0.0 && since as f64 >= 2.0 * cost)
    }

    /// Judges the policy as it stands, and keeps it if it is the best so far. Gives false if it was told to stop.
    fn evaluate(&mut self) -> Result<bool> {
        let (policy, steps) = (self.trainer.policy(), self.trainer.steps());
        let actor = Actor::new(&policy)?;
        let mut trial = Trial::new(self.judges.environment(), self.setup.schedule.eval_episodes, EVALUATION_SEEDS);
        while trial.fill(self.judges.environment())? {
            if self.job.stop.requested() {
                return Ok(false);
            }
            if self.saved.elapsed() >= BETWEEN_CHECKPOINTS {
                self.save()?;
            }
            actor.act(&mut trial.batch);
            self.judges.environment().step(&mut trial.batch)?;
            trial.count();
        }
        let (score, history) = (trial.score(), &mut self.history);
        history.evaluations.push((steps, score));
        history.evaluation_due = false;
        history.log(steps, [("eval/mean_reward", score.mean_return), ("eval/success_rate", score.success_rate)]);
        if history.best.as_ref().is_none_or(|best| score.matches(&best.score)) {
            let best = history.best.insert(Best { steps, score, policy: policy.to_bytes()? });
            self.folder.write(POLICY_FILE, &best.policy)?;
        }
        Ok(true)
    }

    fn save(&mut self) -> Result<()> {
        (self.history.seconds, self.saved) = (self.seconds(), Instant::now());
        let trainer = self.trainer.save(self.worlds.environment())?;
        checkpoint::write(&self.folder, &self.setup.table()?, &self.history, &trainer)?;
        let latest = self.trainer.policy().to_bytes()?;
        if self.history.best.is_none() {
            self.folder.write(POLICY_FILE, &latest)?;
        }
        self.folder.write("latest.safetensors", latest)?;
        self.journal.write(&self.history)
    }

    fn finish(mut self, origin: &Origin, resumed_from_step: u64, ending: Ending) -> Result<(Outcome, History)> {
        self.save()?;
        let solving = [&mut self.worlds, &mut self.judges].map(|worlds| Some(worlds.flow()?.solving().as_secs_f64()));
        let solver_share =
            solving.into_iter().sum::<Option<f64>>().map(|sum| sum / self.started.elapsed().as_secs_f64());
        let blow_ups = self.worlds.blow_ups(self.history.blown_up(), self.history.rows.len());
        let (setup, history, steps) = (self.setup, &self.history, self.trainer.steps());
        let (recent, any) = (history.recent(), !history.rows.is_empty());
        let best = history.best.as_ref().map(|Best { steps, score, .. }| {
            json!({ "steps": steps, "success_rate": score.success_rate, "mean_return": score.mean_return })
        });
        let summary: Value = json!({
            "task": setup.name,
            "learner": setup.plan.kind.name,
            "seed": setup.schedule.seed,
            "device": self.worlds.device(),
            "learner_device": self.trainer.device(),
            "envs": setup.schedule.envs,
            "finished": ending == Ending::Done,
            "steps": steps,
            "episodes": history.rows.len(),
            "blown_up": history.blown_up(),
            "seconds": history.seconds,
            "steps_per_second": steps as f64 / history.seconds,
            "solver_share": solver_share,
            "resumed_from_step": resumed_from_step,
            "recent_success_rate": any.then_some(recent.success_rate),
            "recent_return": any.then_some(recent.mean_return),
            "best": best,
            "stages": origin.stages,
        });
        self.folder.write_json("summary.json", &summary)?;
        let mut report = curves::report(setup, &summary, history, blow_ups.as_deref());
        self.folder.write_report(report.code("The task file", setup.text()?))?;
        let mut text = format!("{steps} steps and {} episodes in {}.\n", history.rows.len(), duration(history.seconds));
        text.extend(curves::verdict(setup, history).into_iter().chain(blow_ups).map(|line| line + "\n"));
        let path = self.folder.path();
        text += &format!("Report: {}\nSee it act: finwake eval {}", path.join("report.html").display(), path.display());
        Ok((Outcome { summary, text, ending }, self.history))
    }
}
