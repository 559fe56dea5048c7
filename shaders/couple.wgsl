// The immersed boundary: markers correct their forces, and a free body's velocity is solved for with them.
// solver/src/cpu/couple.rs derives it.

// A marker's normal and tangent, each with its moment about the pivot and the deformation's speed along it.
fn lines_of(point: Point) -> mat2x4f {
    let normal = perp(point.tangent);
    return mat2x4(
        vec4(resultant(point.arm, normal), dot(normal, point.bending)),
        vec4(resultant(point.arm, point.tangent), dot(point.tangent, point.bending)),
    );
}

// One forcing pass, which reads the grid's forces and deposits new ones. The whole team calls it.
fn couple(is_first: bool, is_last: bool) {
    let first = points_start(given.first_point);
    let memory = select(1.0, given.force_memory, is_first);
    // The markers' force, torque and power if the body did not move, and what each unit of its velocity adds to them.
    var held = vec4f();
    var response = mat3x4f();
    // The parcels' sums: the momentum of a unit rate of turn, with the area; that of the deformation; and the fluid's.
    var turning = vec4f();
    var bending = vec3f();
    var fluid = vec3f();
    for (var number = lane; number < given.points; number += TEAM) {
        let point = points[first + number];
        if point.weights.x == 0.0 {
            continue;
        }
        let flow = interpolate(stencil_at(point.arm)) + worlds[here.order].acceleration / 2.0;
        if number < given.markers {
            let lines = lines_of(point);
            let error = point.bending - flow;
            let last = point.force * (presence(point.arm) * memory);
            let gain = point.weights.xy * presence(point.arm);
            let force = last + gain * vec2(dot(lines[0].xy, error), dot(lines[1].xy, error) - point.weights.z * last.y);
            points[first + number].force = force;
            held += lines * force;
            response += mat2x4(lines[0] * gain.x, lines[1] * gain.y) * transpose(mat2x3(lines[0].xyz, lines[1].xyz));
        } else {
            let area = point.weights.x;
            turning += area * vec4(resultant(point.arm, perp(point.arm)), 1.0);
            bending += area * resultant(point.arm, point.bending);
            fluid += area * resultant(point.arm, flow);
        }
    }
    offer(0, held);
    offer(1, response[0]);
    offer(2, response[1]);
    offer(3, response[2]);
    offer(4, turning);
    offer(5, vec4(bending, 0.0));
    offer(6, vec4(fluid, 0.0));
    reduce(TERMS, false);
    turning = total(4);
    let inertia = mat3x3(vec3(turning.w, 0.0, turning.x), vec3(0.0, turning.w, turning.y), turning.xyz);
    let power = balance(inertia, total(5).xyz, total(6).xyz, total(0), mat3x4(total(1), total(2), total(3)));
    if is_last {
        state.power = power - dot(state.load, (1.0 - given.free) * state.velocity);
        state.impulse += state.load;
        state.energy += state.power;
        state.work += max(state.power, 0.0);
    }

    for (var number = lane; number < given.markers; number += TEAM) {
        let point = points[first + number];
        let gain = point.weights.xy * presence(point.arm);
        if gain.x > 0.0 {
            let lines = lines_of(point);
            let force = point.force + gain * (vec4(state.velocity, 0.0) * lines);
            points[first + number].force = force;
            spread(stencil_at(point.arm), (lines * force).xy);
        }
    }
}

fn diagonal_matrix(values: vec3f) -> mat3x3f {
    return mat3x3(values.x, 0.0, 0.0, 0.0, values.y, 0.0, 0.0, 0.0, values.z);
}

// By Cramer's rule.
fn solve(matrix: mat3x3f, known: vec3f) -> vec3f {
    let cofactors = mat3x3(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
    return known * cofactors / dot(matrix[0], cofactors[0]);
}

// Solves for the free velocities, given that the markers' force is `held + response * velocity`. Returns the power
// that the deformation gives the fluid.
fn balance(inertia: mat3x3f, bending: vec3f, fluid: vec3f, held: vec4f, response: mat3x4f) -> f32 {
    if any(given.free != vec3f()) {
        let weight = inertia * vec3(given.weight, 0.0);
        let applied = weight + carried.contact - given.spring * offset_from(state.pose, given.home);
        let known = carried.momentum + applied + fluid - carried.enclosed - held.xyz / 2.0 - given.density * bending;
        let matrix = given.density * inertia + 0.5 * mat3x3(response[0].xyz, response[1].xyz, response[2].xyz)
            + diagonal_matrix(given.damper);
        let free = diagonal_matrix(given.free);
        let prescribed = (1.0 - given.free) * state.velocity;
        let system = free * matrix * free + diagonal_matrix(1.0 - given.free);
        state.velocity = prescribed + given.free * solve(system, given.free * (known - matrix * prescribed));
    }
    let force = held + response * state.velocity;
    state.momentum = given.density * (inertia * state.velocity + bending);
    state.load = fluid - force.xyz / 2.0 - carried.enclosed;
    state.enclosed = fluid + force.xyz / 2.0;
    return force.w;
}
