// Reads a buffer larger than the caches, so that they hold nothing else. Reading leaves no dirty
// line that the next kernel would have to write back. Bound by memory bandwidth.

kernel void cache_flush(global const uint4* zeros, global uint* sink) {
  const uint4 words = zeros[get_global_id(0)];
  // Never true, but the compiler cannot know, and so it keeps the load.
  if ((words.x | words.y | words.z | words.w) != 0) sink[0] = 1;
}
