// The program around a CUDA source's `launch`, on a GPU or on the CPU. It is compiled once, into an archive,
// so the linker leaves it out for a source with a main of its own.
#include "command_line.h"
#include "tensors.h"

#ifdef NPUBENCH_CPU
#include "cpu_timing.h"
#else
#include "gpu_timing.h"
#endif

// Null where the source uses a macro of harness.cuh instead.
__attribute__((weak)) void launch(const npubench::Call& call, npubench::Stream stream);

namespace harness {

inline double value_of(DType dtype, const void* element) {
  union {
    uint64_t bits;
    float f32;
    double f64;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
  } as = {};
  memcpy(&as, element, size_of(dtype));
  const int exponent = as.bits >> 10 & 31, fraction = as.bits & 1023;
  switch (dtype) {
    case DType::float16:
      return (as.bits >> 15 ? -1 : 1) * (exponent == 31
                                             ? (fraction ? NAN : INFINITY)
                                             : ldexp(exponent ? fraction + 1024 : 2 * fraction, exponent - 25));
    case DType::bfloat16: return as.bits <<= 16, as.f32;
    case DType::float32: return as.f32;
    case DType::float64: return as.f64;
    case DType::int8: return as.i8;
    case DType::int16: return as.i16;
    case DType::int32: return as.i32;
    default: return (double)as.i64;
  }
}

inline void print_first_results(const Tensor& output) {
  char first[8 * sizeof(int64_t)];
  const size_t width = size_of(output.dtype()), count = output.size() < 8 ? output.size() : 8;
  if (count) download(first, output.data(), count * width);
  for (size_t i = 0; i < count; ++i) printf("result[%zu] = %f\n", i, value_of(output.dtype(), first + i * width));
}

// The output that gets checked is that of the first launch alone.
inline int run(const Manifest& manifest, Launch launch_it, bool is_timed) {
  Stream stream;
  NPUBENCH_CHECK(cudaSetDevice(0));
  NPUBENCH_CHECK(cudaStreamCreate(&stream));
  Timer timer(stream);
  Tensors tensors(manifest, device_memory());
  const Call& call = tensors.call();
  const auto work = [&] { launch_it(tensors.next_call(), stream); };
  timer.run_first(work);
  wait_for_kernels();
  const int findings = tensors.finish();
  if (call.output_count()) print_first_results(call.output(0));
  if (findings && !*manifest.report) fail("the kernel wrote outside its output: the lines above say where");
  size_t traffic_bytes = 0;
  for (int i = 0; i < call.input_count() + call.output_count(); ++i) traffic_bytes += call.tensors_[i].bytes();
  printf("TRAFFIC_BYTES=%zu\n", traffic_bytes);
  if (!is_timed || findings) return 0;
  timer.time_kernel(work);
  tensors.release();
  timer.time_yardsticks(traffic_bytes);
  return 0;
}

}  // namespace harness

int main(int count, char** words) {
  using namespace harness;
  setvbuf(stdout, nullptr, _IOLBF, 0);  // a crash must not take the lines before it along
  const Arguments arguments = {count, words};
  arguments.check();
  const Launch own = launch;
  if (!own && !Operator::newest())
    fail(
        "the source has no `void launch(const npubench::Call& call, npubench::Stream stream)`: define it, outside any "
        "namespace");
  if (own && !manifest_path())
    fail("a `launch` needs tensors: `bench.py run NAME` makes them from the operator's entry, NAME.py");
  const Manifest manifest = manifest_path() ? read_manifest() : manifest_from(arguments);
  const bool is_timed = strcmp(arguments.text("--timed", "1"), "0") != 0 && !getenv("NPUBENCH_UNTIMED");
  return run(manifest, own ? own : Operator::named(manifest.call.operator_name()).launch, is_timed);
}
