//! Task files in small flows.

use finwake_bridge::{Batch, End, Environment};
use finwake_input::{BadInput, Document};
use finwake_solver::{Device, DeviceChoice};
use finwake_tasks::flow::Flow;
use finwake_tasks::{Form, TASKS, Task};

/// A driven disc, and a free one that sinks, in a tank of 40 x 40 cells.
const TANK: &str = r#"
domain = { size = [4.0, 4.0], cell = 0.1 }
fluid = { kinematic_viscosity = 0.02, gravity = [0.0, -0.2] }
time = { end = 2.0, step = 0.01 }
probe = [{ name = "near", position = [2.0, 3.0] }]

[[body]]
name = "paddle"
shape = { kind = "disc", diameter = 0.8 }
position = [1.0, 2.0]

[[body]]
name = "stone"
shape = { kind = "disc", diameter = 0.6 }
position = [3.0, 3.0]
density = 2.0

[task]
action_every = 0.5
actions = [{ set = "body.paddle.motion.y.speed", choices = [-0.3, 0.0, 0.3] }]
observe = ["time", "paddle.y", "paddle.fy", "stone.y", "near.vy"]
reward = "paddle.y - previous.paddle.y"
"#;

fn read(name: &str, changes: &[&str]) -> Result<Task, BadInput> {
    let mut document = match name {
        "tank" => Document::parse(name, TANK)?,
        _ => Document::find(name, &finwake_tasks::files())?,
    };
    changes.iter().try_for_each(|change| document.set(change))?;
    Task::read(&document)
}

/// Worlds that have started from these seeds.
fn start(task: &Task, seeds: &[u64]) -> (Flow, Batch) {
    let Form::Flow(rules) = &task.form else { panic!("it is not a flow") };
    let mut flow = Flow::new(rules.clone(), seeds.len(), &Device::open(DeviceChoice::Cpu).unwrap()).unwrap();
    let mut batch = Batch::new(&flow);
    flow.reset(&seeds.iter().copied().map(Some).collect::<Vec<_>>(), &mut batch).unwrap();
    (flow, batch)
}

fn tank(changes: &[&str], seeds: &[u64]) -> (Flow, Batch) {
    start(&read("tank", changes).unwrap(), seeds)
}

fn act((flow, batch): &mut (Flow, Batch), actions: &[f32]) {
    batch.actions.copy_from_slice(actions);
    flow.step(batch).unwrap();
}

#[test]
fn every_built_in_task_reads_as_it_is_and_as_it_is_evaluated() {
    for entry in TASKS {
        let document = Document::parse(entry.file.name, entry.file.text).unwrap();
        let changes = document.get("eval.set").and_then(|set| set.as_array()).into_iter().flatten();
        let changes: Vec<_> = changes.map(|change| change.as_str().unwrap()).collect();
        let [trained, judged] = [&[][..], &changes].map(|changes| read(entry.file.name, changes).unwrap());
        assert_eq!(trained.spaces().actions, judged.spaces().actions, "{}", entry.file.name);
    }
}

#[test]
fn an_action_sets_its_value_and_the_reward_sees_both_sides_of_it() {
    let mut worlds = tank(&[], &[0, 0]);
    // The speed blends in over the first action, and is steady in the third.
    (0..3).for_each(|_| act(&mut worlds, &[0.0, 2.0]));
    for (outcome, travel) in worlds.1.outcomes.iter().zip([-0.15, 0.15]) {
        assert!((outcome.reward - travel).abs() < 1e-4, "{outcome:?}");
    }
    assert!(worlds.1.observation(0)[2] > 0.0 && worlds.1.observation(1)[2] < 0.0, "drag opposes the motion");
}

#[test]
fn a_time_limit_truncates_and_a_rule_terminates() {
    let ends = |changes: &[&str]| {
        let mut worlds = tank(changes, &[0; 3]);
        (0..4).for_each(|_| act(&mut worlds, &[0.0, 1.0, 2.0]));
        worlds.1.outcomes.iter().map(|outcome| (outcome.end.unwrap(), outcome.success)).collect::<Vec<_>>()
    };
    let (fail, success) = ("task.fail=paddle.y < 1.8", "task.success=paddle.y > 2.2");
    assert_eq!(ends(&[fail]), [(End::Terminated, false), (End::Truncated, true), (End::Truncated, true)]);
    assert_eq!(ends(&[fail, success]), [(End::Terminated, false), (End::Truncated, false), (End::Terminated, true)]);
}

