//! `finwake render`.

use std::path::PathBuf;

use anyhow::Result;
use finwake_input::{BadInput, choices};
use finwake_record::{Colours, Field, Size, View};
use finwake_runner::{Job, Moment, Outcome};
use finwake_solver::DVec2;

const SIDES: std::ops::RangeInclusive<u32> = 200..=16_000;

#[derive(clap::Args)]
pub struct Render {
    /// The folder of a run. --out may name the picture's file, or a folder for it
    #[arg(value_name = "DIR")]
    source: PathBuf,
    /// vorticity, pressure, speed, vx or vy
    #[arg(long, default_value = "vorticity", value_parser = field)]
    field: Field,
    /// Draw the stored frame nearest this time [default: the last]
    #[arg(long, conflicts_with_all = ["from", "to", "average", "gif"])]
    time: Option<f64>,
    /// Draw the mean over time [default span: the second half]
    #[arg(long, conflicts_with = "gif")]
    average: bool,
    /// Draw an animation, as an --out that ends in .gif also does
    #[arg(long)]
    gif: bool,
    /// The time at which an average or an animation starts
    #[arg(long, value_name = "TIME")]
    from: Option<f64>,
    /// The time at which it ends
    #[arg(long, value_name = "TIME")]
    to: Option<f64>,
    /// The part to draw, in the case's units
    #[arg(long, value_name = "X0,X1,Y0,Y1", allow_hyphen_values = true, value_parser = crop)]
    crop: Option<[DVec2; 2]>,
    /// The picture's width, or its width and height, in pixels
    #[arg(long, value_name = "W|WxH", value_parser = size)]
    size: Option<Size>,
    /// The values at the ends of the colour bar; one number N means -N,N
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = range)]
    range: Option<[f64; 2]>,
    /// blue-red, purple-orange, viridis, magma or grey
    #[arg(long, alias = "colors", value_name = "NAME", value_parser = colours)]
    colours: Option<Colours>,
}

impl Render {
    pub fn execute(self, job: &Job) -> Result<Outcome> {
        let named_gif =
            job.out.as_ref().and_then(|out| out.extension()).is_some_and(|end| end.eq_ignore_ascii_case("gif"));
        let (moment, side) = match [self.from, self.to] {
            span if self.average => (Moment::Average(span), 1600.0),
            span if self.gif || (named_gif && self.time.is_none()) => (Moment::Animation(span), 900.0),
            [None, None] => (Moment::At(self.time), 1600.0),
            _ => return Err(BadInput::new("--from and --to give a span of time; add --average or --gif").into()),
        };
        let size = self.size.unwrap_or(Size::Field { side, font: (side / 50.0_f64).round() });
        let view = View { field: self.field, crop: self.crop, size, range: self.range, colours: self.colours };
        finwake_runner::render(job, &self.source, &view, moment)
    }
}

fn named<T: Copy>(text: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T, String> {
    let found = all.iter().copied().find(|choice| name(*choice).eq_ignore_ascii_case(text));
    found.ok_or_else(|| choices(text, all.iter().copied().map(name)))
}

fn field(text: &str) -> Result<Field, String> {
    named(if text.eq_ignore_ascii_case("velocity") { "speed" } else { text }, &Field::ALL, Field::name)
}

fn colours(text: &str) -> Result<Colours, String> {
    named(text, &Colours::ALL, Colours::name)
}

fn numbers(text: &str) -> Vec<f64> {
    let number = |word: &str| word.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    text.split(',').map(number).collect::<Option<_>>().unwrap_or_default()
}

fn crop(text: &str) -> Result<[DVec2; 2], &'static str> {
    match numbers(text)[..] {
        [left, right, bottom, top] if left < right && bottom < top => Ok([(left, bottom).into(), (right, top).into()]),
        _ => Err("give left, right, bottom and top, each pair rising, as in 0,5,1,3"),
    }
}

fn range(text: &str) -> Result<[f64; 2], &'static str> {
    match numbers(text)[..] {
        [limit] if limit > 0.0 => Ok([-limit, limit]),
        [low, high] if low < high => Ok([low, high]),
        _ => Err("give two rising numbers, as in -5,5"),
    }
}

fn size(text: &str) -> Result<Size, String> {
    let side = |word: &str| word.trim().parse().ok().filter(|pixels| SIDES.contains(pixels));
    match text.split(['x', 'X', ',']).map(side).collect::<Vec<_>>()[..] {
        [Some(width)] => Ok(Size::Whole(width, None)),
        [Some(width), Some(height)] => Ok(Size::Whole(width, Some(height))),
        _ => Err(format!("write it as 1600 or 1600x900, with each from {} to {}", SIDES.start(), SIDES.end())),
    }
}
