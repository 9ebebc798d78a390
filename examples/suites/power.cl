// Multiplies two arrays of any types, through transformations. Memory bounds its speed.
kernel void multiply(KERF_SIGNATURE) {
  const size_t i = get_global_id(0);
  KERF_STORE(c, i, KERF_MUL(a, b)(KERF_LOAD(a, i), KERF_LOAD(b, i)));
}
