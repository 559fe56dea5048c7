//! Each feature of a case gives the same results on both back ends.

use finwake_solver::DVec2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::cases::{PERIODIC, STIRRED, case, channel, crowd, disc, swimmer};
use crate::compare::{assert_alike, bytes, cpu, gpu, run, twins, twins_driven};

/// The two sides across one axis.
fn opposite_sides(names: [&'static str; 2]) -> impl Strategy<Value = String> {
    let kinds = [
        "'wall'",
        "'slip'",
        "'outflow'",
        "'open'",
        "{ kind = 'wall', speed = 0.04, ramp = 9.5 }",
        "{ kind = 'inflow', speed = 0.02 }",
        "{ kind = 'inflow', speed = 0.03, profile = 'parabolic', ramp = 20 }",
    ];
    let kind = || proptest::sample::select(kinds.to_vec());
    let pair = prop_oneof![1 => Just(("'periodic'", "'periodic'")), 3 => (kind(), kind())];
    pair.prop_map(move |(low, high)| format!("{} = {low}\n{} = {high}\n", names[0], names[1]))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn any_sides_on_any_grid_agree(
        across in opposite_sides(["left", "right"]),
        along in opposite_sides(["bottom", "top"]),
        cells in [4..70_usize, 4..90_usize],
        driven in any::<bool>(),
    ) {
        let case = case(cells, if driven { "acceleration = [2e-5, -1e-5]" } else { "" }, &(across + &along + STIRRED));
        prop_assume!(case.check().is_ok());
        twins(&case, 37);
    }

    #[test]
    fn a_body_anywhere_among_any_sides_agrees(
        across in opposite_sides(["left", "right"]),
        along in opposite_sides(["bottom", "top"]),
        cells in [16..70_usize, 16..40_usize],
        place in [0.0..1.0, 0.0..1.0_f64],
        first in 1..20_u64,
    ) {
        let place = [0, 1].map(|axis| 3.6 + place[axis].round() * 0.1 + place[axis].powi(3) * (cells[axis] as f64 - 7.4));
        let body = disc("disc", 7.0, place, "density = 1.5\nvelocity = [-0.05, -0.04]");
        let case = case(cells, "", &(across + &along + STIRRED + &body));
        prop_assume!(case.check().is_ok());
        twins_driven(&case, |simulation| [first, 22 - first].iter().for_each(|&steps| simulation.advance(&[steps]).unwrap()));
    }
}

#[test]
fn a_held_cylinder_with_jets_and_probes_agrees() {
    let simulation = twins_driven(&channel(0.05), |simulation| {
        simulation.advance(&[70]).unwrap();
        simulation.adjust(0, 0, "jets.flow".parse().unwrap(), -0.03, 20.0).unwrap();
        simulation.advance(&[400]).unwrap();
    });
    assert!(simulation.body(0, 0).load.force.x > 0.0 && simulation.probe(0, 0).velocity.x != 0.0);
}

#[test]
fn a_steered_swimmer_in_a_following_window_agrees() {
    let mut simulation = twins_driven(&swimmer(200.0), |simulation| {
        simulation.advance(&[101]).unwrap();
        simulation.adjust(0, 0, "gait.bend".parse().unwrap(), -0.4, 50.0).unwrap();
        simulation.advance(&[170]).unwrap();
    });
    assert!(simulation.fields(0).unwrap().origin.abs().min_element() > 0.0, "the window must move along both axes");
}

#[test]
fn prescribed_motion_springs_and_several_passes_agree() {
    let rest = "
        left = { kind = 'inflow', speed = 0.04 }
        right = 'outflow'
        [numerics]
        forcing_passes = 3
        [[body]]
        name = 'foil'
        shape = { kind = 'ellipse', axes = [16, 4] }
        position = [16, 17]
        pivot = [0.2, 0.0]
        density = 2
        motion = { y = { amplitude = 2, period = 150 } }
        spring = { x = 0.2, angle = 3 }
        damper = { x = 0.5, angle = 20 }
        [[body]]
        name = 'rotor'
        shape = { kind = 'half-disc', diameter = 8 }
        position = [45, 15]
        motion = { angle_deg = { speed = -0.9, ramp = 20 } }";
    let simulation = twins(&case([64, 33], "", rest), 200);
    assert!(simulation.body(0, 0).angle.abs() > 0.01 && simulation.body(0, 1).angle < -2.5);
}

#[test]
fn a_driven_body_that_crosses_periodic_sides_agrees() {
    let body = disc("disc", 8.0, [60.5, 4.5], "density = 8\nvelocity = [0.1, -0.1]\nomega = 0.01");
    let simulation = twins(&case([65, 37], "acceleration = [1e-4, -1e-4]", &(PERIODIC.to_owned() + &body)), 200);
    let DVec2 { x, y } = simulation.body(0, 0).position;
    assert!(x > 65.0 && y < 0.0, "{x} {y}");
}

#[test]
fn falling_discs_that_meet_a_wall_a_post_and_each_other_agree() {
    let bodies = [
        disc("low", 8.0, [6.0, 5.0], "density = 4"),
        disc("high", 8.0, [8.0, 14.0], "density = 9"),
        disc("post", 6.0, [26.0, 8.0], ""),
        disc("striker", 7.0, [27.0, 16.0], "density = 5"),
    ];
    let simulation = twins(&case([40, 30], "gravity = [0, -4e-4]", &bodies.concat()), 300);
    assert!((0..4).all(|body| simulation.body(0, body).touched));
}

#[test]
fn a_body_that_leaves_agrees_and_then_leaves_the_fluid_alone() {
    let bodies =
        disc("leaver", 7.0, [40.0, 12.0], "density = 9\nvelocity = [0.12, 0]") + &disc("stayer", 6.0, [9.0, 9.0], "");
    let simulation = twins(&case([48, 24], "", &("right = 'open'\n".to_owned() + &bodies)), 150);
    assert_eq!(simulation.body(0, 0).exit.unwrap().side, "right");
}

/// The CPU steps such a grid on its side.
#[test]
fn a_tall_window_with_every_kind_of_body_agrees() {
    let rest = [
        "follow = 'faller'\nleft = { kind = 'wall', speed = 0.02 }\nright = 'slip'\nbottom = 'outflow'\n".into(),
        disc("faller", 8.0, [12.3, 30.0], "density = 6\nvelocity = [0.01, -0.08]\nomega = 0.004"),
        disc("leaver", 6.0, [22.0, 66.0], "density = 9\nvelocity = [0, 0.12]\nfree = ['y']"),
        disc("shaken", 7.0, [20.0, 15.0], "density = 2\nmotion.x = { amplitude = 1, period = 120 }\nspring.y = 0.1"),
        "[[probe]]\nname = 'fixed'\nposition = [8.2, 20.7]\n".into(),
        "[[probe]]\nname = 'rider'\nbody = 'faller'\nposition = [18, 33]".into(),
    ];
    let fluid = "gravity = [2e-5, -1e-4]\nacceleration = [1e-6, 2e-6]";
    let mut simulation = twins(&case([31, 75], fluid, &rest.concat()), 150);
    assert!(simulation.body(0, 1).exit.unwrap().side == "top" && simulation.fields(0).unwrap().origin.y < 0.0);
}

#[test]
fn two_hundred_bodies_agree() {
    let simulation = twins(&crowd([20, 10]), 30);
    assert!((0..200).filter(|&body| simulation.body(0, body).touched).count() > 20);
}

#[test]
fn bodies_with_more_markers_than_a_workgroup_has_threads_agree() {
    let plate = |name: &str, y: f64, speed: f64| {
        let shape = "shape = { kind = 'ellipse', axes = [400, 6] }";
        format!("[[body]]\nname = '{name}'\n{shape}\nposition = [205, {y}]\ndensity = 9\nvelocity = [0.01, {speed}]\n")
    };
    let simulation = twins(&case([410, 20], "", &(plate("low", 6.0, 0.05) + &plate("high", 12.1, -0.05))), 10);
    assert!(simulation.body(0, 0).touched);
}

#[test]
fn the_faint_forces_of_creeping_flow_agree() {
    let sides = "top = { kind = 'wall', speed = 1e-6 }\nleft = 'periodic'\nright = 'periodic'\n".to_owned();
    let case = case([24, 24], "kinematic_viscosity = 0.16", &(sides + &disc("disc", 8.0, [12.0, 13.0], "")));
    let [expected, found] = [cpu(), gpu()].map(|device| run(&case, &device, &[400]).body(0, 0).load.force.x);
    assert!(expected > 1e-7 && (found / expected - 1.0).abs() < 1e-4, "{found} against {expected}");
}

#[test]
fn the_widest_and_the_tallest_grid_agree() {
    for cells in [[65_536, 4], [4, 65_536]] {
        let case =
            case(cells, "", "left = { kind = 'inflow', speed = 0.05, ramp = 0 }\nright = 'outflow'\ntop = 'slip'");
        assert_alike(&mut run(&case, &cpu(), &[2]), &mut run(&case, &gpu(), &[2]), 0);
    }
}

#[test]
fn every_kernel_gives_the_same_bytes() {
    for case in [channel(0.05), swimmer(200.0)] {
        let expected = bytes(&mut run(&case, &gpu(), &[3, 72]), 0);
        for kernel in gpu().kernels() {
            assert!(bytes(&mut run(&case, &gpu().with_kernels(&[kernel]), &[3, 72]), 0) == expected, "{kernel}");
        }
    }
}
