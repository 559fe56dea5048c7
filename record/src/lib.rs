//! Writes results: HDF5, XDMF, CSV, pictures, reports and TensorBoard events.

pub mod tensorboard;
