//! Each body's own values, and the names of bodies and probes.

use std::collections::HashSet;

use glam::DVec2;

use super::{Checked, finite, not_negative, positive, require, unread_file};
use crate::case::{Body, Case, CaseError, Drive, Gait, GaitKind, Motion};
use crate::motion::Wave;

const LIGHTEST_DENSITY_RATIO: f64 = 0.1;

impl Case {
    pub(super) fn check_names(&self) -> Checked {
        let mut seen = HashSet::new();
        let bodies = self.bodies.iter().map(|body| ("body", &body.name));
        for (table, name) in bodies.chain(self.probes.iter().map(|probe| ("probe", &probe.name))) {
            let key = format!("{table}.{name}.name");
            require(!name.trim().is_empty(), &key, || format!("is empty; give the {table} a name"))?;
            require(!name.contains(char::is_control), &key, || "holds a line break or a tab; remove it".into())?;
            require(seen.insert(name), &key, || {
                format!("`{name}` is used twice; give each body and probe its own name")
            })?;
        }
        let known: HashSet<&String> = self.bodies.iter().map(|body| &body.name).collect();
        let riders = self.probes.iter().map(|probe| (format!("probe.{}.body", probe.name), &probe.body));
        for (key, name) in riders.chain([("domain.follow".into(), &self.domain.follow)]) {
            let Some(name) = name else { continue };
            require(known.contains(name), &key, || {
                let names: Vec<&str> = self.bodies.iter().take(10).map(|body| body.name.as_str()).collect();
                format!("no body is named `{name}`; the bodies are: {}", names.join(", "))
            })?;
        }
        Ok(())
    }

    pub(super) fn check_body(&self, body: &Body) -> Checked {
        let key = |name: &str| format!("body.{}.{name}", body.name);
        body.shape.form().check(&key("shape"))?;
        finite(&key("position"), body.position.to_array())?;
        finite(&key("pivot"), body.pivot.unwrap_or_default().to_array())?;
        finite(&key("angle_deg"), [body.angle_deg])?;
        finite(&key("velocity"), body.velocity.to_array())?;
        finite(&key("omega"), [body.omega])?;
        positive(&key("density"), body.density)?;
        let lightest = LIGHTEST_DENSITY_RATIO * self.fluid.density;
        require(body.density.is_none_or(|density| density >= lightest * (1.0 - 1e-9)), &key("density"), || {
            format!(
                "is below {LIGHTEST_DENSITY_RATIO} of the fluid's; use {lightest} or more, in the same units as fluid.density"
            )
        })?;
        require(body.density.is_some() || body.free.as_ref().is_none_or(Vec::is_empty), &key("free"), || {
            "a body is free only if it has a mass; give it a `density`".into()
        })?;
        let free = body.free_axes();
        let unused = [
            ("spring", glam::DVec3::from(body.spring)),
            ("damper", body.damper.into()),
            ("velocity", body.velocity.extend(0.0)),
            ("omega", DVec2::ZERO.extend(body.omega)),
        ];
        for (index, (name, values)) in unused.into_iter().enumerate() {
            if index < 2 {
                not_negative(&key(name), values.to_array())?;
            }
            require((0..3).all(|axis| free[axis] || values[axis] == 0.0), &key(name), || {
                "acts on an axis that is not free; give the body a `density` and list the axis in `free`, or move it \
                 with `motion`"
                    .into()
            })?;
        }
        for (axis, drive) in body.motion.axes().into_iter().enumerate() {
            let Some(drive) = drive else { continue };
            let key = key(&format!("motion.{}", Motion::AXIS_NAMES[axis]));
            require(!body.free.iter().flatten().any(|&free| free as usize == axis), &key, || {
                "this axis is both prescribed and free; remove it from `free` or from `motion`".into()
            })?;
            self.check_drive(&key, drive)?;
        }
        body.gait.iter().try_for_each(|gait| check_gait(&key("gait"), gait))
    }

