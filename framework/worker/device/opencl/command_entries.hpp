// The entries of a driver's table that enqueue work for the device.
#pragma once

#include <string_view>

#include "worker/device/commands.hpp"
#include "worker/device/opencl/dispatch.hpp"

namespace kerf::opencl {

inline const Label other_label{"(other)"};
inline constexpr int never_blocks = -1;

// `Name` is null for a kernel. `Blocks` is the place, after the queue, of the flag that says so.
template <auto Entry, const Label* Name, int Blocks = never_blocks>
struct CommandEntry {};

// Calls `visit` with a CommandEntry for each that a table of this version has: it ends with the
// last entry of its version.
template <class Visit>
void for_each_command(std::string_view version, const Visit& visit) {
  using Table = cl_icd_dispatch;
  visit(CommandEntry<&Table::clEnqueueNDRangeKernel, nullptr>());
  visit(CommandEntry<&Table::clEnqueueTask, nullptr>());
  visit(CommandEntry<&Table::clEnqueueNativeKernel, &other_label>());
  visit(CommandEntry<&Table::clEnqueueReadBuffer, &read_label, 1>());
  visit(CommandEntry<&Table::clEnqueueReadImage, &read_label, 1>());
  visit(CommandEntry<&Table::clEnqueueWriteBuffer, &write_label, 1>());
  visit(CommandEntry<&Table::clEnqueueWriteImage, &write_label, 1>());
  visit(CommandEntry<&Table::clEnqueueCopyBuffer, &copy_label>());
  visit(CommandEntry<&Table::clEnqueueCopyImage, &copy_label>());
  visit(CommandEntry<&Table::clEnqueueCopyImageToBuffer, &copy_label>());
  visit(CommandEntry<&Table::clEnqueueCopyBufferToImage, &copy_label>());
  visit(CommandEntry<&Table::clEnqueueMapBuffer, &map_label, 1>());
  visit(CommandEntry<&Table::clEnqueueMapImage, &map_label, 1>());
  visit(CommandEntry<&Table::clEnqueueUnmapMemObject, &map_label>());
  if (version < "OpenCL 1.2") return;
  visit(CommandEntry<&Table::clEnqueueReadBufferRect, &read_label, 1>());
  visit(CommandEntry<&Table::clEnqueueWriteBufferRect, &write_label, 1>());
  visit(CommandEntry<&Table::clEnqueueCopyBufferRect, &copy_label>());
  visit(CommandEntry<&Table::clEnqueueFillBuffer, &fill_label>());
  visit(CommandEntry<&Table::clEnqueueFillImage, &fill_label>());
  visit(CommandEntry<&Table::clEnqueueMigrateMemObjects, &other_label>());
  if (version < "OpenCL 2.0") return;
  visit(CommandEntry<&Table::clEnqueueSVMMemcpy, &copy_label, 0>());
  visit(CommandEntry<&Table::clEnqueueSVMMemFill, &fill_label>());
  visit(CommandEntry<&Table::clEnqueueSVMMap, &map_label, 0>());
  visit(CommandEntry<&Table::clEnqueueSVMUnmap, &map_label>());
  if (version < "OpenCL 2.1") return;
  visit(CommandEntry<&Table::clEnqueueSVMMigrateMem, &other_label>());
}

}  // namespace kerf::opencl
