use crate::*;

on_both!(
    fish_swims_nose_first_and_a_positive_bend_turns_it_left,
    fish_too_heavy_to_feel_the_fluid_goes_nowhere,
    swimming_makes_no_net_momentum,
    force_is_smooth_as_the_tail_crosses_cells_and_the_gait_jumps,
    following_window_swims_as_a_large_tank_does,
    probe_on_a_tail_bends_with_it,
);

const VISCOUS: &str = "kinematic_viscosity = 0.001";

fn fish([x, y]: [f64; 2], gait: &str, rest: &str) -> String {
    format!(
        "[[body]]\nname = 'fish'\nshape = {{ kind = 'naca', code = '0012', length = 40 }}\nposition = [{x}, {y}]\n\
         gait = {{ kind = 'carangiform', period = 400{gait} }}\n{rest}\n"
    )
}

fn fish_swims_nose_first_and_a_positive_bend_turns_it_left(device: &Device) {
    let cases = [("", 0.0), (", bend = 0.8", 0.0), (", bend = -0.8", 180.0)].map(|(bend, phase)| {
        let body = fish([60.0, 32.0], &format!("{bend}, phase_deg = {phase}"), "density = 1");
        lattice(&format!("size = [104, 64], {OPEN}"), VISCOUS, &body)
    });
    let ends: Vec<_> = history(&mut start(device, &cases), 1, 1600).concat();
    assert!(ends[0].position.x < 50.0 && (ends[0].position.y - 32.0).abs() < 3.0 && ends[0].work > 0.0, "{ends:?}");
    assert!(ends[1].angle > ends[0].angle + 0.1 && ends[1].position.y < ends[0].position.y, "{ends:?}");
    assert_near(ends[2].angle, -ends[1].angle, 0.01);
    assert_near(ends[2].position.x, ends[1].position.x, 0.001);
}

fn fish_too_heavy_to_feel_the_fluid_goes_nowhere(device: &Device) {
    let case = lattice("size = [64, 40]", VISCOUS, &fish([28.0, 20.0], "", "density = 1e7"));
    let rows = &history(&mut start(device, &[case]), 3, 400)[0];
    assert!(rows.iter().all(|row| row.position.distance(DVec2::new(28.0, 20.0)) < 0.01), "{rows:?}");
    assert!((rows[2].angle - rows[1].angle).abs() < 1e-4, "{rows:?}");
}

fn swimming_makes_no_net_momentum(device: &Device) {
    let case = lattice(&format!("size = [96, 48], {PERIODIC}"), VISCOUS, &fish([50.0, 24.0], "", "density = 1"));
    let mut simulation = start(device, &[case]);
    advance(&mut simulation, 1200);
    let own = simulation.body(0, 0).velocity.x * simulation.scales().bodies[0].area;
    let all = momentum(&mut simulation, 0).x;
    assert!(own < -0.5 && all.abs() < 0.1 * own.abs(), "{all} beside {own}");
}

fn force_is_smooth_as_the_tail_crosses_cells_and_the_gait_jumps(device: &Device) {
    let case = lattice(&format!("size = [80, 56], {OPEN}"), VISCOUS, &fish([32.0, 28.0], "", ""));
    let mut simulation = start(device, &[case]);
    advance(&mut simulation, 400);
    let mut rows = history(&mut simulation, 200, 2).concat();
    for (control, value) in [("gait.period", 600.0), ("gait.amplitude", 0.06), ("gait.bend", 0.3)] {
        simulation.adjust(0, 0, control.parse().unwrap(), value, 200.0).unwrap();
    }
    rows.extend(history(&mut simulation, 200, 2).concat());
    let forces: Vec<f64> = rows.iter().map(|row| row.load.force.y).collect();
    let kink = largest(forces.windows(3).map(|three| three[0] - 2.0 * three[1] + three[2]));
    assert!(kink < 0.02 * largest(forces.clone()), "{kink} in {}", largest(forces));
}

fn following_window_swims_as_a_large_tank_does(device: &Device) {
    let swum = |domain: &str, place: [f64; 2]| {
        let mut simulation = start(device, &[lattice(domain, VISCOUS, &fish(place, "", "density = 1"))]);
        advance(&mut simulation, 2400);
        (simulation.body(0, 0).position.distance(place.into()), simulation.fields(0).unwrap().origin.x)
    };
    let (window, origin) = swum("size = [112, 64], follow = 'fish'", [40.0, 32.0]);
    assert_near(window, swum(&format!("size = [176, 96], {OPEN}"), [100.0, 48.0]).0, 0.03);
    assert!((origin + window).abs() < 5.0 && window > 20.0, "{origin} {window}");
}

fn probe_on_a_tail_bends_with_it(device: &Device) {
    let probe = "pivot = [0, 0]\n[[probe]]\nname = 'tip'\nbody = 'fish'\nposition = [50, 20]";
    let mut simulation = start(device, &[lattice("size = [64, 40]", VISCOUS, &fish([10.0, 20.0], "", probe))]);
    advance(&mut simulation, 400);
    let tip = simulation.probe(0, 0).position;
    assert!(tip.distance(simulation.outline(0, 0)[0]) < 1e-3, "{tip}");
    assert_near(tip.y - 20.0, 4.0, 0.02);
}
