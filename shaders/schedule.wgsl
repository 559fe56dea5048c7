// Which step each world takes in a turn, and between which copies of its lattice.
//
// An advance is a row of slots, one for each step. A world starts at the slot that puts its checks at multiples of
// CHECK_INTERVAL, so all worlds are checked together. Slots form rounds of `turn.depth`, and each round takes a world
// from one of its first two copies to the other. With a depth above one, the blocks near bodies take single steps, by
// way of a third copy, and then the tiles take the whole round at once for all other cells.

// The slots of the present round in which a world steps: from x up to y.
fn round_slots(order: u32) -> vec2u {
    let first = turn.slot & ~(turn.depth - 1);
    return vec2(max(first, worlds[order].start), min(first + turn.depth, worlds[order].end));
}

// The copy that holds a world once it has finished the rounds that began before `slot`.
fn copy_at(order: u32, slot: u32) -> u32 {
    let bits = firstTrailingBit(turn.depth);
    let rounds = ((slot + turn.depth - 1) >> bits) - (worlds[order].start >> bits);
    return (worlds[order].copy_at_start + rounds) & 1;
}

// Turns to a world as it stands at the start of `slot`, between rounds.
fn enter(order: u32, slot: u32) {
    here.order = order;
    here.index = worlds[order].index;
    periodic = (vec2(worlds[order].periodic) & vec2(1u, 4u)) != vec2u();
    here.step = worlds[order].step_at_slot_zero + slot;
    here.source = copy_start(copy_at(order, slot));
    here.destination = copy_start(1 - copy_at(order, slot));
}

// Turns to a world for the check before this turn's slot. Returns whether it has just stepped.
fn enter_check(order: u32) -> bool {
    enter(order, turn.slot);
    return worlds[order].start < turn.slot && turn.slot <= worlds[order].end;
}

// Turns to a world for the step in this turn's slot. Returns whether it takes one.
fn enter_step(order: u32) -> bool {
    let slots = round_slots(order);
    enter(order, slots.y);
    here.step = worlds[order].step_at_slot_zero + turn.slot + 1;
    // Steps alternate between the third copy and the round's result, so that the last one writes the result.
    let result = here.source;
    let spare = copy_start(2);
    let writes_result = ((slots.y - turn.slot) & 1) == 1;
    here.source = select(select(result, spare, writes_result), here.destination, turn.slot == slots.x);
    here.destination = select(spare, result, writes_result);
    return slots.x <= turn.slot && turn.slot < slots.y;
}

// The mark of the blocks that this round's forces can reach. That of the blocks round them, which are stepped only to
// feed them, is one less. Marks grow from round to round, and so need no clearing.
fn reached_mark() -> u32 {
    return 2 * (worlds[here.order].step_at_slot_zero + round_slots(here.order).x) + 2;
}

fn is_reached(cell: vec2i) -> bool {
    return batch.bodies > 0 && blocks[block_of(cell)].mark == reached_mark();
}

// The block of a cell, counting on through periodic sides and stopping at the others.
fn unwrapped_block(cell: vec2i) -> vec2i {
    let within = clamp(wrap(cell), vec2i(), batch.cells - 1);
    return select(vec2i(), (cell - within) / batch.cells, periodic) * batch.blocks + within / vec2i(BLOCK);
}

// Lists the blocks that must take single steps for the sake of this team's body, in the round that has just begun.
fn mark_blocks() {
    // The stencil, the body's travel with a cell to spare, and the cells that a force affects within the round.
    let reach = 1 + i32(ceil(FASTEST * f32(turn.depth))) + 1 + i32(turn.depth - 1);
    let low = placed.cell + vec2i(floor(placed.low)) - reach;
    let high = placed.cell + vec2i(floor(placed.high)) + reach;
    let first_reached = unwrapped_block(low);
    let last_reached = unwrapped_block(high);
    let halo = vec2i(BLOCK) - 1 + i32(turn.depth - 1);
    let first = unwrapped_block(low - halo);
    let size = vec2u(unwrapped_block(high + halo) - first + 1);
    let reached = reached_mark();
    for (var number = lane; number < size.x * size.y; number += TEAM) {
        let unwrapped = first + vec2i(vec2(number % size.x, number / size.x));
        let mark = reached - u32(any(unwrapped < first_reached) || any(unwrapped > last_reached));
        let block = vec2u(modulo(unwrapped, batch.blocks));
        if atomicMax(&contested_blocks[block_index(block)].mark, mark) < reached - 1 {
            let entry = atomicAdd(&worlds[here.order].listed_blocks, 1u);
            contested_blocks[block_index(vec2u()) + entry].listed = block.x | (block.y << 16);
        }
    }
}
