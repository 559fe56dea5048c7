//! Choosing where to compute.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, Mutex, Once};

use crate::backend::Backend;
use crate::gpu::{Adapters, Allowance, Context, Gpu, Kernel, choose_kernel};
use crate::motion::Track;
use crate::scene::Scene;
use crate::world::World;
use crate::{Case, Error};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A hardware GPU if there is one, or else the CPU.
    #[default]
    Auto,
    Cpu,
    /// A hardware GPU, by number.
    Gpu(usize),
    /// The GPU's shaders on a software driver: slow, and meant for tests.
    SoftwareGpu,
}

impl FromStr for DeviceChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "gpu" => Ok(Self::Gpu(0)),
            "software-gpu" => Ok(Self::SoftwareGpu),
            other => (other.strip_prefix("gpu:").and_then(|number| number.parse().ok()).map(Self::Gpu))
                .ok_or_else(|| format!("`{text}` is not a device; use auto, cpu, gpu, gpu:N or software-gpu")),
        }
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => write!(formatter, "auto"),
            Self::Cpu => write!(formatter, "cpu"),
            Self::Gpu(number) => write!(formatter, "gpu:{number}"),
            Self::SoftwareGpu => write!(formatter, "software-gpu"),
        }
    }
}

/// An open device, which any number of simulations may share. The CPU uses the threads of rayon's current pool.
#[derive(Clone, Debug)]
pub struct Device(Option<GpuDevice>);

#[derive(Clone, Debug)]
struct GpuDevice {
    allowance: Allowance,
    /// Those that a new simulation chooses from.
    kernels: Vec<Kernel>,
    latest_kernel: Arc<Mutex<Option<Kernel>>>,
}

/// A GPU is opened once in a process, so that its shaders are compiled once.
static OPEN_GPUS: Mutex<Vec<(DeviceChoice, Arc<Context>)>> = Mutex::new(Vec::new());

impl Device {
    /// `Auto` says on standard error if it passes over a card that it cannot use.
    pub fn open(choice: DeviceChoice) -> Result<Self, Error> {
        static WARNING: Once = Once::new();
        let context = match choice {
            DeviceChoice::Cpu => None,
            DeviceChoice::Auto => Adapters::hardware_only().and_then(|adapters| {
                let warn = |error: &Error| WARNING.call_once(|| eprintln!("warning: using the CPU: {error}"));
                open_gpu(DeviceChoice::Gpu(0), adapters).inspect_err(warn).ok()?
            }),
            _ => Some(open_gpu(choice, Adapters::all())?.ok_or_else(|| absence(choice))?),
        };
        Ok(Self(context.map(|context| GpuDevice {
            // On a software driver a timing would take longer than the tests that the driver is for.
            kernels: if context.is_software { vec![Kernel::PLAIN] } else { context.kernels() },
            allowance: Allowance { largest_binding: context.largest_binding(), context },
            latest_kernel: Arc::default(),
        })))
    }

    /// Every device, with its name.
    pub fn available() -> Vec<(DeviceChoice, String)> {
        let Adapters { hardware, software, .. } = Adapters::all();
        let hardware = hardware.iter().enumerate().map(|(number, adapter)| (DeviceChoice::Gpu(number), adapter));
        let gpus = hardware.chain(software.iter().map(|adapter| (DeviceChoice::SoftwareGpu, adapter)));
        let named = gpus.map(|(choice, adapter)| (choice, gpu_name(choice, adapter)));
        [(DeviceChoice::Cpu, crate::cpu::name())].into_iter().chain(named).collect()
    }

    pub fn name(&self) -> String {
        self.0.as_ref().map_or_else(crate::cpu::name, |gpu| gpu.allowance.context.name.clone())
    }

    pub fn is_hardware_gpu(&self) -> bool {
        self.0.as_ref().is_some_and(|gpu| !gpu.allowance.context.is_software)
    }

    /// Refuses a batch that is too large for a GPU, as starting it would, but takes none of its memory.
    pub fn holds(&self, case: &Case, worlds: usize) -> Result<(), Error> {
        let Some(gpu) = &self.0 else { return Ok(()) };
        gpu.allowance.holds(&World::new(case, case.check()?, &[]).scene, worlds.max(1))
    }

