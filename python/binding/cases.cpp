// A worker for case files. To the plugin host, a file is a plugin whose callbacks lead to Python.
#include "binding.hpp"

#include "base/git/private_files.hpp"
#include "base/spelling.hpp"
#include "base/system/library.hpp"
#include "base/text.hpp"
#include "worker/compile/code_texts.hpp"
#include "worker/device/backends.hpp"
#include "worker/server.hpp"

namespace kerf::python {
namespace {

using Texts = std::vector<std::string>;

void check_status(const kerf_host* host, kerf_status status) {
  if (status != KERF_OK) throw error_from(host, status);
}

// An exception becomes the status and the message that kerf._loading.explain gives for it.
template <class Body>
kerf_status in_python(const kerf_host* host, const Body& body) {
  const nb::gil_scoped_acquire gil;
  return serve(host, [&] {
    try {
      body();
    } catch (const nb::python_error& error) {
      const auto [status, message] = nb::cast<std::pair<std::string, std::string>>(
          nb::module_::import_("kerf._loading").attr("explain")(error.value()));
      throw CaseError(parse_enum<Status>(status), "{}", message);
    }
  });
}

std::map<std::string, std::string> texts_of(const kerf_params& params) {
  std::map<std::string, std::string> texts;
  for (const Param& param : *params.values) texts[param.name] = param.value;
  return texts;
}

// A kerf_state for as long as its launch lasts. Python may keep the object for longer.
class Launch {
 public:
  explicit Launch(kerf_state* state) : state_(state) {}
  void close() { state_ = nullptr; }

  nb::dict device() const {
    const kerf_device_info& info = state().device;
    nb::dict all;
    all["name"] = info.name;
    all["backend"] = info.backend;
    all["type"] = to_string(state().queue.device().type);
    all["driver_version"] = info.driver_version;
    all["extensions"] = split(info.extensions, ' ');
    all["compute_units"] = info.compute_units;
    all["max_group_size"] = info.max_group_size;
    all["local_memory_bytes"] = info.local_memory_bytes;
    all["global_memory_bytes"] = info.global_memory_bytes;
    return all;
  }

  std::uintptr_t queue() const {
    return reinterpret_cast<std::uintptr_t>(state().queue.native_handles().queue);
  }

  void measure(const nb::tuple& functions, std::uint32_t timing, std::uint64_t warm_up_ns) const {
    Steps steps{host(), functions[0], functions[1], functions[2]};
    const kerf_measurement measurement{sizeof(kerf_measurement),
                                       timing,
                                       &steps,
                                       steps.reset.is_none() ? nullptr : Steps::call<&Steps::reset>,
                                       Steps::call<&Steps::run>,
                                       steps.verify.is_none() ? nullptr : Steps::check,
                                       warm_up_ns};
    // A driver's threads may call back into Python while kerf waits for them.
    const nb::gil_scoped_release free;
    check_status(host(), host()->measure(state_, &measurement));
  }

  // Empty unless kerf asks for one function of a comparison, or for their names.
  std::string function() const { return state().settings.tuning.function; }
  bool is_first() const { return state().settings.is_first; }
  void begin_comparing(bool is_cold) const {
    state().is_compared = true;
    state().wants_cold_cache = is_cold;
  }
  void warn(const std::string& text) const { add_warning(state(), text); }

  void set_bytes(double bytes) const { check_status(host(), host()->set_bytes(&state(), bytes)); }
  void set_flops(double flops) const { check_status(host(), host()->set_flops(&state(), flops)); }
  void set_counter(const std::string& name, double value, const std::string& unit,
                   bool higher_is_better) const {
    const std::uint32_t better = higher_is_better ? KERF_BETTER_HIGHER : KERF_BETTER_LOWER;
    check_status(host(), host()->set_counter(&state(), name.c_str(), value, unit.c_str(), better));
  }
  void set_context(const std::string& key, const std::string& value) const {
    state().outcome.context[key] = value;
  }

 private:
  struct Steps {
    const kerf_host* host;
    nb::handle run;
    nb::handle reset;
    nb::handle verify;

