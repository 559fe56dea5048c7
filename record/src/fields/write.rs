//! Appends frames as they come, so that memory does not grow and a killed run leaves a file that opens.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use finwake_solver::Fields;
use hdf5::types::VarLenUnicode;
use hdf5::{Dataset, Extent, File, H5Type};
use rayon::prelude::*;

use super::{FORMAT_VERSION, FieldsFile, chunk, options};
use crate::{Grid, Outline};

/// Small enough to stay in a core's cache while it is compressed.
const CELLS_A_CHUNK: usize = 1 << 15;
const FIELDS: [&str; 3] = ["vorticity", "pressure", "velocity"];

/// What stays the same through a run.
#[derive(Clone, Debug)]
pub struct Header {
    /// As TOML.
    pub case: String,
    pub grid: Grid,
    pub bodies: Vec<String>,
}

pub struct FieldsWriter {
    file: File,
    fields: [Dataset; 3],
    time: Dataset,
    origin: Dataset,
    points: Dataset,
    spans: Dataset,
}

fn text(text: &str) -> VarLenUnicode {
    text.replace('\0', " ").parse().expect("it has no NUL")
}

/// A dataset that grows along its first dimension.
fn growing<T: H5Type>(file: &File, name: &str, shape: &[usize], chunk: &[usize], compressed: bool) -> Result<()> {
    let extents = [Extent::resizable(0)].into_iter().chain(shape.iter().map(|length| Extent::resizable(*length)));
    let builder = file.new_dataset::<T>().shape(extents.collect::<Vec<_>>()).chunk(chunk.to_vec());
    let builder = if compressed { builder.shuffle().deflate(1) } else { builder };
    builder.obj_track_times(false).create(name)?;
    Ok(())
}

fn set_length(dataset: &Dataset, length: usize) -> Result<()> {
    let mut shape = dataset.shape();
    shape[0] = length;
    Ok(dataset.resize(shape)?)
}

/// Adds whole rows to the end of a dataset.
fn extend<T: H5Type>(dataset: &Dataset, rows: usize, values: &[T]) -> Result<()> {
    let mut shape = dataset.shape();
    let start = std::mem::replace(&mut shape[0], rows);
    set_length(dataset, start + rows)?;
    if !values.is_empty() {
        let spans = std::iter::once(start..start + rows).chain(shape[1..].iter().map(|length| 0..*length));
        let slab = hdf5::Hyperslab::from(spans.map(hdf5::SliceOrIndex::from).collect::<Vec<_>>());
        dataset.write_slice(ndarray::ArrayViewD::from_shape(shape, values)?, slab)?;
    }
    Ok(())
}

impl FieldsWriter {
    /// Starts a file that holds the first `kept` frames of the one that it replaces. They are written again, so that
    /// nothing remains of later frames or of one that a kill cut short.
    pub fn create(path: &Path, header: &Header, kept: usize) -> Result<Self> {
        let partial = path.with_added_extension("partial");
        let file = options().create(&partial)?;
        Self::lay_out(&file, header)?;
        let [vorticity, pressure, velocity] = FIELDS.map(|name| file.dataset(name));
        let mut writer = Self {
            fields: [vorticity?, pressure?, velocity?],
            time: file.dataset("time")?,
            origin: file.dataset("origin")?,
            points: file.dataset("outline_points")?,
            spans: file.dataset("outline_spans")?,
            file,
        };
        writer.file.flush()?;
        if kept > 0 {
            let old = FieldsFile::open(path)?;
            anyhow::ensure!(old.times.len() >= kept, "it holds {} frames of {kept}", old.times.len());
            (0..kept).try_for_each(|index| writer.append(&old.fields(index, |_| true)?, &old.outlines(index)?))?;
        }
        fs::rename(partial, path)?;
        Ok(writer)
    }

    fn lay_out(file: &File, header: &Header) -> Result<()> {
        let [nx, ny] = header.grid.cells;
        file.new_attr::<u32>().create("format_version")?.write_scalar(&FORMAT_VERSION)?;
        file.new_attr::<VarLenUnicode>().create("case")?.write_scalar(&text(&header.case))?;
        file.new_attr::<f64>().create("cell")?.write_scalar(&header.grid.cell)?;
        file.new_attr::<i32>().create("precision_bits")?.write_scalar(&chunk::PRECISION_BITS)?;
        file.new_attr_builder().with_data(&header.grid.periodic.map(u8::from)).create("periodic")?;
        for (name, count) in [("x", nx), ("y", ny)] {
            let centres: Vec<f64> = (0..count).map(|index| (index as f64 + 0.5) * header.grid.cell).collect();
            file.new_dataset_builder().obj_track_times(false).with_data(&centres).create(name)?;
        }
        let rows = ny.div_ceil((nx * ny).div_ceil(CELLS_A_CHUNK));
        for (name, dimensions) in FIELDS.into_iter().zip([2, 2, 3]) {
            growing::<f32>(file, name, &[ny, nx, 2][..dimensions], &[1, rows, nx, 2][..=dimensions], true)?;
        }
        growing::<f64>(file, "time", &[], &[1024], false)?;
        growing::<f64>(file, "origin", &[2], &[128, 2], false)?;
        let bodies = header.bodies.len();
        growing::<f32>(file, "outline_points", &[2], &[1024, 2], false)?;
        growing::<u64>(
            file,
            "outline_spans",
            &[bodies, 2],
            &[256_usize.div_ceil(bodies.max(1)), bodies.max(1), 2],
            false,
        )?;
        let names: Vec<VarLenUnicode> = header.bodies.iter().map(|name| text(name)).collect();
        file.new_dataset_builder().obj_track_times(false).with_data(&names).create("body_names")?;
        Ok(())
    }

    /// Compresses on the threads of rayon's current pool.
    pub fn append(&mut self, fields: &Fields, outlines: &[Outline]) -> Result<()> {
        let frame = self.time.size();
        let rows = self.fields[0].chunk().context("a field has no chunks")?[1];
        let compress = |values: &[f32]| {
            let (quantum, length) = (chunk::quantum(values)?, values.len() / fields.cells[1] * rows);
            Some(values.par_chunks(length).map(|values| chunk::compress(values, quantum, length)).collect::<Vec<_>>())
        };
        let compressed = [&fields.vorticity, &fields.pressure, fields.velocity.as_flattened()].map(compress);
        let compressed: Option<Vec<_>> = compressed.into_iter().collect();
        let compressed = compressed.with_context(|| format!("the flow is not finite at time {}", fields.time))?;
        for (dataset, chunks) in self.fields.iter().zip(compressed) {
            set_length(dataset, frame + 1)?;
            for (index, bytes) in chunks.iter().enumerate() {
                chunk::write(dataset, [frame as u64, (index * rows) as u64, 0, 0], bytes)?;
            }
        }
        let mut end = self.points.shape()[0] as u64;
        let mut spans = Vec::new();
        for outline in outlines {
            spans.extend([end, end + outline.len() as u64]);
            end += outline.len() as u64;
        }
        let points: Vec<f32> = outlines.iter().flatten().flat_map(|point| point.as_vec2().to_array()).collect();
        extend(&self.points, points.len() / 2, &points)?;
        extend(&self.spans, 1, &spans)?;
        extend(&self.origin, 1, &fields.origin.to_array())?;
        // A frame counts once it has its time, which is written only when the rest of it is in the file.
        self.file.flush()?;
        extend(&self.time, 1, &[fields.time])?;
        Ok(self.file.flush()?)
    }
}
