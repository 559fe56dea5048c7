//! One HTML page that needs no other file and no network. All text given to it is escaped.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::Plot;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Block {
    Heading { text: String },
    Text { text: String },
    Warning { text: String },
    Code { title: String, text: String },
    Table { header: Vec<String>, rows: Vec<Vec<String>> },
    Plot { name: String, svg: String },
    Image { title: String, source: String },
    Link { text: String, target: String },
    Animation { frames: Vec<(String, String)> },
}

/// Blocks appear in the order in which they are added. Plots that follow each other share a row where they fit.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    title: String,
    blocks: Vec<Block>,
}

fn strings(cells: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

fn embedded(format: &str, bytes: &[u8]) -> String {
    format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(bytes))
}

impl Report {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    fn add(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    pub fn heading(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Heading { text: text.into() })
    }

    pub fn text(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Text { text: text.into() })
    }

    /// A paragraph that stands out.
    pub fn warning(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Warning { text: text.into() })
    }

    /// A listing, folded away under its title.
    pub fn code(&mut self, title: impl Into<String>, text: impl Into<String>) -> &mut Self {
        self.add(Block::Code { title: title.into(), text: text.into() })
    }

    pub fn table(
        &mut self,
        header: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl ToString>>,
    ) -> &mut Self {
        self.add(Block::Table { header: strings(header), rows: rows.into_iter().map(strings).collect() })
    }

    /// A table of names and their values.
    pub fn facts(&mut self, facts: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> &mut Self {
        self.table([""; 0], facts.into_iter().map(|(name, value)| [name.to_string(), value.to_string()]))
    }

    /// `name` becomes the file `name.svg` beside the page.
    pub fn plot(&mut self, name: &str, plot: &Plot) -> &mut Self {
        let name = name.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
        self.add(Block::Plot { name, svg: plot.svg() })
    }

    /// Embeds a picture; `format` is `png` or `gif`.
    pub fn image(&mut self, title: impl Into<String>, format: &str, bytes: &[u8]) -> &mut Self {
        self.add(Block::Image { title: title.into(), source: embedded(format, bytes) })
    }

    /// Adds a still GIF to the animation that the page ends with, or starts one. It gets a slider for time.
    pub fn frame(&mut self, time: f64, gif: &[u8]) -> &mut Self {
        let frame = (crate::figures(time, 5), embedded("gif", gif));
        if let Some(Block::Animation { frames }) = self.blocks.last_mut() {
            frames.push(frame);
            return self;
        }
        self.add(Block::Animation { frames: vec![frame] })
    }

    /// A link to a file, by its path from the page's folder.
    pub fn link(&mut self, text: impl Into<String>, path: &str) -> &mut Self {
        self.add(Block::Link { text: text.into(), target: format!("./{path}") })
    }

    pub fn html(&self) -> String {
        // The template's name is what turns escaping on.
        minijinja::Environment::new()
            .render_named_str("report.html", include_str!("report.html"), self)
            .expect("the report's template is valid")
    }

    /// The names and contents of every plot's SVG file, and of `report.html`.
    pub fn files(&self) -> Vec<(String, String)> {
        let plots = self.blocks.iter().filter_map(|block| match block {
            Block::Plot { name, svg } => Some((format!("{name}.svg"), svg.clone())),
            _ => None,
        });
        plots.chain([("report.html".into(), self.html())]).collect()
    }
}
