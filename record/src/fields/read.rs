//! Reads stored frames back, one at a time.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use finwake_solver::Fields;
use glam::DVec2;

use super::{FORMAT_VERSION, options};
use crate::{Field, Frame, Grid, Outline};

pub struct FieldsFile {
    file: hdf5::File,
    pub times: Vec<f64>,
    /// The grid's bottom left corner at each time.
    pub origins: Vec<DVec2>,
    pub grid: Grid,
}

impl FieldsFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = options().open(path)?;
        let version: u32 = file.attr("format_version")?.read_scalar()?;
        ensure!(version <= FORMAT_VERSION, "it has format {version}, which needs a newer release");
        let periodic = file.attr("periodic")?.read_raw::<u8>()?;
        let origins = file.dataset("origin")?.read_raw::<f64>()?;
        Ok(Self {
            times: file.dataset("time")?.read_raw()?,
            origins: origins.chunks_exact(2).map(DVec2::from_slice).collect(),
            grid: Grid {
                cells: [file.dataset("x")?.size(), file.dataset("y")?.size()],
                cell: file.attr("cell")?.read_scalar()?,
                periodic: [0, 1].map(|axis| periodic.get(axis) == Some(&1)),
            },
            file,
        })
    }

    pub fn outlines(&self, index: usize) -> Result<Vec<Outline>> {
        let spans = self.file.dataset("outline_spans")?;
        if spans.size() == 0 {
            return Ok(Vec::new());
        }
        let spans = spans.read_slice_2d::<usize, _>((index, .., ..))?;
        let (first, end) = (spans[[0, 0]], spans[[spans.nrows() - 1, 1]]);
        if first == end {
            return Ok(vec![Outline::new(); spans.nrows()]);
        }
        let points = self.file.dataset("outline_points")?.read_slice_2d::<f64, _>((first..end, ..))?;
        let point = |row: usize| DVec2::new(points[[row - first, 0]], points[[row - first, 1]]);
        Ok(spans.outer_iter().map(|span| (span[0]..span[1]).map(point).collect()).collect())
    }

    /// One frame's fields, of which those that are not `wanted` are left empty.
    pub(super) fn fields(&self, index: usize, wanted: impl Fn(&str) -> bool) -> Result<Fields> {
        let read = |name: &str| -> Result<Vec<f32>> {
            if !wanted(name) {
                return Ok(Vec::new());
            }
            let dataset = self.file.dataset(name)?;
            let slab = [index.into()].into_iter().chain((1..dataset.ndim()).map(|_| (..).into()));
            let slab = hdf5::Hyperslab::from(slab.collect::<Vec<hdf5::SliceOrIndex>>());
            Ok(dataset.read_slice::<f32, _, ndarray::IxDyn>(slab)?.into_raw_vec_and_offset().0)
        };
        Ok(Fields {
            time: self.times[index],
            cells: self.grid.cells,
            cell: self.grid.cell,
            origin: self.origins[index],
            velocity: read("velocity")?.as_chunks().0.to_vec(),
            pressure: read("pressure")?,
            vorticity: read("vorticity")?,
        })
    }

    pub fn frame(&self, field: Field, index: usize) -> Result<Frame> {
        let dataset = if let Field::Vorticity | Field::Pressure = field { field.name() } else { "velocity" };
        Ok(Frame::new(self.fields(index, |name| name == dataset)?, field, self.outlines(index)?))
    }

    /// A weighted sum of frames, cell by cell, with the last one's bodies and origin.
    pub fn blend(&self, field: Field, indices: Range<usize>, weights: &[f64]) -> Result<Frame> {
        let mut sums = vec![0.0; self.grid.cells[0] * self.grid.cells[1]];
        for (index, weight) in indices.clone().zip(weights) {
            for (sum, value) in sums.iter_mut().zip(self.frame(field, index)?.values) {
                *sum += weight * f64::from(value);
            }
        }
        let values = sums.into_iter().map(|sum| sum as f32).collect();
        Ok(Frame { origin: self.origins[indices.end - 1], values, outlines: self.outlines(indices.end - 1)? })
    }
}
