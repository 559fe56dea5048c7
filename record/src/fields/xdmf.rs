//! XDMF 2, since that is what every build of VTK reads.

use super::FieldsFile;

impl FieldsFile {
    /// The text of a file that lies beside this one, which is called `fields.h5`.
    pub fn xdmf(&self) -> String {
        let ([nx, ny], frames) = (self.grid.cells, self.times.len());
        let mut text = String::from(
            "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\"><Domain>\n\
             <Grid Name=\"flow\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
        );
        for (index, (time, origin)) in self.times.iter().zip(&self.origins).enumerate() {
            // VTK misreads vectors on a two-dimensional mesh, so this one is a single layer of a solid.
            text += &format!(
                "<Grid Name=\"flow\" GridType=\"Uniform\"><Time Value=\"{time}\"/>\n\
                 <Topology TopologyType=\"3DRectMesh\" Dimensions=\"1 {ny} {nx}\"/>\n<Geometry GeometryType=\"VXVYVZ\">\n"
            );
            for (axis, name) in ["x", "y"].into_iter().enumerate() {
                let count = self.grid.cells[axis];
                let (format, values) = if origin[axis] == 0.0 {
                    ("HDF", format!("fields.h5:/{name}"))
                } else {
                    let centre = |cell| crate::figures(origin[axis] + (cell as f64 + 0.5) * self.grid.cell, 10) + " ";
                    ("XML", (0..count).map(centre).collect())
                };
                text += &format!(
                    "<DataItem Dimensions=\"{count}\" NumberType=\"Float\" Precision=\"8\" Format=\"{format}\">{values}</DataItem>\n"
                );
            }
            text += "<DataItem Dimensions=\"1\" Format=\"XML\">0</DataItem>\n</Geometry>\n";
            for (name, kind) in [("vorticity", "Scalar"), ("pressure", "Scalar"), ("velocity", "Vector")] {
                let (rank, shape) =
                    if kind == "Scalar" { (3, format!("{ny} {nx}")) } else { (4, format!("{ny} {nx} 2")) };
                let (start, stride) = (" 0".repeat(rank - 1), " 1".repeat(rank));
                text += &format!(
                    "<Attribute Name=\"{name}\" AttributeType=\"{kind}\" Center=\"Node\">\
                     <DataItem ItemType=\"HyperSlab\" Dimensions=\"1 {shape}\">\
                     <DataItem Dimensions=\"3 {rank}\" Format=\"XML\">{index}{start}{stride} 1 {shape}</DataItem>\
                     <DataItem Dimensions=\"{frames} {shape}\" NumberType=\"Float\" Precision=\"4\" Format=\"HDF\">\
                     fields.h5:/{name}</DataItem></DataItem></Attribute>\n"
                );
            }
            text += "</Grid>\n";
        }
        text + "</Grid>\n</Domain></Xdmf>\n"
    }
}
