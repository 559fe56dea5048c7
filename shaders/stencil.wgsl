// Interpolation from, and spreading to, the 3 x 3 cells round a point, with the kernel of Roma, Peskin and Berger
// (1999). Cells beyond a side hold still fluid, and the side takes their share of a force.
//
// Forces are spread as integers, whose sum does not depend on its order. A deposit has a coarse and a fine word for
// each axis, so that the faint forces of creeping flow are resolved as well as strong ones.

const COARSE = 0x1p-20f;
// This leaves room for 256 markers to reach one cell.
const FINE = 0x1p-44f;

struct Stencil {
    // The lowest cell.
    corner: vec2i,
    across: vec3f,
    up: vec3f,
}

fn stencil_at(arm: vec2f) -> Stencil {
    let offset = placed.fraction + arm;
    let whole = floor(offset);
    let off_centre = offset - whole - 0.5;
    let root = sqrt(1.0 - 3.0 * off_centre * off_centre);
    let outer = 1.0 / 3.0 - root * (1.0 / 6.0);
    let weights = transpose(mat3x2(outer - 0.5 * off_centre, (1.0 + root) * (1.0 / 3.0), outer + 0.5 * off_centre));
    return Stencil(placed.cell + vec2i(whole) - 1, weights[0], weights[1]);
}

fn velocity_at(cell: vec2i, arrived: Populations) -> vec2f {
    return momentum_of(arrived) + 0.5 * forces[cell_index(cell)];
}

fn inner_velocity(cell: vec2i) -> vec2f {
    return velocity_at(cell, gather(cell - 1, cell, cell + 1));
}

// The fluid's velocity in this step, with half of the forces on the grid.
fn interpolate(stencil: Stencil) -> vec2f {
    var velocity = vec2f();
    if is_inner(stencil.corner) && is_inner(stencil.corner + 2) {
        for (var row = 0; row < 3; row++) {
            let cell = stencil.corner + vec2(1, row);
            let right = vec2(1, 0);
            let three = mat3x2(inner_velocity(cell - right), inner_velocity(cell), inner_velocity(cell + right));
            velocity += stencil.up[row] * (three * stencil.across);
        }
        return velocity;
    }
    for (var number = 0u; number < 9; number++) {
        let within = vec2(number % 3, number / 3);
        let cell = wrap(stencil.corner + vec2i(within));
        if contains(cell) {
            velocity += stencil.across[within.x] * stencil.up[within.y] * velocity_at(cell, arriving(cell));
        }
    }
    return velocity;
}

fn spread(stencil: Stencil, force: vec2f) {
    var last_block = NONE;
    for (var number = 0u; number < 9; number++) {
        let within = vec2(number % 3, number / 3);
        let cell = wrap(stencil.corner + vec2i(within));
        if contains(cell) {
            let scaled = stencil.across[within.x] * stencil.up[within.y] * force * (1.0 / COARSE);
            let coarse = round(scaled);
            let words = vec4i(vec4(coarse, round((scaled - coarse) * (COARSE / FINE))));
            let index = cell_index(cell);
            atomicAdd(&contested_deposits[index][0], words.x);
            atomicAdd(&contested_deposits[index][1], words.y);
            atomicAdd(&contested_deposits[index][2], words.z);
            atomicAdd(&contested_deposits[index][3], words.w);
            if block_of(cell) != last_block {
                last_block = block_of(cell);
                atomicStore(&contested_blocks[last_block].forced_until, here.step + 1);
            }
        }
    }
}

// Makes what has been spread to `cell` its force, and empties the deposit.
fn settle(cell: vec2i) -> vec2f {
    if batch.bodies == 0 || blocks[block_of(cell)].forced_until < here.step {
        return vec2f();
    }
    let index = cell_index(cell);
    let words = vec4f(deposits[index]);
    let force = fma(words.xy, vec2(COARSE), words.zw * FINE);
    deposits[index] = vec4i();
    forces[index] = force;
    return force;
}
