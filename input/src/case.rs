//! Cases: the built-in ones, and the files that a case names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use finwake_solver::Case;
use finwake_solver::case::Motion;
use finwake_solver::shape::{Outline, Shape};

use crate::motion::{AXES, read_displacements, read_midlines};
use crate::repeat::{copies, take_repeats};
use crate::{BadInput, Builtin, Document, Table, read_outline};

macro_rules! builtins {
    ($($name:literal),*) => {
        &[$(Builtin { name: $name, text: include_str!(concat!("../../cases/", $name, ".toml")) }),*]
    };
}

/// The gallery.
pub const CASES: &[Builtin] = builtins!["dkt", "street", "swim", "foil", "vibration", "school", "cloud"];

/// The case in a document from which any other tables have been taken, with the files that it names read in.
/// Its values are still to be checked.
pub fn read_case(document: &Document) -> Result<Case, BadInput> {
    let mut files = Files { document, read: HashMap::new() };
    let mut plain = files.spread_poses()?;
    let repeats = take_repeats(&mut plain)?;
    let mut case: Case = plain.deserialize()?;
    for body in &mut case.bodies {
        let key = |part: &str| format!("body.{}.{part}.file", body.name);
        if let Shape::Outline(Outline { file, points, .. }) = &mut body.shape {
            files.load(&key("shape"), file, points, |table| read_outline(table.clone()))?;
        }
        if let Some(gait) = &mut body.gait {
            files.load(&key("gait"), &mut gait.file, &mut gait.midlines, |table| read_midlines(table, gait.period))?;
        }
        let Motion { x, y, angle_deg } = &mut body.motion;
        for (axis, drive) in [x, y, angle_deg].into_iter().enumerate() {
            let Some(drive) = drive else { continue };
            let key = key(&format!("motion.{}", Motion::AXIS_NAMES[axis]));
            files.load(&key, &mut drive.file, &mut drive.table, |table| read_displacements(table, axis))?;
        }
    }
    case.bodies = case.bodies.into_iter().zip(repeats).flat_map(|(body, repeat)| copies(body, repeat)).collect();
    Ok(case)
}

/// Reads each file once, however many bodies name it.
struct Files<'a> {
    document: &'a Document,
    read: HashMap<PathBuf, Table>,
}

impl Files<'_> {
    fn table(&mut self, file: &Path) -> Result<&Table, BadInput> {
        if !self.read.contains_key(file) {
            self.read.insert(file.into(), Table::read(&self.document.resolve(file))?);
        }
        Ok(&self.read[file])
    }

    /// Replaces a file's name with its values.
    fn load<T>(
        &mut self,
        key: &str,
        file: &mut Option<PathBuf>,
        values: &mut Vec<T>,
        read: impl FnOnce(&Table) -> Result<Vec<T>, BadInput>,
    ) -> Result<(), BadInput> {
        if let Some(file) = file.take() {
            *values = self.table(&file).and_then(read).map_err(|error| self.document.error(key, error))?;
        }
        Ok(())
    }

    /// Turns `motion = { file = …, period = … }` into the same for each axis that the file has a column for.
    fn spread_poses(&mut self) -> Result<Document, BadInput> {
        let (source, mut spread) = (self.document, self.document.clone());
        let bodies = source.get("body").and_then(toml::Value::as_array);
        for (index, body) in bodies.into_iter().flatten().enumerate() {
            let Some(motion) = body.get("motion").and_then(toml::Value::as_table) else { continue };
            let Some(file) = motion.get("file").and_then(toml::Value::as_str) else { continue };
            let name = body.get("name").and_then(toml::Value::as_str).map_or_else(|| index.to_string(), Into::into);
            let refuse = |error| source.error(&format!("body.{name}.motion.file"), error);
            let table = self.table(file.as_ref()).map_err(refuse)?;
            let (mut axes, shared): (toml::Table, toml::Table) =
                motion.clone().into_iter().partition(|(key, _)| Motion::AXIS_NAMES.contains(&key.as_str()));
            let found: Vec<usize> = (0..3).filter(|axis| table.find(AXES[*axis]).is_some()).collect();
            if found.is_empty() {
                return Err(refuse(
                    table.error("name its columns in a row above the numbers: time, and x, y or angle_deg"),
                ));
            }
            for axis in found {
                axes.entry(Motion::AXIS_NAMES[axis]).or_insert_with(|| shared.clone().into());
            }
            spread.insert(&format!("body.{name}.motion"), axes)?;
        }
        Ok(spread)
    }
}
