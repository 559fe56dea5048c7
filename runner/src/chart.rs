//! A task's charts, as plots.

use finwake_bridge::{Chart, Stroke};
use finwake_record::Plot;

pub fn plot(chart: &Chart) -> Plot {
    let add = |plot: Plot, (label, stroke, points): &(&str, Stroke, Vec<[f64; 2]>)| match stroke {
        Stroke::Line => plot.line(label, points.iter().copied()),
        Stroke::Dashed => plot.dashed(label, points.iter().copied()),
        Stroke::Dots => plot.dots(label, points.iter().copied()),
    };
    chart.series.iter().fold(Plot::new(&chart.title, chart.axes[0], chart.axes[1]), add)
}
