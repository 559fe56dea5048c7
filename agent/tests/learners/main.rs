//! Every learner on tasks that take a moment to learn.

mod tiny;

use finwake_agent::{Actor, LEARNERS, Plan, Policy, Trainer};
use finwake_bridge::{Actions, Batch, End, Environment, Head, Model, Quantity, Worlds};
use tiny::{Fork, Match, Witness};

const WORLDS: usize = 4;

/// Each learner with each kind of action that it takes.
fn pairings() -> Vec<(&'static str, Actions)> {
    let spaces = [
        Actions::Discrete(vec![Head::new("first", 2), Head::new("second", 3)]),
        Actions::Continuous(vec![Quantity::within("first", 0.0, 1.0), Quantity::within("second", 0.0, 2.0)]),
    ];
    let fitting = |kind: &'static finwake_agent::LearnerKind| {
        spaces.clone().into_iter().filter(|actions| kind.fits(actions)).map(|actions| (kind.name, actions))
    };
    LEARNERS.iter().flat_map(fitting).collect()
}

fn plan(name: &str, extra: &str, environment: &dyn Environment) -> Plan {
    let own = match name {
        "q" | "multi-q" => "learning_rate = 0.3",
        "ppo" => "net_arch = [16]\nlearning_rate = 0.01\nn_steps = 16\nn_epochs = 4",
        "a2c" => "net_arch = [16]\nlearning_rate = 0.01\nn_steps = 2",
        "dqn" => "net_arch = [32]\nlearning_rate = 0.01\ntarget_update_interval = 40\ngradient_steps = 1",
        _ => {
            "net_arch = [32]\nlearning_rate = 0.003\ncritic_learning_rate = 0.01\ntau = 0.2\nbatch_size = 64\n\
              gradient_steps = 1\nlearning_starts = 400"
        }
    };
    let table = format!("name = '{name}'\ngamma = 0.8\n{extra}\n[{name}]\n{own}").parse().unwrap();
    Plan::new(&table, environment.spaces()).unwrap()
}

fn train(trainer: &mut Trainer, environment: &mut dyn Environment, steps: std::ops::Range<u32>) {
    for step in steps {
        trainer.step(environment, f64::from(step) / 600.0).unwrap();
    }
}

/// The mean first reward of a policy, after it has been through its file.
fn first_reward<M: Model>(policy: &Policy, model: M) -> f32 {
    let policy = Policy::from_bytes(&policy.to_bytes().unwrap()).unwrap();
    let mut worlds = Worlds::new(model, 20);
    let mut batch = Batch::new(&worlds);
    worlds.reset(&(0..20).map(Some).collect::<Vec<_>>(), &mut batch).unwrap();
    Actor::new(&policy).unwrap().act(&mut batch);
    worlds.step(&mut batch).unwrap();
    batch.outcomes.iter().map(|outcome| outcome.reward).sum::<f32>() / 20.0
}

fn learned<M: Model + Clone>(name: &str, extra: &str, model: &M, start: Option<&Policy>) -> Policy {
    let mut worlds = Worlds::new(model.clone(), WORLDS);
    let mut trainer = Trainer::new(plan(name, extra, &worlds), &worlds, 0, start).unwrap();
    train(&mut trainer, &mut worlds, 0..600);
    trainer.policy()
}

#[test]
fn every_learner_learns_to_match_its_action_to_what_it_sees() {
    for (name, actions) in pairings() {
        let task = Match { actions, reversed: false };
        let reward = first_reward(&learned(name, "", &task, None), task);
        assert!(reward > -0.1, "{name} earns {reward}, where the best is 0 and a fixed action earns -0.5 at most");
    }
}

#[test]
fn every_learner_bootstraps_a_time_limit_and_no_real_end() {
    for (name, actions) in pairings() {
        for (end, best) in [(End::Truncated, Fork::SMALL), (End::Terminated, Fork::LARGE)] {
            let task = Fork { actions: actions.clone(), end };
            assert_eq!(first_reward(&learned(name, "", &task, None), task), best, "{name}, {actions:?}, {end:?}");
        }
    }
}

#[test]
fn double_and_several_step_dqn_learn_too() {
    let task = Match { actions: pairings().remove(0).1, reversed: false };
    assert_eq!(first_reward(&learned("dqn", "double_q = true\nn_steps = 3", &task, None), task), 0.0);
}

