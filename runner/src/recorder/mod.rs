//! Writes all the files of a run for one world of a simulation, whoever steps it.

mod beside;
pub mod cadence;
pub mod measures;
pub mod page;
mod series;
mod summary;
pub mod warnings;

use anyhow::{Context, Result};
use beside::Beside;
use cadence::{Cadence, tidy};
use finwake_record::{FieldsWriter, Grid, Header, Report, RowWriter, outlines};
use finwake_solver::case::Body;
use finwake_solver::{Case, Simulation};
use finwake_tasks::flow::Mark;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Folder;

/// The files of rows, with their columns.
const TABLES: [(&str, &str); 3] = [
    ("bodies.csv", "time,body,x,y,angle_deg,vx,vy,omega,fx,fy,torque,power"),
    ("probes.csv", "time,probe,x,y,vx,vy,pressure"),
    ("tails.csv", "time,body,x,y"),
];

/// How far a recording has got. Files that are cut back to it carry on as if there had been no break.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bookmark {
    rows: usize,
    frames: usize,
    /// The steps of the latest row and the latest frame.
    latest: [Option<u64>; 2],
    /// Of the files of rows, in bytes.
    lengths: [u64; 3],
    /// For each body, the first and the latest time by which it had touched a side or another body.
    contacts: Vec<Option<[f64; 2]>>,
}

