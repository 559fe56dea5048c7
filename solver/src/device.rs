//! Choosing where to compute.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::backend::Backend;
use crate::scene::Scene;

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
pub struct Device(());

impl Device {
    pub fn open(choice: DeviceChoice) -> Result<Self, Error> {
        match choice {
            DeviceChoice::Auto | DeviceChoice::Cpu => Ok(Self(())),
            _ => Err(Error::Device(format!("there is no device {choice}; use --device cpu"))),
        }
    }

    /// Every device, with its name.
    pub fn available() -> Vec<(DeviceChoice, String)> {
        vec![(DeviceChoice::Cpu, Self(()).name())]
    }

    pub fn name(&self) -> String {
        crate::cpu::name()
    }

    /// A back end for `worlds` worlds of the same size as `scene`.
    pub(crate) fn backend(&self, scene: &Scene, worlds: usize) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(crate::cpu::Cpu::new(scene, worlds)?))
    }
}
