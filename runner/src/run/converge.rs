//! `finwake run --converge`: how far results move on finer grids.

use anyhow::Result;
use finwake_input::{BadInput, CASES};
use finwake_record::{Report, aligned, figures};
use serde_json::{Map, Value, json};

use super::compare::Comparison;
use super::plan::Plan;
use crate::recorder::cadence::tidy;
use crate::{Job, Outcome};

const MOST_NAMED: usize = 8;
/// A measure that is this small beside its scale has no relative change worth stating.
const NEGLIGIBLE: f64 = 0.02;

pub fn converge(job: &Job, name: &str) -> Result<Outcome> {
    let base = Plan::read(&job.document(name, CASES)?)?;
    if base.case.bodies.is_empty() && base.case.probes.is_empty() {
        return Err(
            BadInput::new("--converge compares the results of bodies and probes; add a [[probe]] to the case").into()
        );
    }
    let refined = |ratio: f64| {
        let mut case = base.case.clone();
        // The step shrinks as the square of the cell, so that the error of compressibility converges too.
        (case.domain.cell, case.time.step) =
            (tidy(case.domain.cell / ratio), Some(tidy(base.scales.time_step / ratio / ratio)));
        let cell = figures(case.domain.cell, 6);
        Ok((vec![cell.clone()], Plan::new(&format!("{}, domain.cell={cell}", base.name), case)?))
    };
    let runs = [1.0, middle_ratio(base.scales.cells), 2.0].map(refined).into_iter().collect::<Result<_>>()?;
    let comparison = Comparison::run(job, "converge", &base.name, vec!["domain.cell".into()], runs)?;

    let header = ["name", "measure", "given grid", "finer", "finest", "change from given to finest"];
    let (mut rows, mut changes) = (vec![header.map(String::from).to_vec()], Map::new());
    let grids = comparison.measured(0).zip(comparison.measured(1)).zip(comparison.measured(2));
    for (index, (((name, given), (_, finer)), (_, finest))) in grids.enumerate() {
        let mut moved = Map::new();
        for (key, label) in comparison.measures() {
            let [Some(given), Some(finer), Some(last)] = [given, finer, finest].map(|grid| grid[key].as_f64()) else {
                continue;
            };
            let relative = (last.abs() > NEGLIGIBLE * scale(key, finest, &base))
                .then(|| (last - given) / last.abs().max(given.abs()));
            let change = relative.map_or_else(|| figures(last - given, 2), |share| format!("{:+.2} %", 100.0 * share));
            let [a, b, c] = [given, finer, last].map(|value| figures(value, 4));
            rows.extend((index < MOST_NAMED).then(|| vec![name.clone(), label.into(), a, b, c, change]));
            let entry = json!({ "values": [given, finer, last], "change": last - given, "relative_change": relative });
            moved.insert(key.into(), entry);
        }
        changes.insert(name.clone(), moved.into());
    }
    let mut report = Report::new(format!("{} on finer grids", base.name));
    report.table(&rows[0], &rows[1..]).heading("Each grid");
    let summary = Map::from_iter([("case".into(), base.name.clone().into()), ("changes".into(), changes.into())]);
    let outcome = comparison.write(report, summary)?;
    let text = format!("{}\n\nReport: {}", aligned(&rows), comparison.folder.path().join("report.html").display());
    Ok(if rows.len() > 1 { Outcome { text, ..outcome } } else { outcome })
}

/// The size against which a measure that may be near zero counts as small.
fn scale(key: &str, measures: &Value, plan: &Plan) -> f64 {
    match key {
        "mean_speed" | "mean_vx" | "mean_vy" => plan.scales.speed,
        "mean_pressure" => 0.5 * plan.case.fluid.density * plan.scales.speed.powi(2),
        _ if key.ends_with("coefficient") => ["drag_coefficient", "rms_lift_coefficient"]
            .map(|key| measures[key].as_f64().unwrap_or(0.0).abs())
            .iter()
            .sum(),
        _ => 0.0,
    }
}

/// The refinement near 1.5 that best keeps whole cells along both sides.
fn middle_ratio([nx, ny]: [usize; 2]) -> f64 {
    let (short, long) = (nx.min(ny) as f64, nx.max(ny) as f64);
    let ratios = ((1.3 * short).ceil() as usize..=(1.7 * short) as usize).map(|cells| cells as f64 / short);
    let fault = |ratio: &f64| (ratio * long - (ratio * long).round()).abs() + 0.01 * (ratio - 1.5).abs();
    ratios.min_by(|a, b| fault(a).total_cmp(&fault(b))).unwrap_or(1.5)
}
