//! Files as people and spreadsheets save them give the same numbers as clean ones, or a message that names the cause.

use std::f64::consts::TAU;

use finwake_input::{BadInput, Document, Table, read_case, read_outline};
use finwake_solver::Case;
use glam::{DVec2, dvec2};
use proptest::prelude::*;

fn pairs(text: &str) -> Result<Vec<[f64; 2]>, BadInput> {
    let table = Table::parse("t.csv", text)?;
    table.numbers(table.columns([&["x"], &["y"]])?)
}

/// A case whose one body has these lines, and may name `t.csv`.
fn case_with(lines: &str, table: &[u8]) -> Result<Case, BadInput> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!(
        "domain = {{ size = [4, 4], cell = 0.02 }}\nfluid.kinematic_viscosity = 0.01\ntime.end = 1\n\
         [[body]]\nname = 'b'\nposition = [2, 2]\n{lines}"
    );
    std::fs::write(folder.path().join("t.csv"), table).unwrap();
    std::fs::write(folder.path().join("case.toml"), text).unwrap();
    read_case(&Document::read(&folder.path().join("case.toml"))?)
}

const EEL: &str = "shape = { kind = 'eel', length = 1 }\n";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn numbers_survive_any_separator_mark_title_and_blank_row(
        rows in prop::collection::vec([-99_999..99_999, -99_999..99_999], 3..20),
        (separator, mark) in prop::sample::select(vec![(",", "."), (", ", "."), (";", ","), (";", "."), ("\t", ","), ("  ", "."), (" ", ",")]),
        title in prop::sample::select(vec!["", "NACA 2412\n", "Trial 3, 12 May; tank \"B\n\n", "# 1 2 3\n"]),
        header in prop::sample::select(vec![None, Some(["x", "y"]), Some(["X (mm)", "Y (mm)"])]),
        line_end in prop::sample::select(vec!["\n", "\n\n"]),
    ) {
        let rows: Vec<[f64; 2]> = rows.iter().map(|row| row.map(|value| f64::from(value) / 100.0)).collect();
        let lines = rows.iter().map(|row| row.map(|value| format!("{value:.2}").replace('.', mark)).join(separator));
        let lines: Vec<String> = header.map(|names| names.join(separator)).into_iter().chain(lines).collect();
        prop_assert_eq!(pairs(&format!("{title}{}", lines.join(line_end))), Ok(rows));
    }

    #[test]
    fn no_text_makes_a_reader_panic(text in "[0-9xy#,;. \n\t\"e-]{0,60}") {
        let _ = Table::parse("t.csv", &text).and_then(read_outline);
        let _ = case_with(&format!("{EEL}gait = {{ kind = 'table', file = 't.csv', period = 1 }}"), text.as_bytes());
    }
}

#[test]
fn columns_go_by_their_names() {
    assert_eq!(pairs("note,Y,X\na,2,1\nb,4,3\n"), Ok(vec![[1.0, 2.0], [3.0, 4.0]]));
}

#[test]
fn a_row_of_units_and_a_row_of_totals_are_no_data() {
    assert_eq!(pairs("name,x,y,note\n-,-,mm\na,1,2,first\nb,3,4,next\nTotal,4,6\n"), Ok(vec![[1.0, 2.0], [3.0, 4.0]]));
    let table = Table::parse("t.csv", "time,x,y\ns,mm\n0,1,2\n").unwrap();
    assert_eq!((table.find(&["x", "s"]), table.heading(1).as_str()), (Some(1), "x mm"));
}

#[test]
fn a_damaged_cell_is_refused_with_its_line_even_in_the_first_row() {
    for cell in ["#DIV/0!", "#N/A", "NaN", "", "about 1.5"] {
        for (above, line) in [("", 1), ("x,y\n", 2), ("0.5,0.5\n", 2)] {
            let message = pairs(&format!("{above}{cell},0.5\n1.5,2.5\n2.5,3.5\n")).unwrap_err().0;
            assert!(message.contains(&format!("line {line}: column 1")), "{cell}: {message}");
        }
    }
}

#[test]
fn a_mark_that_could_group_thousands_is_not_guessed() {
    assert!(pairs("1,234;5\n2,345;6\n").unwrap_err().0.contains("fraction or thousands"));
    assert_eq!(pairs("1,234;0,5\n2,345;6\n"), Ok(vec![[1.234, 0.5], [2.345, 6.0]]));
}

