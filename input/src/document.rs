//! A TOML document with overrides, whose errors point at the line at fault.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use toml::{Table, Value};

use crate::mistakes::{self, Verdict};
use crate::{BadInput, choices, keys, read_text};

/// A document that ships inside the program.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// Its first line is a comment that says what it is.
    pub text: &'static str,
}

impl Builtin {
    pub fn about(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }
}

/// A case or a task, as written and as changed by `--set`. The letter case of keys and kinds does not matter.
#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    path: Option<PathBuf>,
    text: String,
    /// Always a table.
    root: Value,
    /// Each key that was set, and the words that set it.
    overrides: Vec<(String, String)>,
}

impl Document {
    /// Reads the file of that name if there is one, and otherwise the built-in document.
    pub fn find(name: &str, builtins: &[Builtin]) -> Result<Self, BadInput> {
        let path = Path::new(name);
        if path.exists() && !path.is_dir() {
            return Self::read(path);
        }
        match builtins.iter().find(|builtin| builtin.name.eq_ignore_ascii_case(name)) {
            Some(builtin) => Self::parse(builtin.name, builtin.text),
            None => Err(BadInput(format!(
                "there is no file `{name}`, and nothing built in has that name. {}",
                choices(name, builtins.iter().map(|builtin| builtin.name))
            ))),
        }
    }

    pub fn read(path: &Path) -> Result<Self, BadInput> {
        Ok(Self { path: Some(path.into()), ..Self::parse(&path.display().to_string(), &read_text(path)?)? })
    }

