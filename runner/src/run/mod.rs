//! `finwake run` and `finwake sweep`.

mod batch;
mod compare;
mod converge;
mod past;
mod plan;
mod preview;
mod resources;
mod sweep;

use anyhow::Result;
pub use converge::converge;
use finwake_input::CASES;
use finwake_solver::Case;
pub use plan::Plan;
pub use preview::check;
pub use sweep::sweep;

use crate::{Job, Outcome};

/// Runs the case file or the built-in case of that name.
pub fn run(job: &Job, name: &str) -> Result<Outcome> {
    run_alone(job, Plan::read(&job.document(name, CASES)?)?)
}

/// Runs a case that was made in code. `name` is its title, and names its folder unless the job does.
pub fn run_case(job: &Job, name: &str, case: &Case) -> Result<Outcome> {
    run_alone(job, Plan::new(name, case.clone())?)
}

fn run_alone(job: &Job, plan: Plan) -> Result<Outcome> {
    let folder = job.destination(&plan.name);
    resources::check(std::slice::from_ref(&plan), &folder, job)?;
    Ok(batch::run(job, &job.device()?, vec![(plan, folder)])?.remove(0))
}
