//! The flow at time zero.

use glam::{DVec2, DVec3};

use crate::Expression;
use crate::case::{Case, CaseError, Formula};

/// Velocity and pressure as functions of position, in the case's units.
pub(crate) struct InitialFlow([Component; 3]);

enum Component {
    Constant(f64),
    /// With the axis that each of its names stands for.
    Varying(Box<Expression>, Vec<usize>),
}

/// The flow is checked, and its top speed found, at this many points a side.
const SAMPLES: usize = 33;

impl InitialFlow {
    pub fn new(case: &Case) -> Result<Self, CaseError> {
        let initial = case.initial.clone().unwrap_or_default();
        let component = |name: &str, formula: &Formula| {
            let component = Component::new(formula).and_then(|component| {
                match samples(case.domain.size).find(|&point| !component.at(point).is_finite()) {
                    Some(point) => Err(format!("is not a finite number at ({:.4}, {:.4})", point.x, point.y)),
                    None => Ok(component),
                }
            });
            component.map_err(|message| CaseError::new(format!("initial.{name}"), message))
        };
        Ok(Self([
            component("vx", &initial.vx)?,
            component("vy", &initial.vy)?,
            component("pressure", &initial.pressure)?,
        ]))
    }

    /// The velocity's two components and the pressure.
    pub fn at(&self, point: DVec2) -> DVec3 {
        self.0.each_ref().map(|component| component.at(point)).into()
    }

    pub fn is_uniform(&self) -> bool {
        self.0.iter().all(|component| matches!(component, Component::Constant(_)))
    }

    pub fn top_speed(&self, size: DVec2) -> f64 {
        samples(size).map(|point| self.at(point).truncate().length()).fold(0.0, f64::max)
    }
}

fn samples(size: DVec2) -> impl Iterator<Item = DVec2> {
    let place = |index: usize| (index as f64 + 0.5) / SAMPLES as f64;
    (0..SAMPLES * SAMPLES).map(move |index| size * DVec2::new(place(index % SAMPLES), place(index / SAMPLES)))
}

impl Component {
    fn new(formula: &Formula) -> Result<Self, String> {
        let expression = match formula {
            Formula::Number(value) => return Ok(Self::Constant(*value)),
            Formula::Text(text) => Expression::parse(text)?,
        };
        let axis = |name: &String| {
            let axis = ["x", "y"].iter().position(|known| known == name);
            axis.ok_or_else(|| format!("`{name}` is not known here: an initial flow may use `x`, `y` and `pi`"))
        };
        let axes = expression.names().iter().map(axis).collect::<Result<_, _>>()?;
        Ok(Self::Varying(Box::new(expression), axes))
    }

    fn at(&self, point: DVec2) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Varying(expression, axes) => {
                let values = [0, 1].map(|index| axes.get(index).map_or(0.0, |&axis| point[axis]));
                expression.evaluate(&values[..axes.len()])
            }
        }
    }
}
