//! An open GPU, with its compiled shaders.

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use bytemuck::Pod;
use wgpu::{Buffer, BufferBindingType, BufferUsages, CommandEncoder, ComputePipeline};

use super::records::Turn;
use super::{Kernel, shaders};
use crate::Error;

/// Uploads wait in the host's memory until the device has taken them. It is made to after this many bytes.
const MOST_BYTES_IN_FLIGHT: usize = 64 << 20;
/// Those of shaders/records.wgsl.
const BINDINGS: u32 = 13;
/// A large team's sums need most of this.
const WORKGROUP_BYTES: u32 = 32 << 10;

/// An entry point, and what its shaders are written for.
type PipelineKey = (&'static str, Kernel, u32);

#[derive(Debug)]
pub struct Context {
    /// As users are told it.
    pub name: String,
    pub is_software: bool,
    /// In bytes, if it is known.
    pub(super) memory: Option<u64>,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    pipelines: Mutex<HashMap<PipelineKey, ComputePipeline>>,
    /// The first error that the driver reported, after which no result can be trusted.
    fault: Arc<OnceLock<String>>,
    bytes_in_flight: AtomicUsize,
}

/// Parts of buffers, read back together.
pub struct Results {
    staging: wgpu::BufferView,
    parts: Vec<Range<usize>>,
}

impl Results {
    pub fn parts(&self) -> Vec<&[u8]> {
        self.parts.iter().map(|part| &self.staging[part.clone()]).collect()
    }
}

impl Context {
    pub fn new(adapter: &wgpu::Adapter, name: String) -> Result<Self, Error> {
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let limits = adapter.limits();
        if limits.max_storage_buffers_per_shader_stage < BINDINGS - 1
            || limits.max_compute_workgroup_storage_size < WORKGROUP_BYTES
        {
            let needs =
                format!("{} storage buffers and {} KiB of workgroup memory", BINDINGS - 1, WORKGROUP_BYTES >> 10);
            return Err(Error::Device(format!(
                "{name} is too small for the shaders, which need {needs}; use --device cpu"
            )));
        }
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wgpu::Features::IMMEDIATES,
            required_limits: limits,
            memory_hints: if is_software { wgpu::MemoryHints::MemoryUsage } else { wgpu::MemoryHints::Performance },
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request)
            .map_err(|error| Error::Device(format!("{name} cannot be opened ({error}); use --device cpu")))?;
        let fault = Arc::new(OnceLock::new());
        let reported = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            reported.get_or_init(|| error.to_string());
        }));
        let entry = |binding: u32| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: if binding == 0 {
                    BufferBindingType::Uniform
                } else {
                    BufferBindingType::Storage { read_only: binding <= 2 }
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = (0..BINDINGS).map(entry).collect();
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: size_of::<Turn>() as u32,
        });
        let memory = super::adapter::memory(adapter);
        let (pipelines, bytes_in_flight) = Default::default();
        let context =
            Self { name, is_software, memory, device, queue, bindings, layout, pipelines, fault, bytes_in_flight };
        context.check().map(|()| context)
    }

    pub fn kernels(&self) -> Vec<Kernel> {
        Kernel::all(&self.device.limits())
    }

    /// In bytes. Drivers work out offsets in 32 bits, some of them signed.
    pub fn largest_binding(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(i32::MAX as u64)
    }

    /// Along one dimension of a dispatch.
    pub fn most_workgroups(&self) -> usize {
        self.device.limits().max_compute_workgroups_per_dimension as usize
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.fault.get().map_or(Ok(()), |fault| Err(self.failure(fault)))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::Device(format!("{} failed: {cause}\nUpdate its driver, or use --device cpu", self.name))
    }

    /// Compiles an entry point the first time that it is asked for.
    pub(super) fn pipeline(&self, entry: &'static str, kernel: Kernel, team: u32) -> Result<ComputePipeline, Error> {
        let compile = || {
            let source = wgpu::ShaderSource::Wgsl(shaders::solver(kernel, team).into());
            let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
            let checks = wgpu::ShaderRuntimeChecks::unchecked();
            // SAFETY: every loop in the shaders ends, no divisor is zero, and a cell that comes from a body's place
            // is tested or clamped before it is used, even when that place is not a number.
            let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&self.layout),
                module: &module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        let mut pipelines = self.pipelines.lock().expect("compiling does not panic");
        let pipeline = pipelines.entry((entry, kernel, team)).or_insert_with(compile).clone();
        self.check().map(|()| pipeline)
    }

    /// A buffer of zeros, unless the device has no room for it.
    pub(super) fn buffer(&self, bytes: u64, usage: BufferUsages) -> Option<Buffer> {
        // A binding must hold at least one of its records, even if it is never used.
        let size = bytes.next_multiple_of(16).max(1024);
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        pollster::block_on(scope.pop()).is_none().then_some(buffer)
    }

    pub(super) fn storage(&self, bytes: u64) -> Option<Buffer> {
        self.buffer(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub(super) fn out_of_memory(&self) -> Error {
        Error::Device(format!("{} has run out of memory; use larger cells, fewer worlds or --device cpu", self.name))
    }

    pub(super) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: impl IntoIterator<Item = &'a Buffer>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, buffer): (u32, &'a Buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        };
        let entries: Vec<_> = (0..).zip(buffers).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub(super) fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// The values are in place before any commands that are submitted later.
    pub(super) fn write<T: Pod>(&self, buffer: &Buffer, offset: u64, values: &[T]) {
        if !values.is_empty() {
            self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(values));
            self.bytes_in_flight.fetch_add(size_of_val(values), Relaxed);
        }
    }

    /// Bounds the memory that a long series of writes takes.
    pub(super) fn drain_writes(&self) -> Result<(), Error> {
        if self.bytes_in_flight.load(Relaxed) > MOST_BYTES_IN_FLIGHT {
            self.wait(self.queue.submit([]))
        } else {
            Ok(())
        }
    }

    pub(super) fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<(), Error> {
        self.bytes_in_flight.store(0, Relaxed);
        let until = wgpu::PollType::Wait { submission_index: submission, timeout: None };
        // wgpu panics when it finds the device lost.
        let polled =
            catch_unwind(AssertUnwindSafe(|| self.device.poll(until))).map_err(|_| self.failure("it was lost"))?;
        polled.map_err(|error| self.failure(error))?;
        self.check()
    }

    /// Submits `encoder`, and reads ranges of bytes once its commands have run.
    pub(super) fn read(&self, mut encoder: CommandEncoder, ranges: &[(&Buffer, Range<u64>)]) -> Result<Results, Error> {
        let room = |range: &Range<u64>| (range.end - range.start).next_multiple_of(16);
        let bytes = ranges.iter().map(|(_, range)| room(range)).sum();
        let staging =
            self.buffer(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST).ok_or_else(|| self.out_of_memory())?;
        let (mut parts, mut start) = (Vec::new(), 0);
        for (buffer, range) in ranges {
            let length = range.end - range.start;
            encoder.copy_buffer_to_buffer(buffer, range.start, &staging, start, length);
            parts.push(start as usize..(start + length) as usize);
            start += room(range);
        }
        let submission = self.queue.submit([encoder.finish()]);
        let (sender, receiver) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        self.wait(submission)?;
        // Another thread's wait may be the one that maps the buffer.
        receiver.recv().map_err(|error| self.failure(error))?.map_err(|error| self.failure(error))?;
        Ok(Results { staging: staging.get_mapped_range(..).map_err(|error| self.failure(error))?, parts })
    }
}
