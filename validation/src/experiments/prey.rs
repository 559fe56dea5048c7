//! The fish paper's prey: its grid, network and reward, trained at one angle and tested at three others.

use anyhow::Result;
use finwake_record::Plot;
use finwake_runner::learn::Baseline;

use super::lesson::{Budget, CONVERGENCE, Learned, Lesson, Played, each, learning_curves};
use super::{Findings, Study, median, spread};

const BUDGET: Budget = Budget { most: 30, evaluate_every: 1, patience: 0 };
const TRAINED_AT: f64 = -10.0;
const ANGLES: [f64; 4] = [TRAINED_AT, 10.0, 20.0, 30.0];
/// Of a random policy, at each angle.
const RANDOM_EPISODES: usize = 3;
/// Its name, its speed in lengths a beat, and the episodes that the paper needs.
const FOODS: [(&str, f64, f64); 2] = [("still", 0.0, 2.0), ("moving", 0.04, 8.0)];

/// Turns the built-in task into the paper's: a tank of 500 by 200 cells, four observations, its reward, and plain DQN
/// with one update for each action.
const PAPER: &[&str] = &[
    "domain={ size = [5, 2], cell = 0.01 }",
    "body.fish.position=[4, 1]",
    "time.end=25",
    "output.fields_every=0.5",
    "task.distance=3",
    "task.food_heading_deg=90",
    "task.actions.0.choices=[-1, 0, 1]",
    "task.observe=['food.bearing', 'food.distance', 'fish.omega', 'fish.forward']",
    "task.mirror=",
    "task.reward=2 * (abs(food.bearing) < abs(previous.food.bearing)) - 1 + 20 * success",
    "task.fail=fish.touched",
    "train={ envs = 1, eval_episodes = 1 }",
    "learner={ name = 'dqn', learning_starts = 32, exploration_initial_eps = 0.1, exploration_final_eps = 0.1 }",
    "eval=",
];

/// The food lies on the tank's centre line, and the fish starts turned away from it.
fn settings(study: &Study, speed: f64, angle: f64) -> Vec<String> {
    let own = [
        format!("task.food_speed={speed}"),
        format!("task.bearing_deg={angle}"),
        format!("body.fish.angle_deg={}", -angle),
    ];
    PAPER.iter().map(|&one| one.into()).chain(study.job.overrides.clone()).chain(own).collect()
}

fn lesson(study: &Study, name: &str, speed: f64, angle: f64) -> Result<Lesson> {
    let settings = settings(study, speed, angle);
    Lesson::new(study.job, name, "prey", &settings.iter().map(String::as_str).collect::<Vec<_>>())
}

pub fn run(study: &mut Study) -> Result<Findings> {
    lesson(study, "check", 0.0, TRAINED_AT)?;
    study.open()?;
    let mut findings = Findings::new(format!(
        "A fish 100 cells long learns in a tank of 500 by 200 cells, with the paper's DQN and reward, starting \
         {TRAINED_AT}° from food that is 3 lengths away; moving food drifts across the tank. The fish is evaluated after each of up to {} episodes. {CONVERGENCE}",
        BUDGET.most
    ));
    for (food, speed, paper) in FOODS {
        let learned = lesson(study, food, speed, TRAINED_AT)?.learn(study, BUDGET, &[])?;
        let (mut tests, mut by_chance) = (Vec::new(), 0.0);
        for angle in ANGLES {
            tests.push(lesson(study, food, speed, angle)?.test_each(study, &learned, 1)?);
            let set = [settings(study, speed, angle), vec!["output.fields_every=25".into()]].concat();
            let random = study.eval(
                &format!("{food}-random{angle:+}"),
                "prey",
                &set,
                RANDOM_EPISODES,
                Some(Baseline::Random),
            )?;
            by_chance += 100.0 * random["success_rate"].as_f64().unwrap_or_default() / ANGLES.len() as f64;
        }
        claim(&mut findings, (food, paper), &learned, &tests, by_chance);

        let (curves, paths) = (learning_curves("Return after each episode", [("", &learned)]), paths(&tests));
        let (name, policy) = (format!("{food}-wake"), Baseline::Named(learned[0].file.to_string_lossy().into()));
        study.eval(&name, "prey", &settings(study, speed, ANGLES[3]), 1, Some(policy))?;
        let wake = study.sequence(&name, &[0.25, 0.5, 0.75, 1.0])?;
        findings.draw(move |report| {
            report.heading(format!("With {food} food"));
            report.plot(&format!("{food}-learning"), &curves).plot(&format!("{food}-paths"), &paths);
            wake.iter().for_each(|(title, png)| _ = report.image(title, "png", png));
            report.link("The first seed's chase at +30°, with its animation", &format!("{name}/report.html"));
        });
    }
    Ok(findings)
}

/// `tests` holds each seed's episode at each angle.
fn claim(
    findings: &mut Findings,
    (food, paper): (&str, f64),
    learned: &[Learned],
    tests: &[Vec<Played>],
    by_chance: f64,
) {
    let episodes = each(learned, Learned::converged);
    let (about, rule) = (format!("Episodes to learn, {food} food"), "within a factor of two");
    findings.claim(&about, &paper.to_string(), spread(&episodes), rule, median(&episodes) <= 2.0 * paper);

    let caught: Vec<usize> =
        tests.iter().map(|seeds| seeds.iter().filter(|one| one.success() == 1.0).count()).collect();
    let counts = ANGLES.iter().zip(&caught).map(|(angle, count)| format!("{count} at {angle:+}°"));
    let measured = format!("{}; a random policy, {by_chance:.0} % of the time", counts.collect::<Vec<_>>().join(", "));
    let about = format!("Seeds, of {}, that catch {food} food", learned.len());
    let most = caught.iter().all(|&count| 2 * count > learned.len());
    findings.claim(&about, "caught at every angle", measured, "most do at every angle", most);

    let catches = tests.iter().flatten().filter(|one| one.success() == 1.0);
    let ratios: Vec<f64> = catches.map(|one| one.measure("path_over_shortest")).collect();
    let about = format!("The nose's path over the shortest, where {food} food is caught");
    findings.claim(&about, "near the shortest", spread(&ratios), "under 1.25", median(&ratios) < 1.25);
    let record = serde_json::json!({
        "episodes_to_learn": episodes, "caught": caught, "random_percent": by_chance, "path_over_shortest": ratios,
    });
    findings.record(food, record);
}

fn paths(tests: &[Vec<Played>]) -> Plot {
    let mut plot = Plot::new("The first seed's nose", "x", "y").equal_aspect();
    for (angle, seeds) in ANGLES.iter().zip(tests) {
        let play = &seeds[0].0[0];
        plot = plot.line(&format!("{angle:+}°"), play.track.iter().copied());
        plot = play.figures.iter().fold(plot, |plot, (name, points)| plot.dots(name, points.last().copied()));
    }
    plot
}
