//! Moves numbers between Rust's memory and torch's.

use std::marker::PhantomData;
use std::ops::Deref;

use tch::{Device, Kind, Tensor};

/// A matrix in borrowed memory, seen as a tensor with no copy. It is for reading, and no alias of it may be kept.
pub struct View<'a> {
    tensor: Tensor,
    memory: PhantomData<&'a [f32]>,
}

impl<'a> View<'a> {
    pub(crate) fn new(values: &'a [f32], columns: usize) -> Self {
        let size = [(values.len() / columns) as i64, columns as i64];
        // SAFETY: the size covers no more than `values`, which stays borrowed for as long as the view lives.
        let tensor = unsafe { Tensor::from_blob(values.as_ptr().cast(), &size, &[], Kind::Float, Device::Cpu) };
        Self { tensor, memory: PhantomData }
    }
}

impl Deref for View<'_> {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.tensor
    }
}

/// A copy in torch's own memory. Its fixed alignment keeps the rounding of matrix products the same in every run.
pub fn upload(values: &[f32], columns: usize, device: Device) -> Tensor {
    let size = [(values.len() / columns) as i64, columns as i64];
    place(Tensor::from_data_size(bytemuck::cast_slice(values), &size, Kind::Float), device)
}

pub fn place(tensor: Tensor, device: Device) -> Tensor {
    if device == Device::Cpu { tensor } else { tensor.to_device(device) }
}

pub fn download(tensor: &Tensor) -> Vec<f32> {
    let count = tensor.numel();
    let mut values = vec![0.0; count];
    tensor.copy_data(&mut values, count);
    values
}

pub fn overwrite(tensor: &Tensor, values: &[f32]) {
    tensor.shallow_clone().copy_(&Tensor::from_slice(values).view_as(tensor));
}

/// Whether libtorch can use a CUDA device. The linker drops torch's CUDA library, so it is loaded here.
pub fn cuda_is_available() -> bool {
    // SAFETY: this is the library of the libtorch that is already linked. It registers kernels and is never unloaded.
    let library = unsafe { libloading::Library::new(libloading::library_filename("torch_cuda")) };
    library.map(std::mem::forget).is_ok() && tch::Cuda::is_available()
}
