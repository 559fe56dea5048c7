//! The memory and the disk that runs need, and whether the machine has them.

use std::path::Path;

use finwake_input::BadInput;
use finwake_record::{bytes, figures};

use super::plan::Plan;
use crate::recorder::cadence::Cadence;
use crate::{Existing, Job, memory};

/// The lattice, and its copy while a checkpoint is written.
const BYTES_A_CELL: f64 = memory::BYTES_A_CELL + CHECKPOINT_BYTES_A_CELL;
const CHECKPOINT_BYTES_A_CELL: f64 = 44.0;
const BYTES_A_BODY: f64 = 20e3;
/// The program, the tables and the report.
const BASE_MEMORY: f64 = 40e6;
/// In a frame of a developed wake; still water takes far less.
const STORED_BYTES_A_CELL: f64 = 5.0;
const BYTES_A_ROW: f64 = 120.0;
/// The animation, the plots and the report.
const BASE_DISK: f64 = 5e6;

impl Plan {
    pub fn memory(&self) -> f64 {
        BASE_MEMORY + BYTES_A_CELL * self.cells() + BYTES_A_BODY * self.case.bodies.len() as f64
    }

    pub fn frames(&self) -> f64 {
        Cadence::new(self.case.output.fields_every, &self.scales).count(&self.scales)
    }

    fn disk_parts(&self) -> [f64; 2] {
        let rows = Cadence::new(self.case.output.rows_every, &self.scales).count(&self.scales);
        let names = self.case.bodies.len() + self.case.probes.len();
        [STORED_BYTES_A_CELL * self.cells() * self.frames(), BYTES_A_ROW * rows * names as f64]
    }

    pub fn disk(&self) -> f64 {
        BASE_DISK + CHECKPOINT_BYTES_A_CELL * self.cells() + self.disk_parts().iter().sum::<f64>()
    }
}

/// Refuses runs of which any is too large for memory, or which together are too large for the folder's disk.
pub fn check(plans: &[Plan], folder: &Path, job: &Job) -> Result<(), BadInput> {
    if let Some(plan) = plans.iter().max_by(|a, b| a.memory().total_cmp(&b.memory())) {
        memory::require(plan.memory()).map_err(|shortage| {
            let ([nx, ny], cell) = (plan.scales.cells, figures(1.1 * plan.scales.cell * shortage.ratio().sqrt(), 2));
            let remedy = format!("Use a cell of {cell} or more, or a smaller domain");
            plan.error("domain.cell", format!("a grid of {nx} x {ny} cells {shortage}. {remedy}"))
        })?;
    }
    // What a resumed run has written so far already takes its share. A folder that cannot be reached is refused later.
    let resumed = job.existing == Existing::Resume && folder.exists();
    let free = folder.ancestors().chain([Path::new(".")]).find_map(|path| fs4::available_space(path).ok());
    let (needed, free) = (plans.iter().map(Plan::disk).sum::<f64>(), free.unwrap_or(u64::MAX) as f64);
    let Some(plan) = plans.iter().max_by(|a, b| a.disk().total_cmp(&b.disk())).filter(|_| needed > free && !resumed)
    else {
        return Ok(());
    };
    if free < BASE_DISK {
        return Err(BadInput(format!(
            "the disk has no room for {}; choose another folder with --out",
            folder.display()
        )));
    }
    let ([frames, rows], output) = (plan.disk_parts(), &plan.case.output);
    let (key, every) = if frames > rows {
        ("output.fields_every", output.fields_every)
    } else {
        ("output.rows_every", output.rows_every)
    };
    let longer = 2.0 * every.unwrap_or_default().max(plan.scales.time_step) * needed / free;
    let message = format!(
        "the results need about {} of disk, and {} is free at {}. Set it to {} or more, use larger cells, or choose \
         another --out",
        bytes(needed),
        bytes(free),
        folder.display(),
        figures(longer.min(plan.case.time.end), 2)
    );
    Err(plan.error(key, message))
}
