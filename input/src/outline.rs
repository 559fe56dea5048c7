//! Outlines: lists of points, and aerofoil files in Selig's or Lednicer's order.

use glam::DVec2;

use crate::{BadInput, Table};

/// The points in order round the outline.
pub fn read_outline(mut table: Table) -> Result<Vec<DVec2>, BadInput> {
    // Aerofoil plotters append these lines to the surface.
    table.end_at(&["camber", "chord"]);
    let x: &[&str] = &["x", "station"];
    let sides = [x, &["upper", "yupper", "yu"], &["lower", "ylower", "yl"]].map(|names| table.find(names));
    if let ([Some(x), Some(upper), Some(lower)], 3) = (sides, table.used().len()) {
        let rows = table.numbers([x, upper, lower])?;
        let upper = rows.iter().rev().map(|row| DVec2::new(row[0], row[1]));
        return Ok(upper.chain(rows.iter().map(|row| DVec2::new(row[0], row[2]))).collect());
    }
    let flat = |z: usize| table.numbers([z]).is_ok_and(|depths| depths.iter().all(|depth| *depth == depths[0]));
    let columns = match (table.columns([x, &["y", "z"]]), table.used()) {
        // CAD programs add a third coordinate.
        (Err(_), &[x, y, z]) if flat(z) => [x, y],
        (columns, _) => columns?,
    };
    let mut points: Vec<DVec2> = table.numbers(columns)?.into_iter().map(DVec2::from).collect();
    let [upper, lower] = points[0].to_array();
    if upper.fract() == 0.0 && lower.fract() == 0.0 && second_surface(&points[1..]).is_some() {
        // Lednicer's files begin with the number of points on each surface.
        let counts = upper.min(lower) >= 2.0 && second_surface(&points).is_none();
        if counts && upper + lower != (points.len() - 1) as f64 {
            let message = format!("this row announces {} points, but {} follow", upper + lower, points.len() - 1);
            return Err(table.error_in(&table.rows()[0], format!("{message}; mend it, or remove it")));
        }
        points.drain(..usize::from(counts));
    }
    if let Some(start) = second_surface(&points) {
        points[..start].reverse();
    }
    Ok(points)
}

/// Where the list starts again, if it is two surfaces that leave the same end in the same direction.
fn second_surface(points: &[DVec2]) -> Option<usize> {
    let length = points.iter().map(|point| (point.x - points[0].x).abs()).fold(0.0, f64::max);
    let along = |point: &DVec2| (point.x - points[0].x).abs() / length;
    let start = 1 + points.windows(2).position(|pair| along(&pair[1]) < along(&pair[0]) - 0.8)?;
    let is_surface = |points: &[DVec2]| {
        let onward = points.windows(2).all(|pair| along(&pair[1]) > along(&pair[0]) - 0.05);
        points.len() >= 3 && onward && along(&points[points.len() - 1]) > 0.9
    };
    (is_surface(&points[..start]) && is_surface(&points[start..]) && points[start].distance(points[0]) < 0.1 * length)
        .then_some(start)
}
