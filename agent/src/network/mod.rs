//! Perceptrons whose parameters share one flat tensor, so that an optimiser's step is a handful of operations.

mod adam;
mod host;
mod mlp;

pub use adam::Adam;
pub use host::{View, cuda_is_available, download, overwrite, place, upload};
pub use mlp::{Activation, Mlp, Pass};
use rand::RngExt;
use tch::{Device, Kind, Tensor};

use finwake_bridge::Random;
use mlp::Layer;

/// The layout of one perceptron.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// The inputs and outputs of each layer.
    pub layers: Vec<[usize; 2]>,
    pub activation: Activation,
    pub action_layer: Option<usize>,
}

impl Shape {
    pub fn new(inputs: usize, hidden: &[usize], outputs: usize, activation: Activation) -> Self {
        let widths = [&[inputs], hidden, &[outputs]].concat();
        Self { layers: widths.windows(2).map(|pair| [pair[0], pair[1]]).collect(), activation, action_layer: None }
    }

    pub fn with_action(mut self, layer: usize, width: usize) -> Self {
        self.layers[layer][0] += width;
        Self { action_layer: Some(layer), ..self }
    }

    pub fn parameters(&self) -> usize {
        self.layers.iter().map(|[inputs, outputs]| (inputs + 1) * outputs).sum()
    }
}

pub struct Network {
    pub values: Tensor,
    pub gradient: Tensor,
    pub mlps: Vec<Mlp>,
    /// Parameters that belong to no perceptron, such as a log standard deviation. They come first.
    pub loose: Tensor,
    pub loose_gradient: Tensor,
    shapes: Vec<Shape>,
}

impl Network {
    /// With every parameter zero.
    pub fn new(shapes: Vec<Shape>, loose: usize, device: Device) -> Self {
        // More threads would fight the solver's, and would make sums depend on the thread count.
        tch::set_num_threads(1);
        let count = loose + shapes.iter().map(Shape::parameters).sum::<usize>();
        let [values, gradient] = [(); 2].map(|()| Tensor::zeros([count as i64], (Kind::Float, device)));
        let mut start = 0;
        let mut take = |size: &[i64]| {
            let length = size.iter().product();
            start += length;
            [&values, &gradient].map(|flat| flat.narrow(0, start - length, length).view(size))
        };
        let [loose, loose_gradient] = take(&[loose as i64]);
        let mut layer = |&[inputs, outputs]: &[usize; 2]| {
            let [weight, weight_gradient] = take(&[inputs as i64, outputs as i64]);
            let [bias, bias_gradient] = take(&[outputs as i64]);
            Layer { transposed: weight.tr(), weight, bias, weight_gradient, bias_gradient }
        };
        let mlps = shapes
            .iter()
            .map(|shape| Mlp {
                layers: shape.layers.iter().map(&mut layer).collect(),
                activation: shape.activation,
                action_layer: shape.action_layer,
            })
            .collect();
        Self { values, gradient, mlps, loose, loose_gradient, shapes }
    }

    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// Draws weights and biases as PyTorch's linear layers do.
    pub fn randomised(self, random: &mut Random) -> Self {
        for layer in self.mlps.iter().flat_map(Mlp::layers) {
            let bound = (layer.weight.size()[0] as f32).sqrt().recip();
            fill_uniformly(&layer.weight, bound, random);
            fill_uniformly(&layer.bias, bound, random);
        }
        self
    }

    /// Draws one perceptron's weights with the variance of an orthogonal matrix: times √2 in the hidden layers, and
    /// times `last_gain` in the last.
    pub fn randomise_with_gain(&self, index: usize, last_gain: f32, random: &mut Random) {
        let sizes = &self.shapes[index].layers;
        for (depth, (layer, &[inputs, outputs])) in self.mlps[index].layers.iter().zip(sizes).enumerate() {
            let gain = if depth + 1 == sizes.len() { last_gain } else { 2f32.sqrt() };
            fill_uniformly(&layer.weight, gain * (3.0 / inputs.max(outputs) as f32).sqrt(), random);
        }
    }

    /// A copy, to serve as a target network.
    pub fn twin(&self) -> Self {
        let mut twin = Self::new(self.shapes.clone(), self.loose.numel(), self.values.device());
        twin.values.copy_(&self.values);
        twin
    }

    /// Moves the share `tau` of the way to `leader`.
    pub fn follow(&mut self, leader: &Self, tau: f64) {
        let _ = self.values.lerp_(&leader.values, tau);
    }
}

fn fill_uniformly(tensor: &Tensor, bound: f32, random: &mut Random) {
    let values: Vec<f32> = (0..tensor.numel()).map(|_| random.random_range(-bound..bound)).collect();
    overwrite(tensor, &values);
}

#[cfg(test)]
mod tests;
