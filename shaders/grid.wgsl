// The lattice in memory. A step pulls populations from one copy of it and writes another. A row's nine planes lie
// together, and hold what left each cell at the last collision.

// Directions 1 to 4 are `forward`, and their opposites `backward`.
struct Populations {
    rest: f32,
    forward: vec4f,
    backward: vec4f,
}

// The world that this thread works on.
struct Here {
    // Its place in `worlds`, and in the lasting buffers.
    order: u32,
    index: u32,
    // The step at which this turn ends.
    step: u32,
    // The first values of the copies that this turn reads and writes.
    source: u32,
    destination: u32,
}

var<private> here: Here;
// Whether each of its axes is.
var<private> periodic: vec2<bool>;

// Vulkan leaves the remainder of a negative number undefined.
fn modulo(value: vec2i, size: vec2i) -> vec2i {
    let negative = value < vec2i();
    let remainder = vec2i(vec2u(select(value, ~value, negative)) % vec2u(size));
    return select(remainder, size - 1 - remainder, negative);
}

// `cell`, brought within the grid along each periodic axis.
fn wrap(cell: vec2i) -> vec2i {
    if contains(cell) {
        return cell;
    }
    return select(cell, modulo(cell, batch.cells), periodic);
}

// For a cell at most one beyond the grid, along either axis, periodic or not.
fn wrap_once(cell: vec2i) -> vec2i {
    return select(select(cell, vec2i(), cell == batch.cells), batch.cells - 1, cell < vec2i());
}

fn contains(cell: vec2i) -> bool {
    return all(vec2u(cell) < vec2u(batch.cells));
}

// Whether all its neighbours are within the grid.
fn is_inner(cell: vec2i) -> bool {
    return all(vec2u(cell - 1) < vec2u(batch.cells - 2));
}

fn copy_start(copy: u32) -> u32 {
    return (here.index * batch.copies + copy) * 9 * batch.stride * u32(batch.cells.y);
}

// Within a copy.
fn address(direction: u32, cell: vec2i) -> u32 {
    return (9 * u32(cell.y) + direction) * batch.stride + u32(cell.x);
}

// Within `forces` and `deposits`.
fn cell_index(cell: vec2i) -> u32 {
    return (here.index * u32(batch.cells.y) + u32(cell.y)) * batch.stride + u32(cell.x);
}

fn block_index(block: vec2u) -> u32 {
    return (here.index * u32(batch.blocks.y) + block.y) * u32(batch.blocks.x) + block.x;
}

fn block_of(cell: vec2i) -> u32 {
    return block_index(vec2u(cell) / BLOCK);
}

// What left `cell` in `direction` at the last collision.
fn sent(direction: u32, cell: vec2i) -> f32 {
    return lattice[here.source + address(direction, cell)];
}

// What each direction brings from the cell at `behind` or `ahead` along each axis that it moves on.
fn gather(behind: vec2i, cell: vec2i, ahead: vec2i) -> Populations {
    let forward = vec4(
        sent(1, vec2(behind.x, cell.y)),
        sent(2, vec2(cell.x, behind.y)),
        sent(3, behind),
        sent(4, vec2(ahead.x, behind.y)),
    );
    let backward = vec4(
        sent(5, vec2(ahead.x, cell.y)),
        sent(6, vec2(cell.x, ahead.y)),
        sent(7, ahead),
        sent(8, vec2(behind.x, ahead.y)),
    );
    return Populations(sent(0, cell), forward, backward);
}

// What would arrive at `cell` if every side were periodic.
fn streamed(cell: vec2i) -> Populations {
    return gather(wrap_once(cell - 1), cell, wrap_once(cell + 1));
}

fn store(cell: vec2i, leaving: Populations) {
    let first = here.destination + address(0, cell);
    lattice[first] = leaving.rest;
    lattice[first + batch.stride] = leaving.forward.x;
    lattice[first + 2 * batch.stride] = leaving.forward.y;
    lattice[first + 3 * batch.stride] = leaving.forward.z;
    lattice[first + 4 * batch.stride] = leaving.forward.w;
    lattice[first + 5 * batch.stride] = leaving.backward.x;
    lattice[first + 6 * batch.stride] = leaving.backward.y;
    lattice[first + 7 * batch.stride] = leaving.backward.z;
    lattice[first + 8 * batch.stride] = leaving.backward.w;
}

fn momentum_of(populations: Populations) -> vec2f {
    let net = populations.forward - populations.backward;
    return net.xy + vec2(net.z - net.w, net.z + net.w);
}

// Moves the grid over the fluid, to the world's spare copy and then back. Cells that come into view copy the nearest
// old one. The forces wait in the deposits, which are empty between steps.
@compute @workgroup_size(COLUMNS, ROWS)
fn move_window(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let shift = worlds[group.z].shift;
    let y = i32(group.y * ROWS + thread.y);
    if all(shift == vec2i()) || !enter_check(group.z) || y >= batch.cells.y {
        return;
    }
    let returning = turn.stages == RETURN;
    if returning {
        here = Here(here.order, here.index, here.step, here.destination, here.source);
    }
    for (var x = i32(thread.x); x < batch.cells.x; x += i32(COLUMNS)) {
        let cell = vec2(x, y);
        let old = clamp(cell + select(shift, vec2i(), returning), vec2i(), batch.cells - 1);
        store(cell, gather(old, old, old));
        if returning {
            forces[cell_index(cell)] = bitcast<vec2f>(deposits[cell_index(cell)].xy);
            deposits[cell_index(cell)] = vec4i();
            atomicStore(&contested_blocks[block_of(cell)].forced_until, here.step + 1);
        } else if old.x == x + shift.x {
            deposits[cell_index(cell)] = vec4(bitcast<vec2i>(forces[cell_index(old)]), 0, 0);
        }
    }
}
