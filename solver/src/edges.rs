//! What arrives along each link that crosses a side of the domain.

use glam::{IVec2, Vec2, Vec3};

use crate::case::SideKind;
use crate::lattice::{CHECK_INTERVAL, DIRECTIONS, REST_DENSITY, opposite, weight};

/// The part of an outgoing population that an absorbing side returns, with its sign changed. With
/// `(1 - c) / (1 + c)`, for a sound speed `c`, the side has the impedance of the fluid and reflects no plane wave.
pub const ABSORBING_GAIN: f32 = -0.267_949_2;

/// One side, in lattice units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub kind: SideKind,
    pub speed: f32,
    pub parabolic: bool,
    /// In steps.
    pub ramp: f32,
}

impl Edge {
    /// The part of its speed that the side has in the step that ends at `step`.
    pub fn strength(&self, step: u32) -> f32 {
        if self.ramp > 0.0 { crate::motion::smooth_step(f64::from(step as f32 / self.ramp)) as f32 } else { 1.0 }
    }

    /// Whether bodies bounce off it.
    pub fn is_solid(&self) -> bool {
        matches!(self.kind, SideKind::Wall | SideKind::Slip | SideKind::Inflow)
    }
}

/// A population that arrives from beyond a side: `gain * source + strength * push + bias`, where the source is what
/// `source_cell` sent in `source_direction` at the last collision, and the strength is that of `side`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub source_cell: IVec2,
    pub source_direction: usize,
    pub gain: f32,
    pub push: f32,
    pub side: usize,
    pub bias: f32,
    /// Whether an outflow adjusts `bias` as the run goes.
    pub adapts: bool,
}

/// The grid and its sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edges {
    pub cells: IVec2,
    pub sides: [Edge; 4],
}

impl Edges {
    pub fn periodic(&self) -> [bool; 2] {
        [0, 2].map(|side| self.sides[side].kind == SideKind::Periodic)
    }

    /// `cell`, brought within the grid along each periodic axis.
    pub fn wrap(&self, cell: IVec2) -> IVec2 {
        IVec2::select(self.periodic().into(), cell.rem_euclid(self.cells), cell)
    }

