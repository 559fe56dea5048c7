//! The cases that a task's actions and random values make of the one that was written.

use finwake_input::{BadInput, Document};
use finwake_solver::{Case, DVec2, Scales};
use toml::{Table, Value};

use super::Rules;
use super::lever::Lever;
use crate::Span;

/// Cells a step, for the passing speed of a change in a gait or a motion.
const FASTEST_CHANGE: f64 = 0.15;
/// Up to this many ranges, every combination of their ends is checked.
const MOST_COMBINED: usize = 6;

impl Rules {
    /// Checks the case at the ends of every range, and gives the time step that suits them all.
    pub(super) fn longest_step(&self, document: &Document) -> Result<f64, BadInput> {
        let actions =
            self.levers.iter().enumerate().map(|(index, lever)| (format!("actions.{index}"), &lever.key, lever.range));
        let ranges: Vec<_> =
            actions.chain(self.randomise.iter().map(|(key, span)| (format!("randomise.{key}"), key, span.0))).collect();
        let check = |values: &[(&String, f64)], blamed: &str| -> Result<Scales, BadInput> {
            let scales = self
                .case_with(values.iter().copied())
                .and_then(|case| case.check().map_err(|e| BadInput(e.to_string())));
            scales.map_err(|cause| {
                let values: Vec<_> = values.iter().map(|(key, value)| format!("{key} = {value}")).collect();
                let cause = cause.0.lines().next().unwrap_or_default().trim_start_matches("the case: ");
                document.error(&format!("task.{blamed}"), format!("with {}, {cause}", values.join(" and ")))
            })
        };
        let usual = check(&[], "actions")?;
        let fastest =
            self.levers.iter().map(|lever| lever.speed_of_change(&usual, self.blend_time)).fold(0.0, f64::max);
        let mut step = usual.time_step.min(FASTEST_CHANGE * usual.cell / fastest);
        for (blamed, key, ends) in &ranges {
            for &end in ends {
                let scales = check(&[(key, end)], blamed)?;
                if (scales.cells, &scales.bodies) != (usual.cells, &usual.bodies) || key.starts_with("time.") {
                    return Err(document
                        .error(&format!("task.{blamed}"), "every episode must have the same grid, times and shapes"));
                }
                step = step.min(scales.time_step);
            }
        }
        let combined = &ranges[..ranges.len().min(MOST_COMBINED)];
        for corner in 0..1 << combined.len() {
            let values: Vec<_> =
                combined.iter().enumerate().map(|(bit, (_, key, ends))| (*key, ends[corner >> bit & 1])).collect();
            // Two starting places that are each allowed may overlap; such a start is drawn again.
            let placing = |key: &String| key.contains(".position") || key.ends_with(".angle_deg");
            let values: Vec<_> = values.into_iter().filter(|(key, _)| !placing(key)).collect();
            step = step.min(check(&values, "actions")?.time_step);
        }
        Ok(step)
    }

    /// With one value for each of `task.randomise`.
    pub(super) fn case_drawn(&self, drawn: &[f64]) -> Result<Case, BadInput> {
        match drawn {
            [] => Ok(self.case.clone()),
            _ => self.case_with(self.randomise.iter().map(|(key, _)| key).zip(drawn.iter().copied())),
        }
    }

    fn case_with<'a>(&self, values: impl IntoIterator<Item = (&'a String, f64)>) -> Result<Case, BadInput> {
        let mut source = self.source.clone();
        values.into_iter().try_for_each(|(key, value)| source.insert(key, value))?;
        let mut case: Case = source.deserialize()?;
        // A probe keeps its place on a body that starts somewhere else.
        for probe in &mut case.probes {
            let Some(index) = probe.body.as_ref().and_then(|name| self.case.body_index(name)) else { continue };
            let (written, moved) = (&self.case.bodies[index], &case.bodies[index]);
            let turn = DVec2::from_angle((moved.angle_deg - written.angle_deg).to_radians());
            probe.position = moved.position + turn.rotate(probe.position - written.position);
        }
        Ok(case)
    }

    /// Each lever's value at the start of an episode, given the values that were drawn for it.
    pub(super) fn starting_values(&self, drawn: &[f64]) -> Vec<f64> {
        let value = |lever: &Lever| {
            let random =
                self.randomise.iter().zip(drawn).find(|((key, _), _)| *key == lever.key).map(|(_, &value)| value);
            random.or_else(|| self.source.get(&lever.key)?.as_float()).unwrap_or_default()
        };
        self.levers.iter().map(value).collect()
    }
}

/// A case as a document, with its gaits' usual amplitudes written out.
pub(super) fn source(case: &Case) -> Result<Document, BadInput> {
    let completed = case.completed().map_err(|error| BadInput(error.to_string()))?;
    let mut case = case.clone();
    for (body, completed) in case.bodies.iter_mut().zip(completed.bodies) {
        body.gait = completed.gait;
    }
    let mut document = Document::parse("the case", "")?;
    let table = Table::try_from(case).map_err(|error| BadInput(error.to_string()))?;
    table.into_iter().try_for_each(|(key, value)| document.insert(&key, value))?;
    Ok(document)
}

/// The keys of `task.randomise`, which are nested tables if they were written without quotes.
pub(super) fn ranges(prefix: &str, table: Table, document: &Document) -> Result<Vec<(String, Span)>, BadInput> {
    let mut found: Vec<(String, Span)> = Vec::new();
    for (key, value) in table {
        let key = format!("{prefix}{key}");
        let more = match value {
            Value::Table(inner) => ranges(&format!("{key}."), inner, document)?,
            _ => vec![(
                key.clone(),
                value.try_into().map_err(|_| {
                    document.error(
                        &format!("task.randomise.{key}"),
                        "give a range as [low, high]; for a position, name one axis, as in body.fish.position.y",
                    )
                })?,
            )],
        };
        // `--set` writes nested keys, and takes the place of a quoted one.
        found.retain(|(key, _)| more.iter().all(|(other, _)| other != key));
        found.extend(more);
    }
    Ok(found)
}
