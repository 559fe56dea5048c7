//! Writes frames while the solver carries on.

use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result};
use finwake_record::{FieldsWriter, Outline};
use finwake_solver::Fields;

/// The writer goes to a job on rayon's pool with each frame, and comes back. So it uses no more threads than the
/// command was given, and holds one frame at most.
pub struct Beside {
    writer: Option<FieldsWriter>,
    away: Option<Receiver<Result<FieldsWriter>>>,
}

impl Beside {
    pub fn new(writer: FieldsWriter) -> Self {
        Self { writer: Some(writer), away: None }
    }

    /// Returns once every frame is in the file.
    pub fn wait(&mut self) -> Result<()> {
        let Some(away) = self.away.take() else { return Ok(()) };
        let returned = loop {
            match away.try_recv() {
                Ok(returned) => break returned,
                // The job may still be queued on this very thread.
                Err(_) if rayon::yield_now() == Some(rayon::Yield::Executed) => {}
                Err(_) => break away.recv()?,
            }
        };
        self.writer = Some(returned.context("cannot write fields.h5")?);
        Ok(())
    }

    pub fn append(&mut self, fields: Fields, outlines: Vec<Outline>) -> Result<()> {
        self.wait()?;
        let mut writer = self.writer.take().context("fields.h5 could not be written")?;
        let (sender, receiver) = channel();
        self.away = Some(receiver);
        rayon::spawn(move || _ = sender.send(writer.append(&fields, &outlines).map(|()| writer)));
        Ok(())
    }
}

impl Drop for Beside {
    fn drop(&mut self) {
        self.wait().ok();
    }
}
