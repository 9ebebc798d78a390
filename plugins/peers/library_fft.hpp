// What the cases of FFT libraries share. Each runs both in place and out of place, since either may
// be the faster.
#pragma once

#include <kerf/plugin.hpp>

#include <functional>

#include "common.hpp"
#include "fft/batch.hpp"

namespace built_in {

class LibraryFft {
 public:
  explicit LibraryFft(const kerf::State& state)
      : state_(state),
        in_place_(is_second(state, "place", "out", "in")),
        batch_(state),
        out_(state.output<Point>(batch_.points())) {}

  bool in_place() const { return in_place_; }
  const Batch& batch() const { return batch_; }
  const kerf::Buffer<Point>& in() const { return in_place_ ? out_ : batch_.signals(); }
  const kerf::Buffer<Point>& out() const { return out_; }

  void measure(const std::function<void()>& transform) const {
    kerf::Measurement measurement{.run = transform, .verify = [&] { batch_.expect_spectra(out_); }};
    if (in_place_) measurement.reset = [&] { out_.copy_from(batch_.signals()); };
    batch_.set_rates();
    state_.measure(measurement);
  }

  static void add(const kerf::Cases& cases, const char* name, const kerf::Setup& setup) {
    with_fft_sizes(cases.add(name, setup)).axis("place", {"in", "out"});
  }

 private:
  kerf::State state_;
  bool in_place_;
  Batch batch_;
  kerf::Buffer<Point> out_;
};

}  // namespace built_in
