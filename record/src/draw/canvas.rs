//! Marks as pixels. A pixel is an index into greys and a colour scale, so GIF and PNG need no quantising.

use ab_glyph::{Font, FontRef, ScaleFont};
use anyhow::Result;
use glam::{DVec2, USizeVec2};

use super::mark::{BASELINE_DROP, Colour, Mark};

const GREYS: u8 = 33;
/// Odd, so that the middle of a diverging scale is one of them.
const LEVELS: u8 = 223;
/// Lines of samples in a row of pixels, for smooth edges.
const SAMPLES: usize = 4;

#[derive(Clone)]
pub struct Picture {
    /// The width and the height, in pixels.
    pub size: USizeVec2,
    pixels: Vec<u8>,
    palette: Vec<Colour>,
}

impl Picture {
    /// A white one; `scale` gives the colour at each place from 0 to 1.
    pub(super) fn new(size: DVec2, scale: impl Fn(f64) -> Colour) -> Self {
        let greys = (0..GREYS).map(|grey| [(255 * u32::from(grey) / u32::from(GREYS - 1)) as u8; 3]);
        let palette = greys.chain((0..LEVELS).map(|level| scale(f64::from(level) / f64::from(LEVELS - 1)))).collect();
        let size = size.ceil().as_usizevec2();
        Self { size, pixels: vec![GREYS - 1; size.element_product()], palette }
    }

    /// Colours a row of pixels from `start`, with places from 0 to 1 on the scale. NaN leaves a pixel white.
    pub(super) fn shade(&mut self, start: USizeVec2, places: impl Iterator<Item = f32>) {
        for (pixel, place) in self.pixels[start.y * self.size.x + start.x..].iter_mut().zip(places) {
            let level = (place.clamp(0.0, 1.0) * f32::from(LEVELS - 1) + 0.5) as u8;
            *pixel = if place.is_nan() { GREYS - 1 } else { GREYS + level };
        }
    }

    /// Marks are drawn in the grey of their colour, and only between the corners of `clip`.
    pub(super) fn draw(&mut self, mark: &Mark, clip: [DVec2; 2]) {
        match mark {
            Mark::Fill { points, colour, .. } => self.fill(points, *colour, clip),
            Mark::Line { points, colour, width, .. } => {
                for pair in points.windows(2) {
                    let along = (pair[1] - pair[0]).normalize_or(DVec2::X) * width.max(1.0) / 2.0;
                    let (from, to, across) = (pair[0] - along, pair[1] + along, along.perp());
                    self.fill(&[from - across, to - across, to + across, from + across], *colour, clip);
                }
            }
            Mark::Text { at, text, size, anchor, turned } => {
                self.write(*at, text, *size as f32, *anchor as f32, *turned)
            }
        }
    }

    fn blend(&mut self, x: usize, y: usize, colour: Colour, cover: f32) {
        let lightness =
            |[red, green, blue]: Colour| 0.3 * f32::from(red) + 0.59 * f32::from(green) + 0.11 * f32::from(blue);
        let pixel = &mut self.pixels[y * self.size.x + x];
        // A faint edge would only take the colour out of a field's pixel.
        if cover > if *pixel < GREYS { 0.01 } else { 0.3 } {
            let under = lightness(self.palette[usize::from(*pixel)]);
            *pixel =
                ((under + (lightness(colour) - under) * cover.min(1.0)) / 255.0 * f32::from(GREYS - 1) + 0.5) as u8;
        }
    }

    fn fill(&mut self, points: &[DVec2], colour: Colour, clip: [DVec2; 2]) {
        let low =
            points.iter().fold(DVec2::INFINITY, |low, point| low.min(*point)).max(clip[0]).max(DVec2::ZERO).floor();
        let high =
            points.iter().fold(DVec2::ZERO, |high, point| high.max(*point)).min(clip[1]).min(self.size.as_dvec2());
        if !low.cmplt(high).all() {
            return;
        }
        let size = (high.ceil() - low).as_usizevec2();
        let mut crossings = vec![Vec::new(); size.y * SAMPLES];
        for (from, to) in points.iter().zip(points.iter().cycle().skip(1)) {
            let [from, to] = [from, to].map(|point| (point - low) * DVec2::new(1.0, SAMPLES as f64) - DVec2::Y * 0.5);
            let lines = from.y.min(to.y).ceil() as usize..from.y.max(to.y).ceil() as usize;
            for (line, found) in crossings.iter_mut().enumerate().take(lines.end).skip(lines.start) {
                let x = from.x + (to.x - from.x) * (line as f64 - from.y) / (to.y - from.y);
                found.push(x.clamp(0.0, size.x as f64) as f32);
            }
        }
        for (row, lines) in crossings.chunks_mut(SAMPLES).enumerate() {
            let mut covers = vec![0.0; size.x];
            for line in lines {
                line.sort_by(f32::total_cmp);
                for &[from, to] in line.as_chunks().0 {
                    for (x, cover) in covers.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
                        *cover += (to.min(x as f32 + 1.0) - from.max(x as f32)) / SAMPLES as f32;
                    }
                }
            }
            for (x, cover) in covers.into_iter().enumerate() {
                self.blend(low.x as usize + x, low.y as usize + row, colour, cover);
            }
        }
    }

    fn write(&mut self, at: DVec2, text: &str, size: f32, anchor: f32, turned: bool) {
        let font = FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font parses");
        let font = font.as_scaled(1.1 * size);
        let width: f32 = text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum();
        let mut pen = ab_glyph::point((-anchor * width).round(), (BASELINE_DROP as f32 * size).round());
        for mut glyph in text.chars().map(|letter| font.scaled_glyph(letter)) {
            glyph.position = pen;
            pen.x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                let offset = DVec2::new(f64::from(corner.x) + f64::from(x), f64::from(corner.y) + f64::from(y));
                let pixel = at.round() + if turned { -offset.perp() } else { offset };
                if pixel.cmpge(DVec2::ZERO).all() && pixel.cmplt(self.size.as_dvec2()).all() {
                    self.blend(pixel.x as usize, pixel.y as usize, super::mark::INK, cover);
                }
            });
        }
    }

    /// Three bytes a pixel, row by row from the top.
    pub fn rgb(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|pixel| self.palette[usize::from(*pixel)]).collect()
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size.x as u32, self.size.y as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.as_flattened());
        encoder.write_header()?.write_image_data(&self.pixels)?;
        Ok(bytes)
    }

    /// Starts a GIF that takes frames of this size and scale.
    pub(super) fn gif<W: std::io::Write>(&self, sink: W) -> Result<gif::Encoder<W>> {
        Ok(gif::Encoder::new(sink, self.size.x as u16, self.size.y as u16, self.palette.as_flattened())?)
    }

    /// Compressed already, so that threads can share the work.
    pub(super) fn into_gif_frame(self) -> gif::Frame<'static> {
        let mut frame = gif::Frame::from_indexed_pixels(self.size.x as u16, self.size.y as u16, self.pixels, None);
        frame.make_lzw_pre_encoded();
        frame
    }
}
