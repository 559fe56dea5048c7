//! Published benchmarks and the papers' experiments.

pub mod benchmarks;
pub mod experiments;
