// The time step: `step_bodies`, then `step_cells`, and every CHECK_INTERVAL steps `check`. The z of a dispatch is the
// world. solver/src/gpu/schedule.rs puts them in order.

fn acts() -> bool {
    return state.exit_step == 0 && state.unsound == 0;
}

fn move_body(body: u32) {
    let frames = surrounding();
    carried = Carried(vec3f(), state.momentum, state.enclosed);
    if given.moves != 0 {
        travel(frames);
    }
    if !shape(frames) {
        // It rests until the next check stops its world.
        state.unsound = 1;
        atomicStore(&worlds[here.order].unsound, 1u);
        return;
    }
    if turn.depth > 1 && turn.slot == round_slots(here.order).x {
        mark_blocks();
    }
    if given.moves != 0 {
        with_sides();
        check_exit();
    }
    if lane == 0 && acts() && (turn.stages & COUPLE) == 0 {
        enter_bin(body);
    }
}

// One team for each body. Bodies that can touch must all have moved, in a dispatch of their own, before any couples.
@compute @workgroup_size(TEAM)
fn step_bodies(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if !enter_step(group.z) {
        return;
    }
    lane = thread;
    let index = body_index(group.x);
    given = bodies[index].given;
    state = bodies[index].state;
    placed = bodies[index].placed;
    carried = bodies[index].carried;
    // No thread may overwrite these before all have read them.
    storageBarrier();
    if !acts() {
        return;
    }
    if (turn.stages & MOVE) != 0 {
        move_body(group.x);
    }
    if (turn.stages & TOUCH) != 0 {
        with_bodies(group.x);
    }
    if (turn.stages & COUPLE) != 0 && acts() {
        couple((turn.stages & FIRST_PASS) != 0, (turn.stages & LAST_PASS) != 0);
    }
    if lane == 0 {
        bodies[index].state = state;
        bodies[index].carried = carried;
        if (turn.stages & MOVE) != 0 {
            bodies[index].placed = placed;
        }
    }
}

// Few cells are faster than any before the last check, so few reach the atomics.
fn is_faster(collided: Collided) -> bool {
    return bitcast<u32>(collided.speed_squared) > worlds[here.order].fastest;
}

fn tally(collided: Collided, cell: vec2i) {
    atomicMax(&worlds[here.order].faster[u32(cell.x) % TALLIES], bitcast<u32>(collided.speed_squared));
}

// Streams, applies the sides and collides.
fn step_cell(cell: vec2i) -> Collided {
    let arrived = arriving(cell);
    let collided = collide(arrived, settle(cell) + worlds[here.order].acceleration, worlds[here.order].kept);
    store(cell, collided.leaving);
    return collided;
}

@compute @workgroup_size(COLUMNS, ROWS)
fn step_cells(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) thread: vec3u) {
    let cell = vec2i(thread.xy);
    if enter_step(group.z) && contains(cell) {
        let collided = step_cell(cell);
        if is_faster(collided) {
            tally(collided, cell);
        }
    }
}

// The same step, for the listed blocks alone.
@compute @workgroup_size(BLOCK.x, BLOCK.y)
fn step_blocks(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_id) thread: vec3u,
) {
    if !enter_step(group.z) {
        return;
    }
    let count = atomicLoad(&worlds[here.order].listed_blocks);
    for (var entry = group.x; entry < count; entry += groups.x) {
        let listed = blocks[block_index(vec2u()) + entry].listed;
        let cell = vec2i(vec2(listed & 0xffff, listed >> 16) * BLOCK + thread.xy);
        if contains(cell) {
            let collided = step_cell(cell);
            if is_faster(collided) && is_reached(cell) {
                tally(collided, cell);
            }
        }
    }
}

// Comes between two forcing passes.
@compute @workgroup_size(COLUMNS, ROWS)
fn settle_forces(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) thread: vec3u) {
    if enter_step(group.z) && contains(vec2i(thread.xy)) {
        settle(vec2i(thread.xy));
    }
}

// Stops a world that is too fast; or else adapts its outflows and decides how far its window moves.
@compute @workgroup_size(TEAM)
fn check(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if !enter_check(group.z) {
        return;
    }
    lane = thread;
    let world = &worlds[here.order];
    var fastest = (*world).fastest;
    for (var index = 0u; index < TALLIES; index++) {
        fastest = max(fastest, atomicLoad(&(*world).faster[index]));
    }
    let failed = fastest > FASTEST_BITS || atomicLoad(&(*world).unsound) != 0;
    storageBarrier();
    if lane == 0 {
        var shift = vec2i();
        if failed {
            (*world).end = turn.slot;
        } else if (*world).followed != NONE {
            let index = body_index((*world).followed);
            let astray = bodies[index].state.pose.whole.xy - (*world).origin - bodies[index].given.home.whole.xy;
            let wanted = (*world).following_axes * astray;
            shift = select(shift, wanted, any(abs(wanted) >= vec2(WINDOW_SLACK)));
        }
        (*world).fastest = fastest;
        (*world).shift = shift;
        (*world).origin += shift;
    }
    if !failed {
        adapt();
    }
}
