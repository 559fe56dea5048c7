// What the host and the shaders exchange. A test compares each layout with its twin in solver/src/gpu/records.rs.
// The constants that no file here defines are written by solver/src/gpu/shaders.rs, from the solver's own.

// The sizes that a batch's worlds share.
struct Batch {
    cells: vec2i,
    blocks: vec2i,
    // From one plane of a row to the next.
    stride: u32,
    // Of the lattice, in each world.
    copies: u32,
    bodies: u32,
    points: u32,
    probes: u32,
    // A 1 that no compiler can see through, which fixes the order of the arithmetic that it is part of.
    one: f32,
}

// What changes from one dispatch to the next.
struct Turn {
    slot: u32,
    // The slots in a round.
    depth: u32,
    stages: u32,
}

// One world's part in an advance.
struct World {
    // What a collision keeps of the shear stress, the third moments and the bulk stress.
    kept: vec3f,
    // The world's place in the buffers that outlast an advance.
    index: u32,
    // It steps in the slots from `start` up to `end`. A failure brings the end forward.
    start: u32,
    end: u32,
    step_at_slot_zero: u32,
    copy_at_start: u32,
    acceleration: vec2f,
    // One bit for each side.
    periodic: u32,
    solid: u32,
    // For each side, the part of its ramp that passes in a step.
    rises: vec4f,
    outlets: vec4u,
    outflow_mean_rates: vec4f,
    outflow_rates: vec4f,
    origin: vec2i,
    following_axes: vec2i,
    // By how much the window is moving.
    shift: vec2i,
    bins: vec2i,
    followed: u32,
    // The bits of the largest squared speed up to the last check. They are in the order of its values, NaN last.
    fastest: u32,
    unsound: atomic<u32>,
    listed_blocks: atomic<u32>,
    // The same for the cells that have passed `fastest` since.
    faster: array<atomic<u32>, TALLIES>,
}

struct Pose {
    whole: vec3i,
    fraction: vec3f,
}

struct SceneBody {
    home: Pose,
    free: vec3f,
    density: f32,
    spring: vec3f,
    first_point: u32,
    damper: vec3f,
    markers: u32,
    mobility: vec3f,
    points: u32,
    weight: vec2f,
    moves: u32,
    interval: u32,
    // Where the keyframe of step zero would be, modulo 2^32.
    keyframe_zero: u32,
    force_memory: f32,
}

struct BodyState {
    pose: Pose,
    velocity: vec3f,
    power: f32,
    momentum: vec3f,
    energy: f32,
    enclosed: vec3f,
    work: f32,
    load: vec3f,
    touched: u32,
    impulse: vec3f,
    // Zero until the body has left.
    exit_step: u32,
    exit_side: u32,
    unsound: u32,
}

// What other bodies may read of one, because coupling leaves it alone.
struct Placement {
    // The corners of the box round the markers, from the corner of `cell`.
    low: vec2f,
    high: vec2f,
    cell: vec2i,
    fraction: vec2f,
    velocity: vec3f,
    next_in_bin: u32,
}

// What moving a body leaves for its forcing passes.
struct Carried {
    contact: vec3f,
    momentum: vec3f,
    enclosed: vec3f,
}

struct Body {
    given: SceneBody,
    state: BodyState,
    placed: Placement,
    carried: Carried,
    // One bucket of the world's hash table of bins.
    bucket: atomic<u32>,
}

// A marker or a parcel.
struct Point {
    weights: vec4f,
    arm: vec2f,
    bending: vec2f,
    tangent: vec2f,
    // On the fluid: along the inward normal, and along the tangent.
    force: vec2f,
}

struct Keyframe {
    velocity: vec3f,
    // Within `shapes`.
    first_value: u32,
    acceleration: vec3f,
    jet_flow: f32,
}

struct Link {
    // Fields of four bits, from the lowest: the direction, the side, the source's direction, the way to the source
    // cell (x, y), and the source's direction as a vector (x, y).
    route: u32,
    gain: f32,
    push: f32,
    bias: f32,
}

// A cell on an outflow.
struct Outlet {
    biases: vec3f,
    x: i32,
    // The directions that leave along its three links.
    leaving: vec3u,
    y: i32,
    // In a corner a link may belong to the other side, and is then NONE.
    links: vec3u,
}

struct Probe {
    flow: vec3f,
    body: u32,
    offset: vec2f,
}

// A rectangle of BLOCK cells.
struct Block {
    // After this step its forces are zero.
    forced_until: u32,
    // How near a body it is in the latest round that marked it.
    mark: u32,
    // One entry of the world's list of marked blocks.
    listed: u32,
}

struct ContestedBlock {
    forced_until: atomic<u32>,
    mark: atomic<u32>,
    listed: u32,
}

var<immediate> turn: Turn;
@group(0) @binding(0) var<uniform> batch: Batch;

// These last for one advance, and hold only the worlds that step, in the order of the dispatches' z.
@group(0) @binding(1) var<storage, read> keyframes: array<Keyframe>;
@group(0) @binding(2) var<storage, read> shapes: array<f32>;
@group(0) @binding(3) var<storage, read_write> worlds: array<World>;
@group(0) @binding(4) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(5) var<storage, read_write> probes: array<Probe>;

// These hold every world's state.
@group(0) @binding(6) var<storage, read_write> lattice: array<f32>;
@group(0) @binding(7) var<storage, read_write> forces: array<vec2f>;
@group(0) @binding(8) var<storage, read_write> deposits: array<vec4i>;
@group(0) @binding(9) var<storage, read_write> blocks: array<Block>;
@group(0) @binding(10) var<storage, read_write> points: array<Point>;
@group(0) @binding(11) var<storage, read_write> links: array<Link>;
@group(0) @binding(12) var<storage, read_write> outlets: array<Outlet>;

// The same memory, for the stages in which several threads write to one place.
@group(0) @binding(8) var<storage, read_write> contested_deposits: array<array<atomic<i32>, 4>>;
@group(0) @binding(9) var<storage, read_write> contested_blocks: array<ContestedBlock>;
