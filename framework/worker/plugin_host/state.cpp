#include "worker/plugin_host/state.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/add_absent.hpp"
#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "worker/measure/placement.hpp"

namespace kerf {
namespace {

using Stage = kerf_state::Stage;

kerf_device_info describe(const Queue& queue) {
  const Device& device = queue.device();
  const Capabilities& has = queue.capabilities();
  constexpr std::array<std::uint32_t, 3> types{KERF_DEVICE_OTHER, KERF_DEVICE_CPU, KERF_DEVICE_GPU};
  return {.size = sizeof(kerf_device_info),
          .type = types.at(static_cast<std::size_t>(device.type)),
          .name = device.reported_name.c_str(),
          .backend = device.id.backend.c_str(),
          .driver_version = device.driver_version.c_str(),
          .extensions = has.extensions.c_str(),
          .features = static_cast<std::uint64_t>((has.fp64 ? KERF_FEATURE_FP64 : 0) |
                                                 (has.fp16 ? KERF_FEATURE_FP16 : 0) |
                                                 (has.images ? KERF_FEATURE_IMAGES : 0)),
          .compute_units = has.compute_units,
          .max_group_size = has.max_group_size,
          .local_memory_bytes = has.local_memory_bytes,
          .global_memory_bytes = has.global_memory_bytes,
          .max_buffer_bytes = has.max_buffer_bytes};
}

void call_step(kerf_state& state, kerf_step step, void* user) {
  const kerf_status status = step(user);
  if (state.failure) throw CaseError(*state.failure);
  if (status != KERF_OK) throw error_from(state.host, status);
  if (state.in_bracket) throw CaseError(Status::failed, "a callback returned inside a bracket");
}

void check_traced_commands(kerf_state& state, Clock clock, std::size_t commands) {
  if (const std::string reason = state.queue.why_for_another_device(); !reason.empty())
    throw CaseError(Status::skipped, "{}", reason);
  if (commands > 0 || clock == Clock::wall || state.is_compared ||
      state.outcome.context.contains(no_records_key))
    return;
  throw CaseError(Status::failed,
                  "`run` issued no command, so there is nothing to time; its library may have "
                  "fallen back on the host, so check that it uses this device");
}

Workload workload_of(kerf_state& state, const kerf_measurement& given) {
  if (given.run == nullptr) throw Error("the measurement has no `run`");
  constexpr std::array clocks{Clock::device, Clock::span, Clock::wall};
  if (given.timing >= clocks.size()) throw Error("timing {} is unknown", given.timing);
  Workload workload{.run = [&] { call_step(state, given.run, given.user); },
                    .clock = clocks.at(given.timing),
                    .is_distrusted = state.is_compared,
                    .begin_sampling = [&] { state.stage = Stage::sampling; }};
  if (state.calls_driver_itself) {
    workload.after_first_iteration = [&state, clock = workload.clock](std::size_t commands) {
      check_traced_commands(state, clock, commands);
    };
  } else {
    workload.poison_outputs = [&] { poison_outputs(state); };
    workload.check_guards = [&] { check_guards(state); };
    workload.copy_buffers = [&] { return copy_buffers(state); };
    workload.outputs = state.outputs.value_or(CaseOutputs{[&] { return output_buffers(state); }});
  }
  if (const std::uint64_t cache_bytes = state.wants_cold_cache
                                            ? state.queue.device().memory.cache_bytes
                                            : state.settings.cold_cache_bytes;
      cache_bytes != 0) {
    std::unique_ptr<CacheFlush>& flush = state.worker.cache_flush;
    if (!flush) flush = std::make_unique<CacheFlush>(state.queue, cache_bytes);
    state.outcome.context["cache_flush"] = format_bytes(static_cast<double>(flush->bytes()));
    workload.flush_cache = [&flush] { flush->run(); };
  }
  if (given.warm_up_ns != 0) {
    const std::uint64_t a_day = std::chrono::nanoseconds(std::chrono::hours(24)).count();
    workload.warm_up = std::chrono::nanoseconds(std::min(given.warm_up_ns, a_day));
  }
  if (given.reset != nullptr) workload.reset = [&] { call_step(state, given.reset, given.user); };
  if (given.verify != nullptr)
    workload.verify = [&] { call_step(state, given.verify, given.user); };
  return workload;
}

kerf_status measure(kerf_state* state, const kerf_measurement* given) {
  const bool again = state->stage != Stage::setup;
  if (!again) state->stage = Stage::warming;
  const kerf_status status = serve(state, [&] {
    if (again) throw Error("`measure` was called twice; register a case for each measurement");
    const kerf_measurement measurement = read_table(given, "the measurement");
    const Workload workload = workload_of(*state, measurement);
    if (state->settings.tuning.only_compiles) {
      // A library compiles a kernel at its first call.
      if (state->calls_driver_itself && state->settings.tuning.function.empty()) {
        if (workload.reset) workload.reset();
        workload.run();
        state->queue.drain();  // a fault must end this worker, which may measure later
      }
      throw CaseError(Status::skipped, "it was only to be compiled");
    }
    const Instruments instruments{
        .queue = &state->queue,
        .stopwatch = state->calls_driver_itself ? nullptr : &state->stopwatch,
        .monitor = state->worker.monitor.get(),
        .run_cache = &state->worker.run_cache,
        .enter = [=](Phase phase) { state->enter(phase); }};
    try {
      Launcher(instruments, workload, state->settings, state->outcome).run(state->request.exchange);
    } catch (const CaseError&) {
      state->failure.reset();  // the launch's own account of it is the fuller one
      throw;
    }
  });
  if (!again) {
    state->stage = Stage::teardown;
    state->enter(Phase::teardown);
  }
  return status;
}

kerf_status set_amount(kerf_state* state, std::optional<double>& amount, double value,
                       const char* what) {
  return serve(state, [&] {
    if (!(value >= 0 && std::isfinite(value)))
      throw Error("a count of {} {} cannot be", value, what);
    amount = value;
  });
}

kerf_status set_counter(kerf_state* state, const char* name, double value, const char* unit,
                        std::uint32_t better) {
  return serve(state, [&] {
    if (better > KERF_BETTER_HIGHER) throw Error("the direction {} is unknown", better);
    const Metric metric{valid_utf8(read_name(name, "a counter's name")),
                        shortened(unit == nullptr ? "" : unit, limits::name_bytes),
                        better == KERF_BETTER_HIGHER ? Better::higher : Better::lower, value};
    if (metric.name == "time" || metric.name == "enqueue" ||
        find_own_metric(metric.name) != nullptr) {
      throw Error("'{}' is a metric of kerf's own; give the counter another name", metric.name);
    }
    if (!std::isfinite(value)) throw Error("counter {} is {}", metric.name, value);
    auto& metrics = state->counters;
    std::erase_if(metrics, [&](const Metric& old) { return old.name == metric.name; });
    if (metrics.size() == limits::counters_in_case) {
      throw Error("the counters are above the limit of {} in a case", limits::counters_in_case);
    }
    metrics.push_back(metric);
  });
}

std::string cache_key(const kerf_state& state, const char* key) {
  return state.plugin_path + '\0' + read_name(key, "a key");
}

kerf_status recall(kerf_state* state, const char* key, void* to, std::uint64_t* bytes,
                   std::int32_t* found) {
  return serve(state, [&] {
    const auto place = state->worker.run_cache.find(cache_key(*state, key));
    *found = place ? 1 : 0;
    if (place && std::exchange(*bytes, place->bytes) == place->bytes)
      state->worker.run_cache.read(*place, to);
  });
}

// Why the launch is not ok, if it is not.
std::optional<CaseError> find_failure(kerf_state& state, kerf_status returned) {
  std::optional<CaseError> failure = state.failure;
  if (!failure && returned != KERF_OK) failure = error_from(state.host, returned);
  if (!failure && state.stage == Stage::setup) {
    failure = CaseError(Status::failed, "setup returned without calling `measure` or `skip`");
  }
  try {
    state.queue.drain();
  } catch (const CaseError& error) {
    if (!failure) failure = error;
  }
  return failure;
}

}  // namespace

void set_outputs(kerf_state& state, CaseOutputs outputs) { state.outputs = std::move(outputs); }

LaunchPurpose purpose_of(const kerf_state& state) {
  return {state.settings.once, state.settings.is_first, state.settings.tuning};
}

void add_warning(kerf_state& state, const std::string& text) {
  add_absent(state.outcome.warnings, {valid_utf8(text)});
}

void add_context(kerf_state& state, const std::string& key, const std::string& text) {
  if (!text.empty())
    state.outcome.context[valid_utf8(key)] = shortened(text, limits::error_text_bytes);
}

LaunchOutcome launch_case(const kerf_family& family, const std::vector<Param>& params,
                          const std::string& plugin_path, const LaunchRequest& request) {
  constexpr std::size_t most_programs_kept = 64;
  WorkerState& worker = request.worker;
  const LaunchSettings& settings = request.settings;
  if (worker.programs.size() > most_programs_kept) worker.programs.clear();
  kerf_state state{family.host, worker,  *worker.queue,          plugin_path,
                   settings,    request, {family.host, &params}, describe(*worker.queue)};
  last_error(family.host) = {};
  state.enter(Phase::setup);
  std::vector<std::unique_ptr<Memory>> placement;
  if (settings.draws_placement && worker.queue->device().type == DeviceType::gpu) {
    try {
      placement = draw_placement(*worker.queue);
    } catch (const CaseError& error) {
      return {.status = error.status(), .message = error.what(), .failure = error.failure()};
    }
    state.outcome.context[placement_key] = "drawn";
  }
  const kerf_status returned = family.setup(family.host, &state, family.user);
  state.enter(Phase::teardown);

  LaunchOutcome& outcome = state.outcome;
  if (const auto failure = find_failure(state, returned)) {
    outcome.verified = outcome.has_only_host_times = false;
    outcome.status = failure->status();
    outcome.failure = failure->failure();
    outcome.message = shortened(failure->what(), limits::error_text_bytes);
  }
  outcome.metrics.insert(outcome.metrics.end(), state.counters.begin(), state.counters.end());
  report_programs(state);
  // A tracer tells some of the same as the compiler does.
  std::set<std::string> names;
  std::erase_if(outcome.metrics,
                [&](const Metric& each) { return !names.insert(each.name).second; });
  if (settings.guard_zones) outcome.context["guard_zones"] = "on";
  return std::move(outcome);
}

void serve_state(kerf_host& host) {
  host.params = [](kerf_state* state) -> const kerf_params* { return &state->params; };
  host.device = [](kerf_state* state) -> const kerf_device_info* { return &state->device; };
  host.measure = measure;
  host.set_bytes = [](kerf_state* state, double bytes) {
    return set_amount(state, state->outcome.bytes, bytes, "bytes");
  };
  host.set_flops = [](kerf_state* state, double flops) {
    return set_amount(state, state->outcome.flops, flops, "FLOPs");
  };
  host.set_counter = set_counter;
  host.keep = [](kerf_state* state, const char* key, const void* from, std::uint64_t bytes) {
    return serve(state, [&] { state->worker.run_cache.keep(cache_key(*state, key), from, bytes); });
  };
  host.recall = recall;
  host.finish = [](kerf_state* state) {
    return serve(state, [&] {
      if (state->in_bracket)
        throw Error("a wait inside a bracket would be timed; end the bracket first");
      state->stopwatch.wait(state->queue);
    });
  };
}

}  // namespace kerf
