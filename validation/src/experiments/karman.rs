//! The fish paper's Kármán gait: the learned beat beside fixed ones, no beat at all, and swimming with no cylinder.

use anyhow::{Context, Result, bail};
use finwake_record::{Plot, figures, read_rows};
use finwake_runner::learn::{Baseline, Request, as_judged};
use finwake_solver::{Case, Device, Simulation};
use finwake_tasks::{Form, Task};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Findings, Study};

const PERIODS: [f64; 7] = [2.3, 3.1, 3.9, 4.7, 5.5, 6.3, 7.9];
/// In body lengths. The gait with no cylinder is the cheapest of these.
const AMPLITUDES: [f64; 4] = [0.07, 0.1, 0.15, 0.2];
/// For the learned policy and for each baseline; then the same with `--full`.
const EPISODES: [[usize; 2]; 2] = [[20, 4], [100, 20]];
/// In the free stream: the time for the flow to settle, the beats that are then averaged, and the samples in each.
const SETTLING: f64 = 6.0;
const BEATS: u64 = 4;
const SAMPLES: u64 = 24;
/// The time for which power and work are drawn.
const DRAWN: f64 = 12.0;

/// A held fish in the channel with no cylinder.
#[derive(Clone, Serialize, Deserialize)]
struct Swim {
    amplitude: f64,
    period: f64,
    drag: f64,
    work_rate: f64,
    /// Against time, for whole beats.
    power: Vec<[f64; 2]>,
}

fn swim(wake: &Case, amplitude: f64, period: f64, device: &Device) -> Result<Swim> {
    let mut case = wake.clone();
    case.bodies.retain(|body| body.name == "fish");
    case.initial.iter_mut().for_each(|initial| initial.vy = Default::default());
    let fish = &mut case.bodies[0];
    (fish.density, fish.free, case.time.step) = (None, None, None);
    fish.gait.iter_mut().for_each(|gait| (gait.amplitude, gait.period) = (Some(amplitude), period));
    let steps = (period / SAMPLES as f64 / (2.0 * case.check()?.time_step)).ceil();
    let step = period / SAMPLES as f64 / steps;
    case.time.step = Some(step);
    let mut simulation = Simulation::new(&case, 1, device)?;
    simulation.advance(&[(SETTLING / step) as u64])?;
    let (before, mut drag, mut power) = (simulation.body(0, 0).work, 0.0, Vec::new());
    for sample in 0..BEATS * SAMPLES {
        simulation.advance(&[steps as u64])?;
        let load = simulation.body(0, 0).mean_load;
        drag += load.force.x / (BEATS * SAMPLES) as f64;
        power.push([sample as f64 * steps * step, load.power]);
    }
    if let Some(failure) = simulation.failure(0) {
        bail!("with no cylinder, {failure}");
    }
    let work_rate = (simulation.body(0, 0).work - before) / (BEATS as f64 * period);
    Ok(Swim { amplitude, period, drag, work_rate, power })
}

/// The beat whose thrust just cancels the drag, by the secant method on the frequency.
fn balance(study: &Study, wake: &Case, amplitude: f64, device: &Device) -> Result<Swim> {
    let mut earlier = swim(wake, amplitude, 6.0 * amplitude, device)?;
    let mut latest = swim(wake, amplitude, 4.5 * amplitude, device)?;
    for _ in 0..8 {
        study.check_stop()?;
        let [before, now] = [earlier.period, latest.period].map(f64::recip);
        let next = (now - latest.drag * (now - before) / (latest.drag - earlier.drag)).clamp(0.7 * now, 1.4 * now);
        if (next / now - 1.0).abs() < 0.005 {
            return Ok(latest);
        }
        earlier = std::mem::replace(&mut latest, swim(wake, amplitude, next.recip(), device)?);
    }
    bail!("no beat of amplitude {amplitude} was found that holds its station with no cylinder")
}

fn number(summary: &Value, key: &str) -> f64 {
    summary[key].as_f64().unwrap_or(f64::NAN)
}

fn outcome(summary: &Value) -> String {
    let (held, episodes) = (100.0 * number(summary, "success_rate"), &summary["episodes"]);
    let [work, offset] = ["work_rate", "offset"].map(|key| figures(number(summary, key), 2));
    format!("{held:.0} % of {episodes} episodes held, at a work rate of {work} and a mean offset of {offset}")
}

