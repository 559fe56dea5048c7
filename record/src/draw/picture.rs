//! Pictures of a field, with its bodies, axes and a colour bar.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use finwake_solver::Simulation;
use glam::{DVec2, USizeVec2};
use rayon::prelude::*;

use super::axes::{Axes, Axis};
use super::canvas::Picture;
use super::colours::{self, Colours};
use super::mark::{BODY_GREY, INK, Mark, rectangle, text_width};
use crate::{Field, FieldsFile, Frame, Grid, Outline, figures};

/// How long an animation plays, where its frames allow, and the bounds on a frame; in hundredths of a second.
const PLAYING_TIME: usize = 500;
const FRAME_TIMES: [usize; 2] = [4, 25];
/// Over the frames that are held at once to choose a colour range.
const MOST_SAMPLED_CELLS: usize = 1 << 24;

/// What to draw, and how.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub field: Field,
    /// The bottom left and top right corners; by default the grid's.
    pub crop: Option<[DVec2; 2]>,
    pub size: Size,
    /// The values at the ends of the colour bar; by default they suit the data.
    pub range: Option<[f64; 2]>,
    pub colours: Option<Colours>,
}

/// In pixels.
#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// The field's longer side, and the height of the text.
    Field { side: f64, font: f64 },
    /// The whole picture's width, and its height unless the field's shape is to set it.
    Whole(u32, Option<u32>),
}

impl Default for Size {
    /// Small, for a screen.
    fn default() -> Self {
        Self::Field { side: 600.0, font: 13.0 }
    }
}

/// Draws frames of one grid with one layout and one colour range.
pub struct Painter<'a> {
    grid: Grid,
    view: &'a View,
    axes: Axes,
    bar: Axis,
    blank: Picture,
}

impl<'a> Painter<'a> {
    /// The colour range and the margins are chosen to suit the `samples`.
    pub fn new(grid: Grid, view: &'a View, samples: &[Frame]) -> Self {
        let window = |frame: &Frame| view.crop.unwrap_or([frame.origin, frame.origin + grid.size()]);
        let spans = view.crop.map_or(grid.size(), |[low, high]| high - low);
        let range = view.range.unwrap_or_else(|| {
            let stride = samples.len() * grid.cells[0] * grid.cells[1] / 50_000;
            let shown = samples.iter().flat_map(|frame| {
                let [low, high] = window(frame).map(|corner| (corner - frame.origin) / grid.cell);
                let (low, high) = (low.as_usizevec2(), high.ceil().as_usizevec2().min(grid.cells.into()));
                let rows = frame.values.chunks(grid.cells[0]).take(high.y).skip(low.y);
                let values = rows.flat_map(move |row| row.iter().take(high.x).skip(low.x));
                values.step_by(if view.crop.is_some() { 1 } else { stride | 1 }).copied()
            });
            colours::range(view.field, shown.collect())
        });
        let lay_out = |scale: f64, font: f64| {
            let pixels = (spans * scale).round().max(DVec2::ONE);
            let [x, y] = [0, 1].map(|axis| Axis::linear(["x", "y"][axis], [0.0, spans[axis]], pixels[axis]));
            let mut axes = Axes::new(x, y, font);
            let margin = |frame| Axis { range: window(frame).map(|corner| corner.y), ..axes.y.clone() }.margin(font);
            axes.corner.x = samples.iter().map(margin).fold(0.0, f64::max);
            let bar = Axis::linear(view.field.name(), range, pixels.y.clamp(8.0 * font, 24.0 * font).round());
            let extent = DVec2::new(axes.extent().x + 2.2 * font + bar.margin(font), axes.extent().y);
            let extent = extent.max(axes.corner + DVec2::new(text_width("time 10000", font), bar.pixels + font));
            (axes, bar, extent)
        };
        let (mut axes, bar, extent, whole) = match view.size {
            Size::Field { side, font } => {
                let (axes, bar, extent) = lay_out(side / spans.max_element(), font);
                (axes, bar, extent, extent)
            }
            Size::Whole(width, height) => {
                let (width, height) = (f64::from(width), height.map(f64::from));
                let room = DVec2::new(width, height.unwrap_or(f64::from(u16::MAX / 4)));
                let shown = spans * (room / spans).min_element();
                let font = (shown.max_element() / 55.0).min(width / 24.0).round().max(9.0);
                let mut shrinking =
                    (0..300).map(|tries| lay_out((room / spans).min_element() * 0.99_f64.powi(tries), font));
                let fitting = shrinking.clone().find(|(.., extent)| extent.cmple(room).all());
                let (axes, bar, extent) = fitting.or_else(|| shrinking.next_back()).expect("there are tries");
                (axes, bar, extent, DVec2::new(width, height.unwrap_or(extent.y)).max(extent))
            }
        };
        axes.corner += ((whole - extent) / 2.0).floor();
        let colours = view.colours.unwrap_or(Colours::suiting(range));
        let mut painter = Self { grid, view, axes, bar, blank: Picture::new(whole, |place| colours.at(place)) };
        painter.draw_bar();
        painter
    }

