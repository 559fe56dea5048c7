//! `finwake eval`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use finwake_agent::{Actor, Policy};
use finwake_bridge::Random;
use finwake_input::{BadInput, Document, choices};
use finwake_record::figures;
use finwake_tasks::{Form, TASKS, Task, shipped_policy};
use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde_json::{Value, json};

use super::TASK_FILE;
use super::play::{Play, Player};
use super::setup::{MOST_EPISODES, read_policy};
use super::trial::Trial;
use crate::Worlds;
use crate::{Ending, Existing, Folder, Job, Outcome};

const MOST_WORLDS: usize = 32;
/// Over all the worlds that play together.
const MOST_CELLS: f64 = 1e7;

/// What acts in place of the trained policy.
#[derive(Clone, Debug, PartialEq)]
pub enum Baseline {
    Random,
    /// No actuation.
    Still,
    /// One of `task.baselines`, or else a policy's file.
    Named(String),
}

impl From<&str> for Baseline {
    fn from(text: &str) -> Self {
        match text.to_lowercase().as_str() {
            "random" => Self::Random,
            "still" => Self::Still,
            _ => Self::Named(text.into()),
        }
    }
}

/// The `[eval]` table.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct EvalSettings {
    episodes: Option<usize>,
    /// Changes to the task that hold only in `finwake eval`, each written as for `--set`.
    set: Vec<String>,
}

/// Plays the policy that was trained in the folder `target`, or the one shipped for the task of that name.
pub fn eval(job: &Job, target: &str, episodes: Option<usize>, baseline: Option<&Baseline>) -> Result<Outcome> {
    let started = Instant::now();
    let trained = training_folder(target)?;
    let source = trained.map_or_else(|| target.into(), |folder| folder.join(TASK_FILE).to_string_lossy().into_owned());
    let (document, settings) = read(job, &source)?;
    let mut task = Task::read(&document)?;
    let (label, policy) = choose(&mut task, &document, trained, baseline)?;
    let usual_episodes = match task.form {
        Form::Model(_) => 100,
        Form::Flow(_) if task.varies() || baseline == Some(&Baseline::Random) => 20,
        Form::Flow(_) => 1,
    };
    let episodes = episodes.or(settings.episodes).unwrap_or(usual_episodes);
    if !(1..=MOST_EPISODES).contains(&episodes) {
        return Err(BadInput(format!("{episodes} episodes cannot be played; give from 1 to {MOST_EPISODES}")).into());
    }
    let spaces = task.spaces();
    let fit = policy.iter().try_for_each(|policy| policy.check_fit(&spaces));
    fit.map_err(|error| BadInput(format!("the {label} policy does not fit this task: {error:#}")))?;
    let actor = policy.as_ref().map(Actor::new).transpose()?;
    let mut worlds = Worlds::new(&task, episodes.min(MOST_WORLDS).min(room(&task).max(2)), job)?;

    let suffix = if policy.is_some() { "eval".into() } else { format!("eval-{}", label.replace(['/', '\\'], "-")) };
    let usual =
        trained.map_or_else(|| job.destination(&format!("{}-{suffix}", document.stem())), |at| at.join(&suffix));
    let folder = Folder::open(&job.out.clone().unwrap_or_else(|| unused(usual, job.existing)), "eval", job.existing)?;
    let seed = job.seed.unwrap_or(0);
    // Seeds that users give are small and near each other, and must not share episodes.
    let first_seed = Random::seed_from_u64(seed).random::<u64>() >> 3;
    let trial = Trial::new(worlds.environment(), episodes, first_seed).keeping_first();
    let player = match (actor, baseline) {
        (Some(actor), _) => Player::Policy(actor.into()),
        (None, Some(Baseline::Random)) => Player::Random(Random::seed_from_u64(!seed)),
        (None, _) => Player::Still(0),
    };
    let mut bar = job.progress(target, episodes as u64);
    bar.say(&format!("Playing {episodes} episodes of the {label} policy on {}", worlds.device()));
    let mut play = Play::new(worlds, trial, player, &folder);
    while !job.stop.requested() && play.step()? {
        let finished = &play.trial.finished;
        let successes = || finished.iter().filter(|(_, episode)| episode.success).count();
        bar.set(finished.len() as u64, || format!("{} of {} succeeded", successes(), finished.len()));
    }
    drop(bar);

    let Play { mut worlds, mut trial, log, accounts, recorder, .. } = play;
    let (score, played) = (trial.score(), trial.finished.len());
    let blown_up = trial.finished.iter().filter(|(_, episode)| episode.blown_up).count();
    let mut summary = json!({
        "task": target,
        "policy": label,
        "seed": seed,
        "device": worlds.device(),
        "episodes": played,
        "success_rate": (played > 0).then_some(score.success_rate),
        "mean_return": (played > 0).then_some(score.mean_return),
        "mean_length": (played > 0).then_some(score.mean_length),
        "blown_up": blown_up,
    });
    extend(&mut summary, accounts.means().map(|(name, mean)| (name.into(), mean.into())));
    let mut verdict = format!(
        "The {label} policy succeeded in {:.0} % of {played} episodes, with a mean return of {} in {} steps.",
        100.0 * score.success_rate,
        figures(score.mean_return, 4),
        figures(score.mean_length, 3),
    );
    verdict.extend(accounts.text().into_iter().chain(worlds.blow_ups(blown_up, played)).map(|text| format!(" {text}")));
    let mut report = finwake_record::Report::new(format!("Evaluation of {target}"));
    report.text(&verdict);
    accounts.write(&folder, &mut report)?;
    log.write_episodes(&folder, &trial.finished, &mut report)?;
    report.heading("The first episode");
    if let Some((recorder, flow)) = recorder.zip(worlds.flow()) {
        let marks = flow.marks(0);
        summary["mlups"] = flow.mlups().into();
        extend(&mut summary, recorder.finish(flow.simulation(), &marks, &mut report)?);
        report.heading("What it saw and did");
    }
    log.write_steps(&folder, &mut report)?;
    summary["seconds"] = started.elapsed().as_secs_f64().into();
    folder.write_json("summary.json", &summary)?;
    folder.write_report(report.code("The task", task.table.to_string()))?;
    let text = format!("{verdict}\nReport: {}", folder.path().join("report.html").display());
    Ok(Outcome { summary, text, ending: if played < episodes { Ending::Stopped } else { Ending::Done } })
}

