use std::f64::consts::{PI, TAU};

use crate::*;

on_both!(
    free_disc_in_still_fluid_only_loses_energy,
    released_disc_has_the_added_mass_of_its_volume,
    fluid_gains_the_momentum_that_a_free_body_loses,
    held_body_takes_the_momentum_that_the_fluid_loses,
    body_that_starts_at_once_begins_in_potential_flow_and_makes_no_bang,
    spring_and_damper_set_the_period_and_the_decay,
    heavy_pendulum_swings_about_its_pivot,
    prescribed_axes_are_exact_while_others_stay_free,
    turning_disc_feels_the_torque_of_circular_couette_flow,
    jets_carry_their_flow_through_the_body,
);

fn free_disc_in_still_fluid_only_loses_energy(device: &Device) {
    for passes in [1, 3, 20] {
        let cases = [0.3, 1.0, 1.01, 10.0].map(|density| {
            let body = disc(
                "disc",
                12.0,
                [24.3, 24.0],
                &format!("density = {density}\nvelocity = [0.02, 0.01]\nomega = 0.002"),
            );
            lattice(
                &format!("size = [56, 56], {OPEN}"),
                "kinematic_viscosity = 0.02",
                &format!("{body}[numerics]\nforcing_passes = {passes}"),
            )
        });
        for rows in history(&mut start(device, &cases), 8, 50) {
            let energy = |velocity: DVec2, omega: f64| velocity.length_squared() + 18.0 * omega * omega;
            let energies = rows.iter().map(|row| energy(row.velocity, row.omega));
            let energies: Vec<f64> = [energy(DVec2::new(0.02, 0.01), 0.002)].into_iter().chain(energies).collect();
            assert!(energies.is_sorted_by(|a, b| a > b), "{passes} passes: {energies:?}");
        }
    }
}

fn released_disc_has_the_added_mass_of_its_volume(device: &Device) {
    let (ratios, viscosity, steps) = ([0.3, 2.0, 10.0], 0.001_f64, 500.0);
    let cases = ratios.map(|density| {
        let fluid = format!("kinematic_viscosity = {viscosity}, gravity = [0, -1e-5]");
        lattice(
            &format!("size = [128, 128], {OPEN}"),
            &fluid,
            &disc("disc", 16.0, [64.0; 2], &format!("density = {density}")),
        )
    });
    for (ratio, rows) in ratios.iter().zip(history(&mut start(device, &cases), 2, steps as u64 / 2)) {
        // Stokes's solution for short times.
        let (layer, share) = ((viscosity * steps).sqrt() / 8.0, 4.0 / (ratio + 1.0));
        let slowed = 1.0 - share * layer * 4.0 / (3.0 * PI.sqrt()) + share * (share - 0.5) * layer * layer / 2.0;
        assert_near(rows[1].velocity.y, -1e-5 * steps * (ratio - 1.0) / (ratio + 1.0) * slowed, 0.04);
    }
}

fn fluid_gains_the_momentum_that_a_free_body_loses(device: &Device) {
    let body = disc("disc", 12.0, [15.0; 2], "density = 4\nvelocity = [0.03, -0.01]");
    let case = lattice(&format!("size = [32, 32], {PERIODIC}"), "kinematic_viscosity = 0.1", &body);
    let shared = history(&mut start(device, &[case]), 1, 3000)[0][0].velocity;
    let exact = DVec2::new(0.03, -0.01) * 4.0 * PI * 36.0 / (1024.0 + 3.0 * PI * 36.0);
    assert!(shared.distance(exact) < 1e-3 * exact.length(), "{shared} {exact}");
}

fn held_body_takes_the_momentum_that_the_fluid_loses(device: &Device) {
    let body = format!("initial.vx = 0.04\n{}", disc("disc", 12.0, [15.2, 20.4], ""));
    let case = lattice(&format!("size = [32, 32], {PERIODIC}"), "kinematic_viscosity = 0.16", &body);
    let mut simulation = start(device, &[case]);
    let before = momentum(&mut simulation, 0).x;
    // At first the fluid inside is at rest, but for the rim where the kernel smooths the flow.
    assert_near(4000.0 * history(&mut simulation, 1, 4000)[0][0].mean_load.force.x, before, 0.02);
    assert!(momentum(&mut simulation, 0).length() < 1e-3 * before);
}

fn body_that_starts_at_once_begins_in_potential_flow_and_makes_no_bang(device: &Device) {
    let body = disc("disc", 16.0, [64.0; 2], "motion.x.speed = 0.05");
    let probe = "[[probe]]\nname = 'side'\nposition = [64, 80]";
    let mut simulation = start(device, &[lattice("size = [128, 128]", "kinematic_viscosity = 0.008", &(body + probe))]);
    assert_near(simulation.probe(0, 0).velocity.x, -0.05 / 4.0, 0.08);
    let rows = history(&mut simulation, 30, 20).concat();
    let drags: Vec<f64> = rows[5..].iter().map(|row| -row.mean_load.force.x / (0.5 * 0.05 * 0.05 * 16.0)).collect();
    assert!(drags.iter().all(|drag| (1.0..2.2).contains(drag)), "{drags:?}");
}

