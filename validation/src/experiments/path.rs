//! The path-following paper: PPO against actor-critic, the brake against none, and the move into the real flow.

use std::time::Instant;

use anyhow::Result;
use finwake_input::BadInput;
use finwake_record::Plot;
use finwake_runner::Job;
use serde::{Deserialize, Serialize};

use super::lesson::{Budget, CONVERGENCE, Learned, Lesson, Played, each, learning_curves};
use super::{Findings, Study, median, spread};

/// The paper gives a budget only for the rectangle. The steering is learned on the curve, which needs longer.
const BUDGET: Budget = Budget { most: 500, evaluate_every: 10, patience: 200 };
const CURVE_BUDGET: Budget = Budget { most: 2000, evaluate_every: 25, patience: 1000 };
const TESTS: usize = 200;
const IN_FLOW: [&str; 3] = ["curve", "rectangle", "star"];
/// The steering is frozen with the brake and without it, so that nothing else differs.
const NO_BRAKE: [&str; 1] = ["task.brake=false"];

/// One episode in the real flow.
#[derive(Serialize, Deserialize)]
struct Swum {
    success: bool,
    offsets: [f64; 2],
    seconds: f64,
    track: Vec<[f64; 2]>,
}

/// The lesson of one of the task file's own stages.
fn stage(job: &Job, last: &Lesson, name: &str, learner: &str) -> Result<Lesson> {
    let set = last.document.get(&format!("train.stages.{name}.set")).and_then(toml::Value::as_array);
    let set = set.ok_or_else(|| BadInput(format!("this experiment needs the stage `{name}` in train.stages")))?;
    let chosen = format!("learner.name={learner}");
    let set: Vec<&str> = set.iter().filter_map(toml::Value::as_str).chain([&*chosen]).collect();
    Lesson::new(job, &format!("{name}-{learner}"), "path", &set)
}

fn tracks<'a>(title: &str, path: &Played, tracks: impl IntoIterator<Item = (&'a str, &'a Vec<[f64; 2]>)>) -> Plot {
    let plot = Plot::new(title, "body lengths", "").equal_aspect().dashed("path", path.0[0].figures[0].1.clone());
    tracks.into_iter().fold(plot, |plot, (label, track)| plot.line(label, track.clone()))
}

pub fn run(study: &mut Study) -> Result<Findings> {
    let job = study.job;
    let lesson = |name: &str, path: &str, set: &[&str]| {
        Lesson::new(job, name, "path", &[&["learner.name=ppo", &format!("task.path={path}")], set].concat())
    };
    let rectangles = [lesson("rectangle-brake", "rectangle", &[])?, lesson("rectangle", "rectangle", &NO_BRAKE)?];
    let stages =
        |name| anyhow::Ok([stage(job, &rectangles[0], name, "ppo")?, stage(job, &rectangles[0], name, "a2c")?]);
    let (lines, curves) = (stages("line")?, stages("curve")?);
    study.open()?;
    let learn = |lessons: &[Lesson; 2], budget, starts: [&[Learned]; 2]| {
        anyhow::Ok([lessons[0].learn(study, budget, starts[0])?, lessons[1].learn(study, budget, starts[1])?])
    };
    let line = learn(&lines, BUDGET, [&[], &[]])?;
    let curve = learn(&curves, CURVE_BUDGET, [&line[0], &line[1]])?;
    let rectangle = learn(&rectangles, BUDGET, [&curve[0], &curve[0]])?;
    let test = |path, learned: &[Learned], set| lesson("test", path, set)?.test_each(study, learned, TESTS);
    let both = |path| anyhow::Ok([test(path, &rectangle[0], &[])?, test(path, &rectangle[1], &NO_BRAKE)?]);
    let (corners, star) = (both("rectangle")?, both("star")?);

    let mut findings = Findings::new(format!(
        "Seeds: {}. Each learns the line, the curve and the rectangle in turn, on the surrogate. Its last policy plays \
         {TESTS} new episodes of each test there, and one in the real flow. Offsets are in body lengths. {CONVERGENCE}",
        line[0].len()
    ));
    let listed = |names: [&str; 2], [first, second]: &[Vec<f64>; 2]| {
        format!("{} {}; {} {}", names[0], spread(first), names[1], spread(second))
    };
    let (learners, brakes) = (["PPO", "actor-critic"], ["with the brake", "without it"]);
    for (name, learned, paper) in
        [("line", &line, "PPO 100; actor-critic more"), ("curve", &curve, "PPO 100; actor-critic 200")]
    {
        let episodes = learned.each_ref().map(|seeds| each(seeds, Learned::converged));
        let (about, sooner) =
            (format!("Episodes to converge on the {name}"), median(&episodes[0]) < median(&episodes[1]));
        findings.claim(&about, paper, listed(learners, &episodes), "PPO is sooner", sooner);
        findings.record(format!("{name}_episodes"), episodes);
    }
    let episodes = rectangle.each_ref().map(|seeds| each(seeds, Learned::converged));
    let needed = median(&episodes[0]).is_finite() && median(&episodes[1]).is_infinite();
    let (about, paper) = ("Episodes to converge on the rectangle", "300 with the brake; never without it");
    findings.claim(about, paper, listed(brakes, &episodes), "only the brake converges", needed);
    let over_seeds =
        |played: &[Vec<Played>; 2], value: fn(&Played) -> f64| played.each_ref().map(|seeds| each(seeds, value));
    findings.ours("Rectangles completed, %", listed(brakes, &over_seeds(&corners, Played::percent)));
    let (completed, returns) = (over_seeds(&star, Played::percent), over_seeds(&star, Played::mean_return));
    let about = "Unseen stars completed with the brake, %";
    findings.claim(about, "98", spread(&completed[0]), "98 or more", median(&completed[0]) >= 98.0);
    let about = "Unseen stars completed without it, %";
    findings.claim(about, "hardly any", spread(&completed[1]), "under 25", median(&completed[1]) < 25.0);
    let (paper, doubled) = ("80 with the brake; 20 without it", median(&returns[0]) >= 2.0 * median(&returns[1]));
    findings.claim("Return on the star", paper, listed(brakes, &returns), "the brake doubles it", doubled);
    let brakings = each(&star[0], |played| played.measure("brakings"));
    findings.claim("Brakings in a star", "at each of 4 tips", spread(&brakings), "4 or more", median(&brakings) >= 4.0);
    findings.record("star_percent", completed);

    let mut plots = vec![
        ("line", learning_curves("The line", learners.into_iter().zip(&line))),
        ("curve", learning_curves("The curve", learners.into_iter().zip(&curve))),
        ("rectangle", learning_curves("The rectangle", brakes.into_iter().zip(&rectangle))),
    ];
    let first_tracks = brakes.into_iter().zip(&star).map(|(label, seeds)| (label, &seeds[0].0[0].track));
    plots.push(("star", tracks("The star on the surrogate", &star[0][0], first_tracks)));
    plots.push(("speed", finwake_runner::plot(&star[0][0].0[0].account.charts[1])));
    findings.draw(move |report| {
        plots.iter().for_each(|(name, plot)| _ = report.plot(name, plot));
        report.heading("The first seed's policy, from the same start on the surrogate and in the flow");
    });
    for path in IN_FLOW {
        let flow = lesson("flow", path, &["task.flow=true"])?;
        transfer(study, &mut findings, path, &test(path, &rectangle[0], &[])?, (&flow, &rectangle[0]))?;
    }
    Ok(findings)
}

