//! Pictures of one size and one scale, as the frames of a video need.

use finwake_bridge::{Environment, Scene};
use finwake_record::{Picture, Plot, Size, View, picture};
use finwake_solver::Simulation;
use finwake_tasks::flow::Mark;
use numpy::{IntoPyArray, PyArray3, PyArrayMethods};
use pyo3::prelude::*;

use crate::error::Result;

/// Video encoders want multiples of 16.
const SIZE: [u32; 2] = [640, 544];
/// The end of the colour bar, in the case's greatest speed over its bodies' length.
const VORTICITY: f64 = 12.0;

pub fn of_flow(simulation: &mut Simulation, world: usize, marks: &[Mark]) -> Result<Picture> {
    let scales = simulation.scales_of(world);
    let end = VORTICITY * scales.speed / scales.length;
    let view = View { range: Some([-end, end]), size: Size::Whole(SIZE[0], Some(SIZE[1])), ..View::default() };
    Ok(picture(simulation, world, &view, marks.iter().map(Mark::outline).collect())?)
}

/// The task's scene, or else the first chart of its episode so far.
pub fn of_model(environment: &dyn Environment, world: usize) -> Picture {
    let Scene { tracer, figures } = environment.scene(world);
    let plot = match environment.account(world).charts.first().filter(|_| figures.is_empty()) {
        Some(chart) => finwake_runner::plot(chart),
        None => {
            // Unseen corners, one unit each way from the origin, keep the axes still while a pole or a rod swings.
            let plot = Plot::new("", "x", "y").equal_aspect().line("", [[-1.1; 2], [f64::NAN; 2], [1.1; 2]]);
            figures.iter().fold(plot, |plot, (_, points)| plot.line("", points.iter().copied())).dots("", tracer)
        }
    };
    plot.picture(SIZE)
}

pub fn pixels<'py>(py: Python<'py>, picture: &Picture) -> Result<Bound<'py, PyArray3<u8>>> {
    Ok(picture.rgb().into_pyarray(py).reshape([picture.size.y, picture.size.x, 3])?)
}
