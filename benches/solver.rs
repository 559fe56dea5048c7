//! `cargo bench --workspace --bench solver`. `FINWAKE_DEVICE` names the device, which is the CPU by default.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use finwake_benches::{NAMES, Stepper, workload};
use finwake_runner::Job;
use finwake_solver::{Case, Device, Simulation};

/// In one iteration.
const STEPS: u64 = 64;

fn device() -> Device {
    Job { device: Some(std::env::var("FINWAKE_DEVICE").unwrap_or("cpu".into())), ..Job::default() }.device().unwrap()
}

fn case(name: &str, cells: Option<&str>) -> Case {
    workload(&Job::default(), name, cells.map(|cells| cells.parse().unwrap())).unwrap()
}

/// Whole steps, in cell updates a second.
fn steps(criterion: &mut Criterion) {
    let sizes = ["32x32", "333x127", "64x4000", "2048x2048"].map(|cells| ("fluid", Some(cells), 1));
    let mut group = criterion.benchmark_group("steps");
    for (name, cells, worlds) in NAMES.map(|name| (name, None, 1)).into_iter().chain(sizes).chain([("swim", None, 16)])
    {
        let case = case(name, cells);
        let [nx, ny] = case.check().unwrap().cells;
        group.throughput(Throughput::Elements(STEPS * (worlds * nx * ny) as u64));
        // Only the benchmarks that are asked for take memory.
        let mut stepper = None;
        group.bench_function(format!("{name}/{nx}x{ny}/{worlds}"), |bencher| {
            let stepper = stepper.get_or_insert_with(|| Stepper::new(&case, worlds, &device()).unwrap());
            bencher.iter_custom(|iterations| stepper.time(iterations * STEPS).unwrap());
        });
    }
    group.finish();
}

/// What a task or a run does between advances.
fn between_advances(criterion: &mut Criterion) {
    let case = case("swim", None);
    let mut simulation = Simulation::new(&case, 1, &device()).unwrap();
    simulation.advance(&[STEPS]).unwrap();
    let snapshot = simulation.snapshot(0).unwrap();
    let mut group = criterion.benchmark_group("swim");
    group.bench_function("fields", |bencher| bencher.iter(|| simulation.fields(0).unwrap()));
    group.bench_function("snapshot", |bencher| bencher.iter(|| simulation.snapshot(0).unwrap()));
    group.bench_function("restore", |bencher| bencher.iter(|| simulation.restore(0, black_box(&snapshot)).unwrap()));
    group.bench_function("reset", |bencher| bencher.iter(|| simulation.reset(0, black_box(&case)).unwrap()));
    group.finish();
}

criterion_group!(name = benches; config = Criterion::default().sample_size(20); targets = steps, between_advances);
criterion_main!(benches);
