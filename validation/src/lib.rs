//! Published benchmarks and the papers' experiments.
