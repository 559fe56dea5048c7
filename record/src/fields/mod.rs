//! `fields.h5`, and the `fields.xdmf` that opens it in ParaView. `docs/outputs.md` gives the layout.

mod chunk;
mod read;
mod write;
mod xdmf;

pub use read::FieldsFile;
pub use write::{FieldsWriter, Header};

const FORMAT_VERSION: u32 = 1;

/// Files in the 1.8 format stay whole if the writer is killed between flushes, and without a lock they can be read
/// during the run. Without times of day in it, the same run gives the same bytes.
fn options() -> hdf5::FileBuilder {
    let mut options = hdf5::File::with_options();
    options.with_fapl(|list| {
        let format = hdf5::file::LibraryVersion::V18;
        list.libver_bounds(format, format).file_locking(false)
    });
    options.with_fcpl(|list| list.obj_track_times(false));
    options
}