    /// One that suits these frames of a file, of which there is at least one.
    pub fn for_frames(file: &FieldsFile, view: &'a View, indices: Range<usize>) -> Result<Self> {
        let count = (MOST_SAMPLED_CELLS / (file.grid.cells[0] * file.grid.cells[1])).clamp(2, 6);
        let samples = spread(indices, count).into_iter().map(|index| file.frame(view.field, index));
        Ok(Self::new(file.grid, view, &samples.collect::<Result<Vec<_>>>()?))
    }

    /// The values at the ends of the colour bar.
    pub fn range(&self) -> [f64; 2] {
        self.bar.range
    }

    fn draw_bar(&mut self) {
        let font = self.axes.font;
        let size = DVec2::new(font.round(), self.bar.pixels);
        let drop = ((self.axes.y.pixels - size.y) / 2.0).max(0.0);
        let corner = (self.axes.corner + DVec2::new(self.axes.x.pixels + 1.2 * font, drop)).round();
        for row in 0..size.y as usize {
            let place = 1.0 - (row as f32 + 0.5) / size.y as f32;
            self.blank.shade(corner.as_usizevec2() + USizeVec2::Y * row, std::iter::repeat_n(place, size.x as usize));
        }
        let frame = Mark::line(rectangle(corner, corner + size), INK, font / 13.0);
        for mark in self.bar.upright(corner + size, 1.0, font).iter().chain([&frame]) {
            self.blank.draw(mark, [DVec2::ZERO, DVec2::INFINITY]);
        }
    }

    pub fn paint(&self, frame: &Frame, title: &str) -> Picture {
        let (grid, mut axes, mut canvas) = (self.grid, self.axes.clone(), self.blank.clone());
        let [low, high] = self.view.crop.unwrap_or([frame.origin, frame.origin + grid.size()]);
        (axes.x.range, axes.y.range) = ([low.x, high.x], [low.y, high.y]);
        let [columns, rows] = [0, 1].map(|axis| {
            let span = [low, high].map(|corner| (corner - frame.origin)[axis] / grid.cell);
            footprints(span, axes.size()[axis] as usize, grid.cells[axis])
        });
        let [least, most] = self.range().map(|value| value as f32);
        let mut line = vec![0.0; grid.cells[0]];
        for (row, (first, weights)) in rows.iter().rev().enumerate().filter(|(_, (_, weights))| !weights.is_empty()) {
            line.fill(-least);
            for (values, weight) in frame.values.chunks(grid.cells[0]).skip(*first).zip(weights) {
                line.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            }
            let place = |(first, weights): &(usize, Vec<f32>)| {
                let sum: f32 = line[*first..].iter().zip(weights).map(|(value, weight)| value * weight).sum();
                if weights.is_empty() { f32::NAN } else { sum / (most - least) }
            };
            canvas.shade(axes.corner.as_usizevec2() + USizeVec2::Y * row, columns.iter().map(place));
        }
        let edges = [axes.place(frame.origin), axes.place(frame.origin + grid.size())];
        let clip = [edges[0].min(edges[1]).max(axes.corner), edges[0].max(edges[1]).min(axes.corner + axes.size())];
        for outline in frame.outlines.iter().filter(|outline| !outline.is_empty()) {
            let beyond = |point: DVec2| DVec2::select(grid.periodic.into(), point, point.clamp(low, high)) != point;
            if self.view.crop.is_none() && outline.iter().all(|point| beyond(*point)) {
                // Such as food that a following window has not reached: it is shown at the nearest edge.
                let centre = axes.place(outline[0].clamp(low, high));
                let points = [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|way| centre + 0.7 * axes.font * way);
                canvas.draw(&Mark::Fill { points: points.into(), colour: BODY_GREY, opacity: 1.0 }, clip);
                continue;
            }
            // Outlines do not wrap at a periodic side, so they are brought back, with copies across the seams.
            let laps = ((outline[0] - frame.origin) / grid.size()).floor();
            let shifts = |axis: usize| {
                let copies = if grid.periodic[axis] { vec![-1.0, 0.0, 1.0] } else { vec![laps[axis]] };
                copies.into_iter().map(move |copy| (copy - laps[axis]) * grid.size()[axis])
            };
            for shift in shifts(0).flat_map(|x| shifts(1).map(move |y| DVec2::new(x, y))) {
                let points = outline.iter().map(|point| axes.place(point + shift)).collect();
                canvas.draw(&Mark::Fill { points, colour: BODY_GREY, opacity: 1.0 }, clip);
            }
        }
        axes.marks(title).iter().for_each(|mark| canvas.draw(mark, [DVec2::ZERO, DVec2::INFINITY]));
        canvas
    }