#[test]
fn every_form_of_one_outline_gives_the_same_body() {
    let surface = |side: f64| {
        let stations = (0..=20).map(|station| (f64::from(station) / 20.0).powi(2));
        stations.map(move |x| dvec2(x, (0.03 + side * 0.15) * x.sqrt() * (1.01 - x))).collect::<Vec<_>>()
    };
    let (upper, lower) = (surface(1.0), surface(-1.0));
    let selig: Vec<DVec2> = upper.iter().rev().chain(&lower[1..]).copied().collect();
    let list = |points: &[DVec2], scale: f64| {
        points.iter().map(|p| format!("{:.9} {:.9}\n", p.x * scale, p.y * scale)).collect::<String>()
    };
    let reversed: Vec<DVec2> = selig.iter().rev().copied().collect();
    let forms = [
        format!("TEST 0315\n{}", list(&selig, 1.0)),
        format!("TEST 0315\n 21. 21.\n\n{}\n{}", list(&upper, 1.0), list(&lower, 1.0)),
        list(&selig, 100.0),
        list(&selig, 1.0).replace("0.", ".").replace('\n', "\r\n"),
        format!("\u{feff}x;y\n{}", list(&reversed, 250.0).replace(' ', ";").replace('.', ",")),
        list(&[&selig[7..], &selig[..8]].concat(), 1.0).replace(' ', ","),
    ];
    let outline = |text: &String| {
        let case = case_with("shape = { kind = 'outline', file = 't.csv', length = 1 }", text.as_bytes()).unwrap();
        let device = finwake_solver::Device::open(finwake_solver::DeviceChoice::Cpu).unwrap();
        finwake_solver::Simulation::new(&case, 1, &device).unwrap().outline(0, 0)
    };
    let first = outline(&forms[0]);
    for (index, other) in forms.iter().map(outline).enumerate() {
        assert_eq!(other.len(), 41, "form {index}");
        assert!(other.iter().zip(&first).all(|(a, b)| a.distance(*b) < 1e-7), "form {index}");
    }
}

#[test]
fn a_table_of_poses_drives_the_axes_that_it_names() {
    let table = "Heading (rad);Time (ms);Y\r\n3,0;0;0\r\n3,1;500;0,1\r\n-3,1;1000;0,3\r\n";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(table.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let motion = case_with(&format!("{EEL}motion = {{ file = 't.csv' }}"), &utf16).unwrap().bodies.remove(0).motion;
    assert_eq!(motion.x, None);
    assert_eq!(motion.y.unwrap().table, [dvec2(0.0, 0.0), dvec2(0.5, 0.1), dvec2(1.0, 0.3)]);
    assert!((motion.angle_deg.unwrap().table[2].y - (TAU - 3.1).to_degrees()).abs() < 1e-9);
    let empty = case_with(&format!("{EEL}motion = {{ file = 't.csv' }}"), b"time,y,angle\n0,0,\n1,1,\n");
    assert!(empty.unwrap_err().0.contains("column 3 is empty"));
    let frames = case_with(&format!("{EEL}motion = {{ file = 't.csv' }}"), b"frame,y\n0,0\n1,1\n");
    assert!(frames.unwrap_err().0.contains("counts frames"));
}

#[test]
fn midlines_read_alike_from_long_and_wide_tables_in_any_order() {
    let point = |frame: i32, point: i32| {
        format!("{point},{:.4}", 0.05 * f64::from(point * point) * (TAU * f64::from(frame) / 8.0).sin())
    };
    let long =
        (0..24).rev().flat_map(|frame| [2, 0, 3, 1].map(|index| format!("{frame},{index},{}\n", point(frame, index))));
    let wide = (0..8).map(|frame| format!("{frame},{}\n", [3, 0, 1, 2].map(|index| point(frame, index)).join(",")));
    let tables = [
        format!("t,point,x,y\n{}", long.collect::<String>()),
        format!("t,x4,y4,x1,y1,x2,y2,x3,y3\n{}", wide.collect::<String>()),
    ];
    let [long, wide] = tables.map(|table| {
        let case =
            case_with(&format!("{EEL}gait = {{ kind = 'table', file = 't.csv', period = 8 }}"), table.as_bytes());
        case.unwrap().bodies.remove(0).gait.unwrap().midlines
    });
    assert_eq!((long.len(), long[2].points[3]), (8, dvec2(3.0, 0.45)));
    assert_eq!(long, wide);
}

#[test]
fn letter_case_does_not_matter_in_keys_and_kinds() {
    let shouted = case_with("Shape = { Kind = 'Half_Disc', DIAMETER = 1 }", b"");
    assert_eq!(shouted.unwrap(), case_with("shape = { kind = 'half-disc', diameter = 1.0 }", b"").unwrap());
}

#[test]
fn repeat_lays_copies_out_row_by_row() {
    let case = case_with(&format!("{EEL}repeat = {{ count = [3, 2], spacing = [1.5, -0.5] }}"), b"").unwrap();
    assert_eq!(case.bodies.len(), 6);
    assert_eq!((case.bodies[4].name.as_str(), case.bodies[4].position), ("b_5", dvec2(3.5, 1.5)));
}
