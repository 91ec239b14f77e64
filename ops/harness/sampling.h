// The statistics and the stopping rule of every timing, on a GPU and on an Ascend card.
// Nothing here reads a clock, so the tests feed it made-up samples.
#pragma once

#include <math.h>
#include <stdio.h>

namespace harness {

constexpr int kWarmUps = 10;
constexpr int kTimedLaunches = 100;
constexpr int kFewestSamples = 3;
constexpr int kFewestStableSamples = 10;
constexpr int kMostSamples = 500;
constexpr double kStableError = 0.005;
constexpr double kWarmUpBudgetUs = 100e3, kLatencyBudgetUs = 1e6;  // a slow kernel gets fewer launches
constexpr double kSampleUs = 500;
constexpr double kKernelBudgetUs = 28000;  // keeps the timing of a small size within 50 ms

struct Timing {
  double median_us;
  double spread;  // half the interquartile range, as a share of the median
  int samples;
  bool stable;  // the median's standard error is under kStableError
};

// One sample: `launches` launches that took `elapsed_us`, and cost `cost_us` of the budget.
struct Sample {
  double elapsed_us;
  int launches;
  double cost_us;
};

inline double quantile(const double* sorted, int count, double share) {
  double position = share * (count - 1);
  int below = (int)position;
  int above = below + 1 < count ? below + 1 : below;
  return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
}

inline Timing summarise(const double* sorted, int count) {
  double median = quantile(sorted, count, 0.5);
  double range = quantile(sorted, count, 0.75) - quantile(sorted, count, 0.25);
  double spread = median > 0 ? range / 2 / median : 0;
  // For normal noise, sigma is 1.483 half-ranges and a median's error 1.253 sigma / sqrt(n).
  double error = 1.858 * spread / sqrt((double)count);
  return {median, spread, count, count >= kFewestStableSamples && error <= kStableError};
}

// Samples until the median is stable or the next sample would overrun the budget.
template <class TakeSample>
Timing sample_until_stable(double budget_us, TakeSample take_sample) {
  double sorted[kMostSamples];
  double spent_us = 0;
  for (int count = 1;; ++count) {
    Sample sample = take_sample();
    double time_us = sample.elapsed_us / sample.launches;
    int place = count - 1;
    for (; place > 0 && sorted[place - 1] > time_us; --place) sorted[place] = sorted[place - 1];
    sorted[place] = time_us;
    spent_us += sample.cost_us;
    Timing timing = summarise(sorted, count);
    bool spent = count >= kFewestSamples && spent_us + sample.cost_us > budget_us;
    if (timing.stable || spent || count == kMostSamples) return timing;
  }
}

// How many launches of `launch_us` each fill `target_us`, between 1 and `most`.
inline int launches_to_fill(double target_us, double launch_us, int most) {
  return launch_us * most <= target_us ? most : (int)ceil(target_us / launch_us);
}

// `side` is CUDA or NPU. Each figure starts a line, since a kernel's own printf may not have ended one.
inline void print_latency(const char* side, double latency_us, int launches) {
  printf("\n%s_TIME_US=%.3f\n%s_LAUNCHES=%d\n", side, latency_us, side, launches);
}

inline void print_kernel_timing(Timing timing) {
  printf("\nKERNEL_TIME_US=%.6g\nKERNEL_SPREAD=%.4f\nKERNEL_SAMPLES=%d\n", timing.median_us, timing.spread,
         timing.samples);
}

// Below, `time_us(work, repeats)` is the device's clock: it calls `work` that often between two events.

// Prints and returns Latency.
template <class Work, class Clock>
double time_latency(const char* side, Work work, Clock time_us) {
  const double first_us = time_us(work, 1);
  for (int i = 1; i < launches_to_fill(kWarmUpBudgetUs, first_us, kWarmUps); ++i) work();
  const int launches = launches_to_fill(kLatencyBudgetUs, first_us, kTimedLaunches);
  const double latency_us = time_us(work, launches) / launches;
  print_latency(side, latency_us, launches);
  return latency_us;
}

// An untimed batch goes first, so that the device is busy while the timed one is being submitted.
template <class Batch, class Clock>
Timing time_batches(Batch batch, int launches, double budget_us, Clock time_us) {
  return sample_until_stable(budget_us, [&] {
    batch();
    const double elapsed_us = time_us(batch, 1);
    return Sample{elapsed_us, launches, 2 * elapsed_us};
  });
}

// The median of loops of plain launches, each loop long enough for the events to resolve.
template <class Work, class Clock>
Timing time_loops(Work work, double launch_us, double budget_us, Clock time_us) {
  const int launches = launches_to_fill(kSampleUs, launch_us, kTimedLaunches);
  return time_batches(
      [&] {
        for (int i = 0; i < launches; ++i) work();
      },
      launches, budget_us, time_us);
}

}  // namespace harness
