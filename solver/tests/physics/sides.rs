use crate::*;

on_both!(
    driven_flow_between_a_wall_and_a_slip_side_is_half_a_parabola,
    sliding_wall_makes_a_linear_profile,
    body_crosses_a_periodic_seam_unchanged,
    leaving_by_an_outflow_is_a_named_event,
    inflow_starts_without_ringing,
    outflow_absorbs_a_pulse_of_sound,
    blow_up_ends_one_world_and_says_where,
);

const STREAM: &str = "left = { kind = 'inflow', speed = 0.05 }, right = 'outflow', bottom = 'slip', top = 'slip'";

fn profile(device: &Device, top: &str, fluid: &str, exact: impl Fn(f64) -> f64) {
    let domain = format!("size = [8, 10], left = 'periodic', right = 'periodic', top = {top}");
    let probe = "probe = [{ name = 'middle', position = [3.2, 5.5] }]";
    let mut simulation = start(device, &[lattice(&domain, &format!("kinematic_viscosity = 0.16{fluid}"), probe)]);
    advance(&mut simulation, 2500);
    for (y, row) in (0..).zip(simulation.fields(0).unwrap().velocity.chunks(8)) {
        assert_near(row[5][0].into(), exact(f64::from(y) + 0.5), 1e-3);
    }
    assert_near(simulation.probe(0, 0).velocity.x, exact(5.5), 1e-3);
}

fn driven_flow_between_a_wall_and_a_slip_side_is_half_a_parabola(device: &Device) {
    profile(device, "'slip'", ", acceleration = [1e-4, 0]", |y| 1e-4 * y * (20.0 - y) / 0.32);
}

fn sliding_wall_makes_a_linear_profile(device: &Device) {
    profile(device, "{ kind = 'wall', speed = 0.05 }", "", |y| 0.005 * y);
}

fn body_crosses_a_periodic_seam_unchanged(device: &Device) {
    let places = [[12.0, 12.0], [40.0, 40.0]];
    let cases = places.map(|place| {
        let body = disc("disc", 10.0, place, "density = 8\nvelocity = [0.06, 0.05]\nomega = 0.003");
        lattice(&format!("size = [48, 48], {PERIODIC}"), "kinematic_viscosity = 0.01", &body)
    });
    let ends = history(&mut start(device, &cases), 1, 500).concat();
    assert!(ends[1].position.min_element() > 53.0 && ends[0].position.max_element() < 42.0, "{ends:?}");
    assert!((ends[1].position - ends[0].position - 28.0).length() < 1e-3, "{ends:?}");
    assert_near(ends[1].omega, ends[0].omega, 1e-3);
}

fn leaving_by_an_outflow_is_a_named_event(device: &Device) {
    let body = format!("initial.vx = 0.05\n{}", disc("disc", 8.0, [24.0, 16.0], "density = 1\nvelocity = [0.05, 0]"));
    let case = lattice(&format!("size = [48, 32], {STREAM}"), "kinematic_viscosity = 0.02", &body);
    let exit = history(&mut start(device, &[case]), 1, 600)[0][0].exit.unwrap();
    assert_eq!(exit.side, "right");
    assert_near(exit.time, 20.0 / 0.05, 0.05);
}

fn inflow_starts_without_ringing(device: &Device) {
    let case = lattice(
        &format!("size = [120, 48], {STREAM}"),
        "kinematic_viscosity = 0.025",
        &disc("disc", 10.0, [36.0, 24.0], ""),
    );
    let drags: Vec<f64> = history(&mut start(device, &[case]), 60, 50)[0].iter().map(|row| row.load.force.x).collect();
    let last = drags[59];
    assert!(drags.iter().all(|&drag| drag > -0.01 * last), "{drags:?}");
    assert!(largest(drags[36..].iter().map(|drag| drag / last - 1.0)) < 0.02, "{drags:?}");
}

fn outflow_absorbs_a_pulse_of_sound(device: &Device) {
    let pulse = "0.001 * exp(-((x - 100) / 12)^2)";
    let initial = format!("initial = {{ pressure = '{pulse}', vx = 'sqrt(3) * {pulse}' }}");
    let domain = "size = [200, 4], right = 'outflow', bottom = 'periodic', top = 'periodic'";
    let mut simulation = start(device, &[lattice(domain, "kinematic_viscosity = 0.005", &initial)]);
    let mut loudest = |steps| {
        advance(&mut simulation, steps);
        largest(simulation.fields(0).unwrap().pressure.into_iter().map(f64::from))
    };
    assert!(loudest(100) > 0.0009);
    let echo = loudest(200);
    assert!(echo < 0.00005, "{echo}");
}

fn blow_up_ends_one_world_and_says_where(device: &Device) {
    let case = lattice(
        "size = [48, 32]",
        "kinematic_viscosity = 0.01",
        &disc("disc", 8.0, [12.0, 16.0], "motion.x = { speed = 0.01 }"),
    );
    let (mut pair, mut alone) = (start(device, &[case.clone(), case.clone()]), start(device, &[case]));
    pair.adjust(0, 0, "motion.x.speed".parse().unwrap(), 2.0, 0.0).unwrap();
    pair.advance(&[200, 200]).unwrap();
    advance(&mut alone, 200);
    let failure = pair.failure(0).unwrap();
    assert!(failure.time < 60.0 && failure.position.distance(DVec2::new(14.0, 16.0)) < 12.0, "{failure}");
    assert_eq!(pair.snapshot(1).unwrap(), alone.snapshot(0).unwrap());
}
