// Places and headings, as whole cells and quarter turns plus a fraction, and the geometry of the plane.

const QUARTER_TURN = 1.5707963267948966;
const POSE_UNIT = vec3(1.0, 1.0, QUARTER_TURN);

// Moves by cells and radians.
fn shifted(pose: Pose, by: vec3f) -> Pose {
    let fraction = pose.fraction + by * (1.0 / POSE_UNIT);
    let carry = round(fraction);
    return Pose(pose.whole + vec3i(carry), fraction - carry);
}

// In cells and radians.
fn offset_from(pose: Pose, other: Pose) -> vec3f {
    return (vec3f(pose.whole - other.whole) + (pose.fraction - other.fraction)) * POSE_UNIT;
}

// The heading as a unit complex number. The built-in sine may be wrong by 0.0005, so these are Taylor series.
fn rotation_of(pose: Pose) -> vec2f {
    let angle = pose.fraction.z * QUARTER_TURN;
    let square = angle * angle;
    var series = vec2(1.0 / 40320.0, 1.0 / 362880.0);
    series = vec2(1.0 / 720.0, 1.0 / 5040.0) - square * series;
    series = vec2(1.0 / 24.0, 1.0 / 120.0) - square * series;
    series = vec2(1.0 / 2.0, 1.0 / 6.0) - square * series;
    let within = (1.0 - square * series) * vec2(1.0, angle);
    let turned = select(within, perp(within), (pose.whole.z & 1) != 0);
    return select(turned, -turned, (pose.whole.z & 2) != 0);
}

// A quarter turn counter-clockwise.
fn perp(vector: vec2f) -> vec2f {
    return vec2(-vector.y, vector.x);
}

fn rotated(vector: vec2f, by: vec2f) -> vec2f {
    return by.x * vector + by.y * perp(vector);
}

// A force or a momentum at `arm`, with its moment about the pivot.
fn resultant(arm: vec2f, vector: vec2f) -> vec3f {
    return vec3(vector, dot(perp(arm), vector));
}