#[test]
fn every_learner_carries_on_from_its_saved_state_to_the_same_bytes() {
    for (name, actions) in pairings() {
        let start = |seed| {
            let worlds = Worlds::new(Match { actions: actions.clone(), reversed: false }, WORLDS);
            (Trainer::new(plan(name, "", &worlds), &worlds, seed, None).unwrap(), worlds)
        };
        let ((mut first, mut worlds), (mut second, mut other_worlds)) = (start(1), start(2));
        train(&mut first, &mut worlds, 0..131);
        second.restore(&mut other_worlds, &first.save(&mut worlds).unwrap()).unwrap();
        train(&mut first, &mut worlds, 131..180);
        train(&mut second, &mut other_worlds, 131..180);
        assert!(first.save(&mut worlds).unwrap() == second.save(&mut other_worlds).unwrap(), "{name}");
    }
}

#[test]
fn a_frozen_head_keeps_its_habit_while_the_other_learns_anew() {
    let task = Match { actions: pairings().remove(0).1, reversed: false };
    let reversed = Match { reversed: true, ..task.clone() };
    let untrained = {
        let mut worlds = Worlds::new(task.clone(), WORLDS);
        let mut trainer = Trainer::new(plan("ppo", "", &worlds), &worlds, 0, None).unwrap();
        train(&mut trainer, &mut worlds, 0..48);
        trainer.policy()
    };
    assert_eq!(first_reward(&untrained, reversed.clone()), -2.0);
    let retrained = learned("ppo", "frozen_heads = ['first']", &reversed, Some(&untrained));
    assert_eq!(first_reward(&retrained, reversed.clone()), -1.0);
    assert_eq!(first_reward(&learned("ppo", "", &reversed, Some(&untrained)), reversed), 0.0);
}

#[test]
fn mirrored_experience_teaches_the_side_that_was_never_seen() {
    for (name, actions) in pairings().into_iter().filter(|(name, _)| ["dqn", "sac"].contains(name)) {
        let task = Match { actions, reversed: false };
        let one_sided = tiny::OneSided(task.clone());
        let reward = |extra| first_reward(&learned(name, extra, &one_sided, None), task.clone());
        assert!(reward("normalize_observations = false") > -0.1, "{name}");
        assert!(reward("normalize_observations = false\nmirror = false") < -0.3, "{name}");
    }
}

#[test]
fn the_learners_tensor_is_the_memory_that_the_task_writes() {
    let mut task = Witness::new(Worlds::new(Match { actions: pairings().remove(0).1, reversed: false }, WORLDS));
    let mut trainer = Trainer::new(plan("dqn", "", &task), &task, 0, None).unwrap();
    train(&mut trainer, &mut task, 0..3);
    let tensor = trainer.observations();
    assert_eq!(tensor.data_ptr() as usize, task.address);
    assert_eq!(Vec::<f32>::try_from(tensor.flatten(0, 1)).unwrap(), task.written);
}

#[test]
fn the_bridge_lists_every_learner() {
    assert!(LEARNERS.iter().map(|kind| kind.name).eq(finwake_bridge::LEARNERS.map(|(name, _)| name)));
}

#[test]
fn mistakes_in_settings_are_refused_by_key() {
    let spaces = Match { actions: pairings().remove(0).1, reversed: false }.spaces();
    for (text, key, words) in [
        ("name = 'td3'", "name", "fit are dqn, ppo, a2c, q, multi-q"),
        ("clip_range = 0.1", "clip_range", "dqn has no such setting"),
        ("[ppo]\ngama = 0.9", "ppo.gama", "gamma"),
        ("[dqn]\ngamma = 1.5", "dqn.gamma", "from 0 to 1"),
        ("batch_size = 0", "batch_size", "from 1"),
        ("net_arch = 64", "net_arch", "[128, 128, 128]"),
        ("learning_rate = nan", "learning_rate", "out of range"),
        ("name = 'PPO'\nfrozen_heads = ['third']", "frozen_heads", "second"),
    ] {
        let error = Plan::new(&text.parse().unwrap(), &spaces).err().expect(text);
        assert!(error.key == key && error.message.contains(words), "{text}: {error}");
    }
}

#[test]
fn a_policy_file_that_is_cut_off_is_refused() {
    let worlds = Worlds::new(Match { actions: pairings().remove(0).1, reversed: false }, 1);
    let bytes = Trainer::new(plan("dqn", "", &worlds), &worlds, 0, None).unwrap().policy().to_bytes().unwrap();
    assert!((0..bytes.len()).step_by(7).all(|length| Policy::from_bytes(&bytes[..length]).is_err()));
}
