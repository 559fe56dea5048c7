//! The CPU's steps allocate nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use finwake_solver::{Case, Device, DeviceChoice, Simulation};

struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

#[test]
fn allocations_of_an_advance_do_not_grow_with_its_steps() {
    let case: Case = toml::from_str(
        "domain = { size = [200, 160], cell = 1, left = { kind = 'inflow', speed = 0.02 }, right = 'outflow' }
         fluid = { kinematic_viscosity = 0.02 }
         time = { end = 8000, step = 1 }
         body = [
             { name = 'held', shape = { kind = 'disc', diameter = 12 }, position = [90, 80] },
             { name = 'free', shape = { kind = 'disc', diameter = 12 }, position = [70, 81], density = 2 },
         ]",
    )
    .unwrap();
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
        let mut simulation = Simulation::new(&case, 1, &Device::open(DeviceChoice::Cpu).unwrap()).unwrap();
        let mut count = |steps| {
            let before = ALLOCATIONS.load(Relaxed);
            simulation.advance(&[steps]).unwrap();
            ALLOCATIONS.load(Relaxed) - before
        };
        count(4000);
        let (few, many) = (count(10), count(3000));
        assert!(many <= few, "{few} allocations in 10 steps, and {many} in 3000");
    });
}
