// ACL's calls, on the engine's global memory.
#include "../include/acl/acl.h"

#include <stdlib.h>
#include <string.h>

#include "../../core/guarded_memory.h"
#include "../include/calls/launch.h"
#include "../include/calls/reports.h"

using namespace npubench_cpu;
using namespace npubench_cpu::ascend;

namespace {

aclError last_error = ACL_SUCCESS;
Text last_message;

aclError refuse(aclError code, const Text& message) {
  last_message = message;
  return last_error = code;
}

aclError check_device(int64_t device) {
  // A program may name one card of its author's server, which has up to 16.
  if (device > 0 && device < 16) note("the program asks for device %ld. The CPU engine stands in for it", device);
  if (device >= 0 && device < 16) return ACL_SUCCESS;
  return refuse(ACL_ERROR_RT_INVALID_DEVICEID, format("there is no device %ld: the CPU engine is device 0", device));
}

// Streams, events and contexts hold nothing, but each must differ from the others.
aclError make_handle(void** handle) {
  static uintptr_t count = 0;
  *handle = (void*)++count;
  return ACL_SUCCESS;
}

aclError check_room(const char* call, size_t room, size_t bytes) {
  if (bytes <= room) return ACL_SUCCESS;
  return refuse(ACL_ERROR_INVALID_PARAM, format("%s was given %zu bytes for a destination of %zu", call, bytes, room));
}

bool is_on_device(const void* memory) {
  const Allocation* allocation = allocation_near(uintptr_t(memory));
  return allocation && uintptr_t(memory) >= allocation->start && uintptr_t(memory) <= allocation->end;
}

}  // namespace

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }

aclError aclrtGetLastError(aclrtLastErrLevel) {
  const aclError code = last_error;
  last_error = ACL_SUCCESS;
  return code;
}

const char* aclGetRecentErrMsg() { return last_message.text[0] ? last_message.text : nullptr; }

aclError aclrtSetDevice(int32_t device) { return check_device(device); }
aclError aclrtResetDevice(int32_t device) { return check_device(device); }
const char* aclrtGetSocName() { return chip().name; }
aclError aclrtSynchronizeDevice() { return ACL_SUCCESS; }

aclError aclrtGetDevice(int32_t* device) {
  *device = 0;
  return ACL_SUCCESS;
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  *count = 1;
  return ACL_SUCCESS;
}

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  *value = attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? chip().vector_cores : chip().cube_cores;
  return check_device(device);
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  make_handle(context);
  return check_device(device);
}

aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }

aclError aclrtCreateStream(aclrtStream* stream) { return make_handle(stream); }
aclError aclrtSynchronizeStream(aclrtStream) { return ACL_SUCCESS; }
aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return ACL_SUCCESS; }
aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }

aclError aclrtCreateEvent(aclrtEvent* event) { return make_handle(event); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return make_handle(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return make_handle(event); }
aclError aclrtRecordEvent(aclrtEvent, aclrtStream) { return ACL_SUCCESS; }
aclError aclrtSynchronizeEvent(aclrtEvent) { return ACL_SUCCESS; }
aclError aclrtDestroyEvent(aclrtEvent) { return ACL_SUCCESS; }

aclError aclrtEventElapsedTime(float* ms, aclrtEvent, aclrtEvent) {
  note("aclrtEventElapsedTime gives NaN on the CPU, since no time here is the hardware's");
  *ms = __builtin_nanf("");
  return ACL_SUCCESS;
}

aclError aclrtMalloc(void** device, size_t bytes, aclrtMemMallocPolicy) {
  if (bytes == 0) return refuse(ACL_ERROR_INVALID_PARAM, format("aclrtMalloc cannot allocate 0 bytes"));
  *device = allocate_global(bytes);
  return *device ? ACL_SUCCESS
                 : refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, format("there is no room for %zu bytes", bytes));
}

aclError aclrtFree(void* device) {
  if (!is_on_device(device))
    return refuse(ACL_ERROR_INVALID_PARAM, format("aclrtFree was given memory that is not from aclrtMalloc"));
  free_global(device);
  return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** host, size_t bytes) {
  if (posix_memalign(host, 64, bytes) == 0) return ACL_SUCCESS;
  return refuse(ACL_ERROR_BAD_ALLOC, format("there is no room for %zu bytes", bytes));
}

aclError aclrtFreeHost(void* host) {
  free(host);
  return ACL_SUCCESS;
}

// The addresses tell the direction. Huawei's samples do not always pass the right kind.
aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind) {
  if (const aclError code = check_room("aclrtMemcpy", room, bytes)) return code;
  if (bytes == 0) return ACL_SUCCESS;
  if (!to || !from) return refuse(ACL_ERROR_INVALID_PARAM, format("aclrtMemcpy was given a null pointer"));
  if (is_on_device(from)) host_reads("aclrtMemcpy", from, bytes);
  if (is_on_device(to)) host_writes("aclrtMemcpy", to, bytes);
  memmove(to, from, bytes);
  return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind, aclrtStream) {
  return aclrtMemcpy(to, room, from, bytes, kind);
}

aclError aclrtMemset(void* to, size_t room, int32_t byte, size_t bytes) {
  if (const aclError code = check_room("aclrtMemset", room, bytes)) return code;
  if (is_on_device(to)) host_writes("aclrtMemset", to, bytes);
  memset(to, byte, bytes);
  return ACL_SUCCESS;
}

aclError aclrtMemsetAsync(void* to, size_t room, int32_t byte, size_t bytes, aclrtStream) {
  return aclrtMemset(to, room, byte, bytes);
}

float aclFloat16ToFloat(aclFloat16 value) { return HalfFormat::widen(value); }
aclFloat16 aclFloatToFloat16(float value) { return HalfFormat::narrow(value); }
