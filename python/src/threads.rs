//! The threads on which one Python object works.

use pyo3::Python;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

thread_local! {
    /// A pool of the calling thread alone, unless that belongs to another already. Waking a second thread and being
    /// woken by it would add a twentieth to the step of one small world.
    static ALONE: Option<ThreadPool> = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok();
}

/// Each object has its own pool, since a process that is forked would find a global one without threads.
pub struct Threads {
    pool: ThreadPool,
    process: u32,
}

impl Threads {
    pub fn new(count: Option<usize>) -> Result<Self> {
        Ok(Self { pool: finwake_runner::pool(count)?, process: std::process::id() })
    }

    /// Works with the GIL released.
    pub fn run<T: Send>(&mut self, py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        if self.process != std::process::id() {
            let fresh = Self::new(Some(self.pool.current_num_threads()))?;
            // Its locks may be held by threads that the fork left behind.
            std::mem::forget(std::mem::replace(self, fresh));
        }
        let pool = &self.pool;
        py.detach(|| match pool.current_num_threads() {
            1 => ALONE.with(|alone| alone.as_ref().unwrap_or(pool).install(work)),
            _ => pool.install(work),
        })
    }
}
