//! A fish follows a path by radar, on a surrogate of the flow or in the flow itself.

mod course;
pub mod measure;
mod route;
pub mod surrogate;
pub mod tank;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use course::{BRAKING_COST, Course, LEAVING_COST, OBSERVATIONS, Swimmer};
use finwake_bridge::{Account, Actions, Chart, End, Head, Model, Outcome, Quantity, Random, Scene, Spaces};
use finwake_input::{BadInput, Document, Table, choices};
use glam::DVec2;
use route::{Route, SHAPES};
use serde::{Deserialize, Serialize};
use surrogate::{Action, Stroke, Surrogate};
use tank::{BENDS, HEADS};

use crate::{Entry, Form, Span, settings, task};

pub const TASK: Entry = task!("path", shipped).coded(read).loading(load);

/// An episode may last this many times as long as cruising would, and this many half beats more to get going.
const PATIENCE: f64 = 3.0;
const STARTING: usize = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    path: Given,
    scale: f64,
    half_width: f64,
    radar: f64,
    start_offset: Span,
    start_angle_deg: Span,
    either_way: bool,
    brake: bool,
    bending_cost: f64,
    flow: bool,
    surrogate: Option<PathBuf>,
    noise: f64,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "line, curve, rectangle, star, the name of a file, or a list of points [x, y]")]
enum Given {
    Name(String),
    Points(Vec<DVec2>),
}

fn load(document: &mut Document) -> Result<(), BadInput> {
    let name = document.get("task.path").and_then(toml::Value::as_str);
    if name.is_some_and(|name| route::shape(name).is_none() && settings::locate(document, name).exists()) {
        settings::anchor(document, "task.path")?;
    }
    settings::anchor(document, "task.surrogate")
}

fn points(given: Given) -> Result<Vec<DVec2>, BadInput> {
    match given {
        Given::Points(points) => Ok(points),
        Given::Name(name) => match route::shape(&name) {
            Some(points) => Ok(points),
            None if Path::new(&name).is_absolute() => route::read_points(&Table::read(name.as_ref())?),
            None => Err(BadInput(format!("there is no file or built-in path `{name}`. {}", choices(&name, SHAPES)))),
        },
    }
}

fn read(document: &mut Document) -> Result<Form, BadInput> {
    let written: Written = document.take("task")?;
    let Written {
        scale, half_width, radar, start_offset, start_angle_deg, either_way, brake, bending_cost, noise, ..
    } = written;
    let mut limits = vec![
        ("scale", scale, 1e-9, 1e9),
        ("half_width", half_width, 0.01, 100.0),
        ("radar", radar, half_width, 100.0),
        ("bending_cost", bending_cost, 0.0, 100.0),
        ("noise", noise, 0.0, 1.0),
    ];
    limits.extend(start_offset.0.map(|end| ("start_offset", end, -1.0, 1.0)));
    settings::check(document, &limits)?;
    let points = points(written.path).map_err(|error| document.error("task.path", error))?;
    let route = Route::new(&points.iter().map(|point| scale * point).collect::<Vec<_>>(), radar);
    let route = route.map_err(|message| document.error("task.path", message))?;
    let surrogate = Surrogate::read(written.surrogate.as_deref()).map_err(|e| document.error("task.surrogate", e))?;
    let most_steps = (PATIENCE * 2.0 * route.length() / surrogate.cruising_speed()) as usize + STARTING;
    let course = Arc::new(Course {
        route,
        half_width,
        radar,
        start_offset,
        start_angle_deg,
        either_way,
        brake,
        bending_cost,
        most_steps,
    });
    Ok(match written.flow {
        true => Form::Flow(surrogate.tank.follow(document, course)?.into()),
        false => Form::model(Following { course, surrogate: surrogate.into(), noise }),
    })
}

/// The task on the surrogate.
#[derive(Clone)]
struct Following {
    course: Arc<Course>,
    surrogate: Arc<Surrogate>,
    noise: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Swim {
    swimmer: Swimmer,
    last: Stroke,
    /// The distance along the path, the offset and the speed after each step, and whether it braked.
    log: Vec<([f64; 3], bool)>,
}

impl Model for Following {
    type State = Swim;

    fn spaces(&self) -> Spaces {
        let actions = Actions::Discrete(vec![Head::new(HEADS[0], BENDS), Head::new(HEADS[1], 2)]);
        let observations = OBSERVATIONS.into_iter().chain([HEADS[0]]).map(Quantity::unbounded).collect();
        Spaces { observations, actions, mirror: None }
    }

    fn start(&self, random: &mut Random) -> Swim {
        Swim { swimmer: self.course.start(random), last: Stroke::REST, log: Vec::new() }
    }

    fn step(&self, swim: &mut Swim, action: &[f32], random: &mut Random) -> Outcome {
        let (course, swimmer) = (&self.course, &mut swim.swimmer);
        let action = Action { bend: action[0] as usize, brake: course.brake && action[1] > 0.0 };
        let bending = (self.surrogate.tank.bend(action.bend) - self.surrogate.tank.bend(swim.last.action.bend)).abs();
        swim.last = self.surrogate.draw(swim.log.len() % 2, swim.last, action, random);
        course.advance(swimmer, Span([1.0 - self.noise, 1.0 + self.noise]).draw(random) * swim.last.movement);
        swim.log.push(([swimmer.along[0], swimmer.offset, swimmer.speed], action.brake));
        let (closeness, arrived) = (course.closeness(swimmer), course.has_arrived(swimmer));
        let lost = closeness < 0.0;
        let reward = closeness
            - LEAVING_COST * f64::from(lost)
            - BRAKING_COST * f64::from(action.brake)
            - course.bending_cost * bending;
        // The radar does not show the path's end, and a fish that lost its rewards there would have reason to dawdle.
        let cut = (arrived || swim.log.len() >= course.most_steps).then_some(End::Truncated);
        Outcome {
            reward: reward as f32,
            end: if lost { Some(End::Terminated) } else { cut },
            success: arrived && !lost,
        }
    }

    fn observe(&self, swim: &Swim, observation: &mut [f32]) {
        let values = swim.swimmer.observations().into_iter().chain([self.surrogate.tank.bend(swim.last.action.bend)]);
        observation.iter_mut().zip(values).for_each(|(slot, value)| *slot = value as f32);
    }

    fn scene(&self, swim: &Swim) -> Scene {
        self.course.scene(&swim.swimmer)
    }

    fn account(&self, swim: &Swim) -> Account {
        use finwake_bridge::Stroke::{Dashed, Dots, Line};
        let curve = |column: usize, braking_only: bool| -> Vec<_> {
            swim.log
                .iter()
                .filter(|(_, braked)| *braked || !braking_only)
                .map(|(row, _)| [row[0], row[column]])
                .collect()
        };
        let chart = |column, name: &str, title: &str, unit| Chart {
            name: name.into(),
            title: title.into(),
            axes: ["body lengths along the path", unit],
            series: vec![("fish", Line, curve(column, false)), ("braking", Dots, curve(column, true))],
        };
        let mut offset = chart(1, "offset", "Offset to the left of the path", "body lengths");
        let edge = |side: f64| [0.0, self.course.route.length()].map(|along| [along, side * self.course.half_width]);
        offset.series.extend([-1.0, 1.0].map(|side| ("corridor", Dashed, edge(side).into())));
        let mut measures = swim.swimmer.measures();
        measures.push(("brakings", curve(0, true).len() as f64));
        Account { measures, charts: vec![offset, chart(2, "speed", "Speed", "body lengths a beat")], table: Vec::new() }
    }
}
