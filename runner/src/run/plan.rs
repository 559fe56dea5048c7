//! A case that has been read and accepted.

use finwake_input::{BadInput, Document, read_case};
use finwake_solver::{Case, CaseError, Scales};

use crate::recorder::cadence::completed;

#[derive(Clone, Debug)]
pub struct Plan {
    pub name: String,
    /// As its author wrote it.
    pub given: Case,
    /// With every default filled in.
    pub case: Case,
    pub scales: Scales,
    /// What it was read from.
    source: Option<Document>,
}

impl Plan {
    pub fn new(name: &str, given: Case) -> Result<Self, CaseError> {
        let (case, scales) = completed(&given)?;
        case.check_paths()?;
        Ok(Self { name: name.into(), given, case, scales, source: None })
    }

    /// A task file runs as its case, with no actions.
    pub fn read(document: &Document) -> Result<Self, BadInput> {
        let document = finwake_tasks::case_alone(document)?;
        let plan = Self::new(&document.stem(), read_case(&document)?);
        Ok(Self { source: Some(document.clone()), ..plan.map_err(|error| document.error(&error.key, error.message))? })
    }

    pub fn cells(&self) -> f64 {
        self.scales.cells[0] as f64 * self.scales.cells[1] as f64
    }

    /// An error that shows where the key was given.
    pub fn error(&self, key: &str, message: String) -> BadInput {
        match &self.source {
            Some(document) => document.error(key, message),
            None => BadInput(format!("{key}: {message}")),
        }
    }

    /// Whether the two can be worlds of one simulation.
    pub fn shares_a_grid(&self, other: &Self) -> bool {
        let fixed = |Self { case, scales, .. }: &Self| {
            let shapes: Vec<_> = case.bodies.iter().map(|body| (body.shape.clone(), body.pivot)).collect();
            let sides = case.domain.sides().map(|side| side.kind);
            (scales.cells, scales.cell, sides, shapes, case.probes.len(), case.numerics.clone())
        };
        fixed(self) == fixed(other)
    }
}
