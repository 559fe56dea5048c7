use rand::SeedableRng;
use tch::nn::{self, OptimizerConfig};

use super::*;

fn noise(rows: usize, columns: usize, random: &mut Random) -> Tensor {
    let tensor = upload(&vec![0.0; rows * columns], columns, Device::Cpu);
    fill_uniformly(&tensor, 1.0, random);
    tensor
}

#[test]
fn the_backward_pass_agrees_with_autograd() {
    let random = &mut Random::seed_from_u64(0);
    for activation in [Activation::Relu, Activation::Tanh] {
        for action_layer in 0..3 {
            let shape = Shape::new(3, &[7, 5], 2, activation).with_action(action_layer, 2);
            let network = Network::new(vec![shape], 0, Device::Cpu).randomised(random);
            let (observations, actions, weights) = (noise(9, 3, random), noise(9, 2, random), noise(9, 2, random));
            let mlp = &network.mlps[0];
            let pass = mlp.forward(&observations, Some(&actions));
            mlp.backward(&pass, weights.copy());
            let action_gradient = mlp.action_gradient(&pass, weights.copy());

            let leaf = |tensor: &Tensor| tensor.copy().set_requires_grad(true);
            let leaves: Vec<_> = mlp.layers().iter().map(|layer| [leaf(&layer.weight), leaf(&layer.bias)]).collect();
            let actions = leaf(&actions);
            let mut signal = observations;
            for (index, [weight, bias]) in leaves.iter().enumerate() {
                if index > 0 {
                    signal = if activation == Activation::Relu { signal.relu() } else { signal.tanh() };
                }
                if index == action_layer {
                    signal = Tensor::cat(&[&signal, &actions], 1);
                }
                signal = signal.matmul(weight) + bias;
            }
            (signal * weights).sum(Kind::Float).backward();
            let expected: Vec<_> = leaves.iter().flatten().map(|leaf| leaf.grad().flatten(0, -1)).collect();
            assert!(network.gradient.allclose(&Tensor::cat(&expected, 0), 1e-5, 1e-6, false));
            assert!(action_gradient.allclose(&actions.grad(), 1e-5, 1e-6, false));
        }
    }
}

#[test]
fn adam_with_clipping_agrees_with_torch() {
    let random = &mut Random::seed_from_u64(0);
    let mut network = Network::new(Vec::new(), 6, Device::Cpu);
    let mut adam = Adam::new(&network, 1e-8, 1.4);
    let store = nn::VarStore::new(Device::Cpu);
    let reference = store.root().zeros("reference", &[6]);
    let mut optimiser = nn::Adam::default().build(&store, 0.01).unwrap();
    for count in 1..=100 {
        let gradient = noise(1, 6, random).view([6]);
        network.gradient.copy_(&gradient);
        adam.step(&mut network, 0.01, count).unwrap();
        optimiser.backward_step_clip_norm(&reference.dot(&gradient), 1.4);
    }
    assert!(network.values.allclose(&reference, 1e-4, 1e-6, false));
}
