//! The sides' rules, compiled into the tables of shaders/edges.wgsl.

use glam::{IVec2, Vec3};

use super::records::{Link, NONE, Outlet};
use crate::edges::{Edges, entering};
use crate::lattice::{DIRECTIONS, opposite};

/// As many as cross the sides in a corner.
pub const LINKS_A_CELL: usize = 5;

pub struct Rim {
    pub links: Vec<Link>,
    pub outlets: Vec<Outlet>,
}

/// Keeps the latest tables, since a batch's worlds mostly have the same sides.
#[derive(Default)]
pub struct Rims(Option<(Edges, Rim)>);

impl Rims {
    pub fn of(&mut self, edges: &Edges, biases: &[Vec3]) -> &Rim {
        self.0.take_if(|(known, _)| known != edges);
        let (_, rim) = self.0.get_or_insert_with(|| (*edges, Rim::new(edges)));
        for (outlet, biases) in rim.outlets.iter_mut().zip(biases) {
            outlet.biases = *biases;
            for (link, bias) in outlet.links.into_iter().zip(biases.to_array()).filter(|(link, _)| *link != NONE) {
                rim.links[link as usize].bias = bias;
            }
        }
        rim
    }
}

impl Rim {
    fn new(edges: &Edges) -> Self {
        let IVec2 { x: nx, y: ny } = edges.cells;
        let first_link = |IVec2 { x, y }: IVec2| {
            let in_column = 2 * nx + if x == 0 { y } else { ny + y };
            LINKS_A_CELL
                * (if y == 0 {
                    x
                } else if y == ny - 1 {
                    nx + x
                } else {
                    in_column
                }) as usize
        };
        // The shaders stream through periodic sides with no table.
        let crossing = |cell: IVec2| {
            let crosses = move |&direction: &usize| !edges.contains(edges.wrap(cell - DIRECTIONS[direction]));
            (1..9).filter(crosses).filter_map(move |direction| Some((direction, edges.link(cell, direction)?)))
        };
        let mut links = vec![Link::default(); LINKS_A_CELL * 2 * (nx + ny) as usize];
        for cell in (0..4).flat_map(|side| edges.along(side)) {
            for (entry, (direction, link)) in links[first_link(cell)..].iter_mut().zip(crossing(cell)) {
                let to_source = edges.wrap(link.source_cell - cell + 1);
                let vector = DIRECTIONS[link.source_direction] + 1;
                let numbers = [direction, link.side, link.source_direction].map(|number| number as i32);
                let fields = numbers.into_iter().chain([to_source.x, to_source.y, vector.x, vector.y]);
                let route = fields.rev().fold(0, |route, field| route << 4 | field as u32);
                *entry = Link { route, gain: link.gain, push: link.push, bias: link.bias };
            }
        }
        let outlet = |(side, cell): (usize, IVec2)| {
            let link = |wanted: usize| {
                let place = crossing(cell)
                    .position(|(direction, link)| direction == wanted && link.adapts && link.side == side);
                place.map_or(NONE, |place| (first_link(cell) + place) as u32)
            };
            let leaving = entering(side).map(|direction| opposite(direction) as u32);
            Outlet { x: cell.x, y: cell.y, leaving, links: entering(side).map(link), ..Outlet::default() }
        };
        Self { links, outlets: edges.outlets().map(outlet).collect() }
    }
}
