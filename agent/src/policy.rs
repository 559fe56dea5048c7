//! A trained policy, which acts without exploration, and its safetensors file.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use finwake_bridge::{Actions, Spaces};
use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use serde::{Deserialize, Serialize};

use crate::distribution::Combinations;
use crate::learners::{Grid, heads};
use crate::network::{Activation, Network, download, overwrite};
use crate::normaliser::Scaling;

const FORMAT_VERSION: u64 = 1;
/// The key of the file's metadata.
const KEY: &str = "finwake";

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub learner: String,
    pub spaces: Spaces,
    pub(crate) scaling: Scaling,
    pub(crate) decision: Decision,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    Networks { rule: Rule, activation: Activation, networks: Vec<Vec<Linear>> },
    Table { grid: Grid, values: Vec<f32> },
}

/// How outputs become actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    BestCombination,
    BestOfEachHead,
    Clamp,
    Tanh,
}

/// Laid out as in PyTorch: the weight is outputs by inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

pub(crate) fn sizes(layers: &[Linear]) -> Vec<[usize; 2]> {
    layers.iter().map(|layer| [layer.weight.len() / layer.bias.len(), layer.bias.len()]).collect()
}

impl Decision {
    /// Copies the first `actors` perceptrons.
    pub(crate) fn of(rule: Rule, network: &Network, actors: usize) -> Self {
        let copy = |index: usize| {
            let layers = network.mlps[index].layers().iter();
            layers.map(|layer| Linear { weight: download(&layer.transposed), bias: download(&layer.bias) }).collect()
        };
        Self::Networks { rule, activation: network.shapes()[0].activation, networks: (0..actors).map(copy).collect() }
    }

    pub(crate) fn load_into(&self, network: &Network, actors: usize) -> Result<()> {
        let Self::Networks { activation, networks, .. } = self else { bail!("it is a table, not a network") };
        let shapes = &network.shapes()[..actors];
        let found: Vec<_> = networks.iter().map(|layers| sizes(layers)).collect();
        let wanted: Vec<_> = shapes.iter().map(|shape| shape.layers.clone()).collect();
        ensure!(
            (&found, *activation) == (&wanted, shapes[0].activation),
            "its layers are {found:?} with {activation:?}, but the learner's are {wanted:?} with {:?}; give the \
             learner the same net_arch and activation_fn",
            shapes[0].activation
        );
        for (layer, stored) in network.mlps.iter().flat_map(|mlp| mlp.layers()).zip(networks.iter().flatten()) {
            overwrite(&layer.transposed, &stored.weight);
            overwrite(&layer.bias, &stored.bias);
        }
        Ok(())
    }
}

/// The file's metadata.
#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u64,
    learner: String,
    spaces: Spaces,
    normalised: bool,
    #[serde(flatten)]
    form: Form,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Form {
    Networks { rule: Rule, activation: Activation, networks: usize, layers: usize },
    Table { grid: Grid },
}

