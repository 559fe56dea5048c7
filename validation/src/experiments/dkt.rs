//! The fish paper's check of its solver: two discs draft, kiss and tumble.

use anyhow::{Result, bail};
use finwake_input::{BadInput, CASES, read_case};
use finwake_record::{FieldsFile, Painter, Plot, Size, View, figures, read_rows};
use finwake_runner::Ending;
use glam::{DVec2, dvec2};

use super::{Findings, Stopped, Study};

/// The paper reads its times from pictures, and the discs' first contact amplifies any difference between solvers.
const WITHIN: f64 = 0.3;
/// The times of the pictures: the paper's three, and one after them.
const PICTURES: [f64; 4] = [0.8, 1.5, 2.5, 3.5];

/// When the discs begin to close in, first touch, and lie side by side. Each row is the time, x and y.
fn phases(upper: &[[f64; 3]], lower: &[[f64; 3]], diameter: f64) -> [Option<f64>; 3] {
    let lines: Vec<(f64, DVec2)> =
        upper.iter().zip(lower).map(|(a, b)| (a[0], dvec2(a[1] - b[1], a[2] - b[2]))).collect();
    let gap = |line: DVec2| line.length() - diameter;
    let first = |test: &dyn Fn(DVec2) -> bool| lines.iter().find(|(_, line)| test(*line)).map(|&(time, _)| time);
    [
        first(&|line| gap(line) < 0.9 * gap(lines[0].1)),
        first(&|line| gap(line) < 0.1 * diameter),
        first(&|line| line.y < line.x.abs()),
    ]
}

pub fn run(study: &mut Study) -> Result<Findings> {
    let document = study.job.document("dkt", CASES)?;
    let case = read_case(&document)?;
    let scales = case.check().map_err(|error| document.error(&error.key, error.message))?;
    let names: Vec<String> = case.bodies.iter().map(|body| body.name.clone()).collect();
    if names.len() != 2 {
        return Err(BadInput::new("this experiment has two discs; for other bodies, use `finwake run`").into());
    }
    study.open()?;
    let (job, folder) = (study.inner_job("run")?, study.folder().path().join("run"));
    match finwake_runner::run_case(&job, "dkt", &case)?.ending {
        Ending::Done => {}
        Ending::Stopped => return Err(Stopped.into()),
        Ending::Failed(cause) => bail!(cause),
    }
    let discs = read_rows::<3>(&folder.join("bodies.csv"), &names, 1)?;

    let mut findings = Findings::new(format!(
        "Two discs settle on a grid of {} by {} cells, in {} steps. Times are in seconds, and lengths in centimetres.",
        scales.cells[0], scales.cells[1], scales.steps
    ));
    let claims = [
        ("drafting", "Drafting: the gap has closed by a tenth", 0.8),
        ("kissing", "Kissing: the gap is under a tenth of a diameter", 1.5),
        ("tumbling", "Tumbling: the pair has tilted by 45°", 2.5),
    ];
    for ((name, about, paper), time) in claims.into_iter().zip(phases(&discs[0], &discs[1], scales.bodies[0].length)) {
        let measured = time.map_or("never".into(), |time| figures(time, 3));
        let near = time.is_some_and(|time| (time - paper).abs() <= WITHIN);
        findings.claim(about, &format!("about {paper}"), measured, &format!("within {WITHIN}"), near);
        findings.record(name, time);
    }

    let plot = |plot: Plot, [across, up]: [usize; 2]| {
        let curves = names.iter().zip(&discs);
        curves.fold(plot, |plot, (name, rows)| plot.line(name, rows.iter().map(|row| (row[across], row[up]))))
    };
    let plots = [
        ("x", plot(Plot::new("Across the box", "time", "x"), [0, 1])),
        ("y", plot(Plot::new("Height", "time", "y"), [0, 2])),
        ("paths", plot(Plot::new("Paths", "x", "y").equal_aspect(), [1, 2])),
    ];
    let file = FieldsFile::open(&folder.join("fields.h5"))?;
    let view = View { size: Size::Field { side: 480.0, font: 13.0 }, ..View::default() };
    let (painter, mut pictures) = (Painter::for_frames(&file, &view, 0..file.times.len())?, Vec::new());
    for index in PICTURES.into_iter().filter_map(|time| file.times.iter().position(|&stored| stored >= time - 1e-9)) {
        let title = format!("time {}", figures(file.times[index], 3));
        pictures.push((painter.paint(&file.frame(view.field, index)?, &title).png()?, title));
    }
    findings.draw(move |report| {
        plots.iter().for_each(|(name, plot)| _ = report.plot(name, plot));
        report.heading("Vorticity");
        pictures.iter().for_each(|(png, title)| _ = report.image(title, "png", png));
        report.link("The whole run, with its animation", "run/report.html");
    });
    Ok(findings)
}
