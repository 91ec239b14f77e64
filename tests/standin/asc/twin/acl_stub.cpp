// Behaves like asc-tools' ACL stub: these calls and no others, and memory that is a shared file in /tmp.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "acl/acl.h"

extern "C" {

// The memory ends at a page that may not be touched. Before its first page lies a read-only one with the whole size.
void* standin_gm_alloc(size_t bytes) {
  static int count;
  char name[64];
  snprintf(name, sizeof name, "/tmp/tmpfile_%d_%d", ++count, getpid());
  const size_t page = getpagesize(), whole = (bytes + 3 * page - 1) / page * page;
  const int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (ftruncate(file, whole)) return nullptr;
  char* start = (char*)mmap(nullptr, whole, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  *(size_t*)start = whole;
  mprotect(start, page, PROT_READ);
  mprotect(start + whole - page, page, PROT_NONE);
  printf("memory in %s\n", name);
  return start + whole - page - bytes;
}

// Like GmGetUserSize, it trusts that an address lies in the first page of its memory.
size_t standin_gm_size(void* memory) {
  const size_t page = getpagesize(), offset = (size_t)memory % page;
  return *(size_t*)((char*)memory - offset - page) - 2 * page - offset;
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