impl Policy {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let width = self.scaling.mean.len();
        let mut tensors = vec![
            ("observation_mean".to_string(), vec![width], &self.scaling.mean),
            ("observation_scale".to_string(), vec![width], &self.scaling.scale),
        ];
        let form = match &self.decision {
            &Decision::Networks { rule, activation, ref networks } => {
                for (network, layers) in networks.iter().enumerate() {
                    for (depth, (layer, [inputs, outputs])) in layers.iter().zip(sizes(layers)).enumerate() {
                        tensors.push((layer_name(network, depth, "weight"), vec![outputs, inputs], &layer.weight));
                        tensors.push((layer_name(network, depth, "bias"), vec![outputs], &layer.bias));
                    }
                }
                Form::Networks { rule, activation, networks: networks.len(), layers: networks[0].len() }
            }
            Decision::Table { grid, values } => {
                tensors.push(("table".into(), vec![grid.rows(), values.len() / grid.rows()], values));
                Form::Table { grid: grid.clone() }
            }
        };
        let (learner, spaces, normalised) = (self.learner.clone(), self.spaces.clone(), self.scaling.enabled);
        let description = Description { format_version: FORMAT_VERSION, learner, spaces, normalised, form };
        let views = tensors
            .into_iter()
            .map(|(name, size, values)| Ok((name, TensorView::new(Dtype::F32, size, bytemuck::cast_slice(values))?)));
        let metadata = HashMap::from([(KEY.into(), serde_json::to_string(&description)?)]);
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, Some(metadata))?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (_, header) = SafeTensors::read_metadata(bytes).context("it is cut off, or is no safetensors file")?;
        let text = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
        let json: serde_json::Value = serde_json::from_str(text.context("it was not written by finwake")?)?;
        let version = json["format_version"].as_u64().unwrap_or(0);
        ensure!(version <= FORMAT_VERSION, "it has format version {version}; use a newer finwake");
        let Description { learner, spaces, normalised, form, .. } = serde_json::from_value(json)?;
        let file = SafeTensors::deserialize(bytes)?;
        let read = |name: &str| -> Result<Vec<f32>> {
            let tensor = file.tensor(name)?;
            ensure!(tensor.dtype() == Dtype::F32 && !tensor.data().is_empty(), "`{name}` must hold 32-bit numbers");
            Ok(bytemuck::pod_collect_to_vec(tensor.data()))
        };
        let decision = match form {
            Form::Networks { rule, activation, networks, layers } => {
                let layer = |network, depth| {
                    let [weight, bias] = ["weight", "bias"].map(|part| read(&layer_name(network, depth, part)));
                    Ok(Linear { weight: weight?, bias: bias? })
                };
                let networks = (0..networks).map(|network| (0..layers).map(|depth| layer(network, depth)).collect());
                Decision::Networks { rule, activation, networks: networks.collect::<Result<_>>()? }
            }
            Form::Table { grid } => Decision::Table { grid, values: read("table")? },
        };
        let scaling =
            Scaling { mean: read("observation_mean")?, scale: read("observation_scale")?, enabled: normalised };
        let policy = Self { learner, spaces, scaling, decision };
        ensure!(policy.is_consistent(), "the sizes of its tensors do not fit together");
        Ok(policy)
    }

    fn is_consistent(&self) -> bool {
        let (inputs, actions) = (self.spaces.observations.len(), &self.spaces.actions);
        let combinations = Combinations::new(heads(actions)).count();
        let outputs_of = |layers: &Vec<Linear>| {
            let chain =
                |width, layer: &Linear| (layer.weight.len() == width * layer.bias.len()).then_some(layer.bias.len());
            layers.iter().try_fold(inputs, chain).filter(|_| !layers.is_empty())
        };
        let fits = match &self.decision {
            Decision::Table { grid, values } => grid.width() == inputs && values.len() == grid.rows() * combinations,
            Decision::Networks { rule, networks, .. } => {
                let outputs: Vec<_> = networks.iter().map(outputs_of).collect();
                match rule {
                    Rule::BestCombination => outputs == [Some(combinations)],
                    Rule::BestOfEachHead => {
                        outputs.into_iter().eq(heads(actions).iter().map(|head| Some(head.choices)))
                    }
                    Rule::Clamp | Rule::Tanh => matches!(outputs[..], [Some(width)] if width >= actions.width()),
                }
            }
        };
        fits && self.scaling.mean.len() == inputs && self.scaling.scale.len() == inputs
    }

    /// A tabular policy's values, row by row.
    pub fn table(&self) -> Option<&[f32]> {
        match &self.decision {
            Decision::Table { values, .. } => Some(values),
            Decision::Networks { .. } => None,
        }
    }

    /// Refuses a task that shows or takes other things than the one that it was trained on.
    pub fn check_fit(&self, spaces: &Spaces) -> Result<()> {
        let names = |spaces: &Spaces| spaces.observations.iter().map(|one| one.name.clone()).collect::<Vec<_>>();
        let (own, wanted) = (names(&self.spaces), names(spaces));
        ensure!(own == wanted, "it observes {own:?}, but the task shows {wanted:?}");
        let describe = |actions: &Actions| {
            let kind = if heads(actions).is_empty() { "values" } else { "choices" };
            let one = |index| format!("{} ({kind} {:?})", actions.name(index), actions.bounds(index));
            (0..actions.width()).map(one).collect::<Vec<_>>().join(", ")
        };
        let (own, wanted) = (describe(&self.spaces.actions), describe(&spaces.actions));
        ensure!(own == wanted, "it chooses {own}, but the task takes {wanted}");
        Ok(())
    }
}

/// As in a PyTorch `ModuleList` of `Sequential`s, where activations take the odd places.
fn layer_name(network: usize, depth: usize, part: &str) -> String {
    format!("networks.{network}.{}.{part}", 2 * depth)
}
