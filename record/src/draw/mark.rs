//! What a figure is made of, in pixels from its top left corner, and its form as SVG.

use std::fmt::{self, Display, Write};

use glam::DVec2;

pub type Colour = [u8; 3];

pub const INK: Colour = [0x22; 3];
pub const BODY_GREY: Colour = [0x55; 3];

#[derive(Clone, Debug)]
pub enum Mark {
    Line {
        points: Vec<DVec2>,
        colour: Colour,
        width: f64,
        dashed: bool,
    },
    Fill {
        points: Vec<DVec2>,
        colour: Colour,
        opacity: f64,
    },
    /// `at` is halfway up the digits, and `anchor` of the way along the text. Turned text reads upward.
    Text {
        at: DVec2,
        text: String,
        size: f64,
        anchor: f64,
        turned: bool,
    },
}

impl Mark {
    pub fn line(points: impl Into<Vec<DVec2>>, colour: Colour, width: f64) -> Self {
        Self::Line { points: points.into(), colour, width, dashed: false }
    }

    pub fn text(at: DVec2, text: impl Into<String>, size: f64, anchor: f64) -> Self {
        Self::Text { at, text: text.into(), size, anchor, turned: false }
    }
}

/// From the middle of the digits down to their baseline, in font sizes.
pub const BASELINE_DROP: f64 = 0.36;

/// Enough room for a text in any common sans-serif font.
pub fn text_width(text: &str, size: f64) -> f64 {
    0.62 * size * text.chars().count() as f64
}

pub fn rectangle(low: DVec2, high: DVec2) -> Vec<DVec2> {
    vec![low, DVec2::new(high.x, low.y), high, DVec2::new(low.x, high.y), low]
}

/// Text that stays text in XML.
pub fn escaped(text: &str) -> impl Display {
    minijinja::HtmlEscape(text).to_string().replace(char::is_control, " ")
}

struct Points<'a>(&'a [DVec2]);

impl Display for Points<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|point| write!(out, "{:.1},{:.1} ", point.x, point.y))
    }
}

impl Display for Mark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let hex = |[red, green, blue]: &Colour| format!("#{red:02x}{green:02x}{blue:02x}");
        match self {
            Self::Line { points, colour, width, dashed } => {
                let dashes = if *dashed { r#" stroke-dasharray="6 4""# } else { r#" stroke-linecap="round""# };
                let (points, colour) = (Points(points), hex(colour));
                write!(
                    out,
                    r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>"#
                )
            }
            Self::Fill { points, colour, opacity } => {
                write!(out, r#"<polygon points="{}" fill="{}" fill-opacity="{opacity}"/>"#, Points(points), hex(colour))
            }
            Self::Text { at, text, size, anchor, turned } => write!(
                out,
                r#"<text transform="translate({:.1} {:.1}){}" y="{:.1}" font-size="{size}" text-anchor="{}">{}</text>"#,
                at.x,
                at.y,
                if *turned { " rotate(-90)" } else { "" },
                BASELINE_DROP * size,
                ["start", "middle", "end"][(anchor * 2.0) as usize],
                escaped(text)
            ),
        }?;
        out.write_char('\n')
    }
}

/// A whole SVG document round some elements.
pub fn svg(size: DVec2, elements: &str) -> String {
    let [width, height] = size.ceil().to_array();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"Helvetica, Arial, sans-serif\" fill=\"#222\" stroke-linejoin=\"round\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{elements}</svg>\n"
    )
}

pub fn elements(marks: &[Mark]) -> String {
    marks.iter().map(Mark::to_string).collect()
}
