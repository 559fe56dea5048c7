//! A multilayer perceptron and its backward pass.

use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    #[default]
    Relu,
    Tanh,
}

/// Views into a network's flat parameters and flat gradient.
pub struct Layer {
    /// Inputs by outputs.
    pub weight: Tensor,
    pub transposed: Tensor,
    pub bias: Tensor,
    pub weight_gradient: Tensor,
    pub bias_gradient: Tensor,
}

pub struct Mlp {
    pub(super) layers: Vec<Layer>,
    pub(super) activation: Activation,
    /// The layer whose input a critic's action joins.
    pub(super) action_layer: Option<usize>,
}

/// What a forward pass leaves for the backward one.
pub struct Pass {
    inputs: Vec<Tensor>,
    action_width: i64,
    pub output: Tensor,
}

impl Mlp {
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    pub fn forward(&self, observations: &Tensor, actions: Option<&Tensor>) -> Pass {
        let mut inputs = Vec::with_capacity(self.layers.len());
        let mut signal = observations.shallow_clone();
        for (index, layer) in self.layers.iter().enumerate() {
            if index > 0 {
                let _ = match self.activation {
                    Activation::Relu => signal.relu_(),
                    Activation::Tanh => signal.tanh_(),
                };
            }
            if let Some(actions) = actions.filter(|_| self.action_layer == Some(index)) {
                signal = Tensor::cat(&[&signal, actions], 1);
            }
            let output = layer.bias.addmm(&signal, &layer.weight);
            inputs.push(std::mem::replace(&mut signal, output));
        }
        Pass { inputs, action_width: actions.map_or(0, |actions| actions.size()[1]), output: signal }
    }

    /// Sets the gradient of the parameters, given that of the output.
    pub fn backward(&self, pass: &Pass, mut gradient: Tensor) {
        for (index, layer) in self.layers.iter().enumerate().rev() {
            let _ = pass.inputs[index].tr().mm_out(&layer.weight_gradient, &gradient);
            let _ = gradient.sum_intlist_out(&layer.bias_gradient, 0, false, Kind::Float);
            if index > 0 {
                gradient = self.through(index, pass, &gradient);
            }
        }
    }

    /// The gradient of a critic's action, given that of its output.
    pub fn action_gradient(&self, pass: &Pass, mut gradient: Tensor) -> Tensor {
        let joined = self.action_layer.expect("only a critic takes an action");
        for index in (joined + 1..self.layers.len()).rev() {
            gradient = self.through(index, pass, &gradient);
        }
        gradient.mm(&self.layers[joined].transposed.narrow(1, -pass.action_width, pass.action_width))
    }

    /// Carries a gradient back through a layer and the activation before it.
    fn through(&self, index: usize, pass: &Pass, gradient: &Tensor) -> Tensor {
        let input = &pass.inputs[index];
        let gradient = gradient.mm(&self.layers[index].transposed);
        let gradient = match self.activation {
            Activation::Relu => input.threshold_backward(&gradient, 0.0),
            Activation::Tanh => Tensor::tanh_backward(&gradient, input),
        };
        if self.action_layer == Some(index) { gradient.slice(1, 0, -pass.action_width, 1) } else { gradient }
    }
}
