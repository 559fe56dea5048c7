//! What a world's state does not depend on, and how it fails.

use finwake_solver::{Case, Device, Simulation};

use crate::cases::{PERIODIC, STIRRED, case, channel, crowd, disc, swimmer};
use crate::compare::{assert_alike, bytes, cpu, gpu, gpu_taking, run};

#[test]
fn bytes_do_not_depend_on_how_steps_are_grouped() {
    for case in [channel(0.05), swimmer(200.0), crowd([3, 3])] {
        let expected = bytes(&mut run(&case, &gpu(), &[95, 1]), 0);
        let state = |simulation: &mut Simulation| {
            let bodies = (0..case.bodies.len()).map(|body| simulation.body(0, body));
            (bodies.map(|body| (body.position, body.velocity, body.load)).collect::<Vec<_>>(), simulation.fields(0))
        };
        let whole = state(&mut run(&case, &gpu(), &[96]));
        for device in [gpu(), gpu_taking(4)] {
            assert!(state(&mut run(&case, &device, &[1, 2, 13, 0, 16, 5, 33, 26])) == whole);
            assert!(bytes(&mut run(&case, &device, &[95, 1]), 0) == expected, "a second run differs");
        }
    }
}

/// A world that has been somewhere else, restored from one that `source` took 53 steps, and taken 40 more.
fn continued(case: &Case, source: &Device, device: &Device) -> Simulation {
    let mut simulation = run(case, device, &[70]);
    simulation.restore(0, &run(case, source, &[53]).snapshot(0).unwrap()).unwrap();
    simulation.advance(&[40]).unwrap();
    simulation
}

#[test]
fn a_snapshot_continues_to_the_same_bytes_with_any_kernel() {
    for case in [channel(0.05), swimmer(200.0)] {
        let expected = bytes(&mut run(&case, &gpu(), &[53, 40]), 0);
        assert!(bytes(&mut continued(&case, &gpu_taking(4), &gpu()), 0) == expected);
        assert!(bytes(&mut continued(&case, &gpu(), &gpu_taking(4)), 0) == expected);
    }
}

#[test]
fn a_snapshot_moves_between_the_cpu_and_the_gpu() {
    for case in [channel(0.05), swimmer(200.0)] {
        let mut expected = run(&case, &cpu(), &[53, 40]);
        assert_alike(&mut expected, &mut continued(&case, &cpu(), &gpu()), 0);
        assert_alike(&mut expected, &mut continued(&case, &gpu(), &cpu()), 0);
        let mut visitor = run(&case, &gpu(), &[]);
        visitor.restore(0, &expected.snapshot(0).unwrap()).unwrap();
        assert!(bytes(&mut visitor, 0) == bytes(&mut expected, 0), "the trip alone changes it");
    }
}

#[test]
fn a_world_fails_alone_at_the_same_check_and_can_be_reset() {
    let with_body =
        |rest: &str| case([40, 24], "", &(PERIODIC.to_owned() + STIRRED + &disc("disc", 7.0, [20.0, 12.0], rest)));
    let calm = with_body("motion = { x = { speed = 0.01 } }");
    // A body that outruns the lattice, and one whose wake does.
    for (speed, blend) in [(30.0, 1.0), (0.49, 1.0)] {
        let ends = [cpu(), gpu(), gpu_taking(4)].map(|device| {
            let mut simulation = Simulation::new(&calm, 2, &device).unwrap();
            simulation.advance(&[5, 9]).unwrap();
            simulation.adjust(1, 0, "motion.x.speed".parse().unwrap(), speed, blend).unwrap();
            simulation.advance(&[150, 150]).unwrap();
            assert!(simulation.failure(1).is_some());
            assert!(bytes(&mut simulation, 0) == bytes(&mut run(&calm, &device, &[5, 150]), 0));
            let end = simulation.steps(1);
            simulation.advance(&[0, 20]).unwrap();
            assert_eq!(simulation.steps(1), end);
            simulation.reset(1, &calm).unwrap();
            simulation.advance(&[0, 20]).unwrap();
            assert!(bytes(&mut simulation, 1) == bytes(&mut run(&calm, &device, &[20]), 0));
            end
        });
        assert!(ends[0] < 159 && ends == [ends[0]; 3], "{ends:?}");
    }
}

#[test]
fn a_state_that_is_not_a_number_fails_at_the_next_check() {
    let case = swimmer(200.0);
    let mut saved = bytes(&mut run(&case, &gpu(), &[3]), 0);
    // The lattice comes last, as 4 bytes a value. These are the populations of a row through the fish.
    let (row, end) = (4 * 11 * 90, saved.len());
    saved[end - 23 * row..][..4 * 9 * 90].fill(0xff);
    for device in [gpu(), gpu_taking(4)] {
        let mut simulation = run(&case, &device, &[]);
        simulation.restore(0, &postcard::from_bytes(&saved).unwrap()).unwrap();
        simulation.advance(&[100]).unwrap();
        assert!(simulation.failure(0).is_some() && simulation.steps(0) == 16);
    }
}
