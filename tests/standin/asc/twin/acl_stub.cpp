// Behaves like asc-tools' ACL stub: these calls and no others, and memory that is a shared file in /tmp.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "acl/acl.h"

extern "C" {

// The page after the memory may not be touched.
void* standin_gm_alloc(size_t bytes) {
  static int count;
  char name[64];
  snprintf(name, sizeof name, "/tmp/tmpfile_%d_%d", ++count, getpid());
  const size_t page = getpagesize(), usable = (bytes + page - 1) / page * page;
  const int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (ftruncate(file, usable + page)) return nullptr;
  char* start = (char*)mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  mprotect(start + usable, page, PROT_NONE);
  printf("memory in %s\n", name);
  return start + usable - bytes;
}

aclError aclInit(const char*) { return 0; }
aclError aclFinalize() { return 0; }
aclError aclrtSetDevice(int32_t) { return 0; }
aclError aclrtResetDevice(int32_t) { return 0; }
aclError aclrtCreateStream(aclrtStream*) { return 0; }
aclError aclrtDestroyStream(aclrtStream) { return 0; }
aclError aclrtSynchronizeStream(aclrtStream) { return 0; }
aclError aclrtMalloc(void** memory, size_t bytes, aclrtMemMallocPolicy) { return !(*memory = standin_gm_alloc(bytes)); }
aclError aclrtFree(void*) { return 0; }
aclError aclrtMemcpy(void* to, size_t, const void* from, size_t bytes, aclrtMemcpyKind) { return memcpy(to, from, bytes), 0; }

}  // extern "C"