    /// Writes the frames with these indices as a GIF. `each` is given every frame, with its time, as a GIF of its own.
    pub fn gif(
        &self,
        file: &FieldsFile,
        indices: &[usize],
        sink: impl Write,
        mut each: impl FnMut(f64, &[u8]),
    ) -> Result<()> {
        let mut encoder = self.blank.gif(sink)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        for batch in indices.chunks(4 * rayon::current_num_threads()) {
            let draw = |&index: &usize| {
                let title = format!("time {}", figures(file.times[index], 5));
                Ok(self.paint(&file.frame(self.view.field, index)?, &title).into_gif_frame())
            };
            for (index, mut frame) in batch.iter().zip(batch.par_iter().map(draw).collect::<Result<Vec<_>>>()?) {
                frame.delay = (PLAYING_TIME / indices.len()).clamp(FRAME_TIMES[0], FRAME_TIMES[1]) as u16;
                encoder.write_lzw_pre_encoded_frame(&frame)?;
                let mut still = self.blank.gif(Vec::new())?;
                still.write_lzw_pre_encoded_frame(&frame)?;
                each(file.times[*index], &still.into_inner()?);
            }
        }
        Ok(encoder.into_inner()?.flush()?)
    }
}

/// A picture of one world as it now is, with `marks` beside its bodies. Give the view a range if several pictures are
/// to share their colours.
pub fn picture(simulation: &mut Simulation, world: usize, view: &View, marks: Vec<Outline>) -> Result<Picture> {
    let shapes = [crate::outlines(simulation, world), marks].concat();
    let frame = Frame::new(simulation.fields(world)?, view.field, shapes);
    let painter = Painter::new(Grid::of(simulation, world), view, std::slice::from_ref(&frame));
    Ok(painter.paint(&frame, &format!("time {}", figures(simulation.time(world), 5))))
}

/// For each of the pixels that cover a span of cells, the first cell that it draws on and the weights from there on.
/// The weights are a tent as wide as a cell or a pixel, so they interpolate or average. Off the grid there are none.
fn footprints([from, to]: [f64; 2], pixels: usize, cells: usize) -> Vec<(usize, Vec<f32>)> {
    let step = (to - from) / pixels as f64;
    let reach = step.max(1.0);
    let footprint = |pixel: usize| {
        let centre = from + (pixel as f64 + 0.5) * step;
        if !(0.0..=cells as f64).contains(&centre) {
            return (0, Vec::new());
        }
        let covered = (centre - 0.5 - reach).ceil() as usize..((centre - 0.5 + reach).ceil() as usize).min(cells);
        let weights = covered.clone().map(|cell| (1.0 - (cell as f64 + 0.5 - centre).abs() / reach).max(0.0) as f32);
        let total: f32 = weights.clone().sum();
        (covered.start, weights.map(|weight| weight / total).collect())
    };
    (0..pixels).map(footprint).collect()
}

/// At most `count` of the indices, evenly spread, with the first and the last.
pub fn spread(indices: Range<usize>, count: usize) -> Vec<usize> {
    let stride = indices.len().saturating_sub(1).div_ceil(count - 1).max(1);
    let mut chosen: Vec<usize> = indices.clone().step_by(stride).chain(indices.last()).collect();
    chosen.dedup();
    chosen
}
