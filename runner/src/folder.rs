//! Output folders. Each lists what was written into it, so that overwriting removes old results and nothing else.

use std::fs::{self, File, TryLockError};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use finwake_input::BadInput;
use finwake_record::{Report, csv_text};
use serde::Serialize;

/// The command that owns the folder, and then one name a line. It is locked while that command runs.
const LISTING: &str = ".finwake";

/// Files that mark a folder as taken even if its listing is gone, or was never there.
const RESULTS: [&str; 12] = [
    "summary.json",
    "report.html",
    "case.toml",
    "task.toml",
    "bodies.csv",
    "probes.csv",
    "fields.h5",
    "fields.xdmf",
    "vorticity.gif",
    "episodes.csv",
    "steps.csv",
    "sweep.csv",
];

/// What to do with results that are already in a folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    #[default]
    Refuse,
    Overwrite,
    /// Leaves them for the same command to continue.
    Resume,
}

#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    existing: Existing,
    listing: Mutex<(File, Vec<String>)>,
}

impl Folder {
    /// Makes the folder if need be, and claims it for a `command` such as `run` or `train`.
    pub fn open(path: &Path, command: &str, existing: Existing) -> Result<Self> {
        let shown = path.display();
        let unwritable =
            |error| BadInput(format!("cannot write to {shown}: {error}; choose another folder with --out"));
        let listed = fs::read_to_string(path.join(LISTING)).unwrap_or_default();
        let owner = listed.lines().next();
        // A name that leads out of the folder was not put there by us.
        let inside = |name: &&str| Path::new(name).file_name().is_some_and(|last| last == *name);
        let mut names: Vec<String> = listed.lines().skip(1).filter(inside).map(String::from).collect();
        let found = RESULTS.into_iter().chain(names.iter().map(String::as_str)).find(|name| path.join(name).exists());
        let resumes = existing == Existing::Resume && owner.is_none_or(|owner| owner == command);
        let ours = owner.is_some() || path.join("summary.json").exists();
        if let Some(found) = found.filter(|_| existing != Existing::Overwrite && !(resumes && ours)) {
            let resume = if owner == Some(command) { "--resume to continue them, " } else { "" };
            let remedy = format!("Add {resume}--overwrite to replace them, or --out to choose another folder");
            return Err(BadInput(format!("{shown} already holds results ({found}). {remedy}")).into());
        }
        fs::create_dir_all(path).map_err(unwritable)?;
        let mut file = File::options().append(true).create(true).open(path.join(LISTING)).map_err(unwritable)?;
        // Some cluster file systems have no locks at all, which is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(
                BadInput(format!("another finwake is writing to {shown}; wait, or choose another --out")).into()
            );
        }
        if !resumes || owner.is_none() {
            for name in names.drain(..).map(|name| path.join(name)).filter(|name| name.exists()) {
                let removed = if name.is_dir() { fs::remove_dir_all(&name) } else { fs::remove_file(&name) };
                removed.with_context(|| format!("cannot remove {}", name.display()))?;
            }
            file.set_len(0).and_then(|()| writeln!(file, "{command}")).map_err(unwritable)?;
        }
        Ok(Self { path: path.into(), existing, listing: Mutex::new((file, names)) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the work should continue from a checkpoint, if it finds one.
    pub fn resumes(&self) -> bool {
        self.existing == Existing::Resume
    }

    /// The path of a file or folder that is about to be written, which `--overwrite` will later remove.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let (file, names) = &mut *self.listing.lock().expect("no thread panics while it holds the listing");
        if !names.iter().any(|listed| listed == name) {
            writeln!(file, "{name}").with_context(|| format!("cannot write to {}", self.path.display()))?;
            names.push(name.into());
        }
        Ok(self.path.join(name))
    }

    /// A folder inside this one, such as one seed's or one value's.
    pub fn child(&self, name: &str, command: &str) -> Result<Self> {
        Self::open(&self.file(name)?, command, self.existing)
    }

    /// Writes a whole file, atomically.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        write_atomically(&self.file(name)?, contents.as_ref())
    }

    /// The same for a file that is too large to hold in memory.
    pub fn stream(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        stream_atomically(&self.file(name)?, write)
    }

    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(name, serde_json::to_string_pretty(value)? + "\n")
    }

    /// Each row is a tuple or a list of cells. Users' text among them must have been through `csv_text`.
    pub fn write_csv(
        &self,
        name: &str,
        header: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl IntoIterator<Item = impl Serialize>,
    ) -> Result<()> {
        self.stream(name, |file| {
            let mut table = csv::Writer::from_writer(file);
            table.write_record(header.into_iter().map(|name| csv_text(name.as_ref()).into_owned()))?;
            rows.into_iter().try_for_each(|row| table.serialize(row))?;
            Ok(table.flush()?)
        })
    }

    /// The same for a table of any text, whose first row is its header.
    pub fn write_table(&self, name: &str, table: &[Vec<String>]) -> Result<()> {
        let rows = table[1..].iter().map(|row| row.iter().map(|cell| csv_text(cell)).collect::<Vec<_>>());
        self.write_csv(name, &table[0], rows)
    }

    /// Writes `report.html`, and each of its plots as SVG.
    pub fn write_report(&self, report: &Report) -> Result<()> {
        report.files().iter().try_for_each(|(name, text)| self.write(name, text))
    }
}

/// Replaces a file so that a reader, or a kill, finds either the old one or the new one.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<()> {
    stream_atomically(path, |file| Ok(file.write_all(contents)?))
}

pub(crate) fn stream_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let partial = path.with_added_extension("partial");
    let written = File::create(&partial).map_err(Into::into).and_then(|file| {
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        file.into_inner()?.sync_data()?;
        anyhow::Ok(fs::rename(&partial, path)?)
    });
    if written.is_err() {
        fs::remove_file(&partial).ok();
    }
    written.with_context(|| format!("cannot write {}", path.display()))
}
