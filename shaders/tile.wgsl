// A whole round of steps for each trip through memory. A workgroup steps a tile of cells in its own memory, and at
// each step the part that is right shrinks by a cell on every side, so tiles overlap. They know nothing of bodies, and
// leave the cells that forces can reach to `step_blocks`.
//
// A population keeps its slot while it streams: each plane slides under the tile instead. So a cell writes to the slots
// that it has read, and a step needs one barrier. What leaves through a side lands in the slot of a cell beyond it,
// which no thread steps, and the side's rule finds it there.

const TILE_CELLS = TILE_COLUMNS * TILE_ROWS;

var<workgroup> tile: array<f32, 9 * TILE_CELLS>;

// Places in a tile are numbered row by row. This is how far a move by `vector` takes one.
fn tile_offset(vector: vec2i) -> i32 {
    return vector.x + vector.y * i32(TILE_COLUMNS);
}

// For what leaves `place` in `direction`, which is `vector`, in the round's step number `level`.
fn tile_slot(direction: u32, vector: vec2i, place: i32, level: i32) -> u32 {
    return direction * TILE_CELLS + u32(place - level * tile_offset(vector));
}

// Those of directions 1 to 4, or with a `sense` of -1 those of their opposites.
fn tile_slots(first: u32, sense: i32, place: i32, level: i32) -> vec4u {
    return vec4(
        tile_slot(first, sense * DIRECTIONS[1], place, level),
        tile_slot(first + 1, sense * DIRECTIONS[2], place, level),
        tile_slot(first + 2, sense * DIRECTIONS[3], place, level),
        tile_slot(first + 3, sense * DIRECTIONS[4], place, level),
    );
}

fn read_tile(slots: vec4u) -> vec4f {
    return vec4(tile[slots.x], tile[slots.y], tile[slots.z], tile[slots.w]);
}

fn write_tile(slots: vec4u, values: vec4f) {
    tile[slots.x] = values.x;
    tile[slots.y] = values.y;
    tile[slots.z] = values.z;
    tile[slots.w] = values.w;
}

// `crossing` is the number of the cell's links that cross a side.
fn arriving_in_tile(cell: vec2i, crossing: u32, place: i32, level: i32) -> Populations {
    var populations = Populations(
        tile[tile_slot(0, vec2i(), place, level)],
        read_tile(tile_slots(1, 1, place, level)),
        read_tile(tile_slots(5, -1, place, level)),
    );
    for (var number = 0u; number < crossing; number++) {
        let link = links[first_link(cell) + number];
        let sender = place + tile_offset(route_vector(link, 3));
        let source = tile_slot(route_number(link, 2), route_vector(link, 5), sender, level - 1);
        populations = receive(populations, link, tile[source]);
    }
    return populations;
}

@compute @workgroup_size(TILE_COLUMNS, ROWS)
fn step_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let slots = round_slots(group.z);
    if slots.x >= slots.y {
        return;
    }
    enter(group.z, slots.y);
    here = Here(here.order, here.index, here.step - (slots.y - slots.x), here.destination, here.source);
    if all(group.xy == vec2u()) && all(thread.xy == vec2u()) {
        atomicStore(&worlds[here.order].listed_blocks, 0u);
    }
    let kept = worlds[here.order].kept;
    let acceleration = worlds[here.order].acceleration;
    let fastest = worlds[here.order].fastest;
    let size = vec2(i32(TILE_COLUMNS), i32(TILE_ROWS));
    let overlap = i32(turn.depth - 1);
    let corner = vec2i(group.xy) * (size - 2 * overlap) - overlap;
    let levels = i32(slots.y - slots.x);
    for (var level = 0; level < levels; level++) {
        here.step++;
        let margin = overlap - (levels - 1 - level);
        let x = i32(thread.x);
        let last_row = select(0, size.y - margin, x >= margin && x < size.x - margin);
        for (var y = margin + i32(thread.y); y < last_row; y += i32(ROWS)) {
            let within = vec2(x, y);
            let place = tile_offset(within);
            var cell = corner + within;
            var crossing = 0u;
            if !is_inner(cell) {
                cell = wrap(cell);
                if !contains(cell) {
                    continue;
                }
                crossing = link_count(cell);
            }
            var arrived: Populations;
            if level == 0 {
                arrived = arriving(cell);
            } else {
                arrived = arriving_in_tile(cell, crossing, place, level);
            }
            let collided = collide(arrived, acceleration, kept);
            let is_faster = bitcast<u32>(collided.speed_squared) > fastest;
            let is_last = level == levels - 1;
            if !is_last {
                tile[tile_slot(0, vec2i(), place, level)] = collided.leaving.rest;
                write_tile(tile_slots(1, 1, place, level), collided.leaving.forward);
                write_tile(tile_slots(5, -1, place, level), collided.leaving.backward);
            }
            if is_last || is_faster {
                let is_own = all(within >= vec2(overlap)) && all(within < size - overlap) && contains(corner + within);
                if is_own && !is_reached(cell) {
                    if is_last {
                        store(cell, collided.leaving);
                    }
                    if is_faster {
                        tally(collided, cell);
                    }
                }
            }
        }
        workgroupBarrier();
    }
}
