//! What a task can show people of an episode. Learners read none of it.

/// A line drawing, in the task's own units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The point whose path shows what a policy does, such as a fish's nose.
    pub tracer: Option<[f64; 2]>,
    /// Named polylines. One with a single point is a mark.
    pub figures: Vec<(String, Vec<[f64; 2]>)>,
}

/// What a task has to say about an episode that has ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Account {
    /// An evaluation reports the mean of each, over the episodes that give it.
    pub measures: Vec<(&'static str, f64)>,
    pub charts: Vec<Chart>,
    /// Rows of text, the header first.
    pub table: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// Its file's stem.
    pub name: String,
    pub title: String,
    pub axes: [&'static str; 2],
    pub series: Vec<(&'static str, Stroke, Vec<[f64; 2]>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Line,
    Dashed,
    Dots,
}
