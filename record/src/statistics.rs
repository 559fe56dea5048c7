//! What reports say of a set of numbers, or of a curve.

/// The least, the median and the greatest.
pub fn extremes_and_median(values: impl IntoIterator<Item = f64>) -> Option<[f64; 3]> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    Some([values[0], values[last / 2].midpoint(values[last.div_ceil(2)]), values[last]])
}

/// The times at which a curve of `[time, value]` rises through its `mean`. A rise counts only from well below the
/// mean to well above it, as judged by the curve's `deviation`, so that ripples add none.
pub fn rises(curve: &[[f64; 2]], mean: f64, deviation: f64) -> Vec<f64> {
    let (mut rises, mut low, mut crossing) = (Vec::new(), false, 0.0);
    for pair in curve.windows(2) {
        let (before, after) = (pair[0][1] - mean, pair[1][1] - mean);
        low |= before < -0.5 * deviation;
        if before <= 0.0 && after > 0.0 {
            crossing = pair[0][0] + (pair[1][0] - pair[0][0]) * before / (before - after);
        }
        if low && after > 0.5 * deviation {
            rises.push(crossing);
            low = false;
        }
    }
    rises
}
