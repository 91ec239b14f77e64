// A stand-in for CANN's runtime and simulator. It computes in double, and prints the simulator's lines.
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "standin.h"

static long tick = 8;
static aclOpExecutor* pending;

static int fraction_bits(aclDataType dtype) { return dtype == ACL_FLOAT ? 23 : dtype == ACL_FLOAT16 ? 10 : 7; }
static int min_exponent(aclDataType dtype) { return dtype == ACL_FLOAT16 ? -14 : -126; }

static double flushed(double value, aclDataType dtype) {
  return fault("flush") && fabs(value) < ldexp(1, min_exponent(dtype)) ? copysign(0, value) : value;
}

static double rounded(double value, aclDataType dtype) {
  if (!isfinite(value) || value == 0) return value;
  int step = (ilogb(value) < min_exponent(dtype) ? min_exponent(dtype) : ilogb(value)) - fraction_bits(dtype);
  double result = ldexp(rint(ldexp(value, -step)), step);
  return fabs(result) >= ldexp(1, 2 - min_exponent(dtype)) ? copysign(INFINITY, value) : result;
}

static double get(const aclTensor* tensor, int64_t i) {
  if (tensor->dtype == ACL_FLOAT) return flushed(((float*)tensor->memory)[i], ACL_FLOAT);
  int bits = ((uint16_t*)tensor->memory)[i], width = fraction_bits(tensor->dtype);
  int exponent = (bits & 0x7fff) >> width, fraction = bits & ((1 << width) - 1);
  double size = exponent == 0x7fff >> width ? (fraction ? NAN : INFINITY)
      : ldexp(fraction + (exponent ? 1 << width : 0), (exponent ? exponent - 1 : 0) + min_exponent(tensor->dtype) - width);
  return flushed(bits >> 15 ? -size : size, tensor->dtype);
}

static void put(const aclTensor* tensor, int64_t i, double value) {
  value = flushed(rounded(fault("through_half") ? rounded(value, ACL_FLOAT16) : value, tensor->dtype), tensor->dtype);
  if (tensor->dtype == ACL_FLOAT) {
    ((float*)tensor->memory)[i] = value;
    return;
  }
  int width = fraction_bits(tensor->dtype), least = min_exponent(tensor->dtype), bits = 0x7fff;
  if (isinf(value)) bits = 0x7fff >> width << width;
  if (isfinite(value)) {
    int exponent = value == 0 || ilogb(value) < least ? least : ilogb(value);
    bits = ((exponent - least) << width) + (int)ldexp(fabs(value), width - exponent);
  }
  ((uint16_t*)tensor->memory)[i] = bits | (signbit(value) ? 0x8000 : 0);
}

static void compute(const aclOpExecutor& work) {
  int64_t written = fault("writes_nothing") ? 0 : work.out->count - (fault("missing_tail") ? 3 : 0);
  int64_t columns = work.x->count / work.x->rows;
  for (int64_t i = 0; i < written; ++i) {
    double value;
    if (work.axis < 0) {
      value = work.apply(get(work.x, i), work.y ? get(work.y, i) : 0, work.alpha);
    } else {
      int64_t length = (work.axis ? columns : work.x->rows) - fault("drops_last");
      value = get(work.x, work.axis ? i * columns : i);
      for (int64_t j = 1; j < length; ++j) value = work.apply(value, get(work.x, work.axis ? i * columns + j : j * columns + i), 0);
    }
    put(work.out, i, fault("zeros") ? 0 : fault("one_wrong") && i == written / 2 ? 1.5 * value + 1 : value);
  }
}

static void hang() {
  if (fork() == 0) setsid();  // a grandchild that leaves the process group
  signal(SIGTERM, SIG_IGN);
  for (;;) pause();
}

aclnnStatus plan(aclOpExecutor work, uint64_t* workspace_bytes, aclOpExecutor** executor) {
  if (fault("561103")) return 561103;
  if (fault("161001")) return 161001;
  *workspace_bytes = 64;
  *executor = new aclOpExecutor(work);
  return 0;
}

