//! `repeat`, which makes rows and columns of one body.

use finwake_solver::Case;
use finwake_solver::case::Body;
use glam::DVec2;
use serde::Deserialize;

use crate::{BadInput, Document};

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repeat {
    /// Along x and along y.
    count: [u32; 2],
    spacing: DVec2,
}

#[derive(Deserialize)]
struct Repeats {
    #[serde(default)]
    body: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    repeat: Option<Repeat>,
}

/// Removes each body's `repeat` from a document, and returns them in the bodies' order.
pub fn take_repeats(document: &mut Document) -> Result<Vec<Option<Repeat>>, BadInput> {
    let count = document.get("body").and_then(toml::Value::as_array).map_or(0, Vec::len);
    if document.bodies_mut().all(|body| !body.contains_key("repeat")) {
        return Ok(vec![None; count]);
    }
    let (Repeats { body: entries }, mut total) = (document.deserialize()?, 0.0);
    for Entry { name, repeat } in &entries {
        let copies: f64 = repeat.map_or(1.0, |repeat| repeat.count.map(f64::from).iter().product());
        total += copies;
        if copies == 0.0 || total > Case::MOST_BODIES as f64 {
            let message = format!("give counts of 1 or more, for at most {} bodies in all", Case::MOST_BODIES);
            return Err(document.error(&format!("body.{name}.repeat"), message));
        }
    }
    document.bodies_mut().for_each(|body| _ = body.remove("repeat"));
    Ok(entries.into_iter().map(|entry| entry.repeat).collect())
}

/// `name_1`, `name_2` and so on, row by row from the body's own position.
pub fn copies(body: Body, repeat: Option<Repeat>) -> Vec<Body> {
    let Some(Repeat { count: [columns, rows], spacing }) = repeat else { return vec![body] };
    let copy = |index: u32| Body {
        name: format!("{}_{}", body.name, index + 1),
        position: body.position + spacing * DVec2::new((index % columns).into(), (index / columns).into()),
        ..body.clone()
    };
    (0..columns * rows).map(copy).collect()
}