/// The body is so dense that the fluid hardly counts.
fn spring_and_damper_set_the_period_and_the_decay(device: &Device) {
    let (mass, turning, decay) = (1e4 * PI * 16.0, TAU / 400.0, 1e-3);
    let (spring, damper) = (mass * (turning * turning + decay * decay), 2.0 * mass * decay);
    let rest = format!("density = 1e4\nfree = ['y']\nvelocity = [0, 0.03]\nspring.y = {spring}\ndamper.y = {damper}");
    let case = lattice(
        "size = [32, 32]",
        "kinematic_viscosity = 0.01, gravity = [1e-5, 0]",
        &disc("disc", 8.0, [16.0; 2], &rest),
    );
    for (number, row) in (1..).zip(&history(&mut start(device, &[case]), 12, 50)[0]) {
        let time = 50.0 * f64::from(number);
        let exact = 0.03 / turning * (-decay * time).exp() * (turning * time).sin();
        assert!((row.position.y - 16.0 - exact).abs() < 0.01, "{} at {time}", row.position.y - 16.0 - exact);
        assert_eq!((row.position.x, row.angle), (16.0, 0.0));
    }
}

fn heavy_pendulum_swings_about_its_pivot(device: &Device) {
    let body = disc("disc", 10.0, [20.0, 25.0], "density = 1e4\npivot = [0, 0]\nangle_deg = -85\nfree = ['angle']");
    let case = lattice("size = [40, 40]", "kinematic_viscosity = 0.01, gravity = [0, -5e-4]", &body);
    let half_period = PI * (1.5 * 5.0 / 5e-4_f64).sqrt();
    let rows = &history(&mut start(device, &[case]), 2, (half_period / 2.0).round() as u64)[0];
    assert!(
        (rows[0].angle.to_degrees() + 90.0).abs() < 0.05 && (rows[1].angle.to_degrees() + 95.0).abs() < 0.05,
        "{rows:?}"
    );
    assert_eq!(rows[1].position, DVec2::new(20.0, 25.0));
}

fn prescribed_axes_are_exact_while_others_stay_free(device: &Device) {
    let motion = "motion.y = { amplitude = 3, period = 500, phase_deg = 30 }\nmotion.angle_deg = { speed = 0.1 }";
    let body =
        format!("initial = {{ vx = 0.02 }}\n{}", disc("disc", 10.0, [10.0, 20.0], &format!("density = 1\n{motion}")));
    let case = lattice(&format!("size = [48, 40], {PERIODIC}"), "kinematic_viscosity = 0.02", &body);
    let end = history(&mut start(device, &[case]), 1, 700)[0][0];
    assert_near(end.position.y - 20.0, 3.0 * (TAU * 1.4 + PI / 6.0).sin(), 1e-3);
    assert_near(end.angle.to_degrees(), 70.0, 1e-4);
    assert_near(end.velocity.x, 0.02, 0.2);
}

/// A square box acts as a circle of 1.1 times its inner radius (from conformal mapping, to first order).
fn turning_disc_feels_the_torque_of_circular_couette_flow(device: &Device) {
    let body = disc("disc", 20.0, [32.0; 2], "motion.angle_deg = { speed = 0.05 }");
    let end =
        history(&mut start(device, &[lattice("size = [64, 64]", "kinematic_viscosity = 0.16", &body)]), 2, 900)[0][1];
    let (omega, outer) = (0.05_f64.to_radians(), 1.1 * 32.0_f64);
    assert_near(end.load.torque, -4.0 * PI * 0.16 * omega * 100.0 / (1.0 - 100.0 / (outer * outer)), 0.03);
    assert_near(end.load.power, -end.load.torque * omega, 1e-3);
}

fn jets_carry_their_flow_through_the_body(device: &Device) {
    let body = disc("disc", 20.0, [24.0; 2], "jets = { width_deg = 10 }");
    let mut simulation = start(device, &[lattice("size = [48, 48]", "kinematic_viscosity = 0.1", &body)]);
    simulation.adjust(0, 0, "jets.flow".parse().unwrap(), 0.01, 100.0).unwrap();
    advance(&mut simulation, 1200);
    let middle = &simulation.fields(0).unwrap().velocity[24 * 48..25 * 48];
    let outside = middle[..14].iter().chain(&middle[34..]).map(|velocity| f64::from(velocity[1]));
    assert_near(outside.sum(), -0.01, 0.05);
}
