// A team is a workgroup of TEAM threads that serves one body or one world. Its threads share out the points, and each
// does the arithmetic of the whole for itself, so they all take the same branches. Sums have one order on every device.

const TERMS = 7u;
const PARTS = 8u;

var<private> lane: u32;
var<workgroup> offers: array<vec4f, TERMS * TEAM>;
var<workgroup> partial_totals: array<vec4f, TERMS * PARTS>;

fn offer(term: u32, value: vec4f) {
    offers[term * TEAM + lane] = value;
}

// Combines what the lanes offered for the first `terms`: by their sum or, for term 0 if asked, by their least.
// The whole team calls it.
fn reduce(terms: u32, least_first: bool) {
    workgroupBarrier();
    if lane < terms * PARTS {
        let term = lane / PARTS;
        let first = term * TEAM + lane % PARTS;
        var combined = offers[first];
        for (var next = PARTS; next < TEAM; next += PARTS) {
            let value = offers[first + next];
            combined = select(combined + value, min(combined, value), least_first && term == 0);
        }
        partial_totals[lane] = combined;
    }
    workgroupBarrier();
}

fn total(term: u32) -> vec4f {
    var sum = partial_totals[term * PARTS];
    for (var part = 1u; part < PARTS; part++) {
        sum += partial_totals[term * PARTS + part];
    }
    return sum;
}

fn least() -> vec4f {
    var lowest = partial_totals[0];
    for (var part = 1u; part < PARTS; part++) {
        lowest = min(lowest, partial_totals[part]);
    }
    return lowest;
}