aclnnStatus launch(void* workspace, aclOpExecutor* executor) {
  pending = executor;
  return workspace ? 0 : 161001;
}

extern "C" {
aclError aclInit(const char*) {
  if (getenv("ASCEND_WORK_PATH") || fault("early_crash")) raise(SIGSEGV);
  if (fault("500000")) return 500000;
  puts("[INFO] Model Start Time: 2026-01-01 00:00:00");
  puts("[ERROR] Failed to load custom_math library `libcust_opsproto_rt2.0.so` via dlopen.");
  puts("Error detail: libes_math.so: cannot open shared object file: No such file or directory");
  fclose(fopen("core0.dump", "w"));
  return 0;
}

aclError aclrtSynchronizeStream(aclrtStream) {
  if (fault("no_launch")) return 0;
  const char* lines = fault("no_blocks") ? "" : "[info] [%010ld] [%s]           : AIV, task_id=0, core_id=%d, block_id=0\n";
  for (int core = 0; core < 2; ++core) printf(lines, tick + 7, "block_start", core);
  if (getenv("STANDIN_SLEEP_S")) usleep(1e6 * atof(getenv("STANDIN_SLEEP_S")));
  if (fault("crash")) raise(SIGSEGV);
  if (fault("hang")) hang();
  if (fault("garbage")) fwrite("\0\x1b[2J\x1b]0;title\a\xb2\xe2\xca\xd4 garbage\n", 1, 28, stdout);
  while (fault("flood")) puts("[DRVSTUB_LOG] driver_api.c:556 sendSwapBuf:swapbuf_base_addr:10000000");
  if (fault("kernel_fault")) puts("[error] [core0.veccore0] [su_ccu_mpu_err_t0] (PC: 0x10d0d4c8) SCALAR :");
  compute(*pending);
  tick += 3007 + pending->x->count / 64 + (getenv("STANDIN_EXTRA_TICKS") ? atol(getenv("STANDIN_EXTRA_TICKS")) : 0);
  for (int core = 1; core >= 0; --core) printf(lines, tick - 100 * core, "block_end", core);
  tick += 16;
  return 0;
}

aclError aclFinalize() {
  if (fault("teardown_crash")) raise(SIGSEGV);
  printf("Model RUN TIME: 9400.5 ms\n[INFO] Total tick: %ld\n", tick);
  if (fault("teardown_hang")) hang();
  return 0;
}

aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t bytes, aclrtMemcpyKind kind) {
  if (bytes > capacity || (kind == ACL_MEMCPY_DEVICE_TO_HOST && fault("failed_copy"))) return 507899;
  if (!(kind == ACL_MEMCPY_DEVICE_TO_HOST && fault("silent_copy"))) memcpy(to, from, bytes);
  return 0;
}

aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType dtype, const int64_t* strides, int64_t,
                           aclFormat, const int64_t*, uint64_t, void* memory) {
  int64_t count = 1;
  for (int i = rank - 1; i >= 0; count *= dims[i--])
    if (strides[i] != count) return nullptr;
  return new aclTensor{dims[0], count, dtype, memory};
}

aclError aclrtMalloc(void** memory, size_t bytes, aclrtMemMallocPolicy) { return !(*memory = calloc(bytes, 1)); }
aclError aclrtFree(void* memory) { return free(memory), 0; }
const char* aclGetRecentErrMsg() { return nullptr; }
aclError aclrtSetDevice(int32_t device) { return device; }
aclError aclrtResetDevice(int32_t device) { return device; }
aclError aclrtCreateStream(aclrtStream* stream) { return *stream = &tick, 0; }
aclError aclrtDestroyStream(aclrtStream) { return 0; }
aclScalar* aclCreateScalar(void* value, aclDataType) { return new aclScalar{*(float*)value}; }
aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t) { return new aclIntArray{*values}; }
aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return delete tensor, 0; }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return delete scalar, 0; }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return delete array, 0; }
}
