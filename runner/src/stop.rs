//! Asks work to stop at its next safe point.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

/// Clones share one request. The default is never requested unless [`Stop::request`] is called.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Stop {
    /// Requests itself once `limit` has passed.
    pub fn after(limit: Option<Duration>) -> Self {
        Self { flag: Arc::default(), deadline: limit.and_then(|limit| Instant::now().checked_add(limit)) }
    }

    /// Lets Ctrl-C and SIGTERM request it. They may come twice, as `timeout` sends them, and still leave whole files.
    pub fn on_signals(self) -> io::Result<Self> {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&self.flag))?;
        }
        Ok(self)
    }

    pub fn request(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    pub fn requested(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