#[test]
fn an_episode_depends_on_its_seed_alone() {
    let randomise = r#"task.randomise={ "body.stone.position.x" = [2.5, 3.2] }"#;
    for changes in [&[randomise][..], &["task.warm_up=[0.2, 0.9]"], &[randomise, "task.warm_up=0.3"]] {
        let (mut alone, mut together) = (tank(changes, &[7]), tank(changes, &[1, 2, 3]));
        act(&mut together, &[0.0, 0.0, 0.0]);
        together.0.reset(&[None, Some(7), None], &mut together.1).unwrap();
        act(&mut alone, &[2.0]);
        act(&mut together, &[2.0, 2.0, 2.0]);
        assert_eq!(alone.1.observation(0), together.1.observation(1), "{changes:?}");
        assert_ne!(together.1.observation(0), together.1.observation(2), "{changes:?}");
    }
}

#[test]
fn a_warm_up_holds_free_bodies_and_then_lets_them_go() {
    let mut worlds = tank(&["task.warm_up=0.8"], &[0]);
    assert_eq!([0, 3].map(|index| worlds.1.observation(0)[index]), [0.8, 3.0]);
    act(&mut worlds, &[1.0]);
    assert!(worlds.1.observation(0)[3] < 2.999);
}

#[test]
fn a_probe_keeps_its_place_on_a_body_that_starts_at_random() {
    let randomise = r#"task.randomise={ "body.stone.position.y" = [1, 2], "body.stone.angle_deg" = [90, 90] }"#;
    let (flow, _) = tank(&["probe.near.body=stone", randomise], &[0]);
    let offset = ["x", "y"].map(|axis| {
        flow.quantity(0, &format!("near.{axis}")).unwrap() - flow.quantity(0, &format!("stone.{axis}")).unwrap()
    });
    assert!(offset[0].abs() < 1e-5 && (offset[1] + 1.0).abs() < 1e-5, "{offset:?}");
}

