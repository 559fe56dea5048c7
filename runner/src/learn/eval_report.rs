//! What an evaluation keeps of its episodes: the steps of the first, the paths of the first few, and every result.

use anyhow::Result;
use finwake_agent::Episode;
use finwake_bridge::{Scene, Spaces};
use finwake_record::{Plot, Report};

use super::trial::Trial;
use crate::Folder;
use crate::Worlds;

const PATHS: usize = 20;
const MOST_PLOTS: usize = 12;

pub(super) struct Log {
    /// The observations, the actions and the reward.
    columns: Vec<String>,
    steps: Vec<Vec<f32>>,
    /// For each episode, the tracer's path and the last scene.
    paths: Vec<(Vec<[f64; 2]>, Scene)>,
}

impl Log {
    pub fn new(spaces: &Spaces) -> Self {
        let observations = spaces.observations.iter().map(|quantity| quantity.name.clone());
        let actions = (0..spaces.actions.width()).map(|index| format!("action {}", spaces.actions.name(index)));
        let columns = observations.chain(actions).chain(["reward".into()]).collect();
        Self { columns, steps: Vec::new(), paths: vec![Default::default(); PATHS] }
    }

    pub fn before_step(&mut self, trial: &Trial, worlds: &mut Worlds) {
        if trial.playing[0] == Some(0) {
            self.steps.push(trial.batch.observation(0).into());
        }
        self.trace(trial, worlds);
    }

    pub fn after_step(&mut self, trial: &Trial, worlds: &mut Worlds) {
        if let Some(row) = self.steps.last_mut().filter(|_| trial.playing[0] == Some(0)) {
            match worlds.flow() {
                Some(flow) => row.extend(flow.levers(0).iter().map(|&value| value as f32)),
                None => row.extend(trial.batch.action(0)),
            }
            row.push(trial.batch.outcomes[0].reward);
        }
        self.trace(trial, worlds);
    }

    fn trace(&mut self, trial: &Trial, worlds: &mut Worlds) {
        for (world, number) in trial.playing.iter().enumerate() {
            if let Some((path, scene)) = number.and_then(|number| self.paths.get_mut(number)) {
                *scene = worlds.environment().scene(world);
                path.extend(scene.tracer.filter(|point| path.last() != Some(point)));
            }
        }
    }

    /// Writes `episodes.csv`, and plots the paths and the returns.
    pub fn write_episodes(&self, folder: &Folder, episodes: &[(usize, Episode)], report: &mut Report) -> Result<()> {
        let row = |(number, episode): &(usize, Episode)| {
            let [success, blown_up] = [episode.success, episode.blown_up].map(u8::from);
            (number + 1, episode.total_reward as f32, success, episode.length, blown_up)
        };
        let header = ["episode", "return", "success", "length", "blown_up"];
        folder.write_csv("episodes.csv", header, episodes.iter().map(row))?;

        if self.paths[0].1.tracer.is_some() {
            report.plot("paths", &self.plot_paths(episodes));
        }
        let returns = |success: bool| {
            let chosen = episodes.iter().filter(move |(_, episode)| episode.success == success);
            chosen.map(|(number, episode)| ((number + 1) as f64, episode.total_reward))
        };
        let plot = Plot::new("Returns", "episode", "").dots("succeeded", returns(true)).dots("failed", returns(false));
        report.plot("returns", &plot);
        Ok(())
    }

    /// Writes `steps.csv`, and plots its columns.
    pub fn write_steps(&self, folder: &Folder, report: &mut Report) -> Result<()> {
        let header = ["step"].into_iter().chain(self.columns.iter().map(String::as_str));
        folder.write_csv("steps.csv", header, self.steps.iter().enumerate())?;
        for (index, name) in self.columns.iter().enumerate().rev().take(MOST_PLOTS) {
            let points = self.steps.iter().enumerate().map(|(step, row)| (step as f64, f64::from(row[index])));
            report.plot(&format!("step-{}", index + 1), &Plot::new(name, "step", "").line("", points));
        }
        Ok(())
    }

    fn plot_paths(&self, episodes: &[(usize, Episode)]) -> Plot {
        let mut drawn: Vec<_> =
            episodes.iter().filter_map(|(number, episode)| Some((episode.success, self.paths.get(*number)?))).collect();
        drawn.sort_by_key(|(success, _)| !success);
        let mut plot = Plot::new(format!("Paths of {} episodes", drawn.len()), "x", "y").equal_aspect();
        for (success, (path, _)) in &drawn {
            plot = plot.line(if *success { "succeeded" } else { "failed" }, path.iter().copied());
        }
        for (name, points) in drawn.iter().flat_map(|(_, (_, scene))| &scene.figures) {
            let points = points.iter().copied();
            plot = if points.len() == 1 { plot.dots(name, points) } else { plot.dashed(name, points) };
        }
        plot
    }
}
