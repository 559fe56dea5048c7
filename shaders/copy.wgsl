// Copies a buffer, to measure the device's bandwidth.

@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4u>;

@compute @workgroup_size(COPY_THREADS)
fn copy(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread.y * groups.x * COPY_THREADS + thread.x;
    destination[index] = source[index];
}
