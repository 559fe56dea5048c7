//! Line plots, as SVG or as pixels.

use glam::DVec2;

use super::axes::{Axes, Axis};
use super::canvas::Picture;
use super::mark::{self, BODY_GREY, Colour, Mark, rectangle, text_width};

/// The palette of Okabe and Ito, which stays distinct to colour-blind readers, with a darker yellow.
const PALETTE: [Colour; 8] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [0, 0, 0],
    [150, 140, 20],
];
const FONT: f64 = 13.0;
const FRAME: DVec2 = DVec2::new(460.0, 280.0);
const LONGEST_LEGEND: usize = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Band,
    Shape,
    Line,
    Dashed,
    Dots,
}

#[derive(Clone, Debug)]
struct Series {
    label: String,
    style: Style,
    points: Vec<DVec2>,
}

/// Series with the same label share a colour and one entry in the legend; those with an empty label have no entry.
/// A point that is not finite breaks a line.
///
/// ```
/// let svg = finwake_record::Plot::new("Fall", "time", "height").line("disc", [(0.0, 1.0), (1.0, 0.5)]).svg();
/// assert!(svg.contains("disc"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Plot {
    title: String,
    labels: [String; 2],
    series: Vec<Series>,
    logarithmic: [bool; 2],
    ranges: [Option<[f64; 2]>; 2],
    equal_aspect: bool,
}

impl Plot {
    pub fn new(title: impl Into<String>, x_label: impl Into<String>, y_label: impl Into<String>) -> Self {
        Self { title: title.into(), labels: [x_label.into(), y_label.into()], ..Self::default() }
    }

    fn with(mut self, label: &str, style: Style, points: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.series.push(Series { label: label.into(), style, points: points.into_iter().map(Into::into).collect() });
        self
    }

    /// Points may be `(x, y)`, `[x, y]` or `DVec2`.
    pub fn line(self, label: &str, points: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.with(label, Style::Line, points)
    }

    pub fn dashed(self, label: &str, points: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.with(label, Style::Dashed, points)
    }

    pub fn dots(self, label: &str, points: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.with(label, Style::Dots, points)
    }

    /// A pale band through `(x, low, high)`.
    pub fn band(self, label: &str, spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let (lows, highs): (Vec<_>, Vec<_>) = spans.into_iter().map(|(x, low, high)| ((x, low), (x, high))).unzip();
        self.with(label, Style::Band, lows.into_iter().chain(highs.into_iter().rev()))
    }

    /// A filled outline, such as a body's; grey if it has no label.
    pub fn shape(self, label: &str, outline: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.with(label, Style::Shape, outline)
    }

    /// Gives both axes one scale, as paths need.
    pub fn equal_aspect(self) -> Self {
        Self { equal_aspect: true, ..self }
    }

    pub fn log_x(mut self) -> Self {
        self.logarithmic[0] = true;
        self
    }

    pub fn log_y(mut self) -> Self {
        self.logarithmic[1] = true;
        self
    }

    pub fn x_range(mut self, low: f64, high: f64) -> Self {
        self.ranges[0] = Some([low, high]);
        self
    }

    pub fn y_range(mut self, low: f64, high: f64) -> Self {
        self.ranges[1] = Some([low, high]);
        self
    }

