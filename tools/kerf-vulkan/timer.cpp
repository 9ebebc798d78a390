#include "timer.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>
#include <mutex>
#include <set>

namespace kerf::vulkan {
namespace {

constexpr std::uint32_t dispatches_in_pool = 64;

std::uint64_t number_of(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

std::uint64_t hash_of(const void* bytes, std::size_t size) {
  return std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
}

// Over all devices of the process, as a program may open one for each of its tests.
std::uint32_t position_among_namesakes(const std::string& name, std::span<const std::size_t> groups,
                                       std::uint64_t hash) {
  using Hashes = std::vector<std::uint64_t>;
  static std::mutex mutex;
  // Never destroyed, as programs call Vulkan during their exit.
  static auto& all = *new std::map<std::pair<std::string, std::vector<std::size_t>>, Hashes>();
  const std::scoped_lock lock(mutex);
  Hashes& hashes = all[{name, {groups.begin(), groups.end()}}];
  const std::size_t position = std::ranges::find(hashes, hash) - hashes.begin();
  if (position == hashes.size()) hashes.push_back(hash);
  return static_cast<std::uint32_t>(position);
}

}  // namespace

DispatchTimer::DispatchTimer(VkDevice device, const DeviceFunctions& call, tally::Writer& tally,
                             std::vector<VkQueueFamilyProperties> families, float period_ns)
    : device_(device), call_(call), tally_(tally), families_(std::move(families)) {
  for (const auto& each : families_) ticks_.emplace_back(each.timestampValidBits, period_ns);
}

DispatchTimer::~DispatchTimer() {
  note_idle(nullptr);
  recordings_.clear();
  for (VkQueryPool pool : spare_pools_) call_.DestroyQueryPool(device_, pool, nullptr);
}

void DispatchTimer::add_module(VkShaderModule module, const VkShaderModuleCreateInfo& info) {
  modules_[number_of(module)] = {"", hash_of(info.pCode, info.codeSize)};
}

void DispatchTimer::add_pipeline(VkPipeline pipeline,
                                 const VkPipelineShaderStageCreateInfo& stage) {
  Code code = modules_[number_of(stage.module)];
  if (const auto* own = find_in_chain<VkShaderModuleCreateInfo>(
          stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO))
    code.hash = hash_of(own->pCode, own->codeSize);
  const std::string entry = stage.pName;
  if (code.name.empty()) {
    code.name = entry;
  } else if (entry != "main") {
    code.name += "." + entry;
  }
  boost::hash_combine(code.hash, entry);
  if (const VkSpecializationInfo* constants = stage.pSpecializationInfo) {
    for (const auto& each : std::span(constants->pMapEntries, constants->mapEntryCount)) {
      boost::hash_combine(code.hash, each.constantID);
      boost::hash_combine(
          code.hash, hash_of(static_cast<const char*>(constants->pData) + each.offset, each.size));
    }
  }
  pipelines_[number_of(pipeline)] = std::move(code);
}

void DispatchTimer::set_name(const VkDebugUtilsObjectNameInfoEXT& info) {
  if (info.pObjectName == nullptr || info.pObjectName[0] == '\0') return;
  if (info.objectType == VK_OBJECT_TYPE_PIPELINE)
    pipelines_[info.objectHandle].name = info.pObjectName;
  if (info.objectType == VK_OBJECT_TYPE_SHADER_MODULE)
    modules_[info.objectHandle].name = info.pObjectName;
}

// Most shaders are named `main`. A hash of the code would tell them apart, but would make an edited
// shader a new case, so those with one name and grid are numbered as they first come.
tally::Writer::KernelId DispatchTimer::identify(VkPipeline pipeline,
                                                std::span<const std::size_t> groups) {
  const Code& code = pipelines_[number_of(pipeline)];
  constexpr std::array<std::size_t, 1> yes{1};
  const auto grid =
      groups.empty() ? tally::Writer::Grid{"indirect", yes} : tally::Writer::Grid{"groups", groups};
  return tally_.identify(code.name, grid, {},
                         position_among_namesakes(code.name, groups, code.hash));
}

void DispatchTimer::remove_pool(VkCommandPool pool) {
  std::vector<VkCommandBuffer> buffers;
  for (const auto& [buffer, recording] : recordings_) {
    if (recording.pool == pool) buffers.push_back(buffer);
  }
  for (VkCommandBuffer buffer : buffers) remove_buffer(buffer);
  families_of_pools_.erase(pool);
}

void DispatchTimer::remove_buffer(VkCommandBuffer buffer) {
  end_buffer(buffer);
  recordings_.erase(buffer);
}

void DispatchTimer::begin(VkCommandBuffer buffer, VkCommandBufferUsageFlags usage) {
  end_buffer(buffer);
  Recording& recording = recordings_[buffer];
  recording = {.pool = recording.pool,
               .may_overlap = (usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0};
}

void DispatchTimer::execute(VkCommandBuffer buffer, std::span<const VkCommandBuffer> secondaries) {
  auto& all = recordings_[buffer].all;
  for (VkCommandBuffer each : secondaries)
    std::ranges::copy(recordings_[each].all, std::back_inserter(all));
}

std::shared_ptr<DispatchTimer::Queries> DispatchTimer::open_queries(VkCommandBuffer buffer,
                                                                    std::uint32_t family) {
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = 2 * dispatches_in_pool};
  VkQueryPool pool = nullptr;
  if (families_.at(family).timestampValidBits == 0) return std::make_shared<Queries>();
  if (!spare_pools_.empty()) {
    pool = spare_pools_.back();
    spare_pools_.pop_back();
  } else if (call_.CreateQueryPool(device_, &info, nullptr, &pool) != VK_SUCCESS) {
    return std::make_shared<Queries>();
  }
  call_.CmdResetQueryPool(buffer, pool, 0, info.queryCount);
  return {new Queries{pool, family}, [this](const Queries* queries) {
            spare_pools_.push_back(queries->pool);
            delete queries;
          }};
}

// Both stamps wait for all earlier work. Dispatches that overlap so get the time that each adds.
void DispatchTimer::stamp(VkCommandBuffer buffer, const Queries& queries, std::size_t query) const {
  if (queries.pool == nullptr) return;
  call_.CmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries.pool,
                          static_cast<std::uint32_t>(query));
}

void DispatchTimer::before_dispatch(VkCommandBuffer buffer, std::span<const std::size_t> groups) {
  Recording& recording = recordings_[buffer];
  if (!recording.open || recording.open->kernels.size() == dispatches_in_pool) {
    recording.open = open_queries(buffer, families_of_pools_[recording.pool]);
    recording.all.push_back(recording.open);
  }
  stamp(buffer, *recording.open, 2 * recording.open->kernels.size());
  recording.open->kernels.push_back(identify(recording.bound, groups));
}

void DispatchTimer::after_dispatch(VkCommandBuffer buffer) {
  const Queries& queries = *recordings_[buffer].open;
  stamp(buffer, queries, 2 * queries.kernels.size() - 1);
}

void DispatchTimer::submit(VkQueue queue, Submitted work) {
  std::vector<std::shared_ptr<Queries>> queries;
  for (VkCommandBuffer buffer : work.buffers) {
    const Recording& recording = recordings_[buffer];
    if (!recording.may_overlap) end_buffer(buffer);
    for (const auto& each : recording.all) {
      for (const auto kernel : each->kernels) tally_.count(kernel);
      // Work that may still be under way loses its stamps to this.
      for (Pending& earlier : pending_) std::erase(earlier.queries, each);
      std::erase(queries, each);
      queries.push_back(each);
    }
  }
  std::erase_if(pending_, [](const Pending& each) { return each.queries.empty(); });
  // Work with no dispatch may still be how the program learns of the end of earlier work.
  if (queries.empty()) {
    const auto last = std::find_if(pending_.rbegin(), pending_.rend(),
                                   [&](const Pending& each) { return each.queue == queue; });
    if (last == pending_.rend()) return;
    std::ranges::copy(work.fences, std::back_inserter(last->work.fences));
    for (const auto& signal : work.signals) {
      auto& signals = last->work.signals;
      if (std::ranges::count(signals, signal.first, &decltype(work.signals)::value_type::first) ==
          0)
        signals.push_back(signal);
    }
    return;
  }
  pending_.push_back({queue, std::move(work), std::move(queries)});
}

void DispatchTimer::read(const Queries& queries) {
  std::array<std::uint64_t, std::size_t{2} * dispatches_in_pool> stamps{};
  if (queries.pool == nullptr ||
      call_.GetQueryPoolResults(device_, queries.pool, 0,
                                static_cast<std::uint32_t>(2 * queries.kernels.size()),
                                sizeof stamps, stamps.data(), sizeof(std::uint64_t),
                                VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
    return;
  Ticks& ticks = ticks_.at(queries.family);
  for (std::size_t at = 0; at < queries.kernels.size(); ++at) {
    tally_.add_time(queries.kernels[at],
                    {ticks.to_ns(stamps.at(2 * at)), ticks.to_ns(stamps.at(2 * at + 1))});
  }
}

template <class Test>
void DispatchTimer::end_work(const Test& has_ended) {
  std::set<VkQueue> queues;
  std::list<Pending> ended;
  for (auto after = pending_.end(); after != pending_.begin();) {
    const auto each = std::prev(after);
    if (queues.contains(each->queue) || has_ended(*each)) {
      queues.insert(each->queue);
      ended.splice(ended.begin(), pending_, each);
    } else {
      after = each;
    }
  }
  for (const Pending& each : ended) {
    for (const auto& queries : each.queries) read(*queries);
  }
}

// A program may only record, free or submit a buffer whose last submission has ended.
void DispatchTimer::end_buffer(VkCommandBuffer buffer) {
  end_work([&](const Pending& each) { return std::ranges::count(each.work.buffers, buffer) > 0; });
}

void DispatchTimer::note_signalled(VkFence fence) {
  end_work([&](const Pending& each) { return std::ranges::count(each.work.fences, fence) > 0; });
}

void DispatchTimer::note_reached(VkSemaphore semaphore, std::uint64_t value) {
  end_work([&](const Pending& each) {
    return std::ranges::any_of(each.work.signals, [&](const auto& signal) {
      return signal.first == semaphore && signal.second != 0 && signal.second <= value;
    });
  });
}

void DispatchTimer::note_idle(VkQueue queue) {
  end_work([&](const Pending& each) { return queue == nullptr || each.queue == queue; });
}

}  // namespace kerf::vulkan
