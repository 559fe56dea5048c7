// Contact between bodies of any shape, and with the sides. The whole team calls each of the stages here.
//
// A body finds its neighbours in a hash table of square bins, each wider than any body. Both bodies of a pair work out
// their contact in the same way, and each keeps its own share.

// The distance from a marker to a surface within which they repel.
const CONTACT_RANGE = CONTACT_GAP + RETRACTION;

// Sums over pairs of a body's markers and points of another surface.
struct Meeting {
    nearest_squared: f32,
    weight: f32,
    // From the other surface to the body.
    apart: vec2f,
    // From the body's pivot.
    arm: vec2f,
}

// Where padding is taken to be.
const FAR = 2.0 * CONTACT_REACH;

const NO_MEETING = Meeting(HUGE, 0.0, vec2f(), vec2f());

fn meet(sums: Meeting, arm: vec2f, apart: vec2f) -> Meeting {
    let squared = dot(apart, apart);
    let closeness = max(1.0 - squared * (1.0 / (CONTACT_REACH * CONTACT_REACH)), 0.0);
    let weight = closeness * closeness * closeness;
    let nearest = min(sums.nearest_squared, squared);
    return Meeting(nearest, sums.weight + weight, sums.apart + apart * weight, sums.arm + arm * weight);
}

// There is none unless the depth is positive.
struct Contact {
    depth: f32,
    direction: vec2f,
    // A point on the line of action.
    arm: vec2f,
}

// Joins the lanes' meetings.
fn contact_of(meeting: Meeting, range: f32) -> Contact {
    offer(0, vec4(meeting.nearest_squared));
    offer(1, vec4(meeting.apart, meeting.arm));
    offer(2, vec4(meeting.weight));
    reduce(3, true);
    let nearest = sqrt(least().x);
    let sums = total(1);
    let mean = length(sums.xy) / max(total(2).x, 1e-20);
    let depth = range - clamp(mean, nearest - CONTACT_ROUGHNESS, nearest + CONTACT_ROUGHNESS);
    if depth <= 0.0 || dot(sums.xy, sums.xy) == 0.0 {
        return Contact();
    }
    return Contact(depth, normalize(sums.xy), sums.zw / total(2).x);
}

// What one body adds to a contact's closing speed, to its mobility, and to the least mobility that it may have.
fn yielding(line: vec3f, velocity: vec3f, mobility: vec3f) -> vec3f {
    return vec3(-dot(line, velocity), dot(line * line, mobility), 0.1 * max(mobility.x, max(mobility.y, mobility.z)));
}

// Adds a contact's force along `line`, given the sum of what its bodies yield.
fn push(depth: f32, line: vec3f, yielded: vec3f) {
    if yielded.z != 0.0 {
        let slack = CONTACT_GAP * max(1.0 - f32(here.step) / CONTACT_RAMP, 0.0);
        let size = CONTACT_STIFFNESS * max(depth - slack, 0.0) + CONTACT_DAMPING * depth * yielded.x;
        carried.contact += line * (max(size, 0.0) / max(yielded.y, yielded.z));
    }
    state.touched = 1;
}

fn with_sides() {
    for (var side = 0u; side < 4; side++) {
        let upper = (side & 1) == 1;
        let direction = select(vec2(1.0, 0.0), vec2(0.0, 1.0), side >= 2) * select(1.0, -1.0, upper);
        let wall = vec2f(select(vec2i(), batch.cells, upper) - placed.cell);
        if !is_solid(side) || dot(direction, select(placed.low, placed.high, upper) - wall) >= CONTACT_RANGE {
            continue;
        }
        let height = dot(direction, placed.fraction - wall);
        var meeting = NO_MEETING;
        for (var marker = lane; marker < given.markers; marker += TEAM) {
            let index = points_start(given.first_point) + marker;
            if points[index].weights.x > 0.0 {
                let arm = points[index].arm;
                meeting = meet(meeting, arm, direction * max(dot(direction, arm) + height, 1e-3));
            }
        }
        let contact = contact_of(meeting, CONTACT_RANGE);
        if contact.depth > 0.0 {
            let line = resultant(contact.arm, contact.direction);
            push(contact.depth, line, yielding(line, state.velocity, given.mobility));
        }
    }
}

fn body_index(body: u32) -> u32 {
    return here.order * batch.bodies + body;
}