    /// A GPU's copy bandwidth, in bytes read and written each second.
    pub fn gpu_bandwidth(&self) -> Result<Option<f64>, Error> {
        self.0.as_ref().map(|gpu| gpu.allowance.context.copy_bandwidth()).transpose()
    }

    /// The kernels that a GPU can run. The CPU has none.
    pub fn kernels(&self) -> Vec<Kernel> {
        self.0.as_ref().map(|gpu| gpu.allowance.context.kernels()).unwrap_or_default()
    }

    /// The same device, on which each new simulation times some of [`Self::kernels`] and takes the fastest.
    /// A single one is taken on trust.
    pub fn with_kernels(mut self, kernels: &[Kernel]) -> Self {
        self.0.iter_mut().for_each(|gpu| (gpu.kernels, gpu.latest_kernel) = (kernels.into(), Arc::default()));
        self
    }

    /// The same device, with no buffer on a GPU larger than `bytes`.
    pub fn with_largest_buffer(mut self, bytes: u64) -> Self {
        self.0.iter_mut().for_each(|gpu| gpu.allowance.largest_binding = bytes.min(gpu.allowance.largest_binding));
        self
    }

    /// The kernel of the simulation that was last made on this GPU.
    pub fn latest_kernel(&self) -> Option<Kernel> {
        *self.0.as_ref()?.latest_kernel.lock().ok()?
    }

    /// A back end for `worlds` worlds of the same size as `scene`.
    pub(crate) fn backend(&self, scene: &Scene, tracks: &[Track], worlds: usize) -> Result<Box<dyn Backend>, Error> {
        let Some(GpuDevice { allowance, kernels, latest_kernel }) = &self.0 else {
            return crate::cpu::backend(scene, worlds);
        };
        let with = |kernel: Kernel| Gpu::new(allowance, scene, worlds, kernel).map(|gpu| (gpu, kernel));
        let (gpu, kernel) = match kernels[..] {
            [kernel] => with(kernel)?,
            // The plain kernel takes the least memory.
            _ => with(choose_kernel(allowance, kernels, scene, tracks, worlds)?).or_else(|_| with(Kernel::PLAIN))?,
        };
        *latest_kernel.lock().expect("nothing panics while it is held") = Some(kernel);
        Ok(Box::new(gpu))
    }
}

fn gpu_name(choice: DeviceChoice, adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{choice} ({}, {})", info.name, info.backend)
}

/// It is an error if a card is there but cannot be used.
fn open_gpu(choice: DeviceChoice, adapters: &Adapters) -> Result<Option<Arc<Context>>, Error> {
    let mut open = OPEN_GPUS.lock().expect("opening a GPU does not panic");
    if let Some((_, context)) = open.iter().find(|(known, _)| *known == choice) {
        return Ok(Some(context.clone()));
    }
    let Adapters { hardware, software, missing } = adapters;
    let adapter = match (choice, missing) {
        (DeviceChoice::Gpu(number), Some(cause)) if number >= hardware.len() => {
            return Err(Error::Device(cause.clone()));
        }
        (DeviceChoice::Gpu(number), _) => hardware.get(number),
        _ => software.as_ref(),
    };
    let Some(adapter) = adapter else { return Ok(None) };
    let context = Arc::new(Context::new(adapter, gpu_name(choice, adapter))?);
    open.push((choice, context.clone()));
    Ok(Some(context))
}

fn absence(choice: DeviceChoice) -> Error {
    let known: Vec<_> = Device::available().into_iter().map(|(_, name)| name).collect();
    let remedy = match choice {
        DeviceChoice::SoftwareGpu => "Install Mesa's lavapipe driver, as ./x does for a command that names this device",
        _ => "A GPU needs a Vulkan, Metal or Direct3D 12 driver, and CUDA_VISIBLE_DEVICES can hide one",
    };
    Error::Device(format!("there is no device {choice}, only {}. {remedy}", known.join(" and ")))
}