pub fn run(study: &mut Study) -> Result<Findings> {
    let document = as_judged(study.job, "karman")?;
    let (Form::Flow(rules), device) = (Task::read(&document)?.form, study.job.device()?) else {
        bail!("it is no flow")
    };
    study.open()?;
    // These come first, as they need the finest grid and may refuse it.
    let free = |&amplitude: &f64| {
        study.once(&format!("free-{amplitude}"), || balance(study, rules.case(), amplitude, &device))
    };
    let gaits = AMPLITUDES.par_iter().map(free).collect::<Result<Vec<_>>>()?;
    let free = gaits.iter().min_by(|a, b| a.work_rate.total_cmp(&b.work_rate)).context("there is a gait")?;
    let [episodes, fewer] = EPISODES[usize::from(study.full)];
    let training = study.train("training", "karman", &Request::default())?;
    let (target, own) = (training.to_string_lossy(), &study.job.overrides);
    let learned = study.eval("learned", &target, own, episodes, None)?;
    let baseline = |name: &str, set: String, policy: Baseline| {
        let set = [&own[..], &[set, "output.fields_every=50".into()]].concat();
        study.eval(name, &target, &set, fewer, Some(policy))
    };
    let steady = |period: &f64| {
        baseline(
            &format!("period-{period}"),
            format!("body.fish.gait.period={period}"),
            Baseline::Named("steady".into()),
        )
    };
    let fixed = PERIODS.iter().map(steady).collect::<Result<Vec<_>>>()?;
    let still = baseline("still", "body.fish.gait.amplitude=0".into(), Baseline::Still)?;
    let adrift = baseline("still-anywhere", "task.fail=".into(), Baseline::Still)?;

    let mut findings = Findings::new(format!(
        "DQN chooses the beat of a fish behind the paper's cylinder. The fish is free along the stream; its sideways \
         motion and its turning are held, so it cannot choose to swim between the vortex rows. It holds its station if \
         it stays within 1.25 diameters of it for 50 shedding periods. It is judged on a grid of {} by {} cells. Lengths are \
         in diameters and speeds in the inflow's. With no cylinder the fish is held, and its beat is tuned to no net force.",
        learned["cells"][0], learned["cells"][1]
    ));
    let (held, work) = (number(&learned, "success_rate"), number(&learned, "work_rate"));
    let shedding = number(&learned["bodies"]["cylinder"], "frequency");
    let (ratio, saving) = (number(&learned, "frequency") / shedding, free.work_rate / work);
    findings.claim("The learned fish", "holds its station", outcome(&learned), "95 % are held", held >= 0.95);
    let measured = format!("{}; the shedding frequency is {}", figures(ratio, 3), figures(shedding, 3));
    let locked = (ratio - 1.0).abs() <= 0.1;
    findings.claim("Its mean frequency over the shedding frequency", "about 1", measured, "within 10 %", locked);
    let measured = format!("{}, at an amplitude of {}", figures(saving, 3), free.amplitude);
    findings.claim("The least work with no cylinder, over its work", "3.07", measured, "3 or more", saving >= 3.0);
    let faster = (free.period * shedding).recip();
    let about = "The frequency with no cylinder, over the shedding frequency";
    findings.claim(about, "higher", figures(faster, 3), "above the learned fish's", faster > ratio);
    for (period, summary) in PERIODS.iter().zip(&fixed) {
        findings.ours(
            &format!("A fixed {} times the shedding frequency", figures((period * shedding).recip(), 2)),
            outcome(summary),
        );
    }
    let (place, station) = (figures(number(&adrift, "x"), 3), figures(number(&learned, "x"), 3));
    let measured =
        format!("{}. Left to drift, its mean x is {place}; the learned fish's is {station}", outcome(&still));
    findings.ours("A fish that does not beat", measured);
    for (key, about) in [("work_rate", "on no more work"), ("offset", "as near the station")] {
        let matches = |one: &&Value| number(one, "success_rate") >= held && number(one, key) <= number(&learned, key);
        let rivals = fixed.iter().chain([&still]).filter(matches).count();
        findings.ours(&format!("Baselines that hold as often as the learned fish, {about}"), rivals.to_string());
    }
    let brief = |one: &Value| ["success_rate", "work_rate", "offset", "x"].map(|key| (key, one[key].clone()));
    let brief = |one: &Value| Value::from_iter(brief(one));
    findings.record("learned", brief(&learned));
    findings.record("still", brief(&still));
    findings
        .record("fixed_periods", PERIODS.iter().map(f64::to_string).zip(fixed.iter().map(brief)).collect::<Value>());
    findings.record("shedding_frequency", shedding);
    findings.record("frequency_over_shedding", ratio);
    let brief =
        |gait: &Swim| json!({ "amplitude": gait.amplitude, "period": gait.period, "work_rate": gait.work_rate });
    findings.record("free_stream", gaits.iter().map(brief).collect::<Value>());
    draw(study, &mut findings, free)?;
    Ok(findings)
}

fn draw(study: &Study, findings: &mut Findings, free: &Swim) -> Result<()> {
    let folder = study.folder().path();
    let episodes = std::fs::read_to_string(folder.join("training/episodes.csv"))?;
    let returns = episodes.lines().skip(1).filter_map(|line| line.split(',').nth(2)?.parse::<f64>().ok());
    let returns = Plot::new("Return in training", "episode", "").dots("", (1..).map(f64::from).zip(returns));
    let rows = read_rows::<11>(&folder.join("learned/bodies.csv"), &["cylinder".into(), "fish".into()], 1)?.remove(1);
    let place = Plot::new("The learned fish's place", "time", "x").line("", rows.iter().map(|row| (row[0], row[1])));
    let (end, beats) = (rows[rows.len() - 1][0], BEATS as f64 * free.period);
    let wake: Vec<_> =
        rows.iter().map(|row| [row[0] - end + DRAWN, row[10]]).filter(|[time, _]| *time >= 0.0).collect();
    let repeated =
        (0..).flat_map(|turn| free.power.iter().map(move |[time, power]| [time + f64::from(turn) * beats, *power]));
    let free: Vec<_> = repeated.take_while(|[time, _]| *time <= DRAWN).collect();
    let (mut power, mut work) = (Plot::new("Power", "time", ""), Plot::new("Work", "time", "").log_y());
    for (label, series) in [("no cylinder", free), ("in the wake", wake)] {
        let totals = series.windows(2).scan(0.0, |total, pair| {
            *total += pair[1][1].max(0.0) * (pair[1][0] - pair[0][0]);
            Some((pair[1][0], *total))
        });
        work = work.line(label, totals.filter(|&(_, total)| total > 0.0));
        power = power.line(label, series);
    }
    let pictures = study.sequence("learned", &[0.985, 0.99, 0.995, 1.0])?;
    findings.draw(move |report| {
        report.plot("returns", &returns).plot("place", &place).plot("power", &power).plot("work", &work);
        report.heading("One shedding period");
        pictures.iter().for_each(|(title, png)| _ = report.image(title, "png", png));
        report.link("The learned fish, with its animation", "learned/report.html");
    });
    Ok(())
}
