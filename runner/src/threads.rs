//! The threads on which work runs.

use std::num::NonZero;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// By default it has a thread for each core that the process may use, under its affinity mask and its cgroup's quota.
/// Slurm can be set up to enforce neither, so its allocation counts too.
pub fn pool(threads: Option<usize>) -> Result<ThreadPool, ThreadPoolBuildError> {
    let allocated = std::env::var("SLURM_CPUS_PER_TASK").ok().and_then(|count| count.parse::<NonZero<usize>>().ok());
    let usual = std::thread::available_parallelism().into_iter().chain(allocated).min().map_or(1, NonZero::get);
    // A command itself runs on one of these threads, so they get the stack of a main thread.
    ThreadPoolBuilder::new().stack_size(8 << 20).num_threads(threads.unwrap_or(usual)).build()
}
