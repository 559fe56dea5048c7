//! The buffers of as many worlds as one binding can hold.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use glam::{IVec2, UVec2, Vec2};
use wgpu::{BindGroup, Buffer, BufferSize, BufferUsages};

use super::edges::{LINKS_A_CELL, Rim};
use super::orders::Leg;
use super::records::{Batch, Block, Body, Link, Outlet, Point, Probe, World};
use super::shaders::BLOCK;
use super::{Context, Kernel};
use crate::Error;
use crate::backend::Memory;
use crate::lattice::ROW_PLANES;
use crate::scene::Scene;

/// Rows travel to and from the device in pieces of about this many cells.
const CELLS_A_TRANSFER: usize = 1 << 19;

/// The buffers that give each world the same room, in the order of their bindings.
#[derive(Clone, Copy)]
enum Part {
    Worlds,
    Bodies,
    Probes,
    Lattice,
    Forces,
    Deposits,
    Blocks,
    Points,
    Links,
    Outlets,
}

#[derive(Clone)]
pub struct Sizes {
    pub batch: Batch,
    /// The markers of each body, among the world's points.
    markers: Vec<Range<usize>>,
    /// The most points that a body has.
    pub most_points: usize,
    /// One world's bytes in each [`Part`].
    parts: [u64; 10],
}

impl Sizes {
    pub fn new(scene: &Scene, kernel: Kernel) -> Self {
        let (cells, bodies) = (scene.edges.cells.as_uvec2(), scene.bodies.len());
        // Rows start at a cache line, or in a narrow grid at a part of one.
        let stride = cells.x.next_multiple_of(if cells.x > 64 { 32 } else { 8 });
        let blocks = (cells + BLOCK - 1) / BLOCK;
        let copies = if kernel.steps > 1 && bodies > 0 { 3 } else { 2 };
        let (mut markers, mut points) = (Vec::new(), 0);
        for body in &scene.bodies {
            markers.push(points..points + body.markers);
            points += body.points;
        }
        let (area, rim) = (stride as usize * cells.y as usize, 2 * cells.element_sum() as usize);
        let forced = |bytes: usize| if bodies > 0 { bytes } else { 0 };
        let parts = [
            size_of::<World>(),
            bodies * size_of::<Body>(),
            scene.probes.len() * size_of::<Probe>(),
            copies * 9 * area * size_of::<f32>(),
            forced(area * size_of::<Vec2>()),
            forced(area * size_of::<[i32; 4]>()),
            forced(blocks.element_product() as usize * size_of::<Block>()),
            points * size_of::<Point>(),
            rim * LINKS_A_CELL * size_of::<Link>(),
            rim * size_of::<Outlet>(),
        ];
        let batch = Batch {
            cells: scene.edges.cells,
            blocks: blocks.as_ivec2(),
            stride,
            copies: copies as u32,
            bodies: bodies as u32,
            points: points as u32,
            probes: scene.probes.len() as u32,
            one: 1.0,
        };
        let most_points = scene.bodies.iter().map(|body| body.points).max().unwrap_or(0);
        Self { batch, markers, most_points, parts: parts.map(|bytes| bytes as u64) }
    }

    pub fn cells(&self) -> UVec2 {
        self.batch.cells.as_uvec2()
    }

    pub fn largest_part(&self) -> u64 {
        self.parts.into_iter().fold(0, u64::max)
    }

    pub fn total(&self) -> u64 {
        self.parts.iter().sum()
    }

    /// The ranges of rows that travel together.
    fn transfers(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (rows, ny) = (CELLS_A_TRANSFER.div_ceil(self.batch.stride as usize), self.batch.cells.y as usize);
        (0..ny).step_by(rows).map(move |first| first..ny.min(first + rows))
    }
}

pub struct Shard {
    sizes: Sizes,
    batch: Buffer,
    /// The keyframes and their points, which grow as an advance needs.
    tracks: [Buffer; 2],
    parts: Vec<Buffer>,
    bindings: Option<BindGroup>,
    /// For each world, the copy of the lattice that holds it, and its number of outlets.
    pub copies: Vec<u32>,
    outlets: Vec<usize>,
}

