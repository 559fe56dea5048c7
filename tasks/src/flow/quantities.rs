//! The named numbers of a flow, and formulas over them.

use finwake_input::choices;
use finwake_solver::{BodyReading, Case, DVec2, Expression, ProbeReading, Simulation};

use super::stride::Mean;

type Reading<T> = (&'static str, fn(&T) -> f64);

/// Their loads are means over the action.
const OF_BODY: [Reading<BodyReading>; 15] = [
    ("x", |body| body.position.x),
    ("y", |body| body.position.y),
    ("angle_deg", |body| body.angle.to_degrees()),
    ("vx", |body| body.velocity.x),
    ("vy", |body| body.velocity.y),
    ("omega", |body| body.omega),
    ("fx", |body| body.mean_load.force.x),
    ("fy", |body| body.mean_load.force.y),
    ("torque", |body| body.mean_load.torque),
    ("power", |body| body.mean_load.power),
    ("work", |body| body.work),
    ("forward", |body| body.velocity.dot(heading(body))),
    ("leftward", |body| body.velocity.dot(heading(body).perp())),
    ("phase", |body| body.phase),
    ("touched", |body| f64::from(body.touched)),
];

const OF_PROBE: [Reading<ProbeReading>; 5] = [
    ("x", |probe| probe.position.x),
    ("y", |probe| probe.position.y),
    ("vx", |probe| probe.velocity.x),
    ("vy", |probe| probe.velocity.y),
    ("pressure", |probe| probe.pressure),
];

/// The unit vector that a body's nose points along.
pub fn heading(body: &BodyReading) -> DVec2 {
    -DVec2::from_angle(body.angle)
}

/// In the order of [`measure`].
pub fn names(case: &Case) -> Vec<String> {
    let bodies = case.bodies.iter().flat_map(|body| OF_BODY.map(|(name, _)| format!("{}.{name}", body.name)));
    let probes = case.probes.iter().flat_map(|probe| OF_PROBE.map(|(name, _)| format!("{}.{name}", probe.name)));
    ["time".into()].into_iter().chain(bodies).chain(probes).collect()
}

/// With no `means`, loads are zero.
pub fn measure(simulation: &Simulation, world: usize, means: &[Mean], values: &mut Vec<f64>) {
    values.push(simulation.time(world));
    for index in 0..simulation.case(world).bodies.len() {
        let Mean { load, touched, .. } = means.get(index).copied().unwrap_or_default();
        let body = BodyReading { mean_load: load, touched, ..simulation.body(world, index) };
        values.extend(OF_BODY.map(|(_, read)| read(&body)));
    }
    for index in 0..simulation.case(world).probes.len() {
        let probe = simulation.probe(world, index);
        values.extend(OF_PROBE.map(|(_, read)| read(&probe)));
    }
}

#[derive(Clone)]
pub struct Formula {
    /// Where the task file has it.
    pub key: String,
    pub text: String,
    expression: Expression,
    /// For each name in it, whether it is from before the action, and its place among the quantities.
    slots: Vec<(bool, usize)>,
}

impl Formula {
    pub fn new(key: &str, text: &str, names: &[String]) -> Result<Self, String> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let expression = Expression::parse(&text)?;
        let slot = |written: &String| {
            let find = |name: &str| {
                let loosely = || names.iter().position(|known| known.eq_ignore_ascii_case(name));
                names.iter().position(|known| known == name).or_else(loosely)
            };
            let earlier = written.strip_prefix("previous.");
            find(written).map(|place| (false, place)).or_else(|| Some((true, find(earlier?)?))).ok_or_else(|| {
                let remedy = choices(earlier.unwrap_or(written), names.iter().map(String::as_str));
                format!("there is no quantity `{written}`. {remedy}")
            })
        };
        let slots = expression.names().iter().map(slot).collect::<Result<_, _>>()?;
        Ok(Self { key: key.into(), text, expression, slots })
    }

    pub fn evaluate(&self, now: &[f64], before: &[f64]) -> f64 {
        let values = self.slots.iter().map(|&(earlier, place)| if earlier { before[place] } else { now[place] });
        self.expression.evaluate(&values.collect::<Vec<_>>())
    }
}
