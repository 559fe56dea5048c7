// The sides' rules, which the host has compiled into a table: for each cell on a side that is not periodic, the three
// links that cross it, or five in a corner.

fn link_count(cell: vec2i) -> u32 {
    let on_side = vec2u(((cell == vec2i()) | (cell == batch.cells - 1)) & !periodic);
    return 3 * (on_side.x + on_side.y) - on_side.x * on_side.y;
}

fn rim_start() -> u32 {
    return here.index * 2 * u32(batch.cells.x + batch.cells.y);
}

// The table holds the bottom row, the top row, the left column and the right column.
fn first_link(cell: vec2i) -> u32 {
    let in_column = 2 * batch.cells.x + select(batch.cells.y, 0, cell.x == 0) + cell.y;
    let in_row = select(batch.cells.x, 0, cell.y == 0) + cell.x;
    return LINKS_A_CELL * (rim_start() + u32(select(in_column, in_row, cell.y == 0 || cell.y == batch.cells.y - 1)));
}

fn route_number(link: Link, field: u32) -> u32 {
    return extractBits(link.route, 4 * field, 4u);
}

fn route_vector(link: Link, field: u32) -> vec2i {
    return vec2i(vec2(route_number(link, field), route_number(link, field + 1))) - 1;
}

// Replaces the population that arrives along `link`, given what its source sent.
fn receive(populations: Populations, link: Link, source: f32) -> Populations {
    let rises = worlds[here.order].rises;
    let part = min(f32(here.step) * rises[route_number(link, 1)], 1.0);
    // The smooth step, in a form that every kernel rounds alike.
    let strength = part * fma(part * part, fma(part, fma(part, 6.0, -15.0), 10.0), batch.one - 1.0);
    let value = vec4(fma(link.gain, source, fma(strength, link.push, link.bias)));
    let direction = vec4(route_number(link, 0));
    return Populations(
        populations.rest,
        select(populations.forward, value, direction == vec4(1u, 2u, 3u, 4u)),
        select(populations.backward, value, direction == vec4(5u, 6u, 7u, 8u)),
    );
}

fn receive_from_lattice(populations: Populations, link: Link, cell: vec2i) -> Populations {
    return receive(populations, link, sent(route_number(link, 2), wrap_once(cell + route_vector(link, 3))));
}

// What arrives at `cell` in this step.
fn arriving(cell: vec2i) -> Populations {
    var populations = streamed(cell);
    if !is_inner(cell) && link_count(cell) > 0 {
        // Three are written out, so that their trips to memory overlap.
        let first = first_link(cell);
        populations = receive_from_lattice(populations, links[first], cell);
        populations = receive_from_lattice(populations, links[first + 1], cell);
        populations = receive_from_lattice(populations, links[first + 2], cell);
        for (var link = 3u; link < link_count(cell); link++) {
            populations = receive_from_lattice(populations, links[first + link], cell);
        }
    }
    return populations;
}

// How far an outflow cell's three links are from zero pressure.
fn outflow_errors(outlet: Outlet) -> vec3f {
    let cell = vec2(outlet.x, outlet.y);
    let leaving = vec3(sent(outlet.leaving.x, cell), sent(outlet.leaving.y, cell), sent(outlet.leaving.z, cell));
    let entering = ABSORBING_GAIN * leaving + outlet.biases;
    let net = entering - leaving;
    let normal = net.x + net.y + net.z;
    let along = 3.0 * (net.y - net.z);
    let level = REST_DENSITY - 1.5 * (normal * normal + along * along);
    let speeds = vec3(normal, normal + along, normal - along);
    return 2.0 * vec3(1.0 / 9.0, 1.0 / 36.0, 1.0 / 36.0) * (level + 4.5 * speeds * speeds) - entering - leaving;
}

// Brings the outflows' pressure toward zero. The whole team calls it.
fn adapt() {
    var first = rim_start();
    for (var side = 0; side < 4; side++) {
        let count = worlds[here.order].outlets[side];
        if count == 0 {
            continue;
        }
        var sum = vec3f();
        for (var index = first + lane; index < first + count; index += TEAM) {
            sum += outflow_errors(outlets[index]);
        }
        offer(0, vec4(sum, 0.0));
        reduce(1, false);
        let mean = total(0).xyz / f32(count);
        for (var index = first + lane; index < first + count; index += TEAM) {
            let outlet = outlets[index];
            let change = worlds[here.order].outflow_mean_rates[side] * mean
                + worlds[here.order].outflow_rates[side] * (outflow_errors(outlet) - mean);
            let biases = outlet.biases + change;
            outlets[index].biases = biases;
            for (var link = 0; link < 3; link++) {
                if outlet.links[link] != NONE {
                    links[LINKS_A_CELL * rim_start() + outlet.links[link]].bias = biases[link];
                }
            }
        }
        first += count;
    }
}
