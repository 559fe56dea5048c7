//! Running a case on both back ends, and measuring how far apart they end.

use finwake_solver::{BodyReading, Case, Device, DeviceChoice, Kernel, Load, Simulation};

/// Of each quantity's own scale. The back ends differ in rounding alone, which a few hundred steps amplify to this.
pub const TOLERANCE: f64 = 1e-4;

pub fn cpu() -> Device {
    Device::open(DeviceChoice::Cpu).unwrap()
}

/// With the plain kernel.
pub fn gpu() -> Device {
    let choice = std::env::var("FINWAKE_TWIN").map_or(DeviceChoice::SoftwareGpu, |name| name.parse().unwrap());
    let device = Device::open(choice).unwrap();
    let plain = *device.kernels().first().expect("the twin must be a GPU");
    device.with_kernels(&[plain])
}

/// The first of the GPU's kernels that takes `steps` steps a pass.
pub fn gpu_taking(steps: u32) -> Device {
    let kernel: Vec<Kernel> = gpu().kernels().into_iter().filter(|kernel| kernel.steps() == steps).take(1).collect();
    assert_eq!(kernel.len(), 1);
    gpu().with_kernels(&kernel)
}

pub fn run(case: &Case, device: &Device, advances: &[u64]) -> Simulation {
    let mut simulation = Simulation::new(case, 1, device).unwrap();
    advances.iter().for_each(|&steps| simulation.advance(&[steps]).unwrap());
    simulation
}

/// A world's whole state. It includes the sums of the latest advance.
pub fn bytes(simulation: &mut Simulation, world: usize) -> Vec<u8> {
    postcard::to_stdvec(&simulation.snapshot(world).unwrap()).unwrap()
}

/// Runs `drive` on the CPU, on the plain kernel and on one of several steps, and compares the ends. Returns the GPU's.
#[track_caller]
pub fn twins_driven(case: &Case, drive: impl Fn(&mut Simulation)) -> Simulation {
    let [mut expected, mut plain, mut tiled] = [cpu(), gpu(), gpu_taking(4)].map(|device| {
        let mut simulation = Simulation::new(case, 1, &device).unwrap();
        drive(&mut simulation);
        simulation
    });
    assert_alike(&mut expected, &mut plain, 0);
    assert_alike(&mut expected, &mut tiled, 0);
    assert!(bytes(&mut plain, 0) == bytes(&mut tiled, 0), "the kernels round differently");
    plain
}

#[track_caller]
pub fn twins(case: &Case, steps: u64) -> Simulation {
    twins_driven(case, |simulation| simulation.advance(&[steps]).unwrap())
}

#[track_caller]
fn assert_close(what: &str, expected: &[f64], found: &[f64], least_scale: f64) {
    assert_eq!(expected.len(), found.len(), "{what}");
    let scale = expected.iter().fold(least_scale, |scale, value| scale.max(value.abs()));
    let errors = expected.iter().zip(found).map(|(expected, found)| (expected - found).abs());
    let worst = errors.max_by(f64::total_cmp).unwrap_or(0.0);
    assert!(worst <= TOLERANCE * scale, "{what} differs by {:.1e} of its scale, {scale:.1e}", worst / scale);
}

/// Compares everything that a simulation reports of a world. Cases here have cells, steps and a density of 1.
#[track_caller]
pub fn assert_alike(expected: &mut Simulation, found: &mut Simulation, world: usize) {
    assert_eq!((expected.failure(world), found.failure(world)), (None, None));
    assert_eq!(expected.steps(world), found.steps(world));
    let [ours, theirs] = [&mut *expected, &mut *found].map(|simulation| simulation.fields(world).unwrap());
    assert_eq!(ours.origin, theirs.origin);
    let widen = |values: &[f32]| values.iter().map(|&value| f64::from(value)).collect::<Vec<_>>();
    let speed = expected.max_mach(world) / 3_f64.sqrt();
    assert!(speed > 0.0, "nothing has moved");
    assert_close("the Mach number", &[expected.max_mach(world)], &[found.max_mach(world)], 0.0);
    assert_close("velocity", &widen(ours.velocity.as_flattened()), &widen(theirs.velocity.as_flattened()), speed);
    // A sound wave's pressure is its speed times that of sound.
    assert_close("pressure", &widen(&ours.pressure), &widen(&theirs.pressure), 0.5 * speed);
    for probe in 0..expected.case(world).probes.len() {
        let [ours, theirs] = [&expected, &found].map(|simulation| simulation.probe(world, probe));
        let [ours, theirs] = [ours, theirs].map(|probe| [probe.velocity.x, probe.velocity.y, probe.pressure]);
        assert_close("a probe", &ours, &theirs, speed);
    }
    for (index, scales) in expected.scales_of(world).bodies.iter().enumerate() {
        let [ours, theirs] = [&expected, &found].map(|simulation| simulation.body(world, index));
        assert_eq!((ours.touched, ours.exit), (theirs.touched, theirs.exit), "body {index}");
        let (length, steps) = (scales.length, expected.steps(world) as f64);
        let gap = ours.position - theirs.position;
        assert_close("a pose", &[0.0; 3], &[gap.x, gap.y, (ours.angle - theirs.angle) * length / 2.0], speed * steps);
        let motion = |body: BodyReading| [body.velocity.x, body.velocity.y, body.omega * length / 2.0];
        assert_close("a body's velocity", &motion(ours), &motion(theirs), speed);
        let forces = |load: Load| [load.force.x, load.force.y, load.torque / length, load.power / speed];
        assert_close("a load", &forces(ours.load), &forces(theirs.load), 0.5 * speed * length);
        assert_close("a mean load", &forces(ours.mean_load), &forces(theirs.mean_load), speed * speed * length);
        assert_close("work", &[ours.work], &[theirs.work], speed.powi(3) * length * steps);
    }
}