    /// `name` is what errors call the text. Files that it names are relative to the working directory.
    pub fn parse(name: &str, text: &str) -> Result<Self, BadInput> {
        let root = Table::new().into();
        let mut document = Self { name: name.into(), path: None, text: text.into(), root, overrides: Vec::new() };
        let table = text.parse::<Table>().map_err(|error| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            let line = text.split('\n').nth(before.matches('\n').count()).unwrap_or_default();
            let message = match mistakes::syntax_remedy(line).filter(|_| !error.message().contains("duplicate")) {
                Some(remedy) => format!("this line is not valid TOML: {remedy}"),
                None => format!("this line is not valid TOML: {}", error.message()),
            };
            document.point_at(error.span(), message)
        })?;
        document.root = table.into();
        keys::fold_case(&mut document.root).map_err(|message| document.point_at(None, message))?;
        Ok(document)
    }

    /// The built-in name, or the file's name without its folder and extension.
    pub fn stem(&self) -> String {
        let stem = self.path.as_deref().and_then(Path::file_stem);
        stem.map_or_else(|| self.name.clone(), |stem| stem.to_string_lossy().into())
    }

    /// The file that it was read from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Where a file that the document names lies.
    pub fn resolve(&self, file: &Path) -> PathBuf {
        self.path.as_deref().and_then(Path::parent).map_or_else(|| file.into(), |folder| folder.join(file))
    }

    /// What is left of the document, with its overrides.
    pub fn table(&self) -> &Table {
        self.root.as_table().expect("the root is a table")
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        key.split('.').try_fold(&self.root, keys::child)
    }

    pub(crate) fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Table> {
        self.root.get_mut("body").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_table_mut)
    }

    /// Applies `key.path=value`. Text needs no quotes, and an empty value removes the key.
    pub fn set(&mut self, assignment: &str) -> Result<(), BadInput> {
        let refuse = |message: String| BadInput(format!("--set {assignment}: {message}"));
        let (key, text) =
            assignment.split_once('=').ok_or_else(|| refuse("write it as key=value, as in time.end=10".into()))?;
        let (key, text) = (key.trim(), text.trim());
        let mut value = (!text.is_empty()).then(|| {
            // Outside TOML people write .5 and 2., but 0012 is a NACA code.
            let number = text.parse::<f64>().ok().filter(|_| text.contains('.'));
            text.parse::<Value>().unwrap_or_else(|_| number.map_or_else(|| text.into(), Value::from))
        });
        value.iter_mut().try_for_each(keys::fold_case).map_err(refuse)?;
        keys::assign(&mut self.root, &key.split('.').collect::<Vec<_>>(), value).map_err(refuse)?;
        self.overrides.push((key.into(), format!("--set {assignment}")));
        Ok(())
    }

    /// Sets a value on the program's own account, so that errors do not blame `--set`.
    pub fn insert(&mut self, key: &str, value: impl Into<Value>) -> Result<(), BadInput> {
        let path: Vec<&str> = key.split('.').collect();
        keys::assign(&mut self.root, &path, Some(value.into())).map_err(|message| self.error(key, message))
    }

    /// Removes a top-level table, such as `task`, and deserialises it. One that is absent counts as empty.
    pub fn take<T: DeserializeOwned>(&mut self, table: &str) -> Result<T, BadInput> {
        let value = self.root.as_table_mut().and_then(|root| root.remove(table));
        self.convert(Some(table), value.unwrap_or_else(|| Table::new().into()))
    }

    /// Deserialises all that has not been taken.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, BadInput> {
        self.convert(None, self.root.clone())
    }

    fn convert<T: DeserializeOwned>(&self, table: Option<&str>, mut root: Value) -> Result<T, BadInput> {
        loop {
            let error = match serde_path_to_error::deserialize(root.clone()) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let parts = error.path().iter().filter_map(|segment| match segment {
                Segment::Seq { index } => Some(index.to_string()),
                Segment::Map { key } => Some(key.clone()),
                _ => None,
            });
            let mut path: Vec<String> = parts.collect();
            let value = path.iter().try_fold(&root, |value, part| keys::child(value, part));
            let (inner, verdict) = mistakes::judge(error.inner().message(), value);
            path.extend(inner);
            let key = keys::with_names(&root, &path);
            let key = table.into_iter().chain([key.as_str()]).filter(|part| !part.is_empty());
            let key = key.collect::<Vec<_>>().join(".");
            let path: Vec<&str> = path.iter().map(String::as_str).collect();
            match verdict {
                Verdict::Refuse(message) => return Err(self.error(&key, message)),
                Verdict::Mend(value) => {
                    if path.iter().try_fold(&root, |value, part| keys::child(value, part)) == Some(&value) {
                        return Err(self.error(&key, error.inner().message()));
                    }
                    keys::assign(&mut root, &path, Some(value)).map_err(|message| self.error(&key, message))?;
                }
            }
        }
    }

    /// An error that shows the line, or the `--set`, that gave `key` its value.
    pub fn error(&self, key: &str, message: impl Display) -> BadInput {
        if key.is_empty() {
            return self.point_at(None, message.to_string());
        }
        let within = |inner: &str, outer: &str| format!("{inner}.").starts_with(&format!("{outer}."));
        let span = keys::span(&self.text, key);
        let blamed = |set: &str| within(key, set) || (within(set, key) && (span.is_none() || key.contains('.')));
        match self.overrides.iter().rfind(|(set, _)| blamed(set)) {
            Some((_, words)) => BadInput(format!("{key}: {message}\n  in {words}")),
            None => self.point_at(span, format!("{key}: {message}")),
        }
    }

    fn point_at(&self, span: Option<Range<usize>>, message: String) -> BadInput {
        let Some(span) = span else { return BadInput(format!("{}: {message}", self.name)) };
        let diagnostic = Diagnostic::error().with_label(Label::primary((), span));
        let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        let file = SimpleFile::new(&self.name, &self.text);
        let excerpt = term::emit_into_string(&config, &file, &diagnostic).unwrap_or_default();
        // The excerpt's first line is the word "error", which the front end adds itself.
        BadInput(format!("{message}\n{}", excerpt.split_once('\n').unwrap_or_default().1.trim_end()))
    }
}