/// Call [`Self::watch`] at the start and whenever it asks, and then [`Self::finish`]. Marks are points that the
/// fluid does not feel, such as food. They are recorded as bodies, and every call must give the same ones.
pub struct Recorder<'a> {
    folder: &'a Folder,
    world: usize,
    /// With every default filled in.
    case: Case,
    /// Those that have rows in each of the [`TABLES`].
    names: [Vec<String>; 3],
    /// Of rows and of frames.
    cadences: [Cadence; 2],
    tables: [Option<RowWriter>; 3],
    fields: Beside,
    at: Bookmark,
    steered: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(folder: &'a Folder, simulation: &Simulation, world: usize, marks: &[Mark]) -> Result<Self> {
        Self::open(folder, simulation, world, marks, Bookmark::default())
    }

    pub(crate) fn open(
        folder: &'a Folder,
        simulation: &Simulation,
        world: usize,
        marks: &[Mark],
        mut at: Bookmark,
    ) -> Result<Self> {
        let (case, scales) = cadence::completed(simulation.case(world))?;
        let text = toml::to_string(&case)?;
        let bodies = |chosen: fn(&Body) -> bool| {
            case.bodies.iter().filter(move |body| chosen(body)).map(|body| body.name.clone())
        };
        let names: [Vec<String>; 3] = [
            bodies(|_| true).chain(marks.iter().map(|mark| mark.name.into())).collect(),
            case.probes.iter().map(|probe| probe.name.clone()).collect(),
            bodies(measures::is_driven).collect(),
        ];
        let open = |table: usize| {
            let (name, columns) = TABLES[table];
            let open = || RowWriter::open(&folder.file(name)?, columns, at.lengths[table]);
            (table == 0 || !names[table].is_empty())
                .then(open)
                .transpose()
                .with_context(|| format!("cannot write {name}"))
        };
        let tables = [open(0)?, open(1)?, open(2)?];
        at.contacts.resize(case.bodies.len(), None);
        let header = Header { case: text, grid: Grid::of(simulation, world), bodies: names[0].clone() };
        let fields = FieldsWriter::create(&folder.file("fields.h5")?, &header, at.frames);
        let fields = Beside::new(fields.context("cannot write fields.h5")?);
        folder.write("case.toml", header.case)?;
        let cadences = [case.output.rows_every, case.output.fields_every].map(|every| Cadence::new(every, &scales));
        Ok(Self { folder, world, case, names, cadences, tables, fields, at, steered: false })
    }

    /// Says that gaits and motions are changed as the world runs, so that the case's periods describe nothing.
    pub fn steered(self) -> Self {
        Self { steered: true, ..self }
    }

    pub(crate) fn folder(&self) -> &Folder {
        self.folder
    }

    /// Records whatever is due, and returns the steps until something next is.
    pub fn watch(&mut self, simulation: &mut Simulation, marks: &[Mark]) -> Result<u64> {
        let (step, cadences, latest) = (simulation.steps(self.world), self.cadences, self.at.latest);
        let due = [0, 1].map(|kind| latest[kind].is_none_or(|latest| cadences[kind].after(latest) <= step));
        self.record(simulation, marks, due)?;
        Ok(cadences[0].after(step).min(cadences[1].after(step)) - step)
    }

    /// A flow that has blown up is not recorded.
    fn record(&mut self, simulation: &mut Simulation, marks: &[Mark], [row, frame]: [bool; 2]) -> Result<()> {
        let (world, step) = (self.world, simulation.steps(self.world));
        if simulation.failure(world).is_some() {
            return Ok(());
        }
        let time = tidy(simulation.time(world));
        for (index, contact) in self.at.contacts.iter_mut().enumerate() {
            let body = simulation.body(world, index);
            if body.touched && body.exit.is_none() {
                contact.get_or_insert([time; 2])[1] = time;
            }
        }
        if row {
            self.write_rows(simulation, marks, time).context("cannot write the tables")?;
            (self.at.rows, self.at.latest[0]) = (self.at.rows + 1, Some(step));
        }
        if frame {
            self.flush()?;
            let mut fields = simulation.fields(world)?;
            fields.time = time;
            let outlines = outlines(simulation, world).into_iter().chain(marks.iter().map(Mark::outline));
            self.fields.append(fields, outlines.collect())?;
            (self.at.frames, self.at.latest[1]) = (self.at.frames + 1, Some(step));
        }
        Ok(())
    }

    fn write_rows(&mut self, simulation: &Simulation, marks: &[Mark], time: f64) -> Result<()> {
        let mut write = |table: usize, name: &str, place: &[f64], values: &[f64]| {
            self.tables[table].as_mut().expect("a table with names is open").write(time, name, place, values)
        };
        for (index, given) in self.case.bodies.iter().enumerate() {
            let body = simulation.body(self.world, index);
            if body.exit.is_some() {
                continue;
            }
            let (place, velocity, load) = (body.position.extend(body.angle.to_degrees()), body.velocity, body.load);
            let values = [velocity.x, velocity.y, body.omega, load.force.x, load.force.y, load.torque, load.power];
            write(0, &given.name, &place.to_array(), &values)?;
            if measures::is_driven(given) {
                // Every outline starts at its trailing edge.
                write(2, &given.name, &simulation.outline(self.world, index)[0].to_array(), &[])?;
            }
        }
        for Mark { name, position, velocity, .. } in marks {
            write(0, name, &[position.x, position.y, 0.0], &[velocity.x, velocity.y, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        }
        self.case.probes.iter().enumerate().try_for_each(|(index, given)| {
            let probe = simulation.probe(self.world, index);
            write(1, &given.name, &probe.position.to_array(), &[probe.velocity.x, probe.velocity.y, probe.pressure])
        })
    }

    /// Puts all that has been recorded into the files.
    pub(crate) fn flush(&mut self) -> Result<&Bookmark> {
        self.fields.wait()?;
        for ((table, length), (name, _)) in self.tables.iter_mut().zip(&mut self.at.lengths).zip(TABLES) {
            *length = table.as_mut().map_or(Ok(0), RowWriter::flush).with_context(|| format!("cannot write {name}"))?;
        }
        Ok(&self.at)
    }

    /// Records the world as it now is, writes the remaining files, adds the results to a report, and returns their
    /// summary. The caller writes `summary.json` and the report.
    pub fn finish(
        mut self,
        simulation: &mut Simulation,
        marks: &[Mark],
        report: &mut Report,
    ) -> Result<Map<String, Value>> {
        let step = simulation.steps(self.world);
        self.record(simulation, marks, self.at.latest.map(|latest| latest != Some(step)))?;
        self.close(simulation, report)
    }

    /// The same, with no last record out of turn.
    pub(crate) fn close(mut self, simulation: &Simulation, report: &mut Report) -> Result<Map<String, Value>> {
        self.flush()?;
        let Self { folder, world, case, names, fields, at, steered, .. } = self;
        drop(fields);
        let series = series::Series::read(folder.path(), names, at.rows)?;
        let summary = summary::summarise(simulation, world, &series, &at.contacts, steered);
        page::write(folder, &case, &series, &summary, report)?;
        Ok(summary)
    }
}
