// Runs a statement with a type that stands for a tensor's dtype. The same line serves CUDA and Ascend C:
//
//     NPUBENCH_DISPATCH(T, call["x"], (float32, float16, bfloat16), launch_as<T>(call, stream));
//
// Another dtype makes the case SKIPPED. Only the listed types need to be declared, so a .cu file includes
// cuda_fp16.h, cuda_bf16.h or cuda_fp8.h as usual. It is a macro because a template would need them all.
#pragma once

#define NPUBENCH_DISPATCH(T, tensor, dtypes, ...)                                               \
  do {                                                                                          \
    const ::npubench::Tensor& npubench_##T = (tensor);                                          \
    NPUBENCH_CASES_PADDED(T, (__VA_ARGS__), NPUBENCH_UNWRAP dtypes, , , , , , , , , , , , )     \
    ::npubench::skip("this kernel takes %s in %s, and not in %s", npubench_##T.name(), #dtypes, \
                     ::npubench::name_of(npubench_##T.dtype()));                                \
  } while (false)

#define NPUBENCH_UNWRAP(...) __VA_ARGS__
#define NPUBENCH_CASES_PADDED(...) NPUBENCH_CASES(__VA_ARGS__)
#define NPUBENCH_CASES(T, run, a, b, c, d, e, f, g, h, i, j, k, l, ...)                                       \
  NPUBENCH_CASE_##a(T, run) NPUBENCH_CASE_##b(T, run) NPUBENCH_CASE_##c(T, run) NPUBENCH_CASE_##d(T, run)     \
      NPUBENCH_CASE_##e(T, run) NPUBENCH_CASE_##f(T, run) NPUBENCH_CASE_##g(T, run) NPUBENCH_CASE_##h(T, run) \
          NPUBENCH_CASE_##i(T, run) NPUBENCH_CASE_##j(T, run) NPUBENCH_CASE_##k(T, run) NPUBENCH_CASE_##l(T, run)
#define NPUBENCH_CASE(dtype_name, Type, T, run)                \
  if (npubench_##T.dtype() == ::npubench::DType::dtype_name) { \
    using T = Type;                                            \
    NPUBENCH_UNWRAP run;                                       \
    break;                                                     \
  }

#if defined(__CUDACC__) || defined(NPUBENCH_CPU)
#define NPUBENCH_TYPE(in_cuda, in_ascend_c) in_cuda
#else
#define NPUBENCH_TYPE(in_cuda, in_ascend_c) in_ascend_c
#endif

#define NPUBENCH_CASE_(T, run)
#define NPUBENCH_CASE_float32(T, run) NPUBENCH_CASE(float32, float, T, run)
#define NPUBENCH_CASE_float16(T, run) NPUBENCH_CASE(float16, NPUBENCH_TYPE(__half, half), T, run)
#define NPUBENCH_CASE_bfloat16(T, run) NPUBENCH_CASE(bfloat16, NPUBENCH_TYPE(__nv_bfloat16, bfloat16_t), T, run)
#define NPUBENCH_CASE_float64(T, run) NPUBENCH_CASE(float64, double, T, run)
#define NPUBENCH_CASE_boolean(T, run) NPUBENCH_CASE(boolean, bool, T, run)
#define NPUBENCH_CASE_uint8(T, run) NPUBENCH_CASE(uint8, uint8_t, T, run)
#define NPUBENCH_CASE_int8(T, run) NPUBENCH_CASE(int8, int8_t, T, run)
#define NPUBENCH_CASE_int16(T, run) NPUBENCH_CASE(int16, int16_t, T, run)
#define NPUBENCH_CASE_int32(T, run) NPUBENCH_CASE(int32, int32_t, T, run)
#define NPUBENCH_CASE_int64(T, run) NPUBENCH_CASE(int64, int64_t, T, run)
#define NPUBENCH_CASE_float8_e4m3fn(T, run) \
  NPUBENCH_CASE(float8_e4m3fn, NPUBENCH_TYPE(__nv_fp8_e4m3, fp8_e4m3fn_t), T, run)
#define NPUBENCH_CASE_float8_e5m2(T, run) NPUBENCH_CASE(float8_e5m2, NPUBENCH_TYPE(__nv_fp8_e5m2, fp8_e5m2_t), T, run)
#define NPUBENCH_CASE_bool NPUBENCH_CASE_boolean
