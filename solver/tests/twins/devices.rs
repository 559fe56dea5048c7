//! Choosing a device and a kernel.

use finwake_solver::{Device, DeviceChoice, Error, Simulation};

use crate::cases::{case, channel, swimmer};
use crate::compare::{bytes, gpu, run};

fn message(error: Option<Error>) -> String {
    let Some(Error::Device(message)) = error else { panic!("{error:?} is not about the device") };
    message
}

#[test]
fn auto_is_the_first_hardware_gpu_or_the_cpu_and_never_software() {
    let available = Device::available();
    let named = |wanted| available.iter().find(|(choice, _)| *choice == wanted).map(|(_, name)| name.clone());
    let expected = named(DeviceChoice::Gpu(0)).or(named(DeviceChoice::Cpu));
    assert_eq!(Some(Device::open(DeviceChoice::Auto).unwrap().name()), expected);
    assert_eq!(Device::open(DeviceChoice::Gpu(0)).is_ok(), named(DeviceChoice::Gpu(0)).is_some());
    assert!(available.iter().any(|(_, name)| *name == gpu().name()));
}

#[test]
fn a_missing_gpu_is_refused_with_the_devices_that_there_are() {
    let message = message(Device::open(DeviceChoice::Gpu(99)).err());
    assert!(message.contains("gpu:99") && message.contains(&gpu().name()), "{message}");
}

#[test]
fn what_the_device_cannot_hold_is_refused_and_leaves_it_usable() {
    let huge = message(Simulation::new(&case([30_000, 30_000], "", ""), 1, &gpu()).err());
    assert!(huge.contains("30000 x 30000") && huge.contains("--device cpu"), "{huge}");
    assert_eq!(message(gpu().holds(&case([30_000, 30_000], "", ""), 1).err()), huge);
    assert_eq!(gpu().holds(&channel(0.05), 10), Ok(()));
    let many = message(Simulation::new(&case([1000, 1000], "", ""), 100_000, &gpu()).err());
    assert!(many.contains("100000 worlds") && many.contains("fewer worlds"), "{many}");
    assert_eq!(run(&channel(0.05), &gpu(), &[3]).steps(0), 3);
}

#[test]
fn the_timing_chooses_a_kernel_that_changes_no_byte() {
    let case = swimmer(200.0);
    let expected = bytes(&mut run(&case, &gpu(), &[40]), 0);
    let tiled: Vec<_> = gpu().kernels().into_iter().filter(|kernel| kernel.steps() > 1).collect();
    // Without the plain kernel among them, the winner must also pass its comparison with that one.
    for kernels in [&gpu().kernels()[..], &tiled] {
        let device = gpu().with_kernels(kernels);
        assert!(bytes(&mut run(&case, &device, &[40]), 0) == expected);
        assert!(kernels.contains(&device.latest_kernel().unwrap()));
    }
}
