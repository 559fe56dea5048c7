//! Flows with an exact or a published answer. Each is a function in the file of its family, and a line in
//! [`BENCHMARKS`].

mod cavity;
mod channel;
mod check;
mod curve;
mod cylinder;
mod exact;
mod foil;
mod migration;
mod rig;
mod settling;
mod suite;
mod swimmer;
mod time_step;
mod two_discs;

use anyhow::Result;
use check::Evidence;
use rig::Rig;
pub use suite::validate;

pub struct Benchmark {
    pub name: &'static str,
    /// Whether it takes about a second or less.
    pub quick: bool,
    run: fn(&Rig) -> Result<Evidence>,
}

const fn quick(name: &'static str, run: fn(&Rig) -> Result<Evidence>) -> Benchmark {
    Benchmark { name, quick: true, run }
}

const fn long(name: &'static str, run: fn(&Rig) -> Result<Evidence>) -> Benchmark {
    Benchmark { name, quick: false, run }
}

pub const BENCHMARKS: &[Benchmark] = &[
    quick("taylor-green", exact::taylor_green),
    quick("poiseuille", exact::poiseuille),
    quick("couette", exact::couette),
    quick("cavity", cavity::run),
    quick("schaefer-turek-1", channel::steady),
    long("schaefer-turek-2", channel::shedding),
    long("cylinder", cylinder::stream),
    long("impulsive-cylinder", cylinder::impulsive),
    long("oscillating-cylinder", cylinder::oscillating),
    quick("added-mass", settling::added_mass),
    quick("faxen", settling::faxen),
    quick("settling-disc", settling::one_disc),
    quick("dkt", two_discs::light),
    long("dkt-heavy", two_discs::heavy),
    long("couette-migration", migration::run),
    long("naca0012", foil::run),
    long("eel", swimmer::eel),
    long("swimmer", swimmer::convergence),
    long("time-step", time_step::run),
];