    pub fn contains(&self, cell: IVec2) -> bool {
        cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.cells).all()
    }

    /// The rule for what `cell` receives in `direction`, if that comes from beyond a side.
    pub fn link(&self, cell: IVec2, direction: usize) -> Option<Link> {
        let c = DIRECTIONS[direction];
        if self.contains(cell - c) {
            return None;
        }
        let mut source = self.wrap(cell - c);
        let crossed = |axis: usize| {
            (source[axis] < 0 || source[axis] >= self.cells[axis]).then(|| 2 * axis + usize::from(source[axis] > 0))
        };
        // A corner between two sides of a kind goes to the shorter, however the grid is turned.
        let axes = if self.cells.x >= self.cells.y { [0, 1] } else { [1, 0] };
        let crossed: Vec<usize> = axes.into_iter().filter_map(crossed).collect();
        let of_kind = |kinds: &[SideKind]| crossed.iter().copied().find(|&side| kinds.contains(&self.sides[side].kind));
        let bounce = Link {
            source_cell: cell,
            source_direction: opposite(direction),
            gain: 1.0,
            push: 0.0,
            side: 0,
            bias: 0.0,
            adapts: false,
        };
        if let Some(side) = of_kind(&[SideKind::Inflow]).or(of_kind(&[SideKind::Wall])) {
            // In a corner both sides' velocities count, which keeps the flux through each exact.
            let crossing = cell.as_vec2() + 0.5 - c.as_vec2() / 2.0;
            let velocity: Vec2 = crossed.iter().map(|&side| self.velocity(side, crossing)).sum();
            let side = crossed
                .iter()
                .copied()
                .find(|&s| self.sides[side].speed == 0.0 && self.sides[s].speed != 0.0)
                .unwrap_or(side);
            return Some(Link { push: 6.0 * weight(direction) * c.as_vec2().dot(velocity), side, ..bounce });
        }
        if let Some(side) = of_kind(&[SideKind::Outflow]).or(of_kind(&[SideKind::Open])) {
            let bias = (1.0 - ABSORBING_GAIN) * weight(direction) * REST_DENSITY;
            return Some(Link {
                gain: ABSORBING_GAIN,
                bias,
                side,
                adapts: self.sides[side].kind == SideKind::Outflow,
                ..bounce
            });
        }
        let mut sent = c;
        for axis in crossed.iter().map(|side| side / 2) {
            (source[axis], sent[axis]) = (cell[axis], -c[axis]);
        }
        let source_direction = DIRECTIONS.iter().position(|&known| known == sent)?;
        Some(Link { source_cell: source, source_direction, ..bounce })
    }

    /// The velocity of a wall or an inflow at a point on it.
    fn velocity(&self, side: usize, point: Vec2) -> Vec2 {
        let (edge, along) = (self.sides[side], 1 - side / 2);
        let part = point[along] / self.cells[along] as f32;
        match edge.kind {
            SideKind::Inflow if edge.parabolic => 6.0 * part * (1.0 - part) * edge.speed * inward(side).as_vec2(),
            SideKind::Inflow => edge.speed * inward(side).as_vec2(),
            _ => edge.speed * Vec2::AXES[along],
        }
    }

    /// The sides that are outflows.
    pub fn outflows(&self) -> impl Iterator<Item = usize> {
        (0..4).filter(|&side| self.sides[side].kind == SideKind::Outflow)
    }

    /// The cells along a side.
    pub fn along(&self, side: usize) -> impl ExactSizeIterator<Item = IVec2> + use<> {
        let (axis, along) = (side / 2, 1 - side / 2);
        let first = IVec2::AXES[axis] * (side as i32 % 2) * (self.cells[axis] - 1);
        (0..self.cells[along]).map(move |index| first + index * IVec2::AXES[along])
    }

    /// Every cell on an outflow, with its side, in the order in which snapshots keep their three biases.
    pub fn outlets(&self) -> impl Iterator<Item = (usize, IVec2)> {
        self.outflows().flat_map(|side| self.along(side).map(move |cell| (side, cell)))
    }

    /// The parts of their errors that an outflow's biases make up at each check: of the mean along the side, and of
    /// the rest. The mean pressure is held at zero just slowly enough to let the domain's lowest note out (the rate
    /// of Poinsot and Lele, 1992), and the rest fast enough for wakes to leave undisturbed.
    pub fn outflow_rates(&self, side: usize) -> [f32; 2] {
        let rate = |factor: f32, axis: usize| (factor * CHECK_INTERVAL as f32 / self.cells[axis] as f32).min(0.5);
        let mean = rate(0.2, side / 2);
        [mean, rate(2.0, 1 - side / 2).max(mean)]
    }
}

pub fn inward(side: usize) -> IVec2 {
    IVec2::AXES[side / 2] * (1 - 2 * (side as i32 % 2))
}

/// The directions that enter through `side`: straight in, then leaning to the left of that, then to the right.
pub fn entering(side: usize) -> [usize; 3] {
    [[1, 3, 8], [5, 7, 4], [2, 4, 3], [6, 8, 7]][side]
}

/// How far an outflow cell's three links, in the order of [`entering`], are from zero pressure.
pub fn outflow_errors(biases: Vec3, leaving: Vec3) -> Vec3 {
    let arriving = ABSORBING_GAIN * leaving + biases;
    let net = arriving - leaving;
    let (normal, along) = (net[0] + net[1] + net[2], 3.0 * (net[1] - net[2]));
    let level = REST_DENSITY - 1.5 * (normal * normal + along * along);
    let error = |link: usize, weight: f32, speed: f32| {
        2.0 * weight * (level + 4.5 * speed * speed) - arriving[link] - leaving[link]
    };
    Vec3::new(error(0, 1.0 / 9.0, normal), error(1, 1.0 / 36.0, normal + along), error(2, 1.0 / 36.0, normal - along))
}
