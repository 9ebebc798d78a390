// A plain Vulkan program that knows nothing of kerf.
//
//   dispatcher HOW SHADER.spv GROUPS CALLS [SHADER.spv GROUPS CALLS]...
//
// Each shader has one storage buffer of 1 MiB. HOW is the way in which it submits and waits:
// `fence`, `idle`, `timeline`, `secondary`, or `again`, which submits each command buffer twice.
// With `named` each pipeline has its file's name. It prints the median of its own timestamps for
// each shader, and frees nothing.
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace {

void need(VkResult code) {
  if (code < VK_SUCCESS) std::_Exit(-code);
}

template <class Info, class Object>
Object make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Object*),
            VkDevice device, const std::type_identity_t<Info>& info) {
  Object object{};
  need(create(device, &info, nullptr, &object));
  return object;
}

class Dispatcher {
 public:
  explicit Dispatcher(std::string how) : how_(std::move(how)) {
    open_device();
    make_descriptor_set();
    pool_ = make(vkCreateCommandPool, device_, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
  }

  void run(const std::filesystem::path& file, std::uint32_t groups, std::uint32_t calls) {
    VkQueryPool queries = make(
        vkCreateQueryPool, device_,
        {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2 * calls});
    const bool is_nested = how_ == "secondary";
    VkCommandBuffer commands = begin(is_nested);
    vkCmdResetQueryPool(commands, queries, 0, 2 * calls);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, make_pipeline(file));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0,
                            nullptr);
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_SHADER_WRITE_BIT,
                                  VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    for (std::uint32_t call = 0; call < calls; ++call) {
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                           VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, nullptr, 0,
                           nullptr);
      vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * call);
      vkCmdDispatch(commands, groups, 1, 1);
      vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * call + 1);
    }
    need(vkEndCommandBuffer(commands));
    if (is_nested) {
      VkCommandBuffer inner = commands;
      commands = begin(false);
      vkCmdExecuteCommands(commands, 1, &inner);
      need(vkEndCommandBuffer(commands));
    }
    submit_and_wait(commands);
    if (how_ == "again") submit_and_wait(commands);

    std::vector<std::uint64_t> stamps(2UL * calls);
    need(vkGetQueryPoolResults(device_, queries, 0, 2 * calls, 8 * stamps.size(), stamps.data(), 8,
                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    for (std::size_t call = 0; call < calls; ++call)
      stamps[call] = stamps[2 * call + 1] - stamps[2 * call];
    std::sort(stamps.begin(), stamps.begin() + calls);
    std::printf("%s: %.0f ns\n", file.c_str(), static_cast<double>(stamps[calls / 2]) * period_ns_);
  }

 private:
  void open_device() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_2};
    const char* names = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &names};
    need(vkCreateInstance(&info, nullptr, &instance_));
    std::uint32_t count = 1;
    VkPhysicalDevice physical = nullptr;
    need(vkEnumeratePhysicalDevices(instance_, &count, &physical));
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(physical, &properties);
    period_ns_ = properties.limits.timestampPeriod;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory_);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
    const VkDeviceCreateInfo device{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &timelines, 0, 1, &queue};
    need(vkCreateDevice(physical, &device, nullptr, &device_));
    vkGetDeviceQueue(device_, 0, 0, &queue_);
  }

  void make_descriptor_set() {
    VkBuffer buffer = make(vkCreateBuffer, device_,
                           {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 1 << 20,
                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    std::uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1U) == 0 ||
           (memory_.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) == 0)
      ++type;
    VkDeviceMemory memory =
        make(vkAllocateMemory, device_,
             {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
    need(vkBindBufferMemory(device_, buffer, memory, 0));
    constexpr auto storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkDescriptorSetLayoutBinding binding{0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayout set_layout =
        make(vkCreateDescriptorSetLayout, device_,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
    layout_ = make(vkCreatePipelineLayout, device_,
                   {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout});
    const VkDescriptorPoolSize size{storage, 1};
    VkDescriptorPool pool =
        make(vkCreateDescriptorPool, device_,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size});
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           pool, 1, &set_layout};
    need(vkAllocateDescriptorSets(device_, &info, &set_));
    const VkDescriptorBufferInfo whole{buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set_, 0, 0, 1, storage, nullptr, &whole};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  }

  VkPipeline make_pipeline(const std::filesystem::path& file) {
    const std::size_t bytes = file_size(file);
    std::vector<std::uint32_t> words(bytes / 4);
    std::ifstream(file).read(reinterpret_cast<char*>(words.data()),
                             static_cast<std::streamsize>(bytes));
    VkShaderModule module =
        make(vkCreateShaderModule, device_,
             {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, bytes, words.data()});
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
        .layout = layout_};
    VkPipeline pipeline = nullptr;
    need(vkCreateComputePipelines(device_, nullptr, 1, &info, nullptr, &pipeline));
    if (how_ != "named") return pipeline;
    const std::string name = file.stem();
    const VkDebugUtilsObjectNameInfoEXT naming{
        VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, VK_OBJECT_TYPE_PIPELINE,
        reinterpret_cast<std::uintptr_t>(pipeline), name.c_str()};
    need(reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
        vkGetInstanceProcAddr(instance_, "vkSetDebugUtilsObjectNameEXT"))(device_, &naming));
    return pipeline;
  }

  VkCommandBuffer begin(bool is_secondary) {
    const VkCommandBufferAllocateInfo info{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
        is_secondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands = nullptr;
    need(vkAllocateCommandBuffers(device_, &info, &commands));
    const VkCommandBufferInheritanceInfo inherited{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo how{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, 0,
                                       &inherited};
    need(vkBeginCommandBuffer(commands, &how));
    return commands;
  }

  void submit_and_wait(VkCommandBuffer commands) {
    VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                      .commandBufferCount = 1,
                      .pCommandBuffers = &commands};
    if (how_ == "timeline") {
      const std::uint64_t value = 5;
      const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
      VkSemaphore semaphore =
          make(vkCreateSemaphore, device_, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
      const VkTimelineSemaphoreSubmitInfo values{
          VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 0, nullptr, 1, &value};
      work.pNext = &values;
      work.signalSemaphoreCount = 1;
      work.pSignalSemaphores = &semaphore;
      need(vkQueueSubmit(queue_, 1, &work, nullptr));
      const VkSemaphoreWaitInfo wait{
          VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &value};
      return need(vkWaitSemaphores(device_, &wait, UINT64_MAX));
    }
    need(vkQueueSubmit(queue_, 1, &work, nullptr));
    if (how_ == "idle") return need(vkQueueWaitIdle(queue_));
    VkFence fence = make(vkCreateFence, device_, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    need(vkQueueSubmit(queue_, 0, nullptr, fence));
    need(vkWaitForFences(device_, 1, &fence, VK_TRUE, UINT64_MAX));
  }

  std::string how_;
  VkInstance instance_ = nullptr;
  VkPhysicalDeviceMemoryProperties memory_{};
  double period_ns_ = 0;
  VkDevice device_ = nullptr;
  VkQueue queue_ = nullptr;
  VkCommandPool pool_ = nullptr;
  VkPipelineLayout layout_ = nullptr;
  VkDescriptorSet set_ = nullptr;
};

}  // namespace

int main(int count, char** words) {
  if (count < 2) return 2;
  Dispatcher dispatcher(words[1]);
  for (int at = 2; at + 2 < count; at += 3)
    dispatcher.run(words[at], std::stoi(words[at + 1]), std::stoi(words[at + 2]));
  std::fflush(stdout);
  std::_Exit(0);
}
