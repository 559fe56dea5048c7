//! The soft gripper's paper. Its measurements are lost, so every table here is synthetic.

use anyhow::{Context, Result};
use finwake_input::BadInput;
use finwake_record::{Plot, figures};
use finwake_runner::plot;
use finwake_tasks::gripper::{OBJECTS, OUTCOMES, VOLTAGES, synthetic};

use super::lesson::{Budget, CONVERGENCE, Learned, Lesson, Played, each};
use super::{Findings, Study, median, spread};

const BUDGET: Budget = Budget { most: 50, evaluate_every: 1, patience: 0 };
/// The paper's tables are shown to the end of its budget, converged or not.
const WHOLE: Budget = Budget { patience: BUDGET.most, ..BUDGET };
const SHOWN_ROUNDS: [usize; 4] = [20, 30, 40, 50];
const TESTS: usize = 100;
const CUP: &str = "plastic cup";
/// In grams.
const UNKNOWN: [(&str, f64); 2] = [("heavier cork", 2.22), ("irregular object", 5.0)];

/// The row of the results that is about one object.
fn grip<'a>(played: &'a Played, object: &str) -> &'a [String] {
    played.0[0].account.table.iter().find(|row| row[0] == object).expect("every object has a row")
}

/// What each seed chose for an object, and whether all chose `expected` fingers and volts.
fn choices(played: &[Played], object: &str, expected: [&str; 2]) -> (String, bool) {
    let mut chosen: Vec<&[String]> = played.iter().map(|played| &grip(played, object)[1..5]).collect();
    chosen.sort();
    let text = chosen.chunk_by(|a, b| a == b).map(|same| {
        let [origin, fingers, volts, outcome] = same[0] else { unreachable!("four cells were taken") };
        format!("{fingers} fingers at {volts} V, {outcome}, in {} of {} seeds ({origin})", same.len(), played.len())
    });
    (text.collect::<Vec<_>>().join("; "), chosen.iter().all(|row| row[1..3] == expected))
}

pub fn run(study: &mut Study) -> Result<Findings> {
    let job = study.job;
    let paper = Lesson::new(job, "four-states", "gripper", &["task.outcome_in_state=true"])?;
    if ["task.table", "task.unknown"].iter().any(|key| paper.document.get(key).is_some()) {
        return Err(BadInput::new("this experiment has its own tables; for yours, use `finwake train gripper`").into());
    }
    study.open()?;
    let with_table = |key: &str, name: &str, text: String| {
        let file = format!("{name}.csv");
        study.folder().write(&file, text)?;
        let path = toml::Value::from(study.folder().path().join(file).to_string_lossy().as_ref());
        Lesson::new(job, name, "gripper", &[&format!("task.{key}={path}")])
    };
    let text = synthetic(UNKNOWN.map(|(name, grams)| (name.into(), grams)), &VOLTAGES);
    let unknown = with_table("unknown", "synthetic-unknown", text)?;
    let voltages: Vec<f64> = (0..50).map(|step| 2.0 + 1.5 * f64::from(step) / 49.0).collect();
    let objects = (0..1000).map(|number| (format!("object {}", number + 1), 0.5 + 4.5 * f64::from(number) / 999.0));
    let large = with_table("table", "synthetic-large", synthetic(objects, &voltages))?;

    let learned =
        [paper.learn(study, WHOLE, &[])?, unknown.learn(study, WHOLE, &[])?, large.learn(study, BUDGET, &[])?];
    let four_states = paper.test_each(study, &learned[0], TESTS)?;
    let (met, many) = (unknown.test_each(study, &learned[1], 1)?, large.test_each(study, &learned[2], 1)?);
    let share = |played: &[Played]| each(played, |played| 100.0 * played.measure("least_power_share"));

    let mut findings = Findings::new(format!(
        "Seeds: {}. Every table is synthetic, from a model of the fingers whose masses were chosen to give the paper's \
         grips; so those rows show that Q-learning finds the best grip in a table, and nothing about real fingers. \
         {CONVERGENCE}",
        met.len()
    ));
    let (about, shares) = ("Least-power grips after 50 rounds with the paper's four states, %", share(&four_states));
    let mostly = median(&shares) >= 75.0;
    findings.claim(about, "converges, though sometimes not on the best grip", spread(&shares), "75 or more", mostly);
    findings.ours("The same with one state an object, as in training by default, %", spread(&share(&met)));
    let (chosen, same) = choices(&met, CUP, ["3", "3"]);
    findings.claim("The plastic cup", "3 fingers at 3 V", chosen, "every seed chooses it", same);
    let (chosen, same) = choices(&met, UNKNOWN[1].0, ["3", "3.5"]);
    findings.claim(
        "An unknown irregular object",
        "3 fingers at 3.5 V, by fresh trials",
        chosen,
        "every seed chooses it",
        same,
    );
    let lifted =
        met.iter().map(|played| grip(played, UNKNOWN[0].0)).all(|row| row[1] == "matches cork" && row[4] != "failed");
    let (about, chosen) =
        ("An unknown object whose current is within 10 % of a known one's", choices(&met, UNKNOWN[0].0, [""; 2]).0);
    findings.claim(about, "takes the known grip", chosen, "it is matched and lifted", lifted);
    let (seconds, rounds) = (each(&learned[2], |one| one.seconds), each(&learned[2], Learned::converged));
    let measured = format!(
        "{} % least-power grips, in {} rounds and {} s",
        spread(&share(&many)),
        spread(&rounds),
        spread(&seconds)
    );
    findings.ours("1000 objects and 100 grips, which the paper foresees", measured);
    findings.record("four_states_percent", shares);
    findings.record("large_percent", share(&many));
    findings.record("large_seconds", seconds);

    let (mut tables, mut accuracy) = (Vec::new(), Vec::new());
    paper.train(study, WHOLE, study.seeds(5).start, None, |round, policy| {
        let values = policy.table().context("this experiment shows a table, so its learner must be q or multi-q")?;
        tables.extend(SHOWN_ROUNDS.contains(&round).then(|| (round, values.to_vec())));
        accuracy.push((round as f64, share(&[paper.test(study, Some(policy), TESTS)?])[0]));
        Ok(())
    })?;
    let curves = Plot::new("Least-power grips with four states, first seed", "rounds", "%").line("", accuracy);
    let account = met[0].0[0].account.clone();
    findings.draw(move |report| {
        report.plot("learning", &curves).plot("power", &plot(&account.charts[0]));
        report.heading("The grips of the first seed").table(&account.table[0], &account.table[1..]);
        let grips = [2, 3].into_iter().flat_map(|fingers| VOLTAGES.map(|volts| format!("{fingers} at {volts} V")));
        let header: Vec<String> = ["last outcome".into()].into_iter().chain(grips).collect();
        let cup = OBJECTS.iter().position(|(name, _)| *name == CUP).expect("the cup is built in");
        for (round, values) in tables {
            let rows =
                values.chunks(header.len() - 1).skip(cup * OUTCOMES.len()).zip(OUTCOMES).map(|(row, (state, _))| {
                    [state.into()].into_iter().chain(row.iter().map(|&value| figures(value.into(), 3)))
                });
            report.heading(format!("Q for the plastic cup after round {round}, by fingers and voltage"));
            report.table(&header, rows);
        }
    });
    Ok(findings)
}
