//! `finwake render`: pictures from stored fields.

mod mean;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use finwake_input::BadInput;
use finwake_record::{FieldsFile, Painter, View, figures};
use serde_json::json;

use crate::folder::stream_atomically;
use crate::{Existing, Job, Outcome};

/// Which frames to draw. A time that is not given is the run's first or last.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    At(Option<f64>),
    Average([Option<f64>; 2]),
    Animation([Option<f64>; 2]),
}

/// Draws from a run's folder, or from its `fields.h5`. The job's `out` is the picture's file, or a folder for it.
pub fn render(job: &Job, source: &Path, view: &View, moment: Moment) -> Result<Outcome> {
    let path = if source.is_file() { source.into() } else { source.join("fields.h5") };
    let refuse = |cause: String| BadInput(format!("cannot draw from {}: {cause}", path.display()));
    if !path.exists() {
        return Err(refuse("there is no such file. Give the folder of one run, such as runs/dkt".into()).into());
    }
    let file =
        FieldsFile::open(&path).map_err(|error| refuse(format!("it is not the fields.h5 of a run ({error})")))?;
    let frames = frames(&file.times, moment).map_err(refuse)?;
    if let Some([low, high]) = view.crop {
        let mut origins = file.origins[frames.clone()].iter();
        if !origins.any(|origin| low.cmplt(origin + file.grid.size()).all() && high.cmpgt(*origin).all()) {
            let (low, high) = (file.origins[frames.start], file.origins[frames.start] + file.grid.size());
            let [left, right, bottom, top] = [low.x, high.x, low.y, high.y].map(|edge| figures(edge, 6));
            return Err(
                refuse(format!("the crop misses the grid, which is --crop {left},{right},{bottom},{top}")).into()
            );
        }
    }
    let [from, to] = [frames.start, frames.end - 1].map(|index| figures(file.times[index], 5));
    let (stem, format) = match moment {
        Moment::At(_) => (format!("{}-{to}", view.field.name()), "png"),
        Moment::Average(_) => (format!("{}-mean", view.field.name()), "png"),
        Moment::Animation(_) => (view.field.name().into(), "gif"),
    };
    let (folder, times, mut remark) = (path.parent().unwrap_or(source), &file.times[frames.clone()], String::new());
    let out = destination(job, folder, &stem, format)?;
    let range = if let Moment::Animation(_) = moment {
        let (painter, all) = (Painter::for_frames(&file, view, frames.clone())?, frames.clone().collect::<Vec<_>>());
        stream_atomically(&out, |gif| painter.gif(&file, &all, gif, |_, _| {}))?;
        painter.range()
    } else {
        let (frame, title) = match moment {
            Moment::At(_) => (file.frame(view.field, frames.start)?, format!("time {to}")),
            _ => {
                let cancelling = mean::frequency(folder).and_then(|frequency| {
                    mean::cancelling_weights(times, frequency).or_else(|| {
                        remark = format!(
                            "\nThese frames catch too few phases of the flow's cycle for a true mean. Run again with \
                             output.fields_every = {}.",
                            figures(0.09 / frequency, 2)
                        );
                        None
                    })
                });
                let weights = cancelling.unwrap_or_else(|| mean::even_weights(times));
                (file.blend(view.field, frames.clone(), &weights)?, format!("mean from time {from} to {to}"))
            }
        };
        let painter = Painter::new(file.grid, view, std::slice::from_ref(&frame));
        crate::write_atomically(&out, &painter.paint(&frame, &title).png()?)?;
        painter.range()
    };
    let what =
        if times.len() > 1 { format!("{} frames from time {from} to {to}", times.len()) } else { format!("time {to}") };
    let text = format!("{}: {}, {what}, coloured from {} to {}", out.display(), view.field.name(), range[0], range[1]);
    let summary = json!({ "file": out.to_string_lossy(), "field": view.field.name(), "times": times, "range": range });
    Ok(Outcome { summary, text: text + &remark, ..Outcome::default() })
}

fn frames(times: &[f64], moment: Moment) -> Result<Range<usize>, String> {
    let (Some(&first), Some(&last)) = (times.first(), times.last()) else {
        return Err("it holds no frames yet".into());
    };
    let stored = format!("it holds {} frames, from time {first} to {last}", times.len());
    let gap = (last - first) / (times.len() - 1).max(1) as f64;
    let span = match moment {
        Moment::At(time) => {
            let time = time.unwrap_or(last);
            let nearest = (0..times.len()).min_by(|a, b| (times[*a] - time).abs().total_cmp(&(times[*b] - time).abs()));
            let nearest = nearest.filter(|_| (first - gap / 2.0..=last + gap / 2.0).contains(&time));
            return nearest.map(|index| index..index + 1).ok_or(format!("{stored}; give a --time between those"));
        }
        Moment::Average([from, to]) => [from.unwrap_or(first.midpoint(to.unwrap_or(last))), to.unwrap_or(last)],
        Moment::Animation([from, to]) => [from.unwrap_or(first), to.unwrap_or(last)],
    };
    let slack = 0.01 * gap;
    let frames =
        times.partition_point(|time| *time < span[0] - slack)..times.partition_point(|time| *time <= span[1] + slack);
    if frames.len() < 2 { Err(format!("{stored}; give times that span two or more of them")) } else { Ok(frames) }
}

/// A file that the user names is replaced only with `--overwrite`; a name that is chosen here is a free one.
fn destination(job: &Job, folder: &Path, stem: &str, format: &str) -> Result<PathBuf, BadInput> {
    let taken = |path: &Path| path.exists() && job.existing != Existing::Overwrite;
    let folder = job.out.as_deref().unwrap_or(folder);
    let extension = folder.extension().map(|extension| extension.to_string_lossy().to_lowercase());
    let path = match extension.as_deref().filter(|_| job.out.is_some() && !folder.is_dir()) {
        Some(extension) if extension == format => folder.into(),
        Some("png" | "gif" | "svg" | "pdf" | "jpg" | "jpeg" | "tif" | "tiff" | "eps" | "mp4") => {
            let remedy = "one time or an average is a .png, and an animation is a .gif";
            return Err(BadInput(format!("--out {}: this picture is a .{format}; {remedy}", folder.display())));
        }
        _ => {
            let numbered = (2..).map(|number| format!("{stem}-{number}.{format}"));
            let mut paths = [format!("{stem}.{format}")].into_iter().chain(numbered).map(|name| folder.join(name));
            paths.find(|path| !taken(path)).expect("the numbers never end")
        }
    };
    if taken(&path) {
        return Err(BadInput(format!(
            "{} exists. Add --overwrite to replace it, or choose another --out",
            path.display()
        )));
    }
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.map_err(|error| BadInput(format!("cannot write {}: {error}; choose another --out", path.display())))?;
    Ok(path)
}
