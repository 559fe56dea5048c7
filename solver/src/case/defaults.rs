//! The values that a case leaves to the solver.

use super::{Case, CaseError, SideKind};
use crate::Scales;
use crate::motion::Wave;

impl Case {
    /// The same case, with the solver's defaults written out.
    pub fn completed(&self) -> Result<Self, CaseError> {
        let scales = self.check()?;
        let mut case = self.clone();
        case.time.step = Some(scales.time_step);
        let sides = [0, 1, 2, 3].map(|index| {
            let side = self.domain.sides()[index];
            let ramp = side.ramp.or((side.speed != 0.0).then(|| self.default_ramp(index, &scales)));
            Some(super::Side { ramp, ..side })
        });
        [case.domain.left, case.domain.right, case.domain.bottom, case.domain.top] = sides;
        for gait in case.bodies.iter_mut().filter_map(|body| body.gait.as_mut()) {
            gait.amplitude = gait.amplitude.or_else(|| Some(Wave::new(gait).usual_amplitude()));
            gait.ramp = gait.ramp.or(Some(gait.period));
        }
        Ok(case)
    }

    /// An inflow into still fluid rises while sound crosses the domain three times.
    pub(crate) fn default_ramp(&self, side: usize, scales: &Scales) -> f64 {
        let gentle = self.domain.sides()[side].kind == SideKind::Inflow && self.initial.is_none();
        let steps = (3.0 * scales.cells[side / 2] as f64 / crate::units::SOUND_SPEED).round();
        if gentle { steps * scales.time_step } else { 0.0 }
    }

    /// The axes along which a following window may move.
    pub(crate) fn following_axes(&self) -> [bool; 2] {
        let crossed = |side: &super::Side| matches!(side.kind, SideKind::Open | SideKind::Outflow | SideKind::Inflow);
        [0, 2].map(|first| self.domain.follow.is_some() && self.domain.sides()[first..first + 2].iter().all(crossed))
    }
}
