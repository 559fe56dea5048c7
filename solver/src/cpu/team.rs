//! Threads that stay with one world for a whole advance.
//!
//! A small world shares out work every few tens of microseconds. A pool's queues take several of those each time, and
//! hand a part to whichever thread is first, whose cache is then cold. Here each part has its own thread, which spins
//! between rounds. The leader does any part whose thread has not come, so a busy pool slows it and never stalls it.

use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

type Work<'a> = &'a (dyn Fn(usize) + Sync);

/// The rounds in which a part was last taken and last finished, on cache lines of their own.
#[repr(align(128))]
#[derive(Default)]
struct Part {
    taken: AtomicU32,
    finished: AtomicU32,
}

pub struct Team {
    parts: Vec<Part>,
    round: AtomicU32,
    /// Points to the round's [`Work`].
    work: AtomicPtr<()>,
    disbanded: AtomicBool,
}

/// Lets the members go when the leader returns or panics.
struct Disband<'a>(&'a Team);

impl Drop for Disband<'_> {
    fn drop(&mut self) {
        self.0.disbanded.store(true, Release);
    }
}

impl Team {
    /// Runs `lead` with a team of `size` threads of the current pool, this one included.
    pub fn with(size: usize, lead: impl FnOnce(&Self)) {
        let parts = (0..size).map(|_| Part::default()).collect();
        let team = &Self { parts, round: 0.into(), work: AtomicPtr::default(), disbanded: false.into() };
        rayon::in_place_scope(|scope| {
            let _disband = Disband(team);
            for part in 1..size {
                scope.spawn(move |_| {
                    let mut round = 0;
                    while team.wait_until(|| team.round.load(Acquire) != round) {
                        round = team.round.load(Acquire);
                        team.try_part(part, round);
                    }
                });
            }
            lead(team);
        });
    }

    pub fn size(&self) -> usize {
        self.parts.len()
    }

    /// Calls `work` with every thread's share of `0..count`, and returns when all have. For the leader alone.
    pub fn share(&self, count: usize, work: impl Fn(Range<usize>) + Sync) {
        let one = |part: usize| work((count * part).div_ceil(self.size())..(count * (part + 1)).div_ceil(self.size()));
        let one: Work = &one;
        self.work.store((&raw const one).cast_mut().cast(), Relaxed);
        let round = self.round.fetch_add(1, Release) + 1;
        (0..self.size()).for_each(|part| self.try_part(part, round));
        for part in &self.parts {
            self.wait_until(|| part.finished.load(Acquire) == round);
        }
    }

    fn try_part(&self, index: usize, round: u32) {
        let part = &self.parts[index];
        if part.taken.compare_exchange(round - 1, round, AcqRel, Relaxed).is_ok() {
            // SAFETY: the leader set `work` before this round began, and keeps it until the part is finished.
            let work = unsafe { *self.work.load(Relaxed).cast::<Work>() };
            // Unwinding would free `work` under the other members, or leave the leader waiting for ever.
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(index))).is_err() {
                std::process::abort();
            }
            part.finished.store(round, Release);
        }
    }

    /// False if the team is disbanded first.
    fn wait_until(&self, ready: impl Fn() -> bool) -> bool {
        for spins in 0_u64.. {
            if ready() || self.disbanded.load(Acquire) {
                break;
            }
            if spins < 256 { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        ready()
    }
}
