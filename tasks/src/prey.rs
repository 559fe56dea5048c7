//! Food for a fish to catch. It is a point that the water does not feel, and it moves in a straight line.

use std::f64::consts::TAU;
use std::sync::Arc;

use finwake_bridge::{Random, Scene};
use finwake_input::{BadInput, Document};
use finwake_solver::{DVec2, Simulation};

use crate::flow::{Mark, Prop, Rules, heading};
use crate::{Form, Span};

const QUANTITIES: [&str; 7] = ["x", "y", "distance", "gap", "bearing", "forward", "leftward"];
/// Its size in pictures, in the fish's lengths.
const RADIUS: f64 = 0.03;

struct Food {
    fish: usize,
    /// From the fish's heading toward its left.
    bearing_deg: Span,
    /// From the fish's centroid.
    distance: Span,
    speed: Span,
}

pub fn read(document: &mut Document) -> Result<Form, BadInput> {
    let mut take = |name: &str, least: f64| -> Result<Span, BadInput> {
        let key = format!("task.{name}");
        let value = document.get(&key).ok_or_else(|| document.error("task", format!("`{name}` is missing; add it")))?;
        let span = Span::try_from(value.clone()).map_err(|message| document.error(&key, message))?;
        if span.0[0] < least {
            return Err(document.error(&key, format!("must be at least {least}")));
        }
        document.set(&format!("{key}="))?;
        Ok(span)
    };
    let (bearing_deg, distance, speed) =
        (take("bearing_deg", f64::MIN)?, take("distance", 0.0)?, take("food_speed", 0.0)?);
    let bodies = document.get("body").and_then(|bodies| bodies.as_array());
    let fish = bodies.and_then(|bodies| bodies.iter().position(|body| body.get("name") == Some(&"fish".into())));
    let fish = fish.ok_or_else(|| document.error("task.kind", "a prey task needs a body named `fish`"))?;
    Ok(Form::Flow(Rules::read(document, Some(Arc::new(Food { fish, bearing_deg, distance, speed })))?.into()))
}

/// The food now, and the fish's nose.
struct Chase {
    start: DVec2,
    position: DVec2,
    velocity: DVec2,
    nose: DVec2,
}

impl Food {
    /// The state is the food's starting place, its velocity, the nose's place in the fish's outline, and the time
    /// at the start.
    fn chase(&self, simulation: &Simulation, world: usize, state: &[f64]) -> Chase {
        let (start, velocity) = (DVec2::from_slice(state), DVec2::from_slice(&state[2..]));
        let nose = simulation.outline(world, self.fish)[state[4] as usize];
        Chase { start, position: start + velocity * (simulation.time(world) - state[5]), velocity, nose }
    }
}

impl Prop for Food {
    fn names(&self) -> Vec<String> {
        QUANTITIES.map(|name| format!("food.{name}")).into()
    }

    fn start(&self, simulation: &Simulation, world: usize, random: &mut Random) -> Vec<f64> {
        let fish = simulation.body(world, self.fish);
        let direction = DVec2::from_angle(self.bearing_deg.draw(random).to_radians()).rotate(heading(&fish));
        let start = fish.position + self.distance.draw(random) * direction;
        let velocity = self.speed.draw(random) * DVec2::from_angle(Span([0.0, TAU]).draw(random));
        let ahead = simulation.outline(world, self.fish).into_iter().map(|point| point.dot(heading(&fish)));
        let nose = ahead.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
        vec![start.x, start.y, velocity.x, velocity.y, nose as f64, simulation.time(world)]
    }

    fn measure(&self, simulation: &Simulation, world: usize, state: &mut [f64], values: &mut Vec<f64>) {
        let (fish, food) = (simulation.body(world, self.fish), self.chase(simulation, world, state));
        let (line, ahead) = (food.position - fish.position, heading(&fish));
        let measured: [f64; QUANTITIES.len()] = [
            food.position.x,
            food.position.y,
            line.length(),
            food.position.distance(food.nose),
            ahead.perp_dot(line).atan2(ahead.dot(line)),
            food.velocity.dot(ahead),
            food.velocity.dot(ahead.perp()),
        ];
        values.extend(measured);
    }

    fn scene(&self, simulation: &Simulation, world: usize, state: &[f64]) -> Scene {
        let Chase { start, position, nose, .. } = self.chase(simulation, world, state);
        let mut figures = vec![("food".into(), vec![position.into()])];
        figures.extend((start != position).then(|| ("food".into(), vec![start.into(), position.into()])));
        Scene { tracer: Some(nose.into()), figures }
    }

    fn marks(&self, simulation: &Simulation, world: usize, state: &[f64]) -> Vec<Mark> {
        let Chase { position, velocity, .. } = self.chase(simulation, world, state);
        vec![Mark { name: "food", position, velocity, radius: RADIUS * simulation.scales().bodies[self.fish].length }]
    }
}
