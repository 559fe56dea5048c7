// The collision, in moment space, with Guo's forcing.
//
// Drivers may fuse and reorder arithmetic, and not alike in every kernel. So that all kernels round alike, no inexact
// product here feeds a bare sum, and no bare sum or product has three terms.

struct Collided {
    leaving: Populations,
    speed_squared: f32,
}

// `(1 + kept) * factor`, for either sign of `kept`.
fn rate(kept: f32, factor: f32) -> f32 {
    return fma(kept, factor, factor);
}

// `kept` is for the shear stress, the third moments, and the bulk stress with the fourth moment.
fn collide(arrived: Populations, force: vec2f, kept: vec3f) -> Collided {
    let shear = kept.x;
    let bulk = kept.z;
    let net = arrived.forward - arrived.backward;
    let along = arrived.forward + arrived.backward;
    let diagonal_flux = vec2(net.z - net.w, net.z + net.w);
    var momentum = fma(net.xy, vec2(batch.one), diagonal_flux);
    var axial = along.x + along.y;
    var diagonal = along.z + along.w;
    let density = fma(arrived.rest, batch.one, axial + diagonal);

    let velocity = fma(force, vec2(0.5), momentum);
    let u = velocity.x;
    let v = velocity.y;
    let squares = velocity * velocity;
    let speed_squared = fma(u, u, squares.y);
    // Each moment below is a quarter of its value, as that is what a diagonal population takes of it.
    var share = speed_squared * rate(-bulk, 1.0 / 12.0);
    var normal = fma(along.x - along.y, shear * 0.25, fma(u, u, -squares.y) * rate(-shear, 0.25));
    var skew = fma(u * rate(-shear, 0.25), v, (along.z - along.w) * (shear * 0.25));
    let third_equilibrium = velocity * fma(squares.yx, vec2(rate(-kept.y, 0.25)), vec2(rate(-kept.y, 1.0 / 12.0)));
    var third = fma(diagonal_flux, vec2(kept.y * 0.25), third_equilibrium);
    if any(force != vec2f()) {
        share = fma(fma(u, force.x, v * force.y), rate(bulk, 1.0 / 12.0), share);
        normal = fma(fma(u, force.x, -v * force.y), rate(shear, 0.25), normal);
        skew = fma(fma(u, force.y, v * force.x), rate(shear, 0.125), skew);
        third = fma(force, vec2(rate(kept.y, 1.0 / 24.0)), third);
        momentum += force;
    }

    axial = fma(axial, bulk * 0.25, fma(density, rate(-bulk, 1.0 / 9.0), share));
    diagonal = fma(diagonal, bulk * 0.25, fma(density, rate(-bulk, 1.0 / 36.0), share));
    let even = vec4(axial + normal, axial - normal, diagonal + skew, diagonal - skew);
    let odd = vec4(0.5 * fma(third, vec2(-4.0), momentum), third.y + third.x, third.y - third.x);
    return Collided(Populations(fma(axial + diagonal, -4.0, density), even + odd, even - odd), speed_squared);
}
