// Closes two gaps of CANN's CPU twin. The linker's --wrap sends its calls of these functions here.
#pragma once

#include <glob.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"

#include "../../npubench.h"

// The twin maps a file in /tmp for each allocation, whatever TMPDIR is, and a killed run would leave them there
// (asc-tools, GmAlloc in stub_base.cpp). The memory outlives the file's name.
inline void unlink_memory_files() {
  char pattern[64];
  snprintf(pattern, sizeof pattern, "/tmp/tmpfile_*_%d", (int)getpid());
  glob_t found = {};
  glob(pattern, GLOB_NOSORT, nullptr, &found);
  for (size_t i = 0; i < found.gl_pathc; ++i) unlink(found.gl_pathv[i]);
  globfree(&found);
}

extern "C" {

aclError __real_aclrtMalloc(void** device, size_t bytes, aclrtMemMallocPolicy policy);
pid_t __real_waitpid(pid_t core, int* status, int options);

aclError __wrap_aclrtMalloc(void** device, size_t bytes, aclrtMemMallocPolicy policy) {
  const aclError error = __real_aclrtMalloc(device, bytes, policy);
  unlink_memory_files();
  return error;
}

// The twin forks a process for each core, and goes on as if nothing had happened when one fails (kern_fwk.h).
pid_t __wrap_waitpid(pid_t core, int* status, int options) {
  unlink_memory_files();  // a launch has memory of its own
  const pid_t ended = __real_waitpid(core, status, options);
  if (ended <= 0 || !status || *status == 0) return ended;
  if (WIFSIGNALED(*status)) npubench::fail("a core of the twin was killed (%s)", strsignal(WTERMSIG(*status)));
  npubench::fail("a core of the twin exited with code %d before its work was done", WEXITSTATUS(*status));
}

}  // extern "C"
