// A stand-in for the NVIDIA driver and the CUDA runtime. No kernel runs, so only copies and memsets write to outputs;
// a made-up clock advances with each launch.
// STANDIN_CUDA_FAIL=<function>:<code> makes one call fail.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double setting(const char* name, double otherwise) { return getenv(name) ? atof(getenv(name)) : otherwise; }

static int status(const char* function) {
  const char* fail = getenv("STANDIN_CUDA_FAIL");
  size_t length = strlen(function);
  return fail && !strncmp(fail, function, length) && fail[length] == ':' ? atoi(fail + length + 1) : 0;
}

struct Graph {
  double time_us;
  size_t nodes;
};

struct Dim3 {
  unsigned x, y, z;
};

static double clock_us;
static Graph captured;
static void* capturing;  // the stream
static bool capture_is_invalid, operator_done;
static int last_error, launches;

// The rules of stream capture, from the CUDA Programming Guide's "Prohibited and Unhandled Operations".
static int forbid_in_capture(int error) {
  if (!capturing) return 0;
  capture_is_invalid = true;
  return last_error = error;
}

static int submit(void* stream, double time_us) {
  if (capturing && !stream) return forbid_in_capture(906);
  if (capturing && stream == capturing) captured = {captured.time_us + time_us, captured.nodes + 1};
  else clock_us += time_us;
  return 0;
}

static int launch_kernel(Dim3 block, void* stream) {
  if (block.x * block.y * block.z > 1024) return last_error = 9;
  ++launches;
  // The harness frees its tensors before it launches the empty kernel.
  return submit(stream, (operator_done ? 1.0 : setting("STANDIN_KERNEL_US", 20)) + (capturing ? 0 : 1.5));
}

static struct {
  Dim3 grid, block;
  size_t shared_bytes;
  void* stream;
} configuration;

#define RETURN return status(__func__)
extern "C" {
int cuInit(int) {
  atexit([] { fputs("a shim says goodbye\n", stderr); });
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  if (visible && !*visible) return 100;
  RETURN;
}
int cuDeviceGet(int* device, int) { *device = 0; RETURN; }
int cuDriverGetVersion(int* version) { *version = setting("STANDIN_DRIVER", 99000); RETURN; }
int cuDeviceGetName(char* name, int size, int) { snprintf(name, size, "Stand-in GPU %d", (int)setting("CUDA_VISIBLE_DEVICES", 0)); RETURN; }
int cuDeviceGetUuid(char* uuid, int) { snprintf(uuid, 16, "the whole card"); RETURN; }
int cuDeviceGetUuid_v2(char* uuid, int) { snprintf(uuid, 16, "standin%d", (int)setting("STANDIN_GPU_ID", 0)); RETURN; }
int cuDeviceGetAttribute(int* value, int attribute, int) { *value = attribute == 75 ? setting("STANDIN_MAJOR", 8) : 0; RETURN; }

int cudaDriverGetVersion(int* version) { return cuDriverGetVersion(version); }
int cudaSetDevice(int) {
  if (const char* busy = getenv("STANDIN_BUSY_FILE")) {  // fails if another measurement is under way
    FILE* file = fopen(busy, "wx");
    if (!file) return 46;
    fclose(file);
    usleep(300000);
    remove(busy);
  }
  RETURN;
}
int cudaDeviceGetAttribute(int* value, int, int) { *value = 1 << 20; RETURN; }
int cudaStreamCreate(void** stream) { *stream = new char; RETURN; }
int cudaDeviceSynchronize() { return capturing ? forbid_in_capture(900) : launches ? status(__func__) : 0; }
int cudaMalloc(void** memory, size_t bytes) { *memory = malloc(bytes); RETURN; }
int cudaFree(void* memory) { free(memory); operator_done = true; RETURN; }
int cudaMemsetAsync(void* memory, int value, size_t bytes, void* stream) { memset(memory, value, bytes); return submit(stream, 0); }
int cudaMemcpy(void* to, const void* from, size_t bytes, int) { memcpy(to, from, bytes); RETURN; }
int cudaMemcpyAsync(void* to, const void* from, size_t bytes, int, void* stream) {
  if (!operator_done) memcpy(to, from, bytes);
  return submit(stream, 18);
}
int cudaEventCreate(double** event) { *event = new double(0); RETURN; }
int cudaEventRecord(double* event, void*) { *event = clock_us; RETURN; }
int cudaEventSynchronize(double*) { RETURN; }
int cudaEventElapsedTime(float* ms, double* start, double* stop) { *ms = (*stop - *start) / 1000; RETURN; }
int cudaEventElapsedTime_v2(float* ms, double* start, double* stop) { return cudaEventElapsedTime(ms, start, stop); }
int cudaStreamBeginCapture(void* stream, int) { capturing = stream; captured = {}; capture_is_invalid = false; RETURN; }
int cudaStreamEndCapture(void*, Graph** graph) {
  capturing = nullptr;
  *graph = capture_is_invalid ? nullptr : new Graph(captured);
  return capture_is_invalid ? last_error = 901 : 0;
}
int cudaGraphGetNodes(Graph* graph, void*, size_t* count) { *count = graph->nodes; RETURN; }
int cudaGraphInstantiateWithFlags(Graph** replay, Graph* graph, long) { *replay = graph; RETURN; }
int cudaGraphLaunch(Graph* replay, void*) { clock_us += replay->time_us * (1 + setting("STANDIN_NOISE", 0) * drand48()); RETURN; }
int cudaGraphExecDestroy(void*) { RETURN; }
int cudaGraphDestroy(void*) { RETURN; }
int cudaGetLastError() {
  const int error = last_error;
  last_error = 0;
  return error ? error : status(__func__);
}
const char* cudaGetErrorName(int code) { return code == 700 ? "cudaErrorIllegalAddress" : "cudaErrorUnknown"; }
const char* cudaGetErrorString(int) { return "made up by the stand-in"; }

// What the code that nvcc generates calls.
int cudaLaunchKernel(void*, Dim3, Dim3 block, void**, size_t, void* stream) { return launch_kernel(block, stream); }
int __cudaLaunchKernel(void*, Dim3, Dim3 block, void**, size_t, void* stream) { return launch_kernel(block, stream); }
int __cudaGetKernel() { return 0; }
int __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes, void* stream) {
  configuration = {grid, block, shared_bytes, stream};
  return 0;
}
int __cudaPopCallConfiguration(Dim3* grid, Dim3* block, size_t* shared_bytes, void** stream) {
  *grid = configuration.grid, *block = configuration.block, *shared_bytes = configuration.shared_bytes, *stream = configuration.stream;
  return 0;
}
void* __cudaRegisterFatBinary() { return &clock_us; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterFunction() {}
void __cudaInitModule() {}
}
