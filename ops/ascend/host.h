// The program that ops-math's build.sh compiles and runs on the simulator. It calls one aclnn
// operator on the tensors that NPUBENCH_JOB_* name, and writes the whole output to a file.
//
// Three lines are put above this text: NPUBENCH_HEADER, NPUBENCH_API and NPUBENCH_ARGUMENTS.
// build.sh compiles with a bare g++, and C++ headers would triple the time that takes.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include NPUBENCH_HEADER

#define JOIN_NOW(head, tail) head##tail
#define JOIN(head, tail) JOIN_NOW(head, tail)
#define QUOTE_NOW(word) #word
#define QUOTE(word) QUOTE_NOW(word)
#define CHECK(function, ...) check(function(__VA_ARGS__), QUOTE(function))

namespace {

struct Tensor {
  int64_t dims[8], strides[8];
  uint64_t rank;
  size_t bytes;
  void* host;
  void* device;
  aclTensor* handle;
};

// The wording is that of Huawei's examples, so one table of diagnoses serves both.
void check(int status, const char* call) {
  if (status == 0) return;
  const char* detail = aclGetRecentErrMsg();
  printf("%s failed. ERROR: %d\n%s\n", call, status, detail ? detail : "");
  exit(1);
}

void require(bool holds, const char* what, const char* name) {
  if (holds) return;
  printf("npubench example: cannot %s %s\n", what, name);
  exit(1);
}

const char* setting(const char* name) {
  const char* value = getenv(name);
  require(value != nullptr, "read the variable", name);
  return value;
}

Tensor on_host(const char* shape, size_t element_bytes) {
  Tensor tensor = {};
  for (char* rest = (char*)shape; *rest && tensor.rank < 8;) tensor.dims[tensor.rank++] = strtoll(rest, &rest, 10);
  int64_t count = 1;
  for (int i = (int)tensor.rank - 1; i >= 0; --i) {
    tensor.strides[i] = count;
    count *= tensor.dims[i];
  }
  tensor.bytes = count * element_bytes;
  tensor.host = malloc(tensor.bytes);
  require(tensor.host != nullptr, "allocate memory for the shape", shape);
  return tensor;
}

// Everything goes through the host, because device-to-device copies do nothing on the simulator.
void upload(Tensor* tensor, aclDataType dtype) {
  CHECK(aclrtMalloc, &tensor->device, tensor->bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  CHECK(aclrtMemcpy, tensor->device, tensor->bytes, tensor->host, tensor->bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  tensor->handle = aclCreateTensor(tensor->dims, tensor->rank, dtype, tensor->strides, 0, ACL_FORMAT_ND,
                                   tensor->dims, tensor->rank, tensor->device);
  check(tensor->handle == nullptr, "aclCreateTensor");
}

Tensor input(const char* path, aclDataType dtype, size_t element_bytes) {
  if (!*path) return Tensor();
  Tensor tensor = on_host(setting("NPUBENCH_JOB_SHAPE"), element_bytes);
  FILE* file = fopen(path, "rb");
  require(file && fread(tensor.host, 1, tensor.bytes, file) == tensor.bytes, "read", path);
  fclose(file);
  upload(&tensor, dtype);
  return tensor;
}

// The marker stays in the host's copy too, so a copy back that does nothing cannot pass either.
Tensor marked_output(aclDataType dtype, size_t element_bytes) {
  Tensor tensor = on_host(setting("NPUBENCH_JOB_OUTPUT_SHAPE"), element_bytes);
  uint32_t marker = strtoul(setting("NPUBENCH_JOB_MARKER"), nullptr, 10);
  for (size_t at = 0; at < tensor.bytes; at += element_bytes) memcpy((char*)tensor.host + at, &marker, element_bytes);
  upload(&tensor, dtype);
  return tensor;
}

void save(const Tensor& tensor, const char* path) {
  FILE* file = fopen(path, "wb");
  require(file && fwrite(tensor.host, 1, tensor.bytes, file) == tensor.bytes && fclose(file) == 0, "write", path);
}

void release(const Tensor& tensor) {
  if (!tensor.handle) return;
  aclDestroyTensor(tensor.handle);
  aclrtFree(tensor.device);
  free(tensor.host);
}

}  // namespace

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);  // standard output is a pipe, and teardown may crash
  const aclDataType dtype = (aclDataType)atoi(setting("NPUBENCH_JOB_DTYPE"));
  const size_t element_bytes = dtype == ACL_FLOAT ? 4 : 2;

  aclrtStream stream = nullptr;
  CHECK(aclInit, nullptr);
  CHECK(aclrtSetDevice, 0);
  CHECK(aclrtCreateStream, &stream);

  Tensor x = input(setting("NPUBENCH_JOB_X"), dtype, element_bytes);
  Tensor y = input(setting("NPUBENCH_JOB_Y"), dtype, element_bytes);
  Tensor out = marked_output(dtype, element_bytes);
  float alpha_value = (float)atof(setting("NPUBENCH_JOB_ALPHA"));
  aclScalar* alpha = aclCreateScalar(&alpha_value, ACL_FLOAT);
  const int64_t axis = atoi(setting("NPUBENCH_JOB_AXIS"));
  aclIntArray* axes = aclCreateIntArray(&axis, 1);

  uint64_t workspace_bytes = 0;
  aclOpExecutor* executor = nullptr;
  void* workspace = nullptr;
  CHECK(JOIN(NPUBENCH_API, GetWorkspaceSize), NPUBENCH_ARGUMENTS, out.handle, &workspace_bytes, &executor);
  if (workspace_bytes) CHECK(aclrtMalloc, &workspace, workspace_bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  CHECK(NPUBENCH_API, workspace, workspace_bytes, executor, stream);
  CHECK(aclrtSynchronizeStream, stream);
  CHECK(aclrtMemcpy, out.host, out.bytes, out.device, out.bytes, ACL_MEMCPY_DEVICE_TO_HOST);
  save(out, setting("NPUBENCH_JOB_OUTPUT"));

  aclDestroyScalar(alpha);
  aclDestroyIntArray(axes);
  release(x);
  release(y);
  release(out);
  if (workspace) aclrtFree(workspace);
  aclrtDestroyStream(stream);
  aclrtResetDevice(0);
  aclFinalize();
  return 0;
}
