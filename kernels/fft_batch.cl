// Makes the input of a batch of FFTs, and checks its output, without the host. Never timed.
//
// Each signal is the same one, turned by an angle of its own, so its spectrum is the same spectrum
// turned by that angle. A work-group takes a stretch of `share` points.

// Steps of the golden ratio keep the angles of a batch as far apart as they can be.
float2 point_of(global const float2* one, uint log2_n, uint at) {
  const uint phase = (at >> log2_n) * 0x9e3779b9u;
  const float slope = (float)(phase & 0x7fffffffu) / 1073741824.0f - 1;
  // A point on the unit circle, for less than a sine costs.
  const float scale = (phase >> 31 ? -1.0f : 1.0f) / (1 + slope * slope);
  const float cosine = (1 - slope * slope) * scale;
  const float sine = 2 * slope * scale;
  const float2 value = one[at & ((1u << log2_n) - 1)];
  return (float2)(value.x * cosine - value.y * sine, value.x * sine + value.y * cosine);
}

kernel void spread(global const float2* signal, uint log2_n, global float2* batch, uint points,
                   uint share) {
  const uint first = get_group_id(0) * share;
  const uint end = min(first + share, points);
  for (uint at = first + get_local_id(0); at < end; at += get_local_size(0)) {
    batch[at] = point_of(signal, log2_n, at);
  }
}

// tally[0] counts the points that are right, and tally[1] falls to the first that is not.
kernel void check(global const float2* spectrum, uint log2_n, global const float2* batch,
                  uint points, uint share, float tolerance, global uint* tally) {
  const uint first = get_group_id(0) * share;
  const uint end = min(first + share, points);
  uint right = 0;
  uint wrong_at = points;
  for (uint at = first + get_local_id(0); at < end; at += get_local_size(0)) {
    const float2 error = batch[at] - point_of(spectrum, log2_n, at);
    if (error.x * error.x + error.y * error.y <= tolerance * tolerance) {
      ++right;
    } else {
      wrong_at = min(wrong_at, at);
    }
  }
  atomic_add(&tally[0], right);
  if (wrong_at < points) atomic_min(&tally[1], wrong_at);
}
