// The flow at a probe.

// Velocity and pressure, bilinear between cell centres. Beyond the outer centres, those at the nearest.
fn sample(probe: Probe) -> vec3f {
    var pose = Pose();
    if probe.body != NONE {
        pose = bodies[body_index(probe.body)].state.pose;
    }
    let offset = pose.fraction.xy + rotated(probe.offset, rotation_of(pose)) - 0.5;
    let corner = pose.whole.xy - worlds[here.order].origin + vec2i(floor(offset));
    var sum = vec3f();
    for (var number = 0; number < 4; number++) {
        let within = vec2(number & 1, number >> 1);
        let cell = clamp(wrap(corner + within), vec2i(), batch.cells - 1);
        let populations = gather(cell, cell, cell);
        var force = worlds[here.order].acceleration;
        if batch.bodies > 0 {
            force += forces[cell_index(cell)];
        }
        let density = populations.rest + dot(populations.forward + populations.backward, vec4(1.0));
        let weights = 1.0 - abs(offset - floor(offset) - vec2f(within));
        sum += weights.x * weights.y * vec3(momentum_of(populations) - 0.5 * force, (density - REST_DENSITY) / 3.0);
    }
    return sum;
}

@compute @workgroup_size(TEAM)
fn sample_probes(@builtin(global_invocation_id) thread: vec3u) {
    enter(thread.z, worlds[thread.z].end);
    if thread.x < batch.probes {
        let index = thread.z * batch.probes + thread.x;
        probes[index].flow = sample(probes[index]);
    }
}
