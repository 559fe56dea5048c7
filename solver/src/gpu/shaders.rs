//! The shaders' text, joined behind the constants that they share with the host.

use std::fmt::Write;

use glam::UVec2;

use super::edges::LINKS_A_CELL;
use super::kernel::{Kernel, TILE_COLUMNS};
use super::records::{NONE, TALLIES};
use crate::edges::ABSORBING_GAIN;
use crate::geometry::RETRACTION;
use crate::lattice::*;

/// Forces, and nearness to bodies, are tracked in blocks of this many cells.
pub const BLOCK: UVec2 = UVec2::new(16, 4);

/// The stages of `step_bodies`.
pub const MOVE: u32 = 1;
pub const TOUCH: u32 = 2;
pub const COUPLE: u32 = 4;
pub const FIRST_PASS: u32 = 8;
pub const LAST_PASS: u32 = 16;
/// The second stage of `move_window`.
pub const RETURN: u32 = 1;

pub const COPY_THREADS: u32 = 256;

const FASTEST_BITS: u32 = (FASTEST * FASTEST).to_bits();

macro_rules! files {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),*) };
}

/// Declares constants under their own names, with a WGSL type.
macro_rules! declare {
    ($text:ident, $type:literal: $($name:ident),*) => {
        $(writeln!($text, "const {}: {} = {:?};", stringify!($name), $type, $name).ok();)*
    };
}

/// The shaders for one kernel, and for bodies and worlds that are each served by `team` threads.
pub fn solver(kernel: Kernel, team: u32) -> String {
    let mut text = String::new();
    let Kernel { threads, tile_rows, .. } = kernel;
    for (name, size) in [("COLUMNS", threads.x), ("ROWS", threads.y), ("TILE_ROWS", tile_rows), ("TEAM", team)] {
        writeln!(text, "const {name}: u32 = {size};").ok();
    }
    declare!(text, "f32": REST_DENSITY, FASTEST, ABSORBING_GAIN, RETRACTION);
    declare!(text, "f32": CONTACT_GAP, CONTACT_RAMP, CONTACT_REACH, CONTACT_ROUGHNESS);
    declare!(text, "f32": CONTACT_STIFFNESS, CONTACT_DAMPING);
    declare!(text, "u32": FASTEST_BITS, NONE, TALLIES, LINKS_A_CELL, TILE_COLUMNS);
    declare!(text, "u32": MOVE, TOUCH, COUPLE, FIRST_PASS, LAST_PASS, RETURN);
    declare!(text, "i32": WINDOW_SLACK);
    writeln!(text, "const BLOCK = vec2u({}, {});", BLOCK.x, BLOCK.y).ok();
    let directions = DIRECTIONS.map(|c| format!("vec2i({}, {})", c.x, c.y));
    writeln!(text, "const DIRECTIONS = array({});", directions.join(", ")).ok();
    text + files!(
        "records", "grid", "schedule", "lanes", "pose", "edges", "collide", "body", "contact", "stencil", "couple",
        "sample", "world", "tile"
    )
}

pub fn copy() -> String {
    let mut text = String::new();
    declare!(text, "u32": COPY_THREADS);
    text + files!("copy")
}

#[cfg(test)]
mod tests {
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
    use wgpu::naga::{Module, TypeInner, front};

    use super::super::records::LAYOUTS;

    fn parse(text: &str) -> Module {
        front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)))
    }

    #[test]
    fn shaders_need_no_feature_but_immediates() {
        for text in [super::solver(super::Kernel::PLAIN, 64), super::copy()] {
            let validated = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES).validate(&parse(&text));
            validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
        }
    }

    #[test]
    fn records_have_the_same_layout_in_rust_and_wgsl() {
        let module = parse(&super::solver(super::Kernel::PLAIN, 64));
        let block = LAYOUTS.iter().find(|(name, ..)| *name == "Block").unwrap();
        for &(name, size, fields) in LAYOUTS.iter().chain([&("ContestedBlock", block.1, block.2)]) {
            let (_, found) = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
            let TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
            let theirs: Vec<_> =
                members.iter().map(|one| (one.name.as_deref().unwrap(), one.offset as usize)).collect();
            let ours: Vec<_> = fields.iter().copied().filter(|(field, _)| !field.starts_with('_')).collect();
            assert_eq!((*span as usize, theirs), (size, ours), "{name}");
        }
    }
}
