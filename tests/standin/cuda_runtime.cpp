// A stand-in for the NVIDIA driver and the CUDA runtime. No kernel runs, so outputs stay unwritten;
// a made-up clock advances with each launch. STANDIN_CUDA_FAIL=<function>:<code> makes one call fail.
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

static double clock_us, captured_us;
static bool capturing, operator_done;
static void spend(double time_us) { (capturing ? captured_us : clock_us) += time_us; }

static int launch_kernel() {
  // The harness frees its tensors before it launches the empty kernel.
  spend((operator_done ? 1.0 : setting("STANDIN_KERNEL_US", 20)) + (capturing ? 0 : 1.5));
  return 0;
}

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
int cuDeviceGetUuid(char* uuid, int) { snprintf(uuid, 16, "standin%d", (int)setting("STANDIN_GPU_ID", 0)); RETURN; }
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
int cudaStreamCreate(void**) { RETURN; }
int cudaStreamSynchronize(void*) { RETURN; }
int cudaMalloc(void** memory, size_t bytes) { *memory = malloc(bytes); RETURN; }
int cudaFree(void* memory) { free(memory); operator_done = true; RETURN; }
int cudaMemsetAsync(void* memory, int value, size_t bytes, void*) { memset(memory, value, bytes); RETURN; }
int cudaMemcpyAsync(void* to, const void* from, size_t bytes, int kind, void*) {
  if (kind == 3) spend(18);
  else memcpy(to, from, bytes);
  RETURN;
}
int cudaEventCreate(double** event) { *event = new double(0); RETURN; }
int cudaEventRecord(double* event, void*) { *event = clock_us; RETURN; }
int cudaEventSynchronize(double*) { RETURN; }
int cudaEventElapsedTime(float* ms, double* start, double* stop) { *ms = (*stop - *start) / 1000; RETURN; }
int cudaEventElapsedTime_v2(float* ms, double* start, double* stop) { return cudaEventElapsedTime(ms, start, stop); }
int cudaStreamBeginCapture(void*, int) { capturing = true; captured_us = 0; RETURN; }
int cudaStreamEndCapture(void*, double** graph) { capturing = false; *graph = new double(captured_us); RETURN; }
int cudaGraphInstantiateWithFlags(double** replay, double* graph, long) { *replay = graph; RETURN; }
int cudaGraphLaunch(double* replay, void*) { spend(*replay * (1 + setting("STANDIN_NOISE", 0) * drand48())); RETURN; }
int cudaGraphExecDestroy(void*) { RETURN; }
int cudaGraphDestroy(void*) { RETURN; }
int cudaGetLastError() { RETURN; }
const char* cudaGetErrorName(int code) { return code == 700 ? "cudaErrorIllegalAddress" : "cudaErrorUnknown"; }
const char* cudaGetErrorString(int) { return "made up by the stand-in"; }

// What the code that nvcc generates calls.
int cudaLaunchKernel() { return launch_kernel(); }
int __cudaLaunchKernel() { return launch_kernel(); }
int __cudaGetKernel() { return 0; }
int __cudaPushCallConfiguration() { return 0; }
int __cudaPopCallConfiguration() { return 0; }
void* __cudaRegisterFatBinary() { return &clock_us; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterFunction() {}
void __cudaInitModule() {}
}
