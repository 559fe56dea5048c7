//! When rows and frames are recorded.

use finwake_record::figures;
use finwake_solver::case::PerAxis;
use finwake_solver::{Case, CaseError, Scales};

const USUAL_FRAMES: f64 = 50.0;
const FEWEST_ROWS: f64 = 200.0;
/// Rows in a case's shortest time, where that may be a period; and where it is the time to cross a body, of which
/// shedding takes about four.
const ROWS_A_PERIOD: f64 = 50.0;
const ROWS_A_CROSSING: f64 = 10.0;

/// The case with the solver's defaults and the recorder's written out.
pub fn completed(case: &Case) -> Result<(Case, Scales), CaseError> {
    let (scales, mut case) = (case.check()?, case.completed()?);
    let oscillates = case
        .bodies
        .iter()
        .any(|body| body.gait.is_some() || body.motion != Default::default() || body.spring != PerAxis::default());
    let longest = scales.shortest_time / if oscillates { ROWS_A_PERIOD } else { ROWS_A_CROSSING };
    let longest = longest.min(case.time.end / FEWEST_ROWS) * (1.0 + 1e-9);
    // Whole steps keep the rows evenly spaced, and a round interval is preferred if it is a whole number of them.
    let power = 10_f64.powf(longest.log10().floor());
    let round = [5.0, 4.0, 2.5, 2.0, 1.0].map(|digits| digits * power / scales.time_step).into_iter();
    let most = longest / scales.time_step;
    let mut round = round.filter(|steps| (most / 2.0..=most).contains(steps));
    let steps = round.find(|steps| (steps - steps.round()).abs() < 1e-6).unwrap_or(most.floor()).max(1.0);
    case.output.rows_every.get_or_insert(tidy(steps * scales.time_step));
    let between_frames = (case.time.end / USUAL_FRAMES / scales.time_step).round().max(1.0);
    case.output.fields_every.get_or_insert(tidy(between_frames * scales.time_step));
    Ok((case, scales))
}

/// Removes the rounding error of a product, so that 3 steps of 0.1 are 0.3.
pub fn tidy(time: f64) -> f64 {
    figures(time, 13).parse().unwrap_or(time)
}

/// The steps nearest to the multiples of an interval.
#[derive(Clone, Copy, Debug)]
pub struct Cadence {
    steps: f64,
}

impl Cadence {
    pub fn new(interval: Option<f64>, scales: &Scales) -> Self {
        Self { steps: (interval.expect("the case is completed") / scales.time_step).clamp(1.0, 1e15) }
    }

    /// The first of them after `step`.
    pub fn after(self, step: u64) -> u64 {
        let near = (step as f64 / self.steps) as u64;
        let steps = (near..).map(|count| (count as f64 * self.steps).round() as u64);
        steps.into_iter().find(|due| *due > step).expect("they never end")
    }

    /// How many of them a run records, with its first step and its last.
    pub fn count(self, scales: &Scales) -> f64 {
        (scales.steps as f64 / self.steps - 1e-6).ceil() + 1.0
    }
}
