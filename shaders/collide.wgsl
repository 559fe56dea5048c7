// The collision, in moment space, with Guo's forcing.
//
// No product feeds a bare sum, so a compiler has no choice of what to fuse, and every kernel rounds alike.

struct Collided {
    leaving: Populations,
    speed_squared: f32,
}

// `kept` is for the shear stress, the third moments, and the bulk stress with the fourth moment.
fn collide(arrived: Populations, force: vec2f, kept: vec3f) -> Collided {
    let relaxed = 1.0 - kept;
    let net = arrived.forward - arrived.backward;
    let along = arrived.forward + arrived.backward;
    let diagonal_flux = vec2(net.z - net.w, net.z + net.w);
    var momentum = net.xy + diagonal_flux;
    var axial = along.x + along.y;
    var diagonal = along.z + along.w;
    let density = arrived.rest + axial + diagonal;

    let velocity = fma(force, vec2(0.5), momentum);
    let u = velocity.x;
    let v = velocity.y;
    let squares = velocity * velocity;
    let speed_squared = fma(u, u, squares.y);
    // Each moment below is a quarter of its value, as that is what a diagonal population takes of it.
    var share = speed_squared * (relaxed.z * (1.0 / 12.0));
    var normal = fma(along.x - along.y, kept.x * 0.25, fma(u, u, -squares.y) * (relaxed.x * 0.25));
    var skew = fma(along.z - along.w, kept.x * 0.25, u * v * (relaxed.x * 0.25));
    let third_equilibrium = velocity * fma(squares.yx, vec2(relaxed.y * 0.25), vec2(relaxed.y * (1.0 / 12.0)));
    var third = fma(diagonal_flux, vec2(kept.y * 0.25), third_equilibrium);
    if any(force != vec2f()) {
        let applied = 1.0 + kept;
        share = fma(fma(u, force.x, v * force.y), applied.z * (1.0 / 12.0), share);
        normal = fma(fma(u, force.x, -v * force.y), applied.x * 0.25, normal);
        skew = fma(fma(u, force.y, v * force.x), applied.x * 0.125, skew);
        third = fma(force, vec2(applied.y * (1.0 / 24.0)), third);
        momentum += force;
    }

    axial = fma(axial, kept.z * 0.25, fma(density, relaxed.z * (1.0 / 9.0), share));
    diagonal = fma(diagonal, kept.z * 0.25, fma(density, relaxed.z * (1.0 / 36.0), share));
    let even = vec4(axial + normal, axial - normal, diagonal + skew, diagonal - skew);
    // Halving is exact, so fusing it with the sums below changes nothing.
    let odd = vec4(0.5 * fma(third, vec2(-4.0), momentum), third.y + third.x, third.y - third.x);
    return Collided(Populations(fma(axial + diagonal, -4.0, density), even + odd, even - odd), speed_squared);
}