    fn range(&self, axis: usize) -> [f64; 2] {
        if let Some(range) = self.ranges[axis].filter(|[low, high]| low < high) {
            return range;
        }
        let logarithmic = self.logarithmic[axis];
        let points = self.series.iter().flat_map(|series| &series.points).filter(|point| point.is_finite());
        let values =
            points.map(|point| if logarithmic { point[axis].ln() } else { point[axis] }).filter(|v| v.is_finite());
        let [low, high] = values.map(|v| [v, v]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0]);
        let tight = axis == 0 && !self.equal_aspect && self.series.iter().all(|series| series.style != Style::Dots);
        let margin = match high - low {
            span if span > 1e-7 * high.abs() => span * if tight { 0.0 } else { 0.05 },
            _ if high == 0.0 => 1.0,
            _ => 0.05 * high.abs(),
        };
        [low - margin, high + margin].map(|value| if logarithmic { value.exp() } else { value })
    }

    fn axes(&self) -> Axes {
        let mut ranges = [0, 1].map(|axis| self.range(axis));
        let mut frame = FRAME;
        if self.equal_aspect {
            let spans = DVec2::from(ranges.map(|[low, high]| high - low));
            let scale = (FRAME.x / spans).min_element();
            frame = (spans * scale).max(DVec2::splat(0.35 * FRAME.x));
            ranges = [0, 1].map(|axis| {
                let extra = (frame[axis] / scale - spans[axis]) / 2.0;
                [ranges[axis][0] - extra, ranges[axis][1] + extra]
            });
        }
        let [x, y] = [0, 1].map(|axis| Axis {
            logarithmic: self.logarithmic[axis],
            ..Axis::linear(&self.labels[axis], ranges[axis], frame[axis])
        });
        Axes::new(x, y, FONT)
    }

    /// The axes, the marks of the data and of the legend, and the size of the whole.
    fn lay_out(&self) -> (Axes, [Vec<Mark>; 2], DVec2) {
        let axes = self.axes();
        let mut labels: Vec<&str> = Vec::new();
        let (mut data, mut legend) = (Vec::new(), Vec::new());
        let legend_corner = axes.corner + DVec2::new(axes.x.pixels + FONT, 0.6 * FONT);
        for (place, _) in axes.y.ticks(3.2 * FONT) {
            let start = axes.corner + DVec2::Y * (axes.y.pixels - place);
            data.push(Mark::line([start, start + DVec2::X * axes.x.pixels], [0xec; 3], 1.0));
        }
        for (position, series) in self.series.iter().enumerate() {
            let mut colour = if series.style == Style::Shape { BODY_GREY } else { PALETTE[position % PALETTE.len()] };
            if !series.label.is_empty() {
                let row = labels.iter().position(|label| *label == series.label).unwrap_or(labels.len());
                colour = PALETTE[row % PALETTE.len()];
                let start = legend_corner + DVec2::Y * 1.5 * FONT * row as f64;
                if row == labels.len() {
                    labels.push(&series.label);
                    legend.push(Mark::text(start + DVec2::X * 28.0, &series.label, FONT, 0.0));
                }
                let sample = match series.style {
                    Style::Band => rectangle(start - DVec2::Y * 5.0, start + DVec2::new(22.0, 5.0)),
                    Style::Shape | Style::Dots => vec![start + DVec2::X * 11.0],
                    Style::Line | Style::Dashed => vec![start, start + DVec2::X * 22.0],
                };
                legend.extend(marks(series.style, sample, colour));
            }
            data.extend(marks(series.style, series.points.iter().map(|point| axes.place(*point)).collect(), colour));
        }
        if labels.len() > LONGEST_LEGEND {
            (labels, legend) = (Vec::new(), Vec::new());
        }
        let legend_width = labels.iter().map(|label| text_width(label, FONT) + 48.0).fold(2.0 * FONT, f64::max);
        let least = DVec2::new(
            axes.corner.x + text_width(&self.title, FONT),
            legend_corner.y + 1.5 * FONT * labels.len() as f64,
        );
        let size = (axes.extent() + DVec2::X * legend_width).max(least);
        (axes, [data, legend], size)
    }

    /// In greys and without its legend, at the top left of a picture of this size.
    pub fn picture(&self, size: [u32; 2]) -> Picture {
        let (axes, [data, _], _) = self.lay_out();
        let mut picture = Picture::new(size.map(f64::from).into(), |_| BODY_GREY);
        data.iter().for_each(|mark| picture.draw(mark, [axes.corner, axes.corner + axes.size()]));
        axes.marks(&self.title).iter().for_each(|mark| picture.draw(mark, [DVec2::ZERO, DVec2::INFINITY]));
        picture
    }

    pub fn svg(&self) -> String {
        let (axes, [data, legend], size) = self.lay_out();
        // An inner viewport clips the data to the frame, with no identifier to clash in a page of many plots.
        let ([x, y], [width, height]) = (axes.corner.to_array(), axes.size().to_array());
        let elements = format!(
            "<svg x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" viewBox=\"{x} {y} {width} {height}\">\n{}</svg>\n{}{}",
            mark::elements(&data),
            mark::elements(&axes.marks(&self.title)),
            mark::elements(&legend)
        );
        mark::svg(size, &elements)
    }
}

fn marks(style: Style, mut points: Vec<DVec2>, colour: Colour) -> Vec<Mark> {
    if let Style::Line | Style::Dashed = style {
        let line = |run| Mark::Line { points: thinned(run), colour, width: 1.5, dashed: style == Style::Dashed };
        return points.split(|point| !point.is_finite()).filter(|run| !run.is_empty()).map(line).collect();
    }
    points.retain(|point| point.is_finite());
    match style {
        Style::Dots => points.into_iter().map(|point| Mark::line([point, point], colour, 6.5)).collect(),
        _ => vec![Mark::Fill { points, colour, opacity: if style == Style::Band { 0.2 } else { 0.55 } }],
    }
}

/// Keeps the ends and the extremes of each visit to a column of pixels, which draws the same line.
fn thinned(points: &[DVec2]) -> Vec<DVec2> {
    let mut kept = Vec::new();
    for visit in points.chunk_by(|a, b| a.x.floor() == b.x.floor()) {
        let by_height = |a: &usize, b: &usize| visit[*a].y.total_cmp(&visit[*b].y);
        let extremes = [(0..visit.len()).min_by(by_height), (0..visit.len()).max_by(by_height)];
        let mut indices = [0, extremes[0].unwrap_or(0), extremes[1].unwrap_or(0), visit.len() - 1];
        indices.sort_unstable();
        kept.extend(indices.map(|index| visit[index]));
    }
    kept.dedup_by(|a, b| a.distance_squared(*b) < 0.1);
    kept
}