#[test]
fn restored_worlds_carry_on_to_the_same_bytes() {
    let changes = ["task.warm_up=0.2", r#"task.randomise={ "body.stone.density" = [1.5, 2.0] }"#];
    let (mut first, mut second) = (tank(&changes, &[1, 2]), tank(&changes, &[3, 4]));
    act(&mut first, &[0.0, 2.0]);
    second.0.restore(&first.0.save().unwrap()).unwrap();
    second.1 = first.1.clone();
    act(&mut first, &[2.0, 1.0]);
    act(&mut second, &[2.0, 1.0]);
    assert_eq!(first.1, second.1);
    assert!(first.0.save().unwrap() == second.0.save().unwrap());
}

#[test]
fn watching_an_action_in_pieces_leaves_its_mean_force_as_it_was() {
    let (mut whole, (mut flow, mut batch)) = (tank(&[], &[0]), tank(&[], &[0]));
    act(&mut whole, &[2.0]);
    batch.actions[0] = 2.0;
    flow.step_watched(&mut batch, |_| Ok(7)).unwrap();
    let (expected, found) = (whole.1.observation(0)[2], batch.observation(0)[2]);
    assert!(expected < 0.0 && (found / expected - 1.0).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn a_blow_up_ends_the_episode_of_its_own_world_alone() {
    let jerk =
        [r#"task.actions=[{ set = "body.paddle.motion.y.offset", choices = [0, 1.4] }]"#, "task.blend_time=0.05"];
    let (mut calm, mut mixed) = (tank(&jerk, &[0]), tank(&jerk, &[0, 0]));
    let before = mixed.1.observation(1).to_vec();
    act(&mut calm, &[0.0]);
    act(&mut mixed, &[0.0, 1.0]);
    assert_eq!(mixed.1.outcomes.iter().map(|outcome| outcome.end).collect::<Vec<_>>(), [None, Some(End::BlownUp)]);
    assert_eq!((mixed.1.observation(0), mixed.1.observation(1)), (calm.1.observation(0), &before[..]));
    mixed.0.reset(&[None, Some(0)], &mut mixed.1).unwrap();
    act(&mut mixed, &[0.0, 0.0]);
    assert_eq!(mixed.1.observation(1), calm.1.observation(0));
}

#[test]
fn a_baseline_takes_the_choice_nearest_to_its_formula() {
    let mut task = read("tank", &[r#"task.baselines.home=["2.2 - paddle.y"]"#, "task.report.height=paddle.y"]).unwrap();
    let Form::Flow(rules) = &mut task.form else { unreachable!() };
    *rules = rules.scripted("home").unwrap().into();
    let (mut worlds, mut heights) = (start(&task, &[0]), 0.0);
    for speed in [0.3, 0.0] {
        act(&mut worlds, &[0.0]);
        assert_eq!(worlds.0.levers(0), [speed]);
        heights += worlds.0.quantity(0, "paddle.y").unwrap();
    }
    assert!((worlds.0.reported(0)[0].1 - heights / 2.0).abs() < 1e-6);
}

#[test]
fn mistakes_in_a_task_are_refused_by_key() {
    for (change, words) in [
        ("task.reward=padle.y", ["task.reward", "paddle.y"]),
        (r#"task.observe=["time", "near.speed"]"#, ["task.observe.1", "near.speed"]),
        ("task.fail=paddle.y >", ["task.fail", "not a formula"]),
        ("task.actions.0.set=body.padle.motion.y.speed", ["task.actions.0.set", "paddle"]),
        ("task.actions.0.set=body.paddle.gait.period", ["task.actions.0.set", "no gait"]),
        ("task.actions.0.set=body.stone.density", ["task.actions.0.set", "cannot be changed"]),
        ("task.actions.0.choices=[0, 30]", ["task.actions.0", "Mach"]),
        (r#"task.randomise={ "body.stone.densty" = [1, 2] }"#, ["task.randomise", "densty"]),
        (r#"task.randomise={ "domain.cell" = [0.05, 0.1] }"#, ["task.randomise", "same grid"]),
        ("task.action_every=3", ["task.action_every", "time.end"]),
        ("task.warm_up=2", ["task.warm_up", "time.end"]),
        (r#"task.mirror=["paddle.x"]"#, ["task.mirror", "neither"]),
        (r#"task.baselines.both=["1", "2"]"#, ["task.baselines.both", "one formula for each"]),
        ("task.rewards=1", ["task.rewards", "reward"]),
    ] {
        let error = read("tank", &[change]).err().expect(change).0;
        assert!(words.iter().all(|word| error.contains(word)), "{change}: {error}");
    }
}

#[test]
fn food_starts_at_the_bearing_and_within_the_distances_that_are_given() {
    let (flow, _) = start(&read("prey", &["task.bearing_deg=20"]).unwrap(), &(0..16).collect::<Vec<_>>());
    for world in 0..16 {
        let [bearing, distance, food_y, fish_y] =
            ["food.bearing", "food.distance", "food.y", "fish.y"].map(|name| flow.quantity(world, name).unwrap());
        assert!((bearing.to_degrees() - 20.0).abs() < 1e-6 && (1.5..=3.0).contains(&distance));
        assert!(food_y < fish_y, "a fish that faces -x has -y on its left");
    }
}

#[test]
fn the_mirror_image_of_a_chase_is_a_chase() {
    let chase = |changes: &[&str], action| {
        let mut worlds = start(&read("prey", changes).unwrap(), &[0]);
        (0..4).for_each(|_| act(&mut worlds, &[action]));
        worlds
    };
    let (_, left) = chase(&["task.bearing_deg=60"], 2.0);
    let (flow, right) = chase(&["task.bearing_deg=-60", "body.fish.gait.phase_deg=180"], 0.0);
    assert!(left.observation(0)[0] < 50f32.to_radians(), "a positive bend turns toward a positive bearing");
    let odd = &flow.spaces().mirror.as_ref().unwrap().observations;
    for ((left, right), odd) in left.observation(0).iter().zip(right.observation(0)).zip(odd) {
        assert!((left - if *odd { -right } else { *right }).abs() < 2e-3, "{left} and {right}");
    }
}
