use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

on_both!(restored_snapshot_continues_to_the_same_bytes, metres_and_centimetres_give_the_same_answer);

/// A swimmer, a falling disc and a probe in a stream.
fn busy([nx, ny]: [u32; 2], sides: &str) -> Case {
    let (x, y) = (f64::from(nx), f64::from(ny));
    let fish = format!(
        "[[body]]\nname = 'fish'\nshape = {{ kind = 'eel', length = 26 }}\nposition = [{}, {}]\ndensity = 1\n\
         gait = {{ kind = 'anguilliform', period = 300 }}\n[[probe]]\nname = 'wake'\nposition = [5, 5]\n",
        x / 2.0,
        y / 2.0
    );
    let disc = disc("disc", 7.0, [x / 2.0, y / 2.0 + 8.0], "density = 3");
    lattice(
        &format!("size = [{nx}, {ny}], {sides}"),
        "kinematic_viscosity = 0.004, gravity = [0, -1e-4]",
        &(fish + &disc),
    )
}

const SIDES: [&str; 4] =
    ["left = { kind = 'inflow', speed = 0.03 }, right = 'outflow'", PERIODIC, "follow = 'fish'", "top = 'slip'"];

fn restored_snapshot_continues_to_the_same_bytes(device: &Device) {
    for (sides, cells) in SIDES.into_iter().map(|sides| (sides, [56, 40])).chain([(SIDES[0], [36, 72])]) {
        let case = [busy(cells, sides)];
        let mut unbroken = start(device, &case);
        advance(&mut unbroken, 211);
        unbroken.adjust(0, 0, "gait.bend".parse().unwrap(), 0.5, 100.0).unwrap();
        advance(&mut unbroken, 40);
        let stored = postcard::to_stdvec(&unbroken.snapshot(0).unwrap()).unwrap();
        let stored = postcard::from_bytes(&stored).unwrap();
        // The second world has a past, and another case, to forget.
        let mut resumed = Simulation::resumed(&case[0], &stored, 2, device).unwrap();
        let mut other = case[0].clone();
        other.bodies[1].density = Some(9.0);
        resumed.reset(1, &other).unwrap();
        resumed.advance(&[0, 30]).unwrap();
        other.time.step = Some(0.5);
        assert!(resumed.resume(1, &other, &stored).is_err() && resumed.steps(1) == 30);
        resumed.resume(1, &case[0], &stored).unwrap();
        assert_eq!(resumed.body(1, 0), unbroken.body(0, 0));
        advance(&mut unbroken, 203);
        advance(&mut resumed, 203);
        assert!((0..2).all(|world| resumed.snapshot(world).unwrap() == unbroken.snapshot(0).unwrap()), "{sides}");
    }
}

fn metres_and_centimetres_give_the_same_answer(device: &Device) {
    let [si, cgs] = [(0.01, 1000.0), (1.0, 1.0_f64)].map(|(cm, water)| {
        let body = disc("disc", 0.2 * cm, [0.33 * cm, 0.7 * cm], &format!("density = {}", 1.1 * water));
        let text = format!(
            "domain = {{ size = [{}, {cm}], cell = {} }}\ntime.end = 0.2\n\
             fluid = {{ density = {water}, kinematic_viscosity = {}, gravity = [0, {}] }}\n{body}",
            0.8 * cm,
            0.02 * cm,
            0.01 * cm * cm,
            -981.0 * cm
        );
        let mut simulation = start(device, &[toml::from_str(&text).unwrap()]);
        let steps = simulation.scales().steps;
        let end = history(&mut simulation, 1, steps)[0][0];
        [steps as f64, end.position.y / cm, end.velocity.y / cm, end.load.force.y / (water * cm.powi(3))]
    });
    si.into_iter().zip(cgs).for_each(|(si, cgs)| assert_near(si, cgs, 1e-5));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn cpu_state_depends_on_neither_threads_nor_the_grouping_of_steps(
        nx in 40..400_u32, ny in 32..400_u32, sides in 0..4_usize, threads in 2..9_usize,
        parts in prop::collection::vec(1..70_u64, 1..6),
    ) {
        let end = |threads: usize, parts: &[u64]| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let mut simulation = start(&CPU, &[busy([nx, ny], SIDES[sides])]);
                parts.iter().for_each(|&steps| advance(&mut simulation, steps));
                let (fish, disc) = (simulation.body(0, 0), simulation.body(0, 1));
                (simulation.fields(0).unwrap(), fish.position, fish.load, disc.position, simulation.probe(0, 0))
            })
        };
        prop_assert!(end(threads, &parts) == end(1, &[parts.iter().sum()]));
    }

    #[test]
    fn crowd_that_fills_the_grid_depends_on_no_number_of_threads(threads in 2..9_usize, sides in 0..2_usize) {
        let place = |index: u8| [f64::from(index % 10) * 20.0 + 9.0, f64::from(index / 10) * 13.0 + 6.5];
        let thrown = |index: u8| format!("density = 5\nvelocity = [0, {}]", 0.06 * f64::from(index).sin());
        let bodies: String = (0..200).map(|index| disc(&format!("{index}"), 11.0, place(index), &thrown(index))).collect();
        let case = [lattice(&format!("size = [200, 260], {}", SIDES[sides]), "kinematic_viscosity = 0.02", &bodies)];
        let end = |threads: usize| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let mut simulation = start(&CPU, &case);
                advance(&mut simulation, 40);
                simulation.snapshot(0).unwrap()
            })
        };
        prop_assert!(end(threads) == end(1));
    }

    #[test]
    fn stream_past_a_free_body_is_stable_up_to_the_largest_cell_reynolds_number(
        speed in 0.01..0.08_f64, cell_reynolds in 1.0..150.0_f64, angle in 0.0..360.0_f64, aspect in 0.2..1.0_f64,
        density in 0.3..10.0_f64,
    ) {
        let domain = format!("size = [160, 100], left = {{ kind = 'inflow', speed = {speed} }}, right = 'outflow', bottom = 'slip', top = 'slip'");
        let body = format!(
            "[[body]]\nname = 'body'\nshape = {{ kind = 'ellipse', axes = [16, {}] }}\nposition = [50, 50]\n\
             angle_deg = {angle}\ndensity = {density}\nfree = ['y', 'angle']\nspring.y = 0.01",
            16.0 * aspect
        );
        advance(&mut start(&CPU, &[lattice(&domain, &format!("kinematic_viscosity = {}", speed / cell_reynolds), &body)]), 4000);
    }
}
