//! Progress on standard error: a bar on a terminal, and a plain line now and then in a log.

use std::io::{Write, stderr};
use std::time::{Duration, Instant};

use finwake_record::duration;
use indicatif::{ProgressBar, ProgressStyle};

const BETWEEN_REDRAWS: Duration = Duration::from_millis(100);
/// Lines in a log thin out as the work goes on, so that a long run leaves a short one.
const LEAST_BETWEEN_LINES: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: ProgressBar,
    quiet: bool,
    /// When the first position was given, and that position, which is past zero in resumed work.
    start: Option<(Instant, u64)>,
    next: Instant,
}

impl Progress {
    pub fn new(label: &str, total: u64, quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:30.cyan/blue} {wide_msg}").expect("a valid template");
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(total) };
        let bar = bar.with_style(style).with_prefix(label.to_owned());
        bar.set_length(total);
        Self { bar, quiet, start: None, next: Instant::now() }
    }

    /// Cheap enough to call at every step: `status` is called only when something is shown.
    pub fn set(&mut self, position: u64, status: impl FnOnce() -> String) {
        let (now, total) = (Instant::now(), self.bar.length().unwrap_or_default().max(1));
        if self.quiet || (now < self.next && position < total) {
            return;
        }
        let (start, first) = *self.start.get_or_insert((now, position));
        let mut line = format!("{:3.0} %  {}", (100.0 * position as f64 / total as f64).min(100.0), status());
        if (first + 1..total).contains(&position) {
            let left = (now - start).as_secs_f64() * (total - position) as f64 / (position - first) as f64;
            line += &format!(", {} left", duration(left));
        }
        if self.bar.is_hidden() {
            self.say(&format!("{} {line}", self.bar.prefix()));
            self.next = now + LEAST_BETWEEN_LINES.max((now - start) / 20);
        } else {
            self.bar.set_position(position);
            self.bar.set_message(line);
            self.next = now + BETWEEN_REDRAWS;
        }
    }

    /// Prints a line that stays.
    pub fn say(&self, line: &str) {
        if !self.quiet {
            // A closed log must not end the work.
            self.bar.suspend(|| writeln!(stderr(), "{line}").ok());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
