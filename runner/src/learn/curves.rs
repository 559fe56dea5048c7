//! Reports of trainings.

use finwake_record::{Plot, Report, aligned, duration, extremes_and_median, figures};
use serde_json::{Value, json};

use super::journal::{History, Row};
use super::setup::Setup;
use super::trial::Score;

/// The most points in a curve, and the fewest episodes behind each where there are many.
const POINTS: usize = 60;
const LEAST_EPISODES: usize = 5;

/// The file, the title and the value of each curve.
type Measure = (&'static str, &'static str, fn(&Score) -> f64);
const MEASURES: [Measure; 2] =
    [("return", "Return", |score| score.mean_return), ("success", "Success, %", |score| 100.0 * score.success_rate)];

fn axes(title: &str) -> Plot {
    let plot = Plot::new(title, "steps", "");
    if title.ends_with('%') { plot.y_range(-2.0, 102.0) } else { plot }
}

/// Means over successive groups of episodes, which are evenly spaced in steps where there are enough.
fn training_curve(history: &History) -> Vec<(u64, Score)> {
    let Some(last) = history.rows.last() else { return Vec::new() };
    let (width, least) = (last.steps / POINTS as u64, LEAST_EPISODES.min(history.rows.len().div_ceil(POINTS / 3)));
    let (mut curve, mut rest) = (Vec::new(), &history.rows[..]);
    while let Some(first) = rest.first() {
        let count = rest.partition_point(|row| row.steps <= first.steps + width).max(least);
        let group: &[Row];
        (group, rest) = rest.split_at(if count + least > rest.len() { rest.len() } else { count });
        curve.push((group[group.len() - 1].steps, Score::of(group.iter().map(|row| &row.episode))));
    }
    curve
}

pub(super) fn verdict(setup: &Setup, history: &History) -> Option<String> {
    let best = history.best.as_ref()?;
    Some(format!(
        "The best policy, from step {}, succeeded in {:.0} % of {} evaluation episodes, with a mean return of {}.",
        best.steps,
        100.0 * best.score.success_rate,
        setup.schedule.eval_episodes,
        figures(best.score.mean_return, 4)
    ))
}

pub(super) fn report(setup: &Setup, summary: &Value, history: &History, blow_ups: Option<&str>) -> Report {
    let mut report = Report::new(format!("Training {} on {}", setup.plan.kind.name, setup.name));
    verdict(setup, history).into_iter().for_each(|text| _ = report.text(text));
    blow_ups.into_iter().for_each(|text| _ = report.warning(text));
    if summary["finished"] == false {
        report.warning("This training was stopped early. Add --resume to its command to continue it.");
    }
    let curve = training_curve(history);
    for (name, title, measure) in MEASURES {
        let points =
            |curve: &[(u64, Score)]| -> Vec<_> { curve.iter().map(|(x, y)| (*x as f64, measure(y))).collect() };
        let plot = axes(title).line("while exploring", points(&curve)).dots("evaluation", points(&history.evaluations));
        report.plot(name, &plot);
    }
    let shown = |key: &str| summary[key].as_str().map_or_else(|| summary[key].to_string(), String::from);
    let facts =
        [("Steps", "steps"), ("Episodes", "episodes"), ("Worlds", "envs"), ("Seed", "seed"), ("Device", "device")];
    report.facts(facts.map(|(name, key)| (name, shown(key))).into_iter().chain([("Time", duration(history.seconds))]));
    for stage in summary["stages"].as_array().into_iter().flatten() {
        let (name, seconds) =
            (stage["name"].as_str().unwrap_or_default(), stage["seconds"].as_f64().unwrap_or_default());
        let text = format!("Before it, the stage {name}: {} steps in {}", stage["steps"], duration(seconds));
        report.link(text, &format!("{name}/report.html"));
    }
    report
}

/// The median of several curves, and the band that holds them all. A curve that has ended keeps its last value.
fn plot_spread(plot: Plot, label: &str, curves: &[Vec<(u64, Score)>], measure: fn(&Score) -> f64) -> Plot {
    let mut places: Vec<u64> = curves.iter().flatten().map(|&(steps, _)| steps).collect();
    places.sort_unstable();
    places.dedup();
    let at = |curve: &Vec<(u64, Score)>, place| {
        curve
            .get(curve.partition_point(|&(steps, _)| steps <= place).saturating_sub(1))
            .map(|(_, score)| measure(score))
    };
    let places = places.rchunks(places.len().div_ceil(POINTS).max(1)).rev().map(|group| group[group.len() - 1]);
    let spans: Vec<_> = places
        .filter_map(|x| Some((x as f64, extremes_and_median(curves.iter().filter_map(|curve| at(curve, x)))?)))
        .collect();
    let plot = plot.band(label, spans.iter().map(|&(x, [low, _, high])| (x, low, high)));
    plot.line(label, spans.iter().map(|&(x, [_, median, _])| (x, median)))
}

/// The summary, the text and the report of a training over several seeds.
pub(super) fn compare(setup: &Setup, runs: &[(Value, History)]) -> (Value, String, Report) {
    let mut report = Report::new(format!("Training {} on {}, {} seeds", setup.plan.kind.name, setup.name, runs.len()));
    report.text("Each line is the median over the seeds, and its band runs from the worst seed to the best.");
    let training: Vec<_> = runs.iter().map(|(_, history)| training_curve(history)).collect();
    let evaluations: Vec<_> = runs.iter().map(|(_, history)| history.evaluations.clone()).collect();
    for (name, title, measure) in MEASURES {
        let plot = plot_spread(axes(title), "while exploring", &training, measure);
        report.plot(name, &plot_spread(plot, "evaluation", &evaluations, measure));
    }
    let header = ["seed", "steps", "time", "best return", "best success, %"].map(String::from);
    let row = |(summary, history): &(Value, History)| {
        let [total, success] = MEASURES
            .map(|(.., measure)| history.best.as_ref().map_or("-".into(), |best| figures(measure(&best.score), 4)));
        [summary["seed"].to_string(), summary["steps"].to_string(), duration(history.seconds), total, success]
    };
    report.table(header.clone(), runs.iter().map(row));
    for (summary, _) in runs {
        report.link(format!("Seed {}", summary["seed"]), &format!("seed-{}/report.html", summary["seed"]));
    }
    let text = aligned(&[header].into_iter().chain(runs.iter().map(row)).map(Vec::from).collect::<Vec<_>>());

    let total = |key: &str| runs.iter().filter_map(|(summary, _)| summary[key].as_u64()).sum::<u64>();
    let best = |key: &str| {
        let spread = extremes_and_median(runs.iter().filter_map(|(summary, _)| summary["best"][key].as_f64()));
        spread.map(|[least, median, greatest]| json!({ "least": least, "median": median, "greatest": greatest }))
    };
    let summary = json!({
        "task": setup.name,
        "learner": setup.plan.kind.name,
        "steps": total("steps"),
        "episodes": total("episodes"),
        "blown_up": total("blown_up"),
        "seconds": runs.iter().map(|(_, history)| history.seconds).sum::<f64>(),
        "resumed_from_step": total("resumed_from_step"),
        "best": { "success_rate": best("success_rate"), "mean_return": best("mean_return") },
        "seeds": runs.iter().map(|(summary, _)| summary).collect::<Vec<_>>(),
    });
    (summary, text, report)
}
