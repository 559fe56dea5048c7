//! `fields.h5`, and the `fields.xdmf` that opens it in ParaView. `docs/outputs.md` gives the layout.

mod chunk;
mod read;
mod write;
mod xdmf;

pub use read::FieldsFile;
pub use write::{FieldsWriter, Header};

const FORMAT_VERSION: u32 = 1;
/// A kill while a node of the chunks' index is being split loses the latest frames. With nodes this large, most runs
/// split none.
const CHUNKS_A_NODE: u32 = 512;

/// Files in the 1.8 format stay whole if the writer is killed between flushes, and without a lock they can be read
/// during the run. Without times of day in it, the same run gives the same bytes.
fn options() -> hdf5::FileBuilder {
    let mut options = hdf5::File::with_options();
    options.with_fapl(|list| {
        let format = hdf5::file::LibraryVersion::V18;
        list.libver_bounds(format, format).file_locking(false)
    });
    options.with_fcpl(|list| list.obj_track_times(false).istore_k(CHUNKS_A_NODE / 2));
    options
}
