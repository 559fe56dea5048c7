//! `finwake surrogate`.

use std::time::Instant;

use anyhow::Result;
use finwake_input::{BadInput, CASES, read_case};
use finwake_record::{Plot, Report, duration, figures};
use finwake_tasks::path::measure::{Measurement, pairs};
use finwake_tasks::path::surrogate::{FILE, Surrogate};
use finwake_tasks::path::tank::{BENDS, Tank};
use glam::DVec3;
use serde_json::json;
use toml::Table;

use crate::{Ending, Folder, Job, Outcome, checkpoint};

const KIND: &str = "surrogate";
const FORMAT_VERSION: u32 = 1;
/// The parts of a movement as they are shown, and the factors that bring them to those units.
const PARTS: [&str; 3] = ["Forward, body lengths", "Leftward, body lengths", "Turn to the left, degrees"];
const SHOWN: DVec3 = DVec3::new(1.0, 1.0, 1_f64.to_degrees());

#[derive(Clone, Debug)]
pub struct Request {
    pub body: Option<String>,
    pub bend: f64,
    pub beats: usize,
}

/// Measures the surrogate of the fish in the case `name`.
pub fn measure(job: &Job, name: &str, request: &Request) -> Result<Outcome> {
    let started = Instant::now();
    let document = finwake_tasks::case_alone(&job.document(name, &[CASES, &finwake_tasks::files()].concat())?)?;
    if !(0.01..=3.0).contains(&request.bend) {
        return Err(BadInput(format!("--bend {} is out of range; give 0.01 to 3", request.bend)).into());
    }
    let tank = Tank::new(&read_case(&document)?, request.body.as_deref(), request.bend);
    let tank = tank.map_err(|(key, message)| document.error(&key, message))?;
    let (device, seed) = (job.device()?, job.seed.unwrap_or(0));
    let mut settings = Table::try_from(&tank)?;
    settings.extend([("--seed".into(), seed.to_string().into()), ("--beats".into(), request.beats.to_string().into())]);
    let mut measurement = Measurement::new(tank, request.beats, seed, &device)?;
    let folder = job.folder("surrogate", &format!("{}-surrogate", document.stem()))?;
    resume(&folder, &settings, &mut measurement)?;

    let [_, total] = measurement.progress();
    let mut bar = job.progress(name, total as u64);
    bar.say(&format!("Swimming {BENDS} fish for {} beats each on {}", total / 2, device.name()));
    for done in measurement.progress()[0]..total {
        if job.stop.requested() {
            checkpoint::write(&folder, KIND, FORMAT_VERSION, &(settings.to_string(), measurement.save()?))?;
            let summary = json!({ "device": device.name(), "finished": false, "half_beats": done });
            return Ok(Outcome {
                summary,
                text: format!("Swam {done} of {total} half beats."),
                ending: Ending::Stopped,
            });
        }
        measurement.step()?;
        bar.set(done as u64 + 1, || format!("{} of {total} half beats", done + 1));
    }
    drop(bar);

    let (surrogate, table_alone) = measurement.fit()?;
    folder.write(FILE, surrogate.text())?;
    write_tables(&folder, &surrogate, &measurement)?;
    let (seconds, speed) = (started.elapsed().as_secs_f64(), surrogate.cruising_speed());
    let [first, second] = surrogate.halves.each_ref().map(|half| half.table[BENDS - 1]);
    let radius = (first.truncate().length() + second.truncate().length()) / (first.z + second.z);
    let errors = [surrogate.scatter * SHOWN, table_alone * SHOWN];
    let named = |error: DVec3| json!({ "forward": error.x, "leftward": error.y, "turn_deg": error.z });
    let summary = json!({
        "device": device.name(),
        "finished": true,
        "actions": BENDS,
        "cruising_speed": speed,
        "turning_radius": radius,
        "error": named(errors[0]),
        "error_of_table_alone": named(errors[1]),
        "seconds": seconds,
    });
    let verdict = format!(
        "The fish cruises at {} body lengths a beat, and its hardest bend turns it on a radius of {}. The surrogate \
         predicts half a beat to within {} body lengths and {} degrees (root mean square). Measured in {}.",
        figures(speed, 3),
        figures(radius, 3),
        figures(errors[0].truncate().length(), 2),
        figures(errors[0].z, 2),
        duration(seconds)
    );
    folder.write_json("summary.json", &summary)?;
    folder.write_report(&report(name, &verdict, &surrogate, errors))?;
    let path = folder.path().display();
    let text =
        format!("{verdict}\nReport: {path}/report.html\nTrain on it: finwake train path --set task.surrogate={path}");
    Ok(Outcome { summary, text, ending: Ending::Done })
}

fn resume(folder: &Folder, settings: &Table, measurement: &mut Measurement) -> Result<(), BadInput> {
    let saved = if folder.resumes() { checkpoint::read(folder.path(), KIND, FORMAT_VERSION)? } else { None };
    let Some((text, state)): Option<(String, Vec<u8>)> = saved else { return Ok(()) };
    let mut restore = || {
        checkpoint::same_settings(&text.parse()?, settings, |_| false)?;
        measurement.restore(&state)
    };
    restore().map_err(|cause| checkpoint::refuse(&folder.path().join(checkpoint::FILE), &cause))
}

fn write_tables(folder: &Folder, surrogate: &Surrogate, measurement: &Measurement) -> Result<()> {
    let shown = |movement: DVec3| (movement * SHOWN).as_vec3().to_array();
    let table = surrogate.halves.iter().enumerate().flat_map(|(half, measured)| {
        (0..BENDS).map(move |action| (half, action, surrogate.tank.bend(action) as f32, shown(measured.table[action])))
    });
    folder.write_csv("table.csv", ["half", "action", "bend", "forward", "leftward", "turn_deg"], table)?;
    let swims = measurement.swims().iter().enumerate().flat_map(|(fish, swim)| {
        pairs(swim)
            .map(move |(half, _, now)| (fish, half, now.action.bend, u8::from(now.action.brake), shown(now.movement)))
    });
    folder.write_csv("swims.csv", ["fish", "half", "action", "brake", "forward", "leftward", "turn_deg"], swims)
}

fn report(name: &str, verdict: &str, surrogate: &Surrogate, errors: [DVec3; 2]) -> Report {
    let mut report = Report::new(format!("The surrogate of the fish in {name}"));
    report.text(verdict).heading("Half a beat of steady swimming, for each bend");
    for (part, file) in ["forward", "leftward", "turn"].into_iter().enumerate() {
        let halves = ["first half", "second half"].into_iter().zip(&surrogate.halves);
        let plot = halves.fold(Plot::new(PARTS[part], "bend", ""), |plot, (label, half)| {
            plot.dots(label, (0..BENDS).map(|action| (surrogate.tank.bend(action), (half.table[action] * SHOWN)[part])))
        });
        report.plot(file, &plot);
    }
    report.heading("Errors").text("Root mean square, over random actions by five fish that the fit did not see.");
    let rows = (0..3).map(|part| [PARTS[part].into(), figures(errors[0][part], 2), figures(errors[1][part], 2)]);
    report.table(["", "the surrogate", "its table alone"], rows);
    report
}
