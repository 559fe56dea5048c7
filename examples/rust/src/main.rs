//! Drops the two discs, and prints their heights.

use finwake_input::{CASES, Document, read_case};
use finwake_solver::{Device, DeviceChoice, Simulation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut document = Document::find("dkt", CASES)?;
    document.set("body.upper.density=1.02")?;
    let mut simulation = Simulation::new(&read_case(&document)?, 1, &Device::open(DeviceChoice::Auto)?)?;
    for _ in 0..4 {
        simulation.advance(&[500])?;
        let [upper, lower] = [0, 1].map(|body| simulation.body(0, body).position.y);
        println!("time {:.2}: {upper:.3} and {lower:.3}", simulation.time(0));
    }
    Ok(())
}