    fn check_drive(&self, key: &str, drive: &Drive) -> Checked {
        let values = [
            ("amplitude", drive.amplitude),
            ("phase_deg", drive.phase_deg),
            ("speed", drive.speed),
            ("offset", drive.offset),
        ];
        values.into_iter().try_for_each(|(name, value)| finite(&format!("{key}.{name}"), [value]))?;
        positive(&format!("{key}.period"), drive.period)?;
        not_negative(&format!("{key}.ramp"), [drive.ramp])?;
        require(drive.amplitude == 0.0 || drive.period.is_some(), key, || "an amplitude needs a `period`".into())?;
        require(drive.file.is_none() || !drive.table.is_empty(), key, unread_file)?;
        let [first, .., last] = drive.table[..] else {
            return require(drive.table.is_empty(), key, || "a table needs at least two rows".into());
        };
        finite(key, drive.table.iter().flat_map(|point| point.to_array()))?;
        rising(key, drive.table.iter().map(|point| point.x))?;
        let (span, gap) = (last.x - first.x, (last.x - first.x) / (drive.table.len() - 1) as f64);
        match drive.period {
            Some(period) => require(span + 1.5 * gap >= period && period > 2.0 * gap, key, || {
                format!("the table covers a time of {span} in steps of {gap}, which does not fit a period of {period}")
            }),
            None if first.x > gap => Err(CaseError::new(
                key,
                format!("the table starts at time {0}, and the case at 0; subtract {0} from its times", first.x),
            )),
            None => require(last.x + 1.01 * gap >= self.time.end, key, || {
                format!(
                    "the table runs from {} to {}, and the case from 0 to {}; shorten time.end, or give the motion a \
                     `period` to repeat it",
                    first.x, last.x, self.time.end
                )
            }),
        }
    }
}

fn rising(key: &str, times: impl Iterator<Item = f64> + Clone) -> Checked {
    times.clone().zip(times.skip(1)).try_for_each(|(before, time)| {
        require(time > before, key, || format!("time {time} follows {before}; sort the rows, with each time once"))
    })
}

fn check_gait(key: &str, gait: &Gait) -> Checked {
    positive(&format!("{key}.period"), [gait.period])?;
    positive(&format!("{key}.wavelength"), [gait.wavelength])?;
    not_negative(&format!("{key}.amplitude"), gait.amplitude)?;
    not_negative(&format!("{key}.ramp"), gait.ramp)?;
    finite(&format!("{key}.phase_deg"), [gait.phase_deg])?;
    require(gait.bend.abs() <= 4.0, &format!("{key}.bend"), || "give a curvature times length from -4 to 4".into())?;
    if gait.kind != GaitKind::Table {
        require(gait.file.is_none() && gait.midlines.is_empty(), key, || {
            "measured midlines need kind = \"table\"".into()
        })?;
        let largest = (0.25 * gait.wavelength).min(0.4);
        return require(
            gait.amplitude.unwrap_or(Wave::new(gait).usual_amplitude()) <= largest,
            &format!("{key}.amplitude"),
            || {
                format!(
                    "a body cannot bend that far and keep its length: the amplitude is in body lengths, and at this \
                 wavelength at most {largest}"
                )
            },
        );
    }
    require(gait.file.is_none() || !gait.midlines.is_empty(), key, unread_file)?;
    require(gait.midlines.len() >= 4, key, || "needs a `file` with midlines at four or more times of one beat".into())?;
    finite(key, gait.midlines.iter().map(|midline| midline.time))?;
    rising(key, gait.midlines.iter().map(|midline| midline.time))?;
    gait.midlines.iter().try_for_each(|midline| {
        finite(key, midline.points.iter().flat_map(|point| point.to_array()))?;
        let distinct = midline.points.len() >= 3 && midline.points.windows(2).all(|pair| pair[0] != pair[1]);
        require(distinct, key, || {
            format!("the midline at time {} needs three or more points, none repeated", midline.time)
        })
    })
}
