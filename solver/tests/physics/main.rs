//! Facts of physics, each proved on both back ends. Most cases are written in cells and steps.

mod bodies;
mod contact;
mod repeatability;
mod sides;
mod swimmers;

use std::sync::LazyLock;

use finwake_solver::{BodyReading, Case, DVec2, Device, DeviceChoice, Simulation};

/// Makes two tests of each function that takes a device.
#[macro_export]
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {
        mod cpu {
            $(#[test] fn $name() { super::$name(&$crate::CPU) })*
        }
        mod gpu {
            $(#[test] fn $name() { super::$name(&$crate::GPU) })*
        }
    };
}

static CPU: LazyLock<Device> = LazyLock::new(|| Device::open(DeviceChoice::Cpu).unwrap());
static GPU: LazyLock<Device> = LazyLock::new(|| Device::open(DeviceChoice::SoftwareGpu).unwrap());

const PERIODIC: &str = "left = 'periodic', right = 'periodic', bottom = 'periodic', top = 'periodic'";
const OPEN: &str = "left = 'open', right = 'open', bottom = 'open', top = 'open'";

/// A case whose cell and step are 1. `domain` and `fluid` are the rest of their tables.
fn lattice(domain: &str, fluid: &str, rest: &str) -> Case {
    let text =
        format!("domain = {{ cell = 1, {domain} }}\nfluid = {{ {fluid} }}\ntime = {{ end = 4000, step = 1 }}\n{rest}");
    toml::from_str(&text).unwrap()
}

fn disc(name: &str, diameter: f64, [x, y]: [f64; 2], rest: &str) -> String {
    format!(
        "[[body]]\nname = '{name}'\nshape = {{ kind = 'disc', diameter = {diameter} }}\nposition = [{x}, {y}]\n{rest}\n"
    )
}

/// One world for each case.
fn start(device: &Device, cases: &[Case]) -> Simulation {
    let mut simulation = Simulation::new(&cases[0], cases.len(), device).unwrap();
    for (world, case) in cases.iter().enumerate().skip(1) {
        simulation.reset(world, case).unwrap();
    }
    simulation
}

/// Steps every world, none of which may blow up.
fn advance(simulation: &mut Simulation, steps: u64) {
    simulation.advance(&vec![steps; simulation.worlds()]).unwrap();
    for world in 0..simulation.worlds() {
        assert_eq!(simulation.failure(world), None, "in world {world}");
    }
}

/// For each world, its first body after each of `count` advances.
fn history(simulation: &mut Simulation, count: usize, steps: u64) -> Vec<Vec<BodyReading>> {
    let mut worlds = vec![Vec::new(); simulation.worlds()];
    for _ in 0..count {
        advance(simulation, steps);
        worlds.iter_mut().enumerate().for_each(|(world, rows)| rows.push(simulation.body(world, 0)));
    }
    worlds
}

/// Of all the fluid on the grid, that within bodies included.
fn momentum(simulation: &mut Simulation, world: usize) -> DVec2 {
    let fields = simulation.fields(world).unwrap();
    fields.velocity.iter().map(|&[x, y]| DVec2::new(x.into(), y.into())).sum()
}

fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value / expected - 1.0).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
