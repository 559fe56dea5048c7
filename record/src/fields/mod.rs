//! `fields.h5`, and the `fields.xdmf` that opens it in ParaView. `docs/outputs.md` gives the layout.

mod chunk;
mod read;
mod write;
mod xdmf;

use hdf5::file::LibraryVersion;
pub use read::FieldsFile;
pub use write::{FieldsWriter, Header};

const FORMAT_VERSION: u32 = 1;
/// A kill while a node of the chunks' index is being split loses the latest frames. With nodes this large, most runs
/// split none.
const CHUNKS_A_NODE: u32 = 512;

/// Files in the earliest format stay whole if the writer is killed between flushes, and without a lock they can be
/// read during the run. That format can also leave out every time of day, so the same run gives the same bytes.
fn options() -> hdf5::FileBuilder {
    let mut options = hdf5::File::with_options();
    options.with_fapl(|list| list.libver_bounds(LibraryVersion::Earliest, LibraryVersion::V18).file_locking(false));
    options.with_fcpl(|list| list.obj_track_times(false).istore_k(CHUNKS_A_NODE / 2));
    options
}
