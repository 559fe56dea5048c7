//! The CPU back end: explicit SIMD chosen at run time, several steps for each trip through memory, and threads
//! across worlds or within one.

mod block;
mod body;
mod collide;
mod contact;
mod couple;
mod edges;
mod grid;
mod lanes;
mod sample;
mod schedule;
mod stencil;
mod team;
mod turn;
mod world;

use fearless_simd::Level;
use rayon::prelude::*;

use crate::Error;
use crate::backend::{Backend, Memory, Order, Status};
use crate::scene::Scene;
use world::World;

pub fn name() -> String {
    let level = format!("{:?}", Level::new());
    let threads = rayon::current_num_threads();
    let simd = level.split('(').next().unwrap_or_default().to_lowercase();
    format!("cpu ({threads} thread{}, {simd})", if threads == 1 { "" } else { "s" })
}

pub fn backend(scene: &Scene, worlds: usize) -> Result<Box<dyn Backend>, Error> {
    Ok(match turn::is_worth_turning(scene.edges.cells) {
        true => Box::new(turn::Turned::new(scene, worlds)?),
        false => Box::new(Cpu::new(scene, worlds)?),
    })
}

struct Cpu(Vec<World>);

impl Cpu {
    fn new(scene: &Scene, worlds: usize) -> Result<Self, Error> {
        let worlds = (0..worlds).map(|_| World::new(scene)).collect::<std::io::Result<_>>();
        worlds.map(Self).map_err(|error| {
            Error::Device(format!("the lattice does not fit in memory ({error}); use larger cells or fewer worlds"))
        })
    }
}

impl Backend for Cpu {
    fn load(
        &mut self,
        world: usize,
        scene: &Scene,
        status: &Status,
        memory: &Memory,
        fill_row: &mut dyn FnMut(usize, &mut [f32]),
    ) -> Result<(), Error> {
        self.0[world].set(scene, memory);
        let World { grid, row, .. } = &mut self.0[world];
        for y in 0..grid.ny {
            fill_row(y, row);
            grid.write_row(status.step, y, row);
        }
        Ok(())
    }

    fn store(&mut self, world: usize, status: &Status, take_row: &mut dyn FnMut(&[f32])) -> Result<Memory, Error> {
        let World { grid, row, .. } = &mut self.0[world];
        for y in 0..grid.ny {
            grid.read_row(status.step, y, row);
            take_row(row);
        }
        Ok(self.0[world].memory())
    }

    fn advance(&mut self, orders: &mut [Order]) -> Result<(), Error> {
        let mut stepping: Vec<_> = self.0.iter_mut().zip(orders).filter(|(_, order)| order.steps > 0).collect();
        let threads = (rayon::current_num_threads() / stepping.len().max(1)).max(1);
        stepping.par_iter_mut().with_max_len(1).for_each(|(world, order)| world.advance(order, threads));
        Ok(())
    }
}
