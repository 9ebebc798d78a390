// The kernel of the transformations in added.yaml and plugin.cpp.
kernel void twice(KERF_SIGNATURE) {
  const size_t i = get_global_id(0);
  KERF_STORE(out, i, 2 * KERF_LOAD(in, i));
  KERF_STORE(spare, i, 0);
}