// The places of two bodies in `bodies`, the lower first.
fn pair_of(body: u32, other: u32) -> vec2u {
    return vec2(body_index(min(body, other)), body_index(max(body, other)));
}

// The body that holds the bucket of the bin at `offset` from this body's.
fn bucket_holder(offset: vec2i) -> u32 {
    let middle = placed.cell + vec2i(floor((placed.low + placed.high) / 2.0));
    let bins = worlds[here.order].bins;
    let bin = vec2u(modulo(clamp(wrap(middle), vec2i(), batch.cells - 1) * bins / batch.cells + offset, bins));
    return body_index(((bin.x * 73856093u) ^ (bin.y * 19349663u)) % batch.bodies);
}

// An entry holds a body's number below the slot in which it was made, so old ones need no clearing.
fn entry_stamp() -> u32 {
    return turn.slot + 1;
}

// For one thread of the team.
fn enter_bin(body: u32) {
    placed.next_in_bin = atomicExchange(&bodies[bucket_holder(vec2i())].bucket, (entry_stamp() << 16) | body);
}

// The cell of `other`'s pivot, seen from that of `body`, by the shortest way.
fn separation(body: Placement, other: Placement) -> vec2f {
    return vec2f(wrap(other.cell - body.cell + batch.cells / 2) - batch.cells / 2);
}

// Whether the boxes round two bodies come within `margin` of each other.
fn are_near(body: Placement, other: Placement, margin: f32) -> bool {
    let shift = separation(body, other);
    let gap = max(other.low + shift - body.high, body.low - shift - other.high);
    return max(gap.x, gap.y) < margin;
}

// The first body from `first` on that may touch this one, or else `batch.bodies`.
fn next_neighbour(body: u32, first: u32, range: f32) -> u32 {
    var found = batch.bodies;
    if lane < 9 {
        var entry = atomicLoad(&bodies[bucket_holder(vec2i(vec2(lane % 3, lane / 3)) - 1)].bucket);
        while entry >> 16 == entry_stamp() {
            let other = entry & 0xffff;
            let either_moves = (given.moves | bodies[body_index(other)].given.moves) != 0;
            let pair = pair_of(body, other);
            if other >= first && other < found && other != body && either_moves
                && are_near(bodies[pair.x].placed, bodies[pair.y].placed, range) {
                found = other;
            }
            entry = bodies[body_index(other)].placed.next_in_bin;
        }
    }
    offer(0, vec4(f32(found)));
    reduce(1, true);
    return u32(least().x);
}

// The contact of the bodies at `first` and `second` in `bodies`. This team's is one of them.
fn between(first: u32, second: u32, is_first: bool, range: f32) {
    let body = bodies[first].placed;
    let other = bodies[second].placed;
    let other_pivot = separation(body, other) + (other.fraction - body.fraction);
    let low = body.low - body.fraction - CONTACT_REACH;
    let high = body.high - body.fraction + CONTACT_REACH;
    let starts = vec2(points_start(bodies[first].given.first_point), points_start(bodies[second].given.first_point));
    let ends = starts + vec2(bodies[first].given.markers, bodies[second].given.markers);
    var meeting = NO_MEETING;
    for (var theirs = starts.y + lane; theirs < ends.y; theirs += TEAM) {
        let point = points[theirs].arm + other_pivot;
        if all(point > low) && all(point < high) && points[theirs].weights.x > 0.0 {
            for (var ours = starts.x; ours < ends.x; ours++) {
                let arm = points[ours].arm;
                meeting = meet(meeting, arm, select(vec2(FAR), arm - point, points[ours].weights.x > 0.0));
            }
        }
    }
    let contact = contact_of(meeting, range);
    if contact.depth > 0.0 {
        let line = resultant(contact.arm, contact.direction);
        let other_line = resultant(contact.arm - other_pivot, -contact.direction);
        let yielded = yielding(line, body.velocity, bodies[first].given.mobility)
            + yielding(other_line, other.velocity, bodies[second].given.mobility);
        push(contact.depth, select(other_line, line, is_first), yielded);
    }
}

// Neighbours are taken in the order of their numbers, whatever the order in which they entered their bins.
fn with_bodies(body: u32) {
    let range = CONTACT_RANGE + RETRACTION;
    var first = 0u;
    loop {
        let other = next_neighbour(body, first, range);
        if other == batch.bodies {
            break;
        }
        let pair = pair_of(body, other);
        between(pair.x, pair.y, body < other, range);
        first = other + 1;
    }
}
