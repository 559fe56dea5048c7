//! Food for a fish to catch. It is a point that the water does not feel, and it moves in a straight line.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use finwake_bridge::{Account, Random, Scene};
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
    /// Of its motion, counter-clockwise from +x.
    heading_deg: Span,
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
    let heading_deg = take("food_heading_deg", f64::MIN)?;
    let bodies = document.get("body").and_then(|bodies| bodies.as_array());
    let fish = bodies.and_then(|bodies| bodies.iter().position(|body| body.get("name") == Some(&"fish".into())));
    let fish = fish.ok_or_else(|| document.error("task.kind", "a prey task needs a body named `fish`"))?;
    Ok(Form::Flow(
        Rules::read(document, Some(Arc::new(Food { fish, bearing_deg, distance, speed, heading_deg })))?.into(),
    ))
}

/// An episode's chase. It is all numbers, as a prop's state is.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Chase {
    /// Where and when the food started.
    start: DVec2,
    start_time: f64,
    velocity: DVec2,
    /// The nose's place in the fish's outline.
    nose_index: f64,
    first_nose: DVec2,
    /// As they were last measured.
    nose: DVec2,
    food: DVec2,
    /// The length of the nose's path, from action to action.
    swum: f64,
}

impl Chase {
    fn of(state: &[f64]) -> &Self {
        &bytemuck::cast_slice(state)[0]
    }

    fn food_at(&self, time: f64) -> DVec2 {
        self.start + self.velocity * (time - self.start_time)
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
        let velocity = self.speed.draw(random) * DVec2::from_angle(self.heading_deg.draw(random).to_radians());
        let outline = simulation.outline(world, self.fish).into_iter().enumerate();
        let foremost = outline.max_by(|a, b| a.1.dot(heading(&fish)).total_cmp(&b.1.dot(heading(&fish))));
        let (index, nose) = foremost.unwrap_or_default();
        let (start_time, nose_index) = (simulation.time(world), index as f64);
        let chase = Chase { start, start_time, velocity, nose_index, first_nose: nose, nose, food: start, swum: 0.0 };
        bytemuck::cast_slice(&[chase]).into()
    }

    fn measure(&self, simulation: &Simulation, world: usize, state: &mut [f64], values: &mut Vec<f64>) {
        let chase: &mut Chase = &mut bytemuck::cast_slice_mut(state)[0];
        let nose = simulation.outline(world, self.fish)[chase.nose_index as usize];
        chase.swum += nose.distance(chase.nose);
        (chase.nose, chase.food) = (nose, chase.food_at(simulation.time(world)));
        let fish = simulation.body(world, self.fish);
        let (line, ahead) = (chase.food - fish.position, heading(&fish));
        let measured: [f64; QUANTITIES.len()] = [
            chase.food.x,
            chase.food.y,
            line.length(),
            chase.food.distance(nose),
            ahead.perp_dot(line).atan2(ahead.dot(line)),
            chase.velocity.dot(ahead),
            chase.velocity.dot(ahead.perp()),
        ];
        values.extend(measured);
    }

    fn scene(&self, _: &Simulation, _: usize, state: &[f64]) -> Scene {
        let &Chase { start, food, nose, .. } = Chase::of(state);
        let mut figures = vec![("food".into(), vec![food.into()])];
        figures.extend((start != food).then(|| ("food".into(), vec![start.into(), food.into()])));
        Scene { tracer: Some(nose.into()), figures }
    }

    /// The nose's path, with the gap that is left, over the straight line from its start to where the food now is.
    fn account(&self, state: &[f64]) -> Account {
        let &Chase { first_nose, nose, food, swum, .. } = Chase::of(state);
        let ratio = (swum + nose.distance(food)) / first_nose.distance(food);
        Account { measures: vec![("path_over_shortest", ratio)], ..Account::default() }
    }

    fn marks(&self, simulation: &Simulation, world: usize, state: &[f64]) -> Vec<Mark> {
        let (chase, length) = (Chase::of(state), simulation.scales().bodies[self.fish].length);
        let position = chase.food_at(simulation.time(world));
        vec![Mark { name: "food", position, velocity: chase.velocity, radius: RADIUS * length }]
    }
}