    template <nb::handle Steps::*Function>
    static kerf_status call(void* user) {
      const Steps& steps = *static_cast<Steps*>(user);
      return in_python(steps.host, [&] { (steps.*Function)(); });
    }
    static kerf_status check(void* user) {
      const Steps& steps = *static_cast<Steps*>(user);
      return in_python(steps.host, [&] { verify_by(steps.verify); });
    }
  };

  kerf_state& state() const {
    if (state_ == nullptr) throw Error("this `state` belongs to a launch that is over");
    return *state_;
  }
  const kerf_host* host() const { return state().host; }

  kerf_state* state_;
};

kerf_status set_up(const kerf_host* host, kerf_state* state, void* family) {
  state->calls_driver_itself = true;
  const nb::gil_scoped_acquire gil;
  const nb::object launch = nb::cast(Launch(state));
  const kerf_status status = in_python(host, [&] {
    nb::handle(static_cast<PyObject*>(family)).attr("launch")(launch, texts_of(state->params));
  });
  nb::cast<Launch&>(launch).close();
  return status;
}

kerf_status ask_predicate(const kerf_host* host, const kerf_params* params, void* predicate,
                          std::int32_t* holds) {
  return in_python(host, [&] {
    *holds =
        nb::cast<bool>(nb::handle(static_cast<PyObject*>(predicate))(texts_of(*params))) ? 1 : 0;
  });
}

// The family and its predicates stay alive for good, as a plugin's library does.
void register_family(kerf_registry& registry, nb::handle family) {
  const kerf_host* host = registry.host;
  const auto kept = [](nb::object object) { return object.release().ptr(); };
  kerf_family* made = nullptr;
  check_status(host, host->family_create(&registry, nb::cast<const char*>(family.attr("name")),
                                         set_up, kept(nb::borrow(family)), &made));
  for (const nb::handle axis : family.attr("axis_texts")()) {
    Axis rows{{nb::cast<std::string>(axis[0])}};
    for (std::string& text : nb::cast<Texts>(axis[1])) rows.rows.push_back({std::move(text)});
    add_axis(made->family, std::move(rows));
  }
  for (const nb::handle keep : family.attr("constraints")())
    check_status(host, host->family_add_constraint(made, ask_predicate, kept(nb::borrow(keep))));
  for (const nb::handle tag : family.attr("tag_tests")()) {
    check_status(host,
                 host->family_add_tag(made, nb::cast<const char*>(tag[0]),
                                      tag[1].is_none() ? nullptr : ask_predicate, kept(tag[1])));
  }
}

// `load(path, kept root, kept folder)` gives a file's families.
int serve_case_files(const nb::callable& load) {
  const nb::gil_scoped_release free;
  return serve_orders([&](const std::string& path, const KeptPlace& kept, kerf_registry& registry) {
    return in_python(registry.host, [&] {
      for (const nb::handle family : load(path, kept.root, kept.folder))
        register_family(registry, family);
    });
  });
}

}  // namespace

void bind_cases(nb::module_& module) {
  nb::class_<Launch>(module, "Launch")
      .def("device", &Launch::device)
      .def("queue", &Launch::queue)
      .def("measure", &Launch::measure)
      .def("function", &Launch::function)
      .def("is_first", &Launch::is_first)
      .def("begin_comparing", &Launch::begin_comparing)
      .def("warn", &Launch::warn)
      .def("set_bytes", &Launch::set_bytes)
      .def("set_flops", &Launch::set_flops)
      .def("set_counter", &Launch::set_counter)
      .def("set_context", &Launch::set_context);
  module.def("serve", serve_case_files);
  module.def("backends", [] { return split(listed_names(&BackendNames::key, " "), ' '); });
  module.def("note_build_file", [](const std::string& path) { note_build_file(path); });
  module.def("private_files", [](const Texts& files) {
    const auto found =
        private_files({.environment = current_environment()}, {files.begin(), files.end()});
    return Texts(found.begin(), found.end());
  });
  module.def("keep_source",
             [](const std::string& hash, const std::map<std::string, std::string>& texts) {
               CodeTexts::Files files;
               for (const auto& [name, text] : texts) files.push_back({name, text});
               CodeTexts(current_environment()).keep_source(hash, files);
             });
  module.def("loaded_libraries", [] {
    const auto names = loaded_libraries();
    return Texts(names.begin(), names.end());
  });
}

}  // namespace kerf::python
