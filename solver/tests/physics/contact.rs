use crate::*;

on_both!(
    bodies_of_any_shape_come_to_rest_on_the_floor,
    bodies_of_any_shape_meet_without_passing_through,
    two_hundred_discs_settle_without_overlap,
);

const SHAPES: [&str; 4] = [
    "kind = 'disc', diameter = 12",
    "kind = 'half-disc', diameter = 14",
    "kind = 'ellipse', axes = [20, 6]",
    "kind = 'naca', code = '0012', length = 24",
];

fn body(name: &str, shape: &str, [x, y]: [f64; 2], rest: &str) -> String {
    format!("[[body]]\nname = '{name}'\nshape = {{ {shape} }}\nposition = [{x}, {y}]\n{rest}\n")
}

fn bodies_of_any_shape_come_to_rest_on_the_floor(device: &Device) {
    let falling = |(place, shape): (u8, &str)| {
        body(&format!("{place}"), shape, [18.0 + 34.0 * f64::from(place), 12.0], "density = 8\nangle_deg = 20")
    };
    let bodies: String = (0..).zip(SHAPES).map(falling).collect();
    let mut simulation =
        start(device, &[lattice("size = [140, 28]", "kinematic_viscosity = 0.1, gravity = [0, -3e-4]", &bodies)]);
    advance(&mut simulation, 4000);
    for (index, shape) in SHAPES.iter().enumerate() {
        let lowest = simulation.outline(0, index).iter().map(|point| point.y).fold(f64::MAX, f64::min);
        let reading = simulation.body(0, index);
        assert!(reading.touched && (0.2..1.5).contains(&lowest), "{shape}: {lowest}");
        assert!(reading.velocity.length() < 5e-4, "{shape}: {reading:?}");
    }
}

/// The least distance between the points of two outlines, which is under 0.1 if these ones cross.
fn gap(first: &[DVec2], second: &[DVec2]) -> f64 {
    first.iter().flat_map(|a| second.iter().map(|b| a.distance(*b))).fold(f64::MAX, f64::min)
}

fn bodies_of_any_shape_meet_without_passing_through(device: &Device) {
    for (index, shape) in SHAPES.iter().enumerate() {
        let cases = [0, 50, 90, 180].map(|angle| {
            let thrown = body(
                "thrown",
                shape,
                [18.0, 24.0],
                &format!("density = 10\nvelocity = [0.12, 0]\nangle_deg = {angle}"),
            );
            let struck = body("struck", SHAPES[(index + 2) % 4], [40.0, 24.5], "density = 10\nangle_deg = 90");
            lattice("size = [72, 48]", "kinematic_viscosity = 0.005", &(thrown + &struck))
        });
        let (mut simulation, mut touched) = (start(device, &cases), [false; 4]);
        for _ in 0..30 {
            advance(&mut simulation, 10);
            for (world, touched) in touched.iter_mut().enumerate() {
                let gap = gap(&simulation.outline(world, 0), &simulation.outline(world, 1));
                assert!(gap > 0.1, "{shape} in world {world}: {gap}");
                *touched |= simulation.body(world, 0).touched;
            }
        }
        assert!(touched.contains(&true), "{shape}");
    }
}

fn two_hundred_discs_settle_without_overlap(device: &Device) {
    let place =
        |index: u8| [6.0 + 8.0 * f64::from(index % 20) + 0.7 * f64::from(index % 3), 8.0 + 8.0 * f64::from(index / 20)];
    let bodies: String = (0..200).map(|index| disc(&format!("{index}"), 6.0, place(index), "density = 3")).collect();
    let mut simulation =
        start(device, &[lattice("size = [166, 96]", "kinematic_viscosity = 0.02, gravity = [0, -2e-4]", &bodies)]);
    advance(&mut simulation, 1000);
    let places: Vec<DVec2> = (0..200).map(|index| simulation.body(0, index).position).collect();
    let fallen = (0..200).map(|index| place(index)[1] - places[usize::from(index)].y).sum::<f64>() / 200.0;
    assert!(fallen > 1.0, "{fallen}");
    for (index, a) in places.iter().enumerate() {
        assert!(a.y > 3.0 && places[..index].iter().all(|b| a.distance(*b) > 6.0), "disc {index} at {a}");
    }
}