/// Swims a path once in the flow with each seed's policy, and sets that beside its episodes on the surrogate.
fn transfer(
    study: &Study,
    findings: &mut Findings,
    path: &'static str,
    surrogate: &[Played],
    (flow, learned): (&Lesson, &[Learned]),
) -> Result<()> {
    let offsets = |played: &Played| ["mean_offset", "worst_offset"].map(|name| played.measure(name));
    let swim = |(seed, learned): (u64, &Learned)| {
        study.once(&format!("flow-{path}-seed-{seed}"), || {
            let started = Instant::now();
            let played = flow.test(study, Some(&learned.policy()?), 1)?;
            let (success, seconds) = (played.success() == 1.0, started.elapsed().as_secs_f64());
            study.say(&format!("{path} in the flow, seed {seed}: {}", if success { "completed" } else { "failed" }));
            Ok(Swum { success, offsets: offsets(&played), seconds, track: played.0[0].track.clone() })
        })
    };
    // One at a time, so that each one's time is its own.
    let swims: Vec<Swum> = study.seeds(5).zip(learned).map(swim).collect::<Result<_>>()?;
    let (completed, seconds) = (swims.iter().filter(|swum| swum.success).count(), each(&swims, |swum| swum.seconds));
    let about = format!("The {path} in the real flow");
    let measured = format!("completed by {completed} of {} seeds, in {} s each", swims.len(), spread(&seconds));
    match path {
        "curve" => findings.claim(
            &about,
            "completed, in 5.3 hours",
            measured,
            "every seed completes it",
            completed == swims.len(),
        ),
        _ => findings.ours(&about, measured),
    }
    let [mean, worst] = [0, 1].map(|kind| {
        let (modelled, real) =
            (each(surrogate, |played| offsets(played)[kind]), each(&swims, |swum| swum.offsets[kind]));
        format!("{} on the surrogate, {} in the flow", spread(&modelled), spread(&real))
    });
    findings.ours(&format!("Offset from the {path}"), format!("mean {mean}; worst {worst}"));
    let mean_offset = each(&swims, |swum| swum.offsets[0]);
    findings.record(
        format!("flow_{path}"),
        serde_json::json!({ "completed": completed, "mean_offset": mean_offset, "seconds": seconds }),
    );
    let plot = tracks(
        &format!("The {path}"),
        &surrogate[0],
        [("surrogate", &surrogate[0].0[0].track), ("flow", &swims[0].track)],
    );
    findings.draw(move |report| _ = report.plot(&format!("flow-{path}"), &plot));
    Ok(())
}
