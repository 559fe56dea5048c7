//! How fast the device copies its own memory.

use std::time::Instant;

use wgpu::CommandEncoder;

use super::Context;
use super::shaders::{self, COPY_THREADS};
use crate::Error;

/// Many times the cache of any GPU.
const LARGEST_BUFFER: u64 = 1 << 29;
const GROUPS_A_ROW: u32 = 1024;
/// The copies in a submission are doubled until they take this long.
const SECONDS: f64 = 0.05;

impl Context {
    /// In bytes read and written each second: the better of a shader's copy and the driver's.
    pub fn copy_bandwidth(&self) -> Result<f64, Error> {
        let row = u64::from(16 * COPY_THREADS * GROUPS_A_ROW);
        let rows = LARGEST_BUFFER.min(self.largest_binding()) / row;
        let buffer = || self.storage(rows * row).ok_or_else(|| self.out_of_memory());
        let buffers = [buffer()?, buffer()?];
        // Some devices compress zeros.
        let pattern: Vec<u32> = (0..row as u32 / 4).map(|index| index.wrapping_mul(0x9e37_79b9)).collect();
        for index in 0..rows {
            self.write(&buffers[0], index * row, &pattern);
            self.drain_writes()?;
        }
        let source = wgpu::ShaderSource::Wgsl(shaders::copy().into());
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let bindings = self.bind(&pipeline.get_bind_group_layout(0), &buffers);
        let by_shader = |encoder: &mut CommandEncoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(GROUPS_A_ROW, rows as u32, 1);
        };
        let by_driver =
            |encoder: &mut CommandEncoder| encoder.copy_buffer_to_buffer(&buffers[0], 0, &buffers[1], 0, None);
        Ok(2.0 * (rows * row) as f64 * self.copies_a_second(by_shader)?.max(self.copies_a_second(by_driver)?))
    }

    fn copies_a_second(&self, copy: impl Fn(&mut CommandEncoder)) -> Result<f64, Error> {
        let (mut copies, mut best, mut long_runs) = (1, 0.0_f64, 0);
        while long_runs < 3 {
            let mut encoder = self.encoder();
            (0..copies).for_each(|_| copy(&mut encoder));
            let (commands, started) = (encoder.finish(), Instant::now());
            self.wait(self.queue.submit([commands]))?;
            let seconds = started.elapsed().as_secs_f64();
            best = best.max(f64::from(copies) / seconds);
            if seconds < SECONDS { copies *= 2 } else { long_runs += 1 }
        }
        Ok(best)
    }
}
