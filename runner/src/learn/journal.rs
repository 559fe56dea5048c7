//! The history of a training, and the files that show it as it grows.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::SystemTime;

use anyhow::{Context, Result};
use finwake_agent::Episode;
use finwake_record::tensorboard::{self, Events};
use serde::{Deserialize, Serialize};

use super::trial::Score;
use crate::Folder;

/// The episodes over which the current return and success rate are taken.
const RECENT: usize = 100;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Row {
    /// Over all worlds, when the episode ended.
    pub steps: u64,
    pub seconds: f64,
    pub episode: Episode,
}

#[derive(Serialize, Deserialize)]
struct Scalar {
    tag: String,
    value: f32,
    steps: u64,
    /// Since 1970.
    time: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Best {
    pub steps: u64,
    pub score: Score,
    /// As its file holds it.
    pub policy: Vec<u8>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    pub rows: Vec<Row>,
    /// Each with the steps before it.
    pub evaluations: Vec<(u64, Score)>,
    pub best: Option<Best>,
    /// Set while an evaluation runs, so that one that is stopped is made again.
    pub evaluation_due: bool,
    /// Spent in training, over every run.
    pub seconds: f64,
    scalars: Vec<Scalar>,
}

impl History {
    pub fn recent(&self) -> Score {
        Score::of(self.rows[self.rows.len().saturating_sub(RECENT)..].iter().map(|row| &row.episode))
    }

    pub fn log(&mut self, steps: u64, scalars: impl IntoIterator<Item = (impl Into<String>, f64)>) {
        let time = now();
        let scalar = |(tag, value): (_, f64)| Scalar { tag: Into::into(tag), value: value as f32, steps, time };
        self.scalars.extend(scalars.into_iter().map(scalar));
    }

    pub fn blown_up(&self) -> usize {
        self.rows.iter().filter(|row| row.episode.blown_up).count()
    }
}

/// `episodes.csv` and the TensorBoard events.
pub(super) struct Journal {
    table: BufWriter<File>,
    events: Events<BufWriter<File>>,
    rows: usize,
    scalars: usize,
    place: String,
}

impl Journal {
    /// Starts the files afresh. Whatever a killed training wrote after its checkpoint thereby goes.
    pub fn new(folder: &Folder) -> Result<Self> {
        let place = format!("cannot write to {}", folder.path().display());
        let create = |name| anyhow::Ok(BufWriter::new(File::create(folder.file(name)?).context(place.clone())?));
        let mut table = create("episodes.csv")?;
        writeln!(table, "episode,steps,return,success,seconds,length,blown_up")?;
        let events = Events::new(create(tensorboard::FILE_NAME)?, now())?;
        Ok(Self { table, events, rows: 0, scalars: 0, place })
    }

    /// Writes whatever the history has gained.
    pub fn write(&mut self, history: &History) -> Result<()> {
        let mut write = || {
            for (index, Row { steps, seconds, episode }) in history.rows.iter().enumerate().skip(self.rows) {
                let (number, total, length) = (index + 1, episode.total_reward as f32, episode.length);
                let [success, blown_up] = [episode.success, episode.blown_up].map(u8::from);
                writeln!(self.table, "{number},{steps},{total},{success},{seconds:.3},{length},{blown_up}")?;
            }
            for scalar in &history.scalars[self.scalars..] {
                self.events.scalar(&scalar.tag, scalar.value, scalar.steps, scalar.time)?;
            }
            self.table.flush().and_then(|()| self.events.flush())
        };
        write().context(self.place.clone())?;
        (self.rows, self.scalars) = (history.rows.len(), history.scalars.len());
        Ok(())
    }
}

fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}
