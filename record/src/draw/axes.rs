//! A frame with ticks at round numbers.

use glam::DVec2;

use super::mark::{INK, Mark, rectangle, text_width};
use crate::figures;

/// One axis: a range of values laid along a length in pixels.
#[derive(Clone, Debug)]
pub struct Axis {
    pub label: String,
    pub range: [f64; 2],
    pub logarithmic: bool,
    pub pixels: f64,
}

impl Axis {
    pub fn linear(label: &str, range: [f64; 2], pixels: f64) -> Self {
        Self { label: label.into(), range, logarithmic: false, pixels }
    }

    /// How far along the axis a value lies, in pixels.
    pub fn place(&self, value: f64) -> f64 {
        let [value, low, high] =
            [value, self.range[0], self.range[1]].map(|v| if self.logarithmic { v.ln() } else { v });
        (value - low) / (high - low) * self.pixels
    }

    /// The places and labels of ticks that are at least `gap` pixels apart.
    pub fn ticks(&self, gap: f64) -> Vec<(f64, String)> {
        let [low, high] = self.range;
        let most = (self.pixels / gap).max(2.0);
        let values: Vec<f64> = if self.logarithmic && high > 4.0 * low {
            let decades = (high / low).log10();
            let multiples: &[f64] = if 3.0 * decades <= most { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let powers = (low.log10().floor() as i32..=high.log10() as i32).step_by((decades / most).ceil() as usize);
            powers.flat_map(|power| multiples.iter().map(move |multiple| multiple * 10_f64.powi(power))).collect()
        } else {
            let step = round_up((high - low) / most);
            (0..=most as usize + 1).map(|index| ((low / step).floor() + index as f64) * step).collect()
        };
        let ticks = values.into_iter().map(|value| (self.place(value), figures(value, 10)));
        ticks.filter(|(place, _)| (-0.01..=self.pixels + 0.01).contains(place)).collect()
    }

    /// The room that the ticks and the label of an upright axis take beside it.
    pub fn margin(&self, font: f64) -> f64 {
        let widths = self.ticks(3.2 * font).into_iter().map(|(_, label)| text_width(&label, font));
        (widths.fold(0.0, f64::max) + 2.9 * font).ceil()
    }

    /// Its ticks and label, rising from `foot`, on the left (`side` -1) or the right (1).
    pub fn upright(&self, foot: DVec2, side: f64, font: f64) -> Vec<Mark> {
        let mut marks = Vec::new();
        let out = DVec2::X * side * font;
        for (place, label) in self.ticks(3.2 * font) {
            let at = foot - DVec2::Y * place;
            marks.push(Mark::line([at, at + 0.35 * out], INK, font / 13.0));
            marks.push(Mark::text(at + 0.6 * out, label.replace('-', "−"), font, (1.0 - side) / 2.0));
        }
        let at = foot + DVec2::new(side * (self.margin(font) - 1.1 * font), -self.pixels / 2.0);
        marks.push(Mark::Text { at, text: self.label.clone(), size: font, anchor: 0.5, turned: true });
        marks
    }
}

/// The least of 1, 2 or 5 times a power of ten that is no smaller.
pub fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|multiple| multiple * power >= value * (1.0 - 1e-9)).unwrap_or(10.0)
}

#[derive(Clone, Debug)]
pub struct Axes {
    pub x: Axis,
    pub y: Axis,
    /// The frame's top left corner.
    pub corner: DVec2,
    pub font: f64,
}

impl Axes {
    /// Leaves room for the labels on the left and a title above.
    pub fn new(x: Axis, y: Axis, font: f64) -> Self {
        let corner = DVec2::new(y.margin(font), (2.6 * font).ceil());
        Self { x, y, corner, font }
    }

    pub fn size(&self) -> DVec2 {
        DVec2::new(self.x.pixels, self.y.pixels)
    }

    /// The frame's bottom right corner, with room for the labels below it.
    pub fn extent(&self) -> DVec2 {
        self.corner + self.size() + DVec2::Y * 3.6 * self.font
    }

    pub fn place(&self, point: DVec2) -> DVec2 {
        self.corner + DVec2::new(self.x.place(point.x), self.y.pixels - self.y.place(point.y))
    }

    pub fn marks(&self, title: &str) -> Vec<Mark> {
        let font = self.font;
        let foot = self.corner + DVec2::Y * self.y.pixels;
        let mut marks = self.y.upright(foot, -1.0, font);
        let widest = self.x.ticks(3.0 * font).iter().map(|(_, label)| text_width(label, font)).fold(0.0, f64::max);
        for (place, label) in self.x.ticks(widest.max(2.0 * font) + 1.5 * font) {
            let at = foot + DVec2::X * place;
            marks.push(Mark::line([at, at + DVec2::Y * 0.35 * font], INK, font / 13.0));
            marks.push(Mark::text(at + DVec2::Y * 1.15 * font, label.replace('-', "−"), font, 0.5));
        }
        marks.push(Mark::text(foot + DVec2::new(self.x.pixels / 2.0, 2.6 * font), &self.x.label, font, 0.5));
        marks.push(Mark::text(self.corner - DVec2::Y * 1.2 * font, title, 1.1 * font, 0.0));
        marks.push(Mark::line(rectangle(self.corner, self.corner + self.size()), INK, font / 13.0));
        marks
    }
}
