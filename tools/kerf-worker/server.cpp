#include "server.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "device/backend.hpp"
#include "host/plugin.hpp"
#include "measure/timer_check.hpp"
#include "wire/frames.hpp"
#include "wire/messages.hpp"
#include "wire/phase_page.hpp"

namespace kerf {
namespace {

class Server {
 public:
  void serve() {
    while (const auto order = receive()) {
      std::string reply;
      try {
        reply = frame(encode(std::visit([&](const auto& each) { return obey(each); }, *order)));
      } catch (const std::exception& error) {
        reply = refusal(error.what());
      } catch (...) {
        reply = refusal("an exception that is no std::exception was thrown");
      }
      send(reply);
    }
  }

 private:
  static std::string refusal(const char* reason) {
    return frame(encode(Refusal{shortened(reason, limits::error_text_bytes)}));
  }

  std::optional<Order> receive() {
    std::array<char, 4096> block{};
    for (;;) {
      if (const auto message = frames_.next()) return decode_order(*message);
      const ssize_t count = read(worker_socket, block.data(), block.size());
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return std::nullopt;
      frames_.append({block.data(), static_cast<std::size_t>(count)});
    }
  }

  static void send(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = ::send(worker_socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw Error("cannot reply to kerf: {}", system_error_text());
      bytes.remove_prefix(count);
    }
  }

  const Backend& load_driver(const std::string& backend, const std::string& library) {
    if (backend_) throw Error("this worker has a driver already");
    phase_.set(Phase::driver);
    backend_ = load_backend(backend, library);
    return *backend_;
  }

  // One plugin a worker: two built by GCC could share the statics of an inline function.
  const Plugin& load_plugin(const ListCases& source) {
    if (plugin_ && source != source_) throw Error("this worker has a plugin already");
    if (!plugin_) {
      phase_.set(Phase::plugin);
      plugin_ = std::make_unique<Plugin>(source.plugin, source.overrides);
      source_ = source;
    }
    return *plugin_;
  }

  Queue& queue() {
    if (!queue_) throw Error("this worker has no open device");
    return *queue_;
  }

  Reply obey(const ListDevices& order) {
    return DeviceList{load_driver(order.backend, order.library).devices()};
  }

  Reply obey(const ListCases& order) { return CaseList{load_plugin(order).cases()}; }

  Reply obey(const OpenDevice& order) {
    queue_ = load_driver(order.id.backend, order.library).open(order.id);
    return Opened{};
  }

  Reply obey(const CheckTimer& /*order*/) {
    phase_.set(Phase::timer);
    return check_timer(queue());
  }

  // The plugin's `measure` blocks, so the orders of a launch are taken from inside it.
  Reply obey(const Prepare& order) {
    const auto exchange = [&](std::vector<Times> samples) -> std::optional<Slice> {
      send(frame(encode(Samples{std::move(samples)})));
      const auto next = receive();
      if (next && std::holds_alternative<Slice>(*next)) return std::get<Slice>(*next);
      if (next && std::holds_alternative<Finish>(*next)) return std::nullopt;
      throw Error("the launch was cut off");
    };
    return load_plugin(order.source)
        .launch(order.case_name, queue(), order.settings,
                {[&](Phase phase) { phase_.set(phase); }, exchange});
  }

  static Reply obey(const Slice& /*order*/) { throw Error("no case is prepared"); }
  static Reply obey(const Finish& /*order*/) { throw Error("no case is prepared"); }

  PhasePage phase_{Descriptor(worker_phase_page)};
  FrameReader frames_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Queue> queue_;
  ListCases source_;
  std::unique_ptr<Plugin> plugin_;
};

}  // namespace

void serve_orders() { Server().serve(); }

}  // namespace kerf
