//! The square cavity with a sliding lid, beside Ghia, Ghia and Shin (1982).

use anyhow::Result;
use finwake_record::Plot;

use super::check::{Check, Evidence};
use super::curve::Curve;
use super::rig::Rig;

#[rustfmt::skip]
const U_AT_100: &[[f64; 2]] = &[
    [0.0547, -0.0372], [0.0625, -0.0419], [0.0703, -0.0478], [0.1016, -0.0643], [0.1719, -0.1015],
    [0.2813, -0.1566], [0.4531, -0.2109], [0.5, -0.2058], [0.6172, -0.1364], [0.7344, 0.0033],
    [0.8516, 0.2315], [0.9531, 0.6872], [0.9609, 0.7372], [0.9688, 0.7887], [0.9766, 0.8412],
];
#[rustfmt::skip]
const V_AT_100: &[[f64; 2]] = &[
    [0.0625, 0.0923], [0.0703, 0.1009], [0.0781, 0.1089], [0.0938, 0.1232], [0.1563, 0.1608],
    [0.2266, 0.1751], [0.2344, 0.1753], [0.5, 0.0545], [0.8047, -0.2453], [0.8594, -0.2245],
    [0.9063, -0.1691], [0.9453, -0.1031], [0.9531, -0.0886], [0.9609, -0.0739], [0.9688, -0.0591],
];
#[rustfmt::skip]
const U_AT_1000: &[[f64; 2]] = &[
    [0.0547, -0.1811], [0.0625, -0.202], [0.0703, -0.2222], [0.1016, -0.2973], [0.1719, -0.3829],
    [0.2813, -0.2781], [0.4531, -0.1065], [0.5, -0.0608], [0.6172, 0.057], [0.7344, 0.1872],
    [0.8516, 0.333], [0.9531, 0.466], [0.9609, 0.5112], [0.9688, 0.5749], [0.9766, 0.6593],
];
#[rustfmt::skip]
const V_AT_1000: &[[f64; 2]] = &[
    [0.0625, 0.2748], [0.0703, 0.2901], [0.0781, 0.3035], [0.0938, 0.3263], [0.1563, 0.371],
    [0.2266, 0.3307], [0.2344, 0.3224], [0.5, 0.0253], [0.8047, -0.3197], [0.8594, -0.4266],
    [0.9063, -0.5155], [0.9453, -0.3919], [0.9531, -0.3371], [0.9609, -0.2767], [0.9688, -0.2139],
];

/// The paper's own grid.
const CELLS: usize = 128;

pub fn run(rig: &Rig) -> Result<Evidence> {
    let about = format!(
        "A unit square of {CELLS} cells a side. Errors are fractions of the lid's speed. Published: Ghia, Ghia and \
         Shin (1982), on the same grid."
    );
    let mut evidence = Evidence { about, ..Evidence::default() };
    for (reynolds, end, published) in [(100.0, 15, [U_AT_100, V_AT_100]), (1000.0, 70, [U_AT_1000, V_AT_1000])] {
        let (cell, viscosity) = (1.0 / CELLS as f64, 1.0 / reynolds);
        let case = format!(
            "domain = {{ size = [1, 1], cell = {cell}, top = {{ kind = 'wall', speed = 1 }} }}
             fluid = {{ kinematic_viscosity = {viscosity} }}
             time = {{ end = {end} }}"
        );
        let fields = rig.run(&case, 10)?.simulation.fields(0)?;
        let mut plot = Plot::new(format!("Centre lines at Re {reynolds}"), "y for u, x for v", "velocity");
        for (axis, name, [along, across]) in [(0, "u", [CELLS, 1]), (1, "v", [1, CELLS])] {
            let point = |index: usize| {
                let beside =
                    [CELLS / 2 - 1, CELLS / 2].map(|line| fields.velocity[index * along + line * across][axis]);
                [(index as f64 + 0.5) * cell, beside[0].midpoint(beside[1]).into()]
            };
            let line = Curve((0..CELLS).map(point).collect());
            evidence.checks.push(Check::along(&format!("Re {reynolds}: {name}"), &line, published[axis], 1.0, 0.015));
            plot = plot.line(name, line.0).dots(&format!("{name}, Ghia et al."), published[axis].to_vec());
        }
        evidence.plots.push(plot);
    }
    Ok(evidence)
}
