// A body's points, moved and shaped for each step. Every thread of its team holds its own copy of these.

var<private> given: SceneBody;
var<private> state: BodyState;
var<private> placed: Placement;
var<private> carried: Carried;

const HUGE = 1e30;

// The keyframes round this step, and how far between them its end lies.
struct Surrounding {
    before: Keyframe,
    after: Keyframe,
    part: f32,
}

fn surrounding() -> Surrounding {
    let number = (here.step - 1) / given.interval;
    let part = f32(here.step - number * given.interval) / f32(given.interval);
    return Surrounding(keyframes[given.keyframe_zero + number], keyframes[given.keyframe_zero + number + 1], part);
}

// The weights of a cubic's first value, first slope, last value and last slope, at `part` of its `interval`.
fn hermite(part: f32, interval: f32) -> vec4f {
    let rest = 1.0 - part;
    let rise = part * part * (3.0 - 2.0 * part);
    return vec4(1.0 - rise, interval * part * rest * rest, rise, -interval * part * part * rest);
}

// The same weights for the cubic's slope.
fn hermite_slope(part: f32, interval: f32) -> vec4f {
    let rest = 1.0 - part;
    let rise = 6.0 * part * rest / interval;
    return vec4(-rise, rest * (1.0 - 3.0 * part), rise, part * (3.0 * part - 2.0));
}

// Where a body's points begin in `points`.
fn points_start(first_point: u32) -> u32 {
    return here.index * batch.points + first_point;
}

// Moves the pivot through this step, and sets the prescribed velocities at its end.
fn travel(frames: Surrounding) {
    let interval = f32(given.interval);
    let before = frames.before;
    let prescribed = mat4x3(before.velocity, before.acceleration, frames.after.velocity, frames.after.acceleration);
    let moved = given.free * state.velocity + prescribed * hermite(frames.part - 0.5 / interval, interval);
    state.pose = shifted(state.pose, moved);
    state.velocity = given.free * state.velocity + prescribed * hermite(frames.part, interval);
    carried.momentum.z -= resultant(moved.xy, state.momentum.xy).z;
    carried.enclosed.z -= resultant(moved.xy, state.enclosed.xy).z;
}

fn planes(keyframe: Keyframe, plane: u32, point: u32) -> vec2f {
    let first = keyframe.first_value + plane * given.points + point;
    return vec2(shapes[first], shapes[first + given.points]);
}

// Places the points as they are at the end of this step. Returns whether none is faster than a sound body can be.
fn shape(frames: Surrounding) -> bool {
    let value = hermite(frames.part, f32(given.interval)).yzw;
    let slope = hermite_slope(frames.part, f32(given.interval)).yzw;
    let jet_flow = frames.before.jet_flow + frames.part * (frames.after.jet_flow - frames.before.jet_flow);
    let rotation = rotation_of(state.pose);
    placed.cell = wrap(state.pose.whole.xy - worlds[here.order].origin);
    placed.fraction = state.pose.fraction.xy;
    placed.velocity = state.velocity;
    var extremes = vec4(HUGE);
    var too_fast = 0.0;
    for (var point = lane; point < given.points; point += TEAM) {
        let start = planes(frames.before, 0, point);
        let change = planes(frames.after, 0, point) - start;
        let cubic = mat3x2(planes(frames.before, 2, point), change, planes(frames.after, 2, point));
        let arm = rotated(start + cubic * value, rotation);
        let bending = rotated(cubic * slope, rotation);
        let index = points_start(given.first_point) + point;
        points[index].arm = arm;
        var blowing = vec2f();
        if point < given.markers {
            let before = planes(frames.before, 4, point);
            let tangent = rotated(before + (planes(frames.after, 4, point) - before) * frames.part, rotation);
            points[index].tangent = tangent;
            blowing = -perp(tangent) * (points[index].weights.w * jet_flow);
            let offset = placed.fraction + arm;
            extremes = min(extremes, vec4(offset, -offset));
            let moving = state.velocity.xy + perp(arm) * state.velocity.z + bending;
            // Bits are compared because a driver may assume that no number is NaN.
            too_fast += f32(bitcast<u32>(dot(moving, moving)) >= FASTEST_BITS);
        }
        points[index].bending = bending + blowing;
    }
    offer(0, extremes);
    offer(1, vec4(too_fast));
    reduce(2, true);
    let lowest = least();
    placed.low = lowest.xy;
    placed.high = -lowest.zw;
    return total(1).x == 0.0;
}

// 1 for a point within the grid, and 0 for one beyond a side.
fn presence(arm: vec2f) -> f32 {
    let offset = placed.fraction + arm;
    return f32(all(periodic | ((offset >= vec2f(-placed.cell)) & (offset <= vec2f(batch.cells - placed.cell)))));
}

fn is_solid(side: u32) -> bool {
    return extractBits(worlds[here.order].solid, side, 1u) != 0;
}

// Retires a moving body that reaches a side which lets it out, or is driven half through one which does not.
fn check_exit() {
    let low = placed.low + vec2f(placed.cell);
    let high = placed.high + vec2f(placed.cell);
    for (var side = 0u; side < 4; side++) {
        let upper = (side & 1) == 1;
        let leading = select(select(low, high, upper), (low + high) / 2.0, is_solid(side));
        let beyond = select((leading < vec2f()), (leading > vec2f(batch.cells)), upper) & !periodic;
        if select(beyond.x, beyond.y, side >= 2) {
            let nothing = vec3f();
            state = BodyState(
                state.pose, nothing, 0.0, nothing, state.energy, nothing, state.work, nothing, state.touched,
                state.impulse, here.step, side, 0,
            );
            return;
        }
    }
}
