//! The classical fourth-order Runge-Kutta method.

use std::array::from_fn;

pub fn step<const N: usize>(state: [f64; N], time: f64, rates: impl Fn([f64; N]) -> [f64; N]) -> [f64; N] {
    let after = |slope: [f64; N], share: f64| rates(from_fn(|index| state[index] + share * time * slope[index]));
    let first = rates(state);
    let second = after(first, 0.5);
    let third = after(second, 0.5);
    let fourth = after(third, 1.0);
    from_fn(|index| state[index] + time * (first[index] + 2.0 * (second[index] + third[index]) + fourth[index]) / 6.0)
}
