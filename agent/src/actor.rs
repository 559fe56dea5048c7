//! Runs a policy.

use anyhow::Result;
use finwake_bridge::{Actions, Batch};
use tch::Device;

use crate::distribution::{Combinations, argmax};
use crate::learners::heads;
use crate::network::{Network, Shape, View, download};
use crate::policy::{Decision, Policy, Rule, sizes};

/// A policy that is ready to act.
pub struct Actor {
    policy: Policy,
    network: Option<(Rule, Network)>,
}

impl Actor {
    pub fn new(policy: &Policy) -> Result<Self> {
        let &Decision::Networks { rule, activation, ref networks } = &policy.decision else {
            return Ok(Self { policy: policy.clone(), network: None });
        };
        let shapes = networks.iter().map(|layers| Shape { layers: sizes(layers), activation, action_layer: None });
        let network = Network::new(shapes.collect(), 0, Device::Cpu);
        policy.decision.load_into(&network, networks.len())?;
        Ok(Self { policy: policy.clone(), network: Some((rule, network)) })
    }

    /// Writes an action for every world.
    pub fn act(&self, batch: &mut Batch) {
        let Policy { spaces, scaling, decision, .. } = &self.policy;
        let combinations = Combinations::new(heads(&spaces.actions));
        let (rule, outputs): (_, Vec<Vec<f32>>) = match (&self.network, decision) {
            (Some((rule, network)), _) => {
                let inputs = scaling.apply(&View::new(&batch.observations, spaces.observations.len()));
                (*rule, network.mlps.iter().map(|mlp| download(&mlp.forward(&inputs, None).output)).collect())
            }
            (None, Decision::Table { grid, values }) => {
                let count = combinations.count();
                let rows =
                    (0..batch.worlds()).map(|world| &values[grid.row(batch.observation(world)) * count..][..count]);
                (Rule::BestCombination, vec![rows.flatten().copied().collect()])
            }
            (None, Decision::Networks { .. }) => unreachable!("`new` builds the network"),
        };
        let worlds = batch.worlds();
        for world in 0..worlds {
            let row =
                |network: usize| outputs[network].chunks(outputs[network].len() / worlds).nth(world).unwrap_or(&[]);
            let action = batch.action_mut(world);
            match rule {
                Rule::BestCombination => combinations.write(argmax(row(0)), action),
                Rule::BestOfEachHead => {
                    action.iter_mut().zip(0..).for_each(|(to, head)| *to = argmax(row(head)) as f32)
                }
                Rule::Clamp => action.copy_from_slice(&row(0)[..action.len()]),
                Rule::Tanh => action.iter_mut().zip(row(0)).for_each(|(to, output)| *to = output.tanh()),
            }
        }
        stretch(&spaces.actions, &mut batch.actions);
    }
}

/// Takes rows of continuous actions from ±1 to the task's ranges.
pub(crate) fn stretch(space: &Actions, actions: &mut [f32]) {
    if let Actions::Continuous(quantities) = space {
        for (action, quantity) in actions.iter_mut().zip(quantities.iter().cycle()) {
            let [low, high] = quantity.bounds();
            *action = low + 0.5 * (action.clamp(-1.0, 1.0) + 1.0) * (high - low);
        }
    }
}
