//! Worlds of any case. `finwake.Simulation` checks the numbers of the worlds before they come here.

use std::sync::Mutex;

use finwake_input::{CASES, Document, choices};
use finwake_runner::{MOST_WORLDS, Plan, memory};
use finwake_solver::{Case, Control, Snapshot};
use finwake_tasks::flow::{Stride, quantities};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{Result, refuse};
use crate::job::{Job, count};
use crate::threads::Threads;
use crate::{document, picture, state};

const KIND: &str = "simulation";

#[pyclass]
pub struct Simulation {
    /// The mutex is never locked: Python's borrow is exclusive, and a class only has to be `Sync`.
    solver: Mutex<finwake_solver::Simulation>,
    threads: Threads,
    document: Document,
    case: Case,
    /// For each world, one value for each of `names`.
    readings: Vec<Vec<f64>>,
    #[pyo3(get)]
    names: Vec<String>,
    #[pyo3(get)]
    device: String,
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(source: &Bound<PyAny>, worlds: i64, job: &Job) -> Result<Self> {
        let worlds = count("worlds", worlds, MOST_WORLDS)?;
        let document = document::read(source, &job.options, &[CASES, &finwake_tasks::files()].concat())?;
        let plan = Plan::read(&document)?;
        memory::require(memory::BYTES_A_CELL * plan.cells() * worlds as f64).map_err(|shortage| {
            plan.error("domain.cell", format!("it {shortage}. Use larger cells or fewer worlds"))
        })?;
        let mut threads = job.threads()?;
        let (solver, device) = threads.run(source.py(), || {
            let device = job.options.device()?;
            Ok((finwake_solver::Simulation::new(&plan.case, worlds, &device).map_err(refuse)?, device.name()))
        })?;
        let (readings, names) = (vec![at_start(&solver, 0); worlds], quantities::names(&plan.case));
        Ok(Self { solver: solver.into(), threads, document, case: plan.case, readings, names, device })
    }

    /// The cells, the cell's size, the case's end, and the names of the bodies and of the probes.
    fn describe(&mut self) -> ([usize; 2], f64, f64, Vec<String>, Vec<String>) {
        let (scales, case) = (self.solver().scales().clone(), &self.case);
        let bodies = case.bodies.iter().map(|body| body.name.clone()).collect();
        (scales.cells, scales.cell, case.time.end, bodies, case.probes.iter().map(|probe| probe.name.clone()).collect())
    }

    fn time_steps(&mut self) -> Vec<f64> {
        let solver = self.solver();
        (0..solver.worlds()).map(|world| solver.scales_of(world).time_step).collect()
    }

    fn failures(&mut self) -> Vec<Option<String>> {
        let solver = self.solver();
        (0..solver.worlds()).map(|world| solver.failure(world).map(|failure| failure.to_string())).collect()
    }

    fn advance(&mut self, py: Python, steps: Vec<u64>) -> Result<()> {
        let (solver, readings) = (self.solver.get_mut().expect("it is never locked"), &mut self.readings);
        let mut stride = Stride::new(solver, steps);
        while let Some(piece) = stride.next_piece(solver.brief_steps()) {
            py.check_signals()?;
            self.threads.run(py, || Ok(solver.advance(&piece)?))?;
            stride.gather(solver, &piece);
            for (world, values) in readings.iter_mut().enumerate().filter(|(world, _)| piece[*world] > 0) {
                values.clear();
                quantities::measure(solver, world, stride.means(world), values);
            }
        }
        Ok(())
    }

