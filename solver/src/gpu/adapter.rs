//! Finding the GPUs that this process may use.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use wgpu::{Adapter, AdapterInfo, Backends, DeviceType};

const NVIDIA: u32 = 0x10de;

pub struct Adapters {
    /// In the order of their numbers: discrete cards first.
    pub hardware: Vec<Adapter>,
    pub software: Option<Adapter>,
    /// Why a card that the machine has is not among them, with the remedy.
    pub missing: Option<String>,
}

impl Adapters {
    /// None on a machine that plainly has no GPU, where loading a software driver would only delay the start.
    pub fn hardware_only() -> Option<&'static Self> {
        let has_node = ["/dev/nvidiactl", "/dev/dri", "/dev/dxg"].iter().any(|node| Path::new(node).exists());
        (has_node || !cfg!(target_os = "linux")).then(Self::all)
    }

    /// The drivers are loaded once, and stay loaded.
    pub fn all() -> &'static Self {
        static FOUND: OnceLock<Adapters> = OnceLock::new();
        FOUND.get_or_init(Self::find)
    }

    fn find() -> Self {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let found = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(Backends::all()));
        let described = found.into_iter().map(|adapter| (adapter.get_info(), adapter));
        let (software, mut hardware): (Vec<_>, Vec<_>) =
            described.partition(|(info, _)| info.device_type == DeviceType::Cpu);
        // A card appears once for each interface that can drive it.
        let backend = hardware.first().map(|(info, _)| info.backend);
        hardware.retain(|(info, _)| Some(info.backend) == backend);
        hardware.sort_by_key(|(info, _)| (info.device_type != DeviceType::DiscreteGpu, info.device_pci_bus_id.clone()));
        let (cards, others): (Vec<_>, Vec<_>) = hardware.into_iter().partition(|(info, _)| info.vendor == NVIDIA);
        let list = std::env::var("CUDA_VISIBLE_DEVICES").ok();
        let uuids: Vec<_> = cards.iter().map(|(info, _)| uuid(info)).collect();
        let shown = visible(list.as_deref(), &uuids);
        let missing = why_missing(Path::new("/dev/nvidiactl").exists(), cards.len(), list.as_deref(), shown.len());
        let cards = shown.into_iter().map(|card| cards[card].1.clone());
        let hardware = cards.chain(others.into_iter().map(|(_, adapter)| adapter)).collect();
        Self { hardware, software: software.into_iter().next().map(|(_, adapter)| adapter), missing }
    }
}

/// The bytes of the device's own memory, where its interface tells.
pub fn memory(adapter: &Adapter) -> Option<u64> {
    #[cfg(not(target_vendor = "apple"))]
    // SAFETY: the handles are the adapter's own, and are only asked a question.
    unsafe {
        const DEVICE_LOCAL: u32 = 1;
        let adapter = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        let instance = adapter.shared_instance().raw_instance();
        let properties = instance.get_physical_device_memory_properties(adapter.raw_physical_device());
        let own = properties.memory_heaps_as_slice().iter().filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0);
        own.map(|heap| heap.size).max()
    }
    #[cfg(target_vendor = "apple")]
    None
}

/// Empty where NVIDIA's Linux driver does not say.
fn uuid(card: &AdapterInfo) -> String {
    let path = format!("/proc/driver/nvidia/gpus/{}/information", card.device_pci_bus_id);
    let text = fs::read_to_string(path).unwrap_or_default();
    text.lines().find_map(|line| line.strip_prefix("GPU UUID:")).unwrap_or_default().trim().into()
}

/// The NVIDIA cards that a value of `CUDA_VISIBLE_DEVICES` shows, in its order. As in CUDA, an entry is a number or
/// the start of a UUID, and the list ends at the first that names no card.
fn visible(list: Option<&str>, uuids: &[String]) -> Vec<usize> {
    let Some(list) = list else { return (0..uuids.len()).collect() };
    let card = |entry: &str| match entry.parse::<usize>() {
        Ok(number) => (number < uuids.len()).then_some(number),
        // A container that is given one card often hides which it is.
        Err(_) if entry.starts_with("GPU-") => uuids.iter().position(|uuid| uuid.starts_with(entry) || uuids == [""]),
        Err(_) => None,
    };
    list.split(',').map_while(|entry| card(entry.trim())).collect()
}

/// Nothing is amiss where the user has hidden every card on purpose.
fn why_missing(has_kernel_driver: bool, cards: usize, list: Option<&str>, shown: usize) -> Option<String> {
    match list.map(str::trim) {
        Some("" | "-1") => None,
        _ if has_kernel_driver && cards == 0 => Some(
            "this machine has an NVIDIA card, but no Vulkan driver for it was found. Install the Vulkan loader and \
             NVIDIA's graphics libraries (on Ubuntu, libvulkan1, libegl1 and libnvidia-gl-VERSION). Start a container \
             with NVIDIA_DRIVER_CAPABILITIES=all. If nvidia_icd.json is in an unusual place, name it in \
             VK_DRIVER_FILES"
                .into(),
        ),
        Some(list) if cards > 0 && shown == 0 => Some(format!(
            "CUDA_VISIBLE_DEVICES={list} names none of the {cards} NVIDIA cards that Vulkan finds; change or unset it"
        )),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuda_visible_devices_picks_and_orders_cards_as_cuda_does() {
        let uuids = ["GPU-aa11", "GPU-bb22", "GPU-cc33"].map(String::from);
        assert_eq!(visible(None, &uuids), [0, 1, 2]);
        let lists: [(_, &[usize]); 7] = [
            ("2, 0", &[2, 0]),
            ("GPU-bb,0", &[1, 0]),
            ("0,-1,1", &[0]),
            ("1,3,0", &[1]),
            ("", &[]),
            ("GPU-dd", &[]),
            ("MIG-aa11", &[]),
        ];
        lists.iter().for_each(|(list, shown)| assert_eq!(visible(Some(list), &uuids), *shown, "{list}"));
        assert_eq!(visible(Some("GPU-aa"), &[String::new()]), [0]);
    }

    #[test]
    fn a_card_that_cannot_be_used_is_reported_unless_it_was_hidden_on_purpose() {
        assert!(why_missing(true, 0, None, 0).unwrap().contains("libvulkan1"));
        assert!(why_missing(true, 2, Some("5"), 0).unwrap().contains("CUDA_VISIBLE_DEVICES=5"));
        for (driver, cards, list, shown) in
            [(true, 0, Some(""), 0), (true, 2, Some("-1"), 0), (true, 1, None, 1), (false, 0, None, 0)]
        {
            assert_eq!(why_missing(driver, cards, list, shown), None);
        }
    }
}
