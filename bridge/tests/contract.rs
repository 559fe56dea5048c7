use finwake_bridge::{Actions, Batch, End, Environment, Model, Outcome, Quantity, Random, Spaces, Worlds};
use rand::RngExt;

/// A noisy walk that ends past 3, and overflows if it is pushed backward.
struct Walk;

impl Model for Walk {
    type State = f32;

    fn spaces(&self) -> Spaces {
        let actions = Actions::Continuous(vec![Quantity::within("push", -1.0, 1.0)]);
        Spaces { observations: vec![Quantity::unbounded("x")], actions, mirror: None }
    }

    fn start(&self, random: &mut Random) -> f32 {
        random.random_range(0.0..0.1)
    }

    fn step(&self, x: &mut f32, action: &[f32], random: &mut Random) -> Outcome {
        *x += action[0].sqrt() + random.random_range(0.0..0.1);
        Outcome { reward: action[0], end: (*x > 3.0).then_some(End::Terminated), success: true }
    }

    fn observe(&self, x: &f32, observation: &mut [f32]) {
        observation[0] = *x;
    }
}

fn started(seeds: &[Option<u64>]) -> (Worlds<Walk>, Batch) {
    let mut worlds = Worlds::new(Walk, seeds.len());
    let mut batch = Batch::new(&worlds);
    worlds.reset(seeds, &mut batch).unwrap();
    batch.actions.fill(1.0);
    (worlds, batch)
}

#[test]
fn an_episode_depends_on_its_seed_and_not_on_its_world() {
    let (mut worlds, mut batch) = started(&[Some(7), Some(8), Some(7)]);
    worlds.step(&mut batch).unwrap();
    assert_eq!(batch.observation(0), batch.observation(2));
    assert_ne!(batch.observation(0), batch.observation(1));
}

#[test]
fn the_last_observation_stays_until_its_own_world_is_reset() {
    let (mut worlds, mut batch) = started(&[Some(1), Some(2)]);
    (0..3).for_each(|_| worlds.step(&mut batch).unwrap());
    let last = batch.clone();
    assert!(last.outcomes[0].terminated() && !last.outcomes[0].truncated());
    worlds.reset(&[None, Some(2)], &mut batch).unwrap();
    worlds.step(&mut batch).unwrap();
    assert_eq!(batch.observation(0), last.observation(0));
    assert!(batch.running(1) && batch.observation(1)[0] < 1.2);
}

#[test]
fn a_world_that_blows_up_ends_alone_on_its_last_good_observation() {
    let (mut worlds, mut batch) = started(&[Some(1), Some(2)]);
    let first = batch.observation(0)[0];
    batch.actions[0] = -1.0;
    worlds.step(&mut batch).unwrap();
    assert_eq!((batch.outcomes[0], batch.observation(0)[0]), (Outcome::BLOWN_UP, first));
    assert!(batch.outcomes[0].truncated() && batch.running(1));
}

#[test]
fn an_action_is_clamped_to_its_range_and_nan_moves_no_world() {
    let (mut worlds, mut batch) = started(&[Some(1), Some(2)]);
    let before = worlds.save().unwrap();
    batch.actions.copy_from_slice(&[9.0, f32::NAN]);
    assert!(worlds.step(&mut batch).unwrap_err().to_string().contains("`push` is NaN"));
    assert_eq!(worlds.save().unwrap(), before);
    batch.actions[1] = 9.0;
    worlds.step(&mut batch).unwrap();
    assert_eq!(batch.outcomes[1].reward, 1.0);
}

#[test]
fn restored_worlds_carry_on_as_the_originals_do() {
    let (mut worlds, mut batch) = started(&[Some(1), Some(2)]);
    let (mut copy, mut copied_batch) = (Worlds::new(Walk, 2), batch.clone());
    copy.restore(&worlds.save().unwrap()).unwrap();
    worlds.step(&mut batch).unwrap();
    copy.step(&mut copied_batch).unwrap();
    assert_eq!(batch, copied_batch);
    assert!(Worlds::new(Walk, 3).restore(&worlds.save().unwrap()).is_err());
}
