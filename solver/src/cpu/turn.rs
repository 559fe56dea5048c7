//! Steps a tall, narrow grid lying on its side, since each row costs about as much again as fifty cells.
//!
//! A turn is a quarter clockwise, which takes `(x, y)` in a grid of width `w` to `(y, w - x)`. Three more undo it.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::Cpu;
use super::world::World;
use crate::Error;
use crate::backend::{Backend, Memory, Order, Status};
use crate::case::SideKind;
use crate::edges::{Edge, Edges};
use crate::lattice::{DIRECTIONS, ROW_PLANES};
use crate::motion::Track;
use crate::pose::Pose;
use crate::scene::Scene;

/// Where each side goes in a turn.
const SIDES: [usize; 4] = [3, 2, 0, 1];

pub struct Turned {
    cpu: Cpu,
    /// Of each world, upright.
    edges: Vec<Edges>,
}

pub fn is_worth_turning(cells: IVec2) -> bool {
    cells.x < 256 && cells.y >= 2 * cells.x
}

fn vector(vector: Vec3) -> Vec3 {
    Vec3::new(vector.y, -vector.x, vector.z)
}

fn pose(Pose { whole, fraction }: Pose, width: i32) -> Pose {
    Pose { whole: IVec2::new(whole.y, width - whole.x).extend(whole.z - 1), fraction: vector(fraction) }
}

fn edges(upright: &Edges) -> Edges {
    let mut sides = upright.sides;
    for (side, edge) in upright.sides.into_iter().enumerate() {
        let reversed = side >= 2 && edge.kind == SideKind::Wall;
        sides[SIDES[side]] = Edge { speed: if reversed { -edge.speed } else { edge.speed }, ..edge };
    }
    Edges { cells: IVec2::new(upright.cells.y, upright.cells.x), sides }
}

fn scene(upright: &Scene) -> Scene {
    let (mut scene, width) = (Scene { edges: edges(&upright.edges), ..upright.clone() }, upright.edges.cells.x);
    scene.collision.acceleration = -scene.collision.acceleration.perp();
    scene.follow = scene.follow.map(|(body, axes)| (body, IVec2::new(axes.y, axes.x)));
    for body in &mut scene.bodies {
        (body.home, body.weight) = (pose(body.home, width), -body.weight.perp());
        for by_axis in [&mut body.free, &mut body.spring, &mut body.damper, &mut body.mobility] {
            *by_axis = by_axis.yxz();
        }
    }
    for probe in scene.probes.iter_mut().filter(|probe| probe.body.is_none()) {
        probe.offset = Vec2::new(probe.offset.y, width as f32 - probe.offset.x);
    }
    scene
}

fn track(upright: &Track) -> Track {
    let mut track = upright.clone();
    for keyframe in &mut track.keyframes {
        (keyframe.velocity, keyframe.acceleration) = (vector(keyframe.velocity), vector(keyframe.acceleration));
    }
    track
}

fn status(mut status: Status, width: i32) -> Status {
    status.origin = -status.origin.perp();
    status.probes.iter_mut().for_each(|probe| *probe = vector(*probe));
    for body in &mut status.bodies {
        (body.pose, body.exit) =
            (pose(body.pose, width), body.exit.map(|(step, side)| (step, SIDES[side as usize] as u8)));
        for value in [&mut body.velocity, &mut body.momentum, &mut body.enclosed, &mut body.load, &mut body.impulse] {
            *value = vector(*value);
        }
    }
    status
}

fn upright_status(turned: Status, cells: IVec2) -> Status {
    let mut upright = [cells.y, cells.x, cells.y].into_iter().fold(turned, status);
    upright.bodies.iter_mut().for_each(|body| body.pose.whole.z += 4);
    upright
}

/// For each turned outlet, its number among the upright ones.
fn outlet_order(upright: &Edges) -> Vec<usize> {
    let mut outlets: Vec<_> = upright.outlets().enumerate().collect();
    outlets.sort_by_key(|&(_, (side, cell))| (SIDES[side], cell.y, -cell.x));
    outlets.into_iter().map(|(number, _)| number).collect()
}

/// For each turned plane, the upright one and its sign.
fn planes() -> [(usize, f32); ROW_PLANES] {
    std::array::from_fn(|plane| match plane {
        9 => (10, 1.0),
        10 => (9, -1.0),
        _ => (DIRECTIONS.iter().position(|&upright| upright == DIRECTIONS[plane].perp()).unwrap_or(0), 1.0),
    })
}

impl Turned {
    pub fn new(upright: &Scene, worlds: usize) -> Result<Self, Error> {
        Ok(Self { cpu: Cpu::new(&scene(upright), worlds)?, edges: vec![upright.edges; worlds] })
    }
}

impl Backend for Turned {
    fn load(
        &mut self,
        world: usize,
        upright: &Scene,
        status: &Status,
        memory: &Memory,
        fill_row: &mut dyn FnMut(usize, &mut [f32]),
    ) -> Result<(), Error> {
        self.edges[world] = upright.edges;
        let outflow_biases = outlet_order(&upright.edges).iter().map(|&outlet| memory.outflow_biases[outlet]).collect();
        let world = &mut self.cpu.0[world];
        world.set(&scene(upright), &Memory { outflow_biases, ..memory.clone() });
        let (grid, planes) = (&mut world.grid, planes());
        let (width, row) = (grid.ny, &mut world.row[..ROW_PLANES * grid.ny]);
        for y in 0..grid.nx {
            fill_row(y, row);
            for (plane, (upright, sign)) in planes.into_iter().enumerate() {
                let values = row[upright * width..][..width].iter().map(|value| sign * value);
                grid.write_column(status.step, plane, y, values);
            }
        }
        Ok(())
    }

    fn store(&mut self, world: usize, status: &Status, take_row: &mut dyn FnMut(&[f32])) -> Result<Memory, Error> {
        let (World { grid, row, .. }, planes) = (&mut self.cpu.0[world], planes());
        let (width, row) = (grid.ny, &mut row[..ROW_PLANES * grid.ny]);
        for y in 0..grid.nx {
            for (plane, (upright, sign)) in planes.into_iter().enumerate() {
                let values = &mut row[upright * width..][..width];
                grid.read_column(status.step, plane, y, values);
                // Adding zero turns a negative zero into a plain one.
                values.iter_mut().for_each(|value| *value = sign * *value + 0.0);
            }
            take_row(row);
        }
        let mut memory = self.cpu.0[world].memory();
        for (outlet, biases) in outlet_order(&self.edges[world]).into_iter().zip(memory.outflow_biases.clone()) {
            memory.outflow_biases[outlet] = biases;
        }
        Ok(memory)
    }

    fn advance(&mut self, orders: &mut [Order]) -> Result<(), Error> {
        let cells = self.edges[0].cells;
        let turn = |order: &Order| {
            (
                scene(order.scene),
                order.tracks.iter().map(track).collect::<Vec<_>>(),
                status(order.status.clone(), cells.x),
            )
        };
        let mut turned: Vec<_> = orders.iter().map(turn).collect();
        let parts = turned.iter_mut().zip(&*orders);
        let turned_orders =
            parts.map(|((scene, tracks, status), order)| Order { steps: order.steps, scene, tracks, status });
        self.cpu.advance(&mut turned_orders.collect::<Vec<_>>())?;
        orders.iter_mut().zip(turned).for_each(|(order, (.., status))| *order.status = upright_status(status, cells));
        Ok(())
    }
}
