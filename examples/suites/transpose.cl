// Transposes a matrix of `width` columns. Its scattered stores bound the plain kernel's speed; the
// tiled one turns them in local memory.
kernel void plain(global const float* in, global float* out, int width, int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  out[x * height + y] = in[y * width + x];
}

#ifdef TILE
kernel void tiled(global const float* in, global float* out, int width, int height) {
  local float tile[TILE][TILE + 1];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  tile[y][x] = in[get_global_id(1) * width + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * TILE + y) * height + get_group_id(1) * TILE + x] = tile[x][y];
}
#endif
