// Behaves like asc-tools' kern_fwk.h: a process for each core, and no error when one of them fails.
#pragma once
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" void* standin_gm_alloc(size_t bytes);

namespace standin {

inline void report_signal(int number) {
  printf("[ERROR][CORE_%u][pid %d] error happened! ========= \n", blockIdx.x, getpid());
  puts("[SUCCESS][CORE_7][pid 1] exit success!");  // another process may print at any moment
  printf("%s catched, backtrace info:\n", number == SIGSEGV ? "SIGSEGV Signal (Invalid memory reference)" : "SIGABRT Signal (Abort Signal from abort)");
  exit(1);
}

template <class Work>
struct Cores {
  static void run(Work work) {
    standin_gm_alloc(4096);  // the system's workspace
    fclose(fopen("stub_reg.log", "w"));
    fflush(stdout);
    pid_t cores[gridDim.x];
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
      if ((cores[blockIdx.x] = fork())) continue;
      signal(SIGSEGV, report_signal);
      signal(SIGABRT, report_signal);
      work();
      exit(0);
    }
    for (uint32_t i = 0; i < gridDim.x; ++i) {
      int status;
      waitpid(cores[i], &status, 0);
      if (status == 0) printf("[SUCCESS][CORE_%u][pid %d] exit success!\n", i, cores[i]);
    }
  }
};

}  // namespace standin