    /// The quantities from `first` up to `end` among `names`: a row for each, with a column for each world.
    fn read<'py>(&self, py: Python<'py>, first: usize, end: usize) -> Result<Bound<'py, PyArray2<f64>>> {
        let values = (first..end).flat_map(|index| self.readings.iter().map(move |world| world[index]));
        Ok(PyArray1::from_iter(py, values).reshape([end - first, self.readings.len()])?)
    }

    /// `key` is one such as `gait.bend`, and each change is a world and its value.
    fn adjust(&mut self, body: &str, key: &str, changes: Vec<(usize, f64)>, blend_time: f64) -> Result<()> {
        let (body, control) = (self.body(body)?, key.to_lowercase().parse::<Control>().map_err(refuse)?);
        if !(0.0..f64::INFINITY).contains(&blend_time) {
            return Err(refuse(format!("blend_time is {blend_time}; give a time from 0 up")));
        }
        let adjust = |(world, value)| self.solver().adjust(world, body, control, value, blend_time).map_err(refuse);
        changes.into_iter().try_for_each(adjust)
    }

    fn reset(&mut self, py: Python, worlds: Vec<usize>, settings: Vec<String>) -> Result<()> {
        let mut case = self.case.clone();
        if !settings.is_empty() {
            let mut document = self.document.clone();
            settings.iter().try_for_each(|assignment| document.set(assignment))?;
            // Worlds that keep one time step stay in time with each other.
            if document.get("time.step").is_none() {
                document.insert("time.step", self.case.time.step.expect("a plan's case is complete"))?;
            }
            case = Plan::read(&document)?.case;
            self.check_names(&case)?;
        }
        let (solver, readings) = (self.solver.get_mut().expect("it is never locked"), &mut self.readings);
        self.threads.run(py, || {
            worlds.into_iter().try_for_each(|world| {
                solver.reset(world, &case).map_err(refuse)?;
                readings[world] = at_start(solver, world);
                Ok(())
            })
        })
    }

    fn fields<'py>(&mut self, py: Python<'py>, world: usize) -> Result<Bound<'py, PyDict>> {
        let fields = self.work(py, |solver| Ok(solver.fields(world)?))?;
        let (all, [nx, ny]) = (PyDict::new(py), fields.cells);
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let centre = |index| fields.origin[axis] + (index as f64 + 0.5) * fields.cell;
            all.set_item(name, PyArray1::from_iter(py, (0..fields.cells[axis]).map(centre)))?;
        }
        all.set_item("time", fields.time)?;
        all.set_item("velocity", fields.velocity.into_flattened().into_pyarray(py).reshape([ny, nx, 2])?)?;
        all.set_item("pressure", fields.pressure.into_pyarray(py).reshape([ny, nx])?)?;
        all.set_item("vorticity", fields.vorticity.into_pyarray(py).reshape([ny, nx])?)?;
        Ok(all)
    }

    fn outline(&mut self, body: &str, world: usize) -> Result<Vec<[f64; 2]>> {
        let body = self.body(body)?;
        Ok(self.solver().outline(world, body).into_iter().map(Into::into).collect())
    }

    fn render<'py>(&mut self, py: Python<'py>, world: usize) -> Result<Bound<'py, PyArray3<u8>>> {
        picture::pixels(py, &self.work(py, |solver| picture::of_flow(solver, world, &[]))?)
    }

    fn save(&mut self, py: Python) -> Result<Vec<u8>> {
        let readings = self.readings.clone();
        self.work(py, |solver| {
            let world = |world| Ok((toml::to_string(solver.case(world))?, solver.snapshot(world)?));
            state::save(KIND, &((0..readings.len()).map(world).collect::<Result<Vec<_>>>()?, readings))
        })
    }

    fn restore(&mut self, py: Python, state: &[u8]) -> Result<()> {
        let (worlds, readings): (Vec<(String, Snapshot)>, Vec<Vec<f64>>) = state::read(KIND, state)?;
        if worlds.len() != self.readings.len() {
            return Err(state::misfit(format!("it holds {} worlds, not {}", worlds.len(), self.readings.len())));
        }
        self.check_names(&toml::from_str(&worlds[0].0)?)?;
        self.work(py, |solver| {
            worlds.iter().enumerate().try_for_each(|(world, (case, snapshot))| {
                solver.resume(world, &toml::from_str(case)?, snapshot).map_err(state::misfit)
            })
        })?;
        self.readings = readings;
        Ok(())
    }
}

impl Simulation {
    fn solver(&mut self) -> &mut finwake_solver::Simulation {
        self.solver.get_mut().expect("it is never locked")
    }

    fn work<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce(&mut finwake_solver::Simulation) -> Result<T> + Send,
    ) -> Result<T> {
        let solver = self.solver.get_mut().expect("it is never locked");
        self.threads.run(py, || work(solver))
    }

    fn body(&self, name: &str) -> Result<usize> {
        let names = || self.case.bodies.iter().map(|body| body.name.as_str());
        let found = names().position(|known| known == name);
        found.ok_or_else(|| refuse(format!("no body is named `{name}`. {}", choices(name, names()))))
    }

    fn check_names(&self, case: &Case) -> Result<()> {
        let same = quantities::names(case) == self.names;
        same.then_some(()).ok_or_else(|| refuse("that has other bodies or probes; start another simulation for it"))
    }
}

fn at_start(solver: &finwake_solver::Simulation, world: usize) -> Vec<f64> {
    let mut values = Vec::new();
    quantities::measure(solver, world, &[], &mut values);
    values
}
