//! Many worlds in one dispatch.

use finwake_solver::{Case, Device, Simulation};

use crate::cases::{STIRRED, case, channel, disc, swimmer};
use crate::compare::{assert_alike, bytes, cpu, gpu, gpu_taking, run};

/// Gives each world its own case and its own step counts, and checks it against the same world on its own.
fn assert_each_runs_as_if_alone(cases: &[Case], device: &Device) {
    let mut batch = Simulation::new(&cases[0], cases.len(), device).unwrap();
    batch.advance(&vec![7; cases.len()]).unwrap();
    cases.iter().enumerate().for_each(|(world, case)| batch.reset(world, case).unwrap());
    let steps = |world: usize| [world as u64 * 7 % 19, 60 - world as u64 * 11 % 37, world as u64 % 2];
    for advance in 0..3 {
        batch.advance(&(0..cases.len()).map(|world| steps(world)[advance]).collect::<Vec<_>>()).unwrap();
    }
    for (world, case) in cases.iter().enumerate() {
        assert!(bytes(&mut batch, world) == bytes(&mut run(case, &gpu(), &steps(world)), 0), "world {world}");
    }
}

#[test]
fn worlds_with_their_own_cases_and_clocks_run_as_if_alone() {
    let mut channels = [0.05, 0.02, 0.06, 0.04].map(channel);
    channels[1].fluid.kinematic_viscosity = 0.1;
    channels[2].bodies[0].density = Some(3.0);
    channels[3].domain.top = channels[3].domain.right;
    let mut swimmers = [200.0, 260.0, 330.0].map(swimmer);
    swimmers[1].domain.follow = None;
    for device in [gpu(), gpu_taking(4)] {
        assert_each_runs_as_if_alone(&channels, &device);
        assert_each_runs_as_if_alone(&swimmers, &device);
    }
}

#[test]
fn a_batch_larger_than_one_buffer_runs_as_if_alone() {
    // Two of these worlds fit.
    let channels = [0.05, 0.02, 0.06, 0.04, 0.03].map(channel);
    assert_each_runs_as_if_alone(&channels, &gpu().with_largest_buffer(450_000));
    assert_each_runs_as_if_alone(&channels, &gpu_taking(4).with_largest_buffer(650_000));
}

#[test]
fn keyframes_that_overflow_a_buffer_are_sent_in_parts() {
    let fish = "[[body]]\nname = 'fish'\nshape = { kind = 'naca', code = '0020', length = 12 }\nposition = [11, 8]\n\
                density = 1\ngait = { kind = 'carangiform', period = 40, amplitude = 0.03, wavelength = 0.8 }";
    // The lattice takes 28 kB, and each of the 200 keyframes over 1 kB.
    let case = case([24, 16], "", fish);
    let expected = bytes(&mut run(&case, &gpu(), &[200]), 0);
    assert!(bytes(&mut run(&case, &gpu().with_largest_buffer(30_000), &[200]), 0) == expected);
}

#[test]
fn a_batch_of_1024_worlds_and_over_65535_workgroups_agrees_with_the_cpu() {
    // Each world has 65 workgroups.
    let case = case([8, 260], "", &(STIRRED.to_owned() + &disc("disc", 5.0, [4.0, 200.0], "density = 2")));
    let steps: Vec<u64> = (0..1024).map(|world| 1 + world % 2).collect();
    let mut batch = Simulation::new(&case, 1024, &gpu()).unwrap();
    batch.advance(&steps).unwrap();
    let alone = [1, 2].map(|steps| {
        let mut alone = run(&case, &gpu(), &[steps]);
        assert_alike(&mut run(&case, &cpu(), &[steps]), &mut alone, 0);
        bytes(&mut alone, 0)
    });
    (0..1024).for_each(|world| assert!(bytes(&mut batch, world) == alone[world % 2], "world {world}"));
}
