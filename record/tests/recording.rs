//! Stored frames and pictures, without a run round them.

use finwake_record::{Field, FieldsFile, FieldsWriter, Grid, Header, Size, View, picture};
use finwake_solver::{Device, DeviceChoice, Fields, Simulation};

#[test]
fn a_stored_frame_is_near_its_values_and_storing_it_again_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fields.h5");
    let grid = Grid { cells: [301, 250], cell: 1.0, periodic: [false; 2] };
    let header = Header { case: String::new(), grid, bodies: Vec::new() };
    // Some of these round up to a power of two.
    let largest = [1.999_999_9, 1.999_8, 2.0, 3e-20, 7e20];
    let values = |largest: f32| (0..301 * 250).map(|cell| largest * (cell as f32).cos()).collect::<Vec<_>>();
    let mut writer = FieldsWriter::create(&path, &header, 0).unwrap();
    for (time, largest) in largest.into_iter().enumerate() {
        let (vorticity, pressure, velocity) = (values(largest), values(0.0), vec![[1.0, 0.0]; 301 * 250]);
        let fields =
            Fields { time: time as f64, cells: grid.cells, vorticity, pressure, velocity, ..Fields::default() };
        writer.append(&fields, &[]).unwrap();
    }
    drop(writer);
    let first = std::fs::read(&path).unwrap();
    FieldsWriter::create(&path, &header, largest.len()).unwrap();
    assert!(std::fs::read(&path).unwrap() == first);
    let file = FieldsFile::open(&path).unwrap();
    for (index, largest) in largest.into_iter().enumerate() {
        let stored = file.frame(Field::Vorticity, index).unwrap().values;
        let error = stored.iter().zip(values(largest)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(error <= 1.001 * largest / 8192.0, "{error} of {largest}");
    }
}

#[test]
fn a_picture_of_a_live_world_shows_its_flow_and_its_body_the_right_way_up() {
    let case = "domain = { size = [2, 2], cell = 0.05 }\nfluid.kinematic_viscosity = 0.1\ntime.end = 1\n\
                initial.vx = 'y - 1'\n\
                body = [{ name = 'b', position = [1, 1], shape = { kind = 'disc', diameter = 0.6 } }]";
    let device = Device::open(DeviceChoice::Cpu).unwrap();
    let mut simulation = Simulation::new(&toml::from_str(case).unwrap(), 1, &device).unwrap();
    let view =
        View { field: Field::Vx, size: Size::Whole(400, Some(320)), range: Some([-1.0, 1.0]), ..View::default() };
    let picture = picture(&mut simulation, 0, &view, Vec::new()).unwrap();
    let rgb = picture.rgb();
    assert_eq!((picture.size.to_array(), rgb.len()), ([400, 320], 400 * 320 * 3));
    let [top, middle, bottom] = [50, 155, 260].map(|row| rgb.as_chunks::<3>().0[row * 400 + 190]);
    assert!(top[0] > top[2] + 50 && bottom[2] > bottom[0] + 50, "{top:?} above {bottom:?}");
    assert!(middle == [middle[0]; 3] && middle[0] < 100, "{middle:?}");
}
