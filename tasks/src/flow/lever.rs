//! One action of a task file: a value of a gait, a prescribed motion or a pair of jets that the learner sets.

use finwake_bridge::{Actions, Head, Quantity};
use finwake_solver::{Case, Control, Scales};
use serde::Deserialize;

use crate::Span;

/// The greatest rate of a blended change, over its mean rate.
const PEAK_OVER_MEAN: f64 = 1.875;

/// An entry of `task.actions`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
    set: String,
    range: Option<Span>,
    choices: Option<Vec<f64>>,
    /// Choices that are added to the value as it stands, within `range`.
    changes: Option<Vec<f64>>,
}

#[derive(Clone)]
pub struct Lever {
    /// Such as `body.fish.gait.period`.
    pub key: String,
    pub body: usize,
    pub control: Control,
    pub range: [f64; 2],
    /// Empty if any value in the range may be set.
    choices: Vec<f64>,
    relative: bool,
}

impl Lever {
    /// An error names the key within the entry, and the mistake.
    pub fn new(written: Written, case: &Case) -> Result<Self, (&'static str, String)> {
        let Written { set, range, choices, changes } = written;
        let names = || case.bodies.iter().map(|body| body.name.as_str());
        let mut parts = set.trim().splitn(3, '.');
        let (Some("body"), Some(name), Some(rest)) =
            (parts.next().map(str::to_lowercase).as_deref(), parts.next(), parts.next())
        else {
            let example = names().next().unwrap_or("fish");
            return Err((
                "set",
                format!(
                    "write it as body.NAME.gait.KEY or body.NAME.motion.AXIS.KEY, such as body.{example}.gait.period"
                ),
            ));
        };
        let body = names().position(|known| known == name);
        let body = body
            .ok_or_else(|| ("set", format!("no body is named `{name}`. {}", finwake_input::choices(name, names()))))?;
        let rest = rest.to_lowercase();
        let control = rest.parse().map_err(|message| ("set", message))?;
        if rest.starts_with("gait") && case.bodies[body].gait.is_none() {
            return Err(("set", format!("`{name}` has no gait; give it one")));
        }
        if rest.starts_with("jets") && case.bodies[body].jets.is_none() {
            return Err(("set", format!("`{name}` has no jets; give it some")));
        }
        let relative = changes.is_some();
        let (range, choices) = match (range, choices, changes) {
            (Some(Span([low, high])), ..) if low == high => {
                return Err(("range", "give two different values, as [low, high]".into()));
            }
            (Some(Span(range)), None, None) => (range, None),
            (Some(Span(range)), None, Some(changes)) => (range, Some(changes)),
            (None, Some(choices), None) => {
                (choices.iter().fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)]), Some(choices))
            }
            _ => return Err(("set", "give a `range`, or `choices`, or `changes` with a `range`".into())),
        };
        if choices.as_ref().is_some_and(|choices| choices.len() < 2 || !choices.iter().all(|x| x.is_finite())) {
            return Err((if relative { "changes" } else { "choices" }, "give two or more finite numbers".into()));
        }
        Ok(Self {
            key: format!("body.{name}.{rest}"),
            body,
            control,
            range,
            choices: choices.unwrap_or_default(),
            relative,
        })
    }

    /// Actions are discrete if every lever's are. Otherwise a lever with choices takes the nearest to a continuous index.
    pub fn space(levers: &[Self]) -> Actions {
        if levers.iter().all(|lever| !lever.choices.is_empty()) {
            return Actions::Discrete(levers.iter().map(|lever| Head::new(&lever.key, lever.choices.len())).collect());
        }
        let quantity = |lever: &Self| match lever.choices.len() {
            0 => Quantity::within(&lever.key, lever.range[0] as f32, lever.range[1] as f32),
            count => Quantity::within(&lever.key, -0.5, count as f32 - 0.5),
        };
        Actions::Continuous(levers.iter().map(quantity).collect())
    }

    /// The value after an action.
    pub fn value(&self, action: f32, before: f64) -> f64 {
        let chosen = match self.choices.len() {
            0 => action.into(),
            count => self.choices[(action.round() as usize).min(count - 1)],
        };
        (chosen + if self.relative { before } else { 0.0 }).clamp(self.range[0], self.range[1])
    }

    /// The nearest value that actions can give.
    pub fn nearest(&self, wanted: f64) -> f64 {
        let choices = self.choices.iter().copied().filter(|_| !self.relative);
        let nearest = choices.min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()));
        nearest.unwrap_or(wanted.clamp(self.range[0], self.range[1]))
    }

    /// Whether reversing the action negates its value.
    pub fn is_symmetric(&self) -> bool {
        self.range[0] == -self.range[1] && self.choices.iter().zip(self.choices.iter().rev()).all(|(a, b)| *a == -b)
    }

    /// How fast the greatest change itself moves the body's surface. The case's own speeds leave this out.
    pub fn speed_of_change(&self, scales: &Scales, blend_time: f64) -> f64 {
        let length = scales.bodies[self.body].length;
        let reach = match self.key.splitn(3, '.').last().unwrap_or_default() {
            "gait.bend" => length / 8.0,
            "gait.amplitude" => length,
            "motion.angle_deg.offset" | "motion.angle_deg.amplitude" => length.to_radians(),
            rest if rest.ends_with("offset") || rest.ends_with("amplitude") => 1.0,
            _ => 0.0,
        };
        let greatest = self.choices.iter().fold(0.0, |greatest, change| change.abs().max(greatest));
        let change = if self.relative { greatest } else { self.range[1] - self.range[0] };
        PEAK_OVER_MEAN * reach * change / blend_time
    }
}