/// A task, with the changes under which [`eval`] plays it.
pub fn as_judged(job: &Job, name: &str) -> Result<Document> {
    Ok(read(job, name)?.0)
}

fn read(job: &Job, name: &str) -> Result<(Document, EvalSettings)> {
    let settings: EvalSettings = job.document(name, &finwake_tasks::files())?.take("eval")?;
    let overrides = [&settings.set[..], &job.overrides].concat();
    Ok((Job { overrides, ..job.clone() }.document(name, &finwake_tasks::files())?, settings))
}

/// How many of a task's worlds fit in modest memory.
fn room(task: &Task) -> usize {
    let Form::Flow(rules) = &task.form else { return usize::MAX };
    (MOST_CELLS / rules.cells()) as usize
}

/// Adds the entries whose names are not taken.
fn extend(summary: &mut Value, entries: impl IntoIterator<Item = (String, Value)>) {
    let summary = summary.as_object_mut().expect("a summary is an object");
    entries.into_iter().for_each(|(name, value)| _ = summary.entry(name).or_insert(value));
}

/// The name of what acts, and its policy if it has one. A baseline that has none may change the task instead.
fn choose(
    task: &mut Task,
    document: &Document,
    trained: Option<&Path>,
    baseline: Option<&Baseline>,
) -> Result<(String, Option<Policy>)> {
    let (label, policy) = match (baseline, trained, &mut task.form) {
        (Some(Baseline::Random), ..) => ("random", None),
        (Some(Baseline::Still), _, Form::Model(_)) => ("still", None),
        (Some(Baseline::Still), _, Form::Flow(rules)) => {
            *rules = rules.stilled()?.into();
            ("still", None)
        }
        (Some(Baseline::Named(name)), _, Form::Flow(rules)) if !Path::new(name).exists() => {
            let scripted = rules.scripted(name).ok_or_else(|| {
                let known = choices(name, ["random", "still"].into_iter().chain(rules.baselines()));
                BadInput(format!("--policy {name}: there is no such file or baseline. {known}"))
            })?;
            *rules = scripted.into();
            (name.as_str(), None)
        }
        (Some(Baseline::Named(path)), ..) => ("trained", Some(read_policy(Path::new(path))?)),
        (None, Some(folder), _) => ("trained", Some(read_policy(folder)?)),
        (None, None, _) => ("shipped", Some(shipped(document)?)),
    };
    Ok((label.into(), policy))
}

/// `target` as the folder of a training, unless it is a task.
fn training_folder(target: &str) -> Result<Option<&Path>, BadInput> {
    let path = Path::new(target);
    if path.join(TASK_FILE).is_file() {
        return Ok(Some(path));
    }
    if !path.is_dir() || TASKS.iter().any(|entry| entry.file.name.eq_ignore_ascii_case(target)) {
        return Ok(None);
    }
    let inside = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let remedy = match inside.filter(|inner| inner.join(TASK_FILE).is_file()).min() {
        Some(inner) => format!("give one of those inside it, such as {}", inner.display()),
        None => "give the folder that `finwake train` wrote".into(),
    };
    Err(BadInput(format!("{target} has no {TASK_FILE}, so it is not the folder of one training; {remedy}")))
}

fn shipped(document: &Document) -> Result<Policy> {
    let name = document.stem();
    let bytes = shipped_policy(&name).filter(|_| document.path().is_none()).ok_or_else(|| {
        BadInput(format!(
            "no policy is shipped for {name}. Train one with `finwake train` and give its folder, or add --policy \
             with a policy's file, random or still"
        ))
    })?;
    Policy::from_bytes(bytes)
}

/// The first of `eval`, `eval-2`, … that is free, since people evaluate a policy more than once.
fn unused(path: PathBuf, existing: Existing) -> PathBuf {
    let numbered = (2..).map(|number| PathBuf::from(format!("{}-{number}", path.display())));
    let mut names = [path.clone()].into_iter().chain(numbered);
    names.find(|name| existing != Existing::Refuse || !name.exists()).expect("the numbers never end")
}
