//! Holds the GPU back end to the CPU's results, and its kernels to each other's bytes.
//!
//! The tests run on the software driver, or on the device that `FINWAKE_TWIN` names, such as `gpu`.

mod batches;
mod cases;
mod compare;
mod devices;
mod features;
mod state;
