//! The morphing aircraft's paper: DDPG against Multi Q-learning, with each axis trained alone.

use anyhow::Result;
use finwake_record::Plot;

use super::lesson::{Budget, CONVERGENCE, Learned, Lesson, Played, each, learning_curves};
use super::{Findings, Study, median, spread};

const BUDGET: Budget = Budget { most: 200, evaluate_every: 8, patience: 0 };
const HALF_NOISY: &str = "learner.ddpg.action_noise_fraction=0.5";
const TESTS: usize = 20;
const NAMES: [&str; 2] = ["DDPG", "Multi Q"];
/// The seconds of a flight that are drawn.
const DRAWN: f64 = 100.0;

pub fn run(study: &mut Study) -> Result<Findings> {
    let job = study.job;
    let lessons = |axis: &'static str| -> Result<_> {
        let alone = format!("task.axes={axis}");
        let lesson = |name: &str, set: &[&str]| {
            let learner = format!("learner.name={name}");
            Lesson::new(job, &format!("{name}-{axis}"), "morphing", &[&[&*alone, &learner], set].concat())
        };
        Ok((axis, [lesson("ddpg", &[HALF_NOISY])?, lesson("multi-q", &["task.voltage_levels=11"])?]))
    };
    let axes = [lessons("y")?, lessons("z")?];
    study.open()?;
    let mut findings = Findings::new(format!(
        "Seeds of each learner on each axis: {}. The last policy of each flies {TESTS} paths that it has not met. Multi \
         Q-learning chooses among 11 voltages. {CONVERGENCE}",
        study.seeds(5).count()
    ));
    for (axis, [ddpg, tables]) in axes {
        let learned = [ddpg.learn(study, BUDGET, &[])?, tables.learn(study, BUDGET, &[])?];
        let played = [ddpg.test_each(study, &learned[0], TESTS)?, tables.test_each(study, &learned[1], TESTS)?];
        let errors = played.each_ref().map(|seeds| each(seeds, |played| played.measure("settled_error_percent")));
        let success = played.each_ref().map(|seeds| each(seeds, Played::percent));
        let converged = each(&learned[0], Learned::converged);
        let listed = |[first, second]: &[Vec<f64>; 2]| format!("DDPG {}; Multi Q {}", spread(first), spread(second));
        let (about, closer) =
            (format!("Settled error in {axis}, % of its range"), median(&errors[1]) / median(&errors[0]));
        findings.claim(&about, "DDPG is clearly better", listed(&errors), "DDPG's is at most half", closer >= 2.0);
        let (about, early) = (format!("Episodes for DDPG to converge in {axis}"), median(&converged) <= 100.0);
        findings.claim(&about, "steady over the last 100 of 200", spread(&converged), "100 or fewer", early);
        findings.ours(&format!("Flights with {axis} always within 2 % once settled, %"), listed(&success));
        findings.record(format!("settled_error_percent_{axis}"), errors);
        findings.record(format!("success_percent_{axis}"), success);

        let curves = learning_curves(&format!("Learning {axis}"), NAMES.into_iter().zip(&learned));
        let flight = Plot::new(format!("The {axis} axis in one flight of the first seed"), "time, s", "length");
        let flight =
            NAMES.iter().zip(&played).fold(flight, |plot, (name, seeds)| plot.line(name, seeds[0].series(0, 0)));
        let flight = flight.dashed("best", played[0][0].series(0, 1)).x_range(0.0, DRAWN);
        findings.draw(move |report| {
            report.heading(format!("The {axis} axis"));
            report.plot(&format!("learning-{axis}"), &curves).plot(&format!("flight-{axis}"), &flight);
        });
    }
    Ok(findings)
}
