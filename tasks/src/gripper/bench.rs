//! The objects before the gripper: which grips lift each, on what power, and which are like known ones.

use super::trials::{Grip, Object};
use super::{LEAST, OUTCOMES};

/// An object that some grip lifts.
pub struct Known {
    pub object: Object,
    pub origin: &'static str,
    /// The grips that lift it on the least and on the most power.
    pub extremes: [usize; 2],
}

pub struct Bench {
    pub grips: Vec<Grip>,
    pub known: Vec<Known>,
    /// Unknown objects, each with the known one whose grip it takes.
    pub matched: Vec<(Object, usize)>,
    pub too_heavy: Vec<Object>,
    pub outcome_in_state: bool,
}

impl Bench {
    /// In watts, if the grip lifts the object.
    pub fn power(&self, object: &Object, grip: usize) -> Option<f64> {
        Some(self.grips[grip].volts() * object.currents[grip]?)
    }

    fn extremes(&self, object: &Object) -> Option<[usize; 2]> {
        let powers = || (0..self.grips.len()).filter_map(|grip| Some((grip, self.power(object, grip)?)));
        Some([powers().min_by(|a, b| a.1.total_cmp(&b.1))?.0, powers().max_by(|a, b| a.1.total_cmp(&b.1))?.0])
    }

    pub fn add(&mut self, object: Object, origin: &'static str) {
        match self.extremes(&object) {
            Some(extremes) => self.known.push(Known { object, origin, extremes }),
            None => self.too_heavy.push(object),
        }
    }

    /// For each grip, the known objects that it is best for, each after its current and in order of that.
    pub fn by_grip_and_current(&self) -> Vec<Vec<(f64, usize)>> {
        let mut index = vec![Vec::new(); self.grips.len()];
        for (number, Known { object, extremes: [best, _], .. }) in self.known.iter().enumerate() {
            index[*best].extend(object.currents[*best].map(|current| (current, number)));
        }
        index.iter_mut().for_each(|objects| objects.sort_by(|a, b| a.0.total_cmp(&b.0)));
        index
    }

    /// The known object whose best grip lifts this one on the most nearly equal current, if that is near enough.
    pub fn recognise(&self, index: &[Vec<(f64, usize)>], object: &Object, within: f64) -> Option<usize> {
        let lifting = index.iter().zip(&object.currents).filter_map(|(known, current)| Some((known, (*current)?)));
        let gaps = lifting.flat_map(|(known, current)| {
            let above = known.partition_point(|&(other, _)| other < current);
            let neighbours = known[above.saturating_sub(1)..].iter().take(2);
            neighbours.map(move |&(other, number)| ((current / other - 1.0).abs(), number))
        });
        gaps.filter(|(gap, _)| *gap <= within + 1e-9).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, number)| number)
    }

    /// A place in [`OUTCOMES`].
    pub fn outcome(&self, object: &Object, [least, most]: [usize; 2], grip: usize) -> usize {
        let Some(power) = self.power(object, grip) else { return 0 };
        let equals = |other| self.power(object, other).is_some_and(|other| (power - other).abs() <= 1e-9 * other);
        if equals(least) { LEAST } else { 2 + usize::from(equals(most)) }
    }

    pub fn row(&self, object: &Object, origin: &str, grip: usize) -> Vec<String> {
        let extremes = self.extremes(object).unwrap_or_default();
        let milliwatts = |grip| self.power(object, grip).map_or(String::new(), |watts| format!("{:.2}", 1e3 * watts));
        let (chosen, (outcome, _)) = (self.grips[grip], OUTCOMES[self.outcome(object, extremes, grip)]);
        let setting = [chosen.fingers.to_string(), chosen.volts().to_string()];
        let result = [outcome.into(), milliwatts(grip), milliwatts(extremes[0])];
        [&[object.name.clone(), origin.into()][..], &setting, &result].concat()
    }
}
