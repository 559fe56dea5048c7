//! `finwake reproduce`: each paper's experiment, with its claims beside our measurements.

#[cfg(feature = "learn")]
mod auv;
#[cfg(feature = "learn")]
mod commands;
mod dkt;
mod findings;
#[cfg(feature = "learn")]
mod gripper;
#[cfg(feature = "learn")]
mod karman;
#[cfg(feature = "learn")]
mod lesson;
#[cfg(feature = "learn")]
mod morphing;
#[cfg(feature = "learn")]
mod path;
#[cfg(feature = "learn")]
mod prey;
mod study;

use std::time::Instant;

use anyhow::Result;
pub use findings::{Findings, Verdict, median, spread};
use finwake_input::{BadInput, choices};
use finwake_runner::{Ending, Job, Outcome};
use serde_json::json;
pub use study::{Stopped, Study};

/// An experiment that trains is listed in every build, and runs in those that have the learners.
macro_rules! trained {
    ($module:ident, $about:literal) => {
        Experiment {
            name: stringify!($module),
            about: $about,
            #[cfg(feature = "learn")]
            run: $module::run,
            #[cfg(not(feature = "learn"))]
            run: |_| Err(BadInput::new("this experiment trains, so it needs a build with the `learn` feature").into()),
        }
    };
}

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment { name: "dkt", about: "Two settling discs draft, kiss and tumble", run: dkt::run },
    trained!(prey, "A fish learns to catch still and moving food, with the paper's DQN and reward"),
    trained!(karman, "A fish chooses its beat behind a cylinder, and saves work"),
    trained!(path, "Path following on a surrogate: PPO against actor-critic, the brake, and the real flow"),
    trained!(auv, "An underwater vehicle: DDPG, DDPG with entropy, and a PID"),
    trained!(morphing, "A morphing aircraft: DDPG against Multi Q-learning"),
    trained!(gripper, "A soft gripper: Q-learning of the least-power grip"),
];

pub struct Experiment {
    pub name: &'static str,
    pub about: &'static str,
    /// Checks its input, then calls [`Study::open`], and then works.
    run: fn(&mut Study) -> Result<Findings>,
}

/// With `full`, each training takes the paper's whole budget. `repeats` is the number of seeds.
pub fn reproduce(job: &Job, name: &str, full: bool, repeats: Option<u64>) -> Result<Outcome> {
    let started = Instant::now();
    let experiment = EXPERIMENTS.iter().find(|known| known.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known = choices(name, EXPERIMENTS.iter().map(|known| known.name));
        BadInput(format!("no experiment is called `{name}`. {known}"))
    })?;
    let mut study = Study::new(job, experiment.name, full, repeats);
    match (experiment.run)(&mut study) {
        Ok(findings) => findings.write(experiment, &study, started.elapsed().as_secs_f64()),
        Err(error) if error.is::<Stopped>() => Ok(Outcome {
            summary: json!({ "experiment": experiment.name, "finished": false }),
            text: "The parts that had finished are kept.".into(),
            ending: Ending::Stopped,
        }),
        Err(error) => Err(error),
    }
}