impl Shard {
    /// There is none if the device has no room for it.
    pub fn new(context: &Context, sizes: &Sizes, worlds: usize) -> Option<Self> {
        let batch = context.buffer(size_of::<Batch>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
        context.write(&batch, 0, &[sizes.batch]);
        Some(Self {
            sizes: sizes.clone(),
            batch,
            tracks: [context.storage(0)?, context.storage(0)?],
            parts: sizes.parts.iter().map(|bytes| context.storage(bytes * worlds as u64)).collect::<Option<_>>()?,
            bindings: None,
            copies: vec![0; worlds],
            outlets: vec![0; worlds],
        })
    }

    /// The bytes of a range of `T`s in one world's share of a buffer.
    fn locate<T>(&self, part: Part, world: usize, range: Range<usize>) -> (&Buffer, Range<u64>) {
        let byte = |index: usize| world as u64 * self.sizes.parts[part as usize] + (index * size_of::<T>()) as u64;
        (&self.parts[part as usize], byte(range.start)..byte(range.end))
    }

    fn write<T: Pod>(&self, context: &Context, part: Part, world: usize, first: usize, values: &[T]) {
        let (buffer, range) = self.locate::<T>(part, world, first..first);
        context.write(buffer, range.start, values);
    }

    pub fn load_tables(&mut self, context: &Context, world: usize, scene: &Scene, memory: &Memory, rim: &Rim) {
        let mut forces = memory.marker_forces.iter().copied();
        let mut points = Vec::with_capacity(self.sizes.batch.points as usize);
        for body in &scene.bodies {
            points.extend((0..body.points).map(|index| Point {
                weights: std::array::from_fn(|plane| body.weights[plane * body.points + index]),
                force: if index < body.markers { forces.next().unwrap_or_default() } else { Vec2::ZERO },
                ..Point::default()
            }));
        }
        self.write(context, Part::Points, world, 0, &points);
        self.write(context, Part::Links, world, 0, &rim.links);
        self.write(context, Part::Outlets, world, 0, &rim.outlets);
        self.outlets[world] = rim.outlets.len();
    }

    pub fn load_rows(
        &mut self,
        context: &Context,
        world: usize,
        step: u32,
        fill_row: &mut dyn FnMut(usize, &mut [f32]),
    ) -> Result<(), Error> {
        let Batch { cells, blocks, stride, bodies, .. } = self.sizes.batch;
        let (nx, stride) = (cells.x as usize, stride as usize);
        if bodies > 0 {
            let mut encoder = context.encoder();
            for part in [Part::Forces, Part::Deposits] {
                let bytes = self.sizes.parts[part as usize];
                encoder.clear_buffer(&self.parts[part as usize], world as u64 * bytes, Some(bytes));
            }
            context.queue.submit([encoder.finish()]);
            let block = Block { forced_until: step + 1, ..Block::default() };
            self.write(context, Part::Blocks, world, 0, &vec![block; blocks.element_product() as usize]);
        }
        let (mut row, mut populations, mut forces) = (vec![0.0; ROW_PLANES * nx], Vec::new(), Vec::new());
        for rows in self.sizes.transfers() {
            populations.resize(rows.len() * 9 * stride, 0.0);
            forces.clear();
            for (y, padded) in rows.clone().zip(populations.chunks_exact_mut(9 * stride)) {
                fill_row(y, &mut row);
                let (planes, pushes) = row.split_at(9 * nx);
                padded
                    .chunks_exact_mut(stride)
                    .zip(planes.chunks_exact(nx))
                    .for_each(|(to, from)| to[..nx].copy_from_slice(from));
                if bodies > 0 && pushes.iter().fold(0, |bits, value| bits | value.to_bits()) != 0 {
                    forces.resize((y - rows.start) * stride, Vec2::ZERO);
                    forces.extend((0..nx).map(|x| Vec2::new(pushes[x], pushes[nx + x])));
                }
            }
            self.write(context, Part::Lattice, world, rows.start * 9 * stride, &populations);
            self.write(context, Part::Forces, world, rows.start * stride, &forces);
            context.drain_writes()?;
        }
        self.copies[world] = 0;
        Ok(())
    }

    pub fn store(&self, context: &Context, world: usize, take_row: &mut dyn FnMut(&[f32])) -> Result<Memory, Error> {
        let Batch { cells: IVec2 { x: nx, y: ny }, stride, bodies, points, .. } = self.sizes.batch;
        let (nx, stride) = (nx as usize, stride as usize);
        let first_row = self.copies[world] as usize * ny as usize;
        let force_stride = if bodies > 0 { stride } else { 0 };
        let (mut row, mut memory) = (vec![0.0; ROW_PLANES * nx], Memory::default());
        for Range { start, end } in self.sizes.transfers() {
            let ranges = [
                self.locate::<f32>(
                    Part::Lattice,
                    world,
                    (first_row + start) * 9 * stride..(first_row + end) * 9 * stride,
                ),
                self.locate::<Vec2>(Part::Forces, world, start * force_stride..end * force_stride),
                self.locate::<Point>(Part::Points, world, 0..points as usize),
                self.locate::<Outlet>(Part::Outlets, world, 0..self.outlets[world]),
            ];
            let results = context.read(context.encoder(), &ranges[..if start == 0 { 4 } else { 2 }])?;
            let parts = results.parts();
            for (y, padded) in cast_slice::<_, f32>(parts[0]).chunks_exact(9 * stride).enumerate() {
                let (planes, pushes) = row.split_at_mut(9 * nx);
                planes
                    .chunks_exact_mut(nx)
                    .zip(padded.chunks_exact(stride))
                    .for_each(|(to, from)| to.copy_from_slice(&from[..nx]));
                for (x, force) in cast_slice::<_, Vec2>(parts[1])[y * force_stride..].iter().take(nx).enumerate() {
                    (pushes[x], pushes[nx + x]) = (force.x, force.y);
                }
                take_row(&row);
            }
            if let [_, _, points, outlets] = parts[..] {
                let markers =
                    self.sizes.markers.iter().flat_map(|markers| &cast_slice::<_, Point>(points)[markers.clone()]);
                memory.marker_forces = markers.map(|marker| marker.force).collect();
                memory.outflow_biases = cast_slice::<_, Outlet>(outlets).iter().map(|outlet| outlet.biases).collect();
            }
        }
        Ok(memory)
    }

    pub fn upload(&mut self, context: &Context, leg: &Leg) -> Result<(), Error> {
        let sizes = [size_of_val(&leg.keyframes[..]), leg.shape_values * size_of::<f32>()].map(|bytes| bytes as u64);
        for (buffer, bytes) in self.tracks.iter_mut().zip(sizes).filter(|(buffer, bytes)| buffer.size() < *bytes) {
            let room = (bytes * 3 / 2).min(context.largest_binding() & !15).max(bytes);
            *buffer = context.storage(room).ok_or_else(|| context.out_of_memory())?;
            self.bindings = None;
        }
        context.write(&self.tracks[0], 0, &leg.keyframes);
        // These are most of what an advance sends, so they are gathered straight into the transfer's memory.
        if let Some(bytes) = BufferSize::new(sizes[1]) {
            let mut transfer =
                context.queue.write_buffer_with(&self.tracks[1], 0, bytes).ok_or_else(|| context.out_of_memory())?;
            leg.shapes.iter().map(|shape| cast_slice::<_, u8>(shape)).fold(0, |start, shape| {
                transfer.slice(start..start + shape.len()).copy_from_slice(shape);
                start + shape.len()
            });
        }
        self.write(context, Part::Worlds, 0, 0, &leg.worlds);
        self.write(context, Part::Bodies, 0, 0, &leg.bodies);
        self.write(context, Part::Probes, 0, 0, &leg.probes);
        Ok(())
    }

    pub fn bindings(&mut self, context: &Context) -> &BindGroup {
        let buffers = [&self.batch].into_iter().chain(&self.tracks).chain(&self.parts);
        self.bindings.get_or_insert_with(|| context.bind(&context.bindings, buffers))
    }

    /// What [`Leg::report`] needs.
    pub fn results(&self, leg: &Leg) -> [(&Buffer, Range<u64>); 3] {
        [
            self.locate::<World>(Part::Worlds, 0, 0..leg.worlds.len()),
            self.locate::<Body>(Part::Bodies, 0, 0..leg.bodies.len()),
            self.locate::<Probe>(Part::Probes, 0, 0..leg.probes.len()),
        ]
    }
}
