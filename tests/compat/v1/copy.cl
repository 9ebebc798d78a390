// A kernel for transformations.
kernel void copy(KERF_SIGNATURE) { KERF_STORE(b, get_global_id(0), KERF_LOAD(a, get_global_id(0))); }
