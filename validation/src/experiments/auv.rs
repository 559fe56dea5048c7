//! The underwater vehicle's paper: DDPG against DDPG with an entropy bonus. The PID is our baseline.

use anyhow::Result;
use finwake_record::Plot;

use super::lesson::{Budget, CONVERGENCE, Learned, Lesson, Played, each, learning_curves};
use super::{Findings, Study, median, spread};

const BUDGET: Budget = Budget { most: 1500, evaluate_every: 16, patience: 160 };
const TESTS: usize = 100;
/// The evaluations over which the fluctuation is taken.
const LAST: usize = 10;
const NAMES: [&str; 3] = ["DDPG", "entropy DDPG", "PID"];
/// Set-points outside the ranges of training.
const BEYOND: [[&str; 2]; 2] = [["task.pitch_deg=18", "task.yaw_deg=-40"], ["task.pitch_deg=-18", "task.yaw_deg=40"]];

/// The standard deviation of the return over the last evaluations.
fn fluctuation(learned: &Learned) -> f64 {
    let returns = each(&learned.curve[learned.curve.len().saturating_sub(LAST)..], |point| point.mean_return);
    let mean = returns.iter().sum::<f64>() / returns.len() as f64;
    (returns.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (returns.len() - 1) as f64).sqrt()
}

fn listed(values: &[Vec<f64>]) -> String {
    NAMES.iter().zip(values).map(|(name, seeds)| format!("{name} {}", spread(seeds))).collect::<Vec<_>>().join("; ")
}

pub fn run(study: &mut Study) -> Result<Findings> {
    let job = study.job;
    let lesson = |name, set: &[&str]| Lesson::new(job, name, "auv", set);
    let lessons = [lesson("ddpg", &["learner.name=ddpg"])?, lesson("entropy", &["learner.name=ddpg-entropy"])?];
    study.open()?;
    let learned = [lessons[0].learn(study, BUDGET, &[])?, lessons[1].learn(study, BUDGET, &[])?];
    let test = |set: &[&str]| -> Result<[Vec<Played>; 3]> {
        let (plain, pid) = (lesson("test", set)?, lesson("pid", &[set, &["task.pid=true"]].concat())?);
        let pid = vec![pid.test(study, None, TESTS)?];
        Ok([plain.test_each(study, &learned[0], TESTS)?, plain.test_each(study, &learned[1], TESTS)?, pid])
    };
    let (usual, [up, down]) = (test(&[])?, [test(&BEYOND[0])?, test(&BEYOND[1])?]);
    let measured = |name| usual.each_ref().map(|seeds| each(seeds, |played| played.measure(name)));
    let (errors, recovery) = (measured("steady_error_deg"), measured("recovery_seconds"));
    let success = usual.each_ref().map(|seeds| each(seeds, Played::percent));
    let beyond = [0, 1, 2].map(|index| {
        up[index].iter().zip(&down[index]).map(|(up, down)| up.percent().midpoint(down.percent())).collect::<Vec<_>>()
    });
    let converged = learned.each_ref().map(|seeds| each(seeds, Learned::converged));
    let fluctuations = learned.each_ref().map(|seeds| each(seeds, fluctuation));
    let ratio = |values: &[Vec<f64>]| median(&values[0]) / median(&values[1]);

    let mut findings = Findings::new(format!(
        "Seeds of each learner: {}. The last policy of each plays {TESTS} episodes with set-points that it has not \
         met. {CONVERGENCE}",
        learned[0].len()
    ));
    let paper = "DDPG 550; entropy DDPG 100";
    findings.claim("Episodes to converge", paper, listed(&converged), "entropy halves them", ratio(&converged) >= 2.0);
    let (paper, rule) = ("about 50 % more accurate with entropy", "entropy cuts it by a quarter");
    findings.claim("Steady error, degrees", paper, listed(&errors), rule, ratio(&errors) >= 4.0 / 3.0);
    let about = format!("Fluctuation of the return over the last {LAST} evaluations");
    let (paper, rule) = ("6 times less with entropy", "entropy halves it");
    findings.claim(&about, paper, listed(&fluctuations), rule, ratio(&fluctuations) >= 2.0);
    let (about, rule) = ("Seconds to come back within 1° of both set-points", "entropy DDPG takes under 5");
    findings.claim(about, "a very short time", listed(&recovery), rule, median(&recovery[1]) < 5.0);
    findings.ours("Episodes within 1° before and after the disturbance, %", listed(&success));
    findings.ours("The same at ±18° of pitch and 40° of yaw, beyond the ranges of training, %", listed(&beyond));
    let all = [("episodes_to_converge", &converged[..]), ("fluctuation", &fluctuations), ("steady_error_deg", &errors)];
    for (name, values) in all.into_iter().chain([("success_percent", &success[..]), ("beyond_percent", &beyond)]) {
        findings.record(name, NAMES.iter().copied().zip(values.iter().cloned()).collect::<serde_json::Value>());
    }

    let curves = learning_curves("Learning", NAMES.into_iter().zip(&learned));
    let angles = [(0, "Pitch"), (1, "Yaw")].map(|(axis, title)| {
        let plot = NAMES.iter().zip(&usual).fold(Plot::new(title, "time, s", "degrees"), |plot, (name, seeds)| {
            plot.line(name, seeds[0].series(axis, 0))
        });
        plot.dashed("set-point", usual[0][0].series(axis, 1))
    });
    findings.draw(move |report| {
        report.plot("learning", &curves).heading("One episode of the first seed, disturbed at 10 s");
        report.plot("pitch", &angles[0]).plot("yaw", &angles[1]);
    });
    Ok(findings)
}
