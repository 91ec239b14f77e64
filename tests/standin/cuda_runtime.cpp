// A stand-in for the NVIDIA driver and the CUDA runtime. No kernel runs, so only copies and memsets write to outputs;
// a made-up clock advances with each launch.
// STANDIN_CUDA_FAIL=<function>:<code> makes one call fail.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <map>
#include <vector>

static double setting(const char* name, double otherwise) { return getenv(name) ? atof(getenv(name)) : otherwise; }

static int status(const char* function) {
  const char* fail = getenv("STANDIN_CUDA_FAIL");
  size_t length = strlen(function);
  return fail && !strncmp(fail, function, length) && fail[length] == ':' ? atoi(fail + length + 1) : 0;
}

struct Node {
  int type;  // 0 for a kernel, 1 for a copy, 2 for a memset
  void *to, *from;
};

struct Graph {
  double time_us;
  std::vector<Node> nodes;
};

struct Dim3 {
  unsigned x, y, z;
};

static double clock_us;
static Graph captured;
static void* capturing;  // the stream
static bool capture_is_invalid, operator_done;
static int last_error, launches;
static std::map<char*, size_t> allocations;

// The rules of stream capture, from the CUDA Programming Guide's "Prohibited and Unhandled Operations".
static int forbid_in_capture(int error) {
  if (!capturing) return 0;
  capture_is_invalid = true;
  return last_error = error;
}

static int submit(void* stream, double time_us, Node node = {}) {
  if (capturing && !stream) return forbid_in_capture(906);
  if (capturing && stream == capturing) captured.time_us += time_us, captured.nodes.push_back(node);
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
int cudaMalloc(void** memory, size_t bytes) { *memory = malloc(bytes); allocations[(char*)*memory] = bytes; RETURN; }
int cudaPointerGetAttributes(int* type, char* address) {
  *type = 0;  // unregistered
  for (auto [start, bytes] : allocations)
    if (start <= address && address < start + bytes) *type = 2;
  RETURN;
}
int cudaFree(void* memory) { free(memory); operator_done = true; RETURN; }
int cudaMemsetAsync(void* memory, int value, size_t bytes, void* stream) { memset(memory, value, bytes); return submit(stream, 0, {2}); }
int cudaMemcpy(void* to, const void* from, size_t bytes, int) { memcpy(to, from, bytes); RETURN; }
int cudaMemcpyAsync(void* to, const void* from, size_t bytes, int, void* stream) {
  if (!operator_done) memcpy(to, from, bytes);
  return submit(stream, 18, {1, to, (void*)from});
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
int cudaGraphGetNodes(Graph* graph, Node** nodes, size_t* count) {
  *count = graph->nodes.size();
  for (size_t i = 0; nodes && i < *count; ++i) nodes[i] = &graph->nodes[i];
  RETURN;
}
int cudaGraphNodeGetType(Node* node, int* type) { *type = node->type; RETURN; }
// cudaMemcpy3DParms has an array, three offsets and a pitched pointer of four words, for the source and then the target.
int cudaGraphMemcpyNodeGetParams(Node* node, void** words) { words[4] = node->from, words[12] = node->to; RETURN; }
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
