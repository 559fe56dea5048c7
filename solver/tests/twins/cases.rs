//! Small cases in lattice units.

use finwake_solver::Case;

/// `rest` continues the `[domain]` table, and `fluid` the `[fluid]` one.
pub fn case([nx, ny]: [usize; 2], fluid: &str, rest: &str) -> Case {
    let viscosity = if fluid.contains("viscosity") { "" } else { "kinematic_viscosity = 0.02" };
    let text = format!(
        "time = {{ end = 1000, step = 1 }}\n[fluid]\n{viscosity}\n{fluid}\n[domain]\ncell = 1\nsize = [{nx}, {ny}]\n{rest}"
    );
    toml::from_str(&text).unwrap_or_else(|error| panic!("{error}"))
}

pub const PERIODIC: &str = "left = 'periodic'\nright = 'periodic'\nbottom = 'periodic'\ntop = 'periodic'\n";

/// A flow with no symmetry.
pub const STIRRED: &str = "
    [initial]
    vx = '0.02 + 0.03 * sin(0.31 * x + 0.5) * cos(0.23 * y)'
    vy = '0.03 * cos(0.17 * x) * sin(0.29 * y + 1) - 0.01'
    pressure = '0.002 * sin(0.2 * x + 0.3 * y)'
";

pub fn disc(name: &str, diameter: f64, [x, y]: [f64; 2], rest: &str) -> String {
    format!(
        "[[body]]\nname = '{name}'\nshape = {{ kind = 'disc', diameter = {diameter} }}\nposition = [{x}, {y}]\n{rest}\n"
    )
}

/// A cylinder with jets, in a stream that starts gently.
pub fn channel(speed: f64) -> Case {
    let sides =
        format!("left = {{ kind = 'inflow', speed = {speed}, profile = 'parabolic', ramp = 30 }}\nright = 'outflow'\n");
    let cylinder = disc("cylinder", 9.0, [18.3, 13.6], "jets = { flow = 0.02, width_deg = 40 }");
    let probes =
        "[[probe]]\nname = 'wake'\nposition = [33.2, 14.9]\n[[probe]]\nname = 'corner'\nposition = [0.1, 28.9]";
    case([70, 29], "", &(sides + &cylinder + probes))
}

/// A fish that the window follows, thrown so that it moves along both axes.
pub fn swimmer(period: f64) -> Case {
    let rest = format!(
        "follow = 'fish'
        [[body]]
        name = 'fish'
        shape = {{ kind = 'naca', code = '0015', length = 24 }}
        position = [40.2, 22.7]
        angle_deg = 200
        density = 3
        velocity = [0.1, -0.09]
        gait = {{ kind = 'carangiform', period = {period}, bend = 0.3, ramp = 40 }}
        [[probe]]
        name = 'flank'
        body = 'fish'
        position = [36, 25]"
    );
    case([90, 45], "kinematic_viscosity = 0.004", &rest)
}

/// Free discs on a square pattern, thrown at each other across periodic sides.
pub fn crowd([columns, rows]: [usize; 2]) -> Case {
    let one = |index: usize| {
        let place = [index % columns, index / columns].map(|place| 3.2 + 7.0 * place as f64);
        let [vx, vy] = [1.7, 2.9].map(|rate| 0.07 * (rate * (index * index) as f64).sin());
        disc(&format!("d{index}"), 5.5, place, &format!("density = 6\nvelocity = [{vx}, {vy}]"))
    };
    case([7 * columns, 7 * rows], "", &(PERIODIC.to_owned() + &(0..columns * rows).map(one).collect::<String>()))
}
