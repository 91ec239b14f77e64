// Behaves like asc-tools' kern_fwk.h: a process for each core, and no error when one of them fails.
#pragma once
#include <execinfo.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" void* standin_gm_alloc(size_t bytes);
extern "C" size_t standin_gm_size(void* memory);

namespace standin {

inline void look_at_argument(float* memory) { printf("an argument of %zu bytes\n", standin_gm_size(memory)); }

// A finding of the closed checker, in the form that ascendc_npuchk_report.py reads.
__attribute__((noinline)) inline void npuchk(const char* code) {
  char name[64];
  snprintf(name, sizeof name, "npuchk/kernel_%u_0_vec_npuchk.log", blockIdx.x);
  mkdir("npuchk", 0700);
  FILE* log = fopen(name, "a");
  fprintf(log, "### set_flag(PIPE_MTE2, PIPE_V, 0);\n### vadd((__ubuf__ half*)0x7f328c11b810, (uint8_t)1);\n");
  fprintf(log, "[V] [%s] on read 0x7f328c11b010 0x800B\n# # BackTrace # #\n", code);
  void* frames[16];
  const int count = backtrace(frames, 16);
  char** names = backtrace_symbols(frames, count);
  for (int i = 0; i < count; ++i) fprintf(log, "  %s\n", names[i]);
  fprintf(log, "### pipe_barrier(PIPE_ALL);\n");
  fclose(log);
}

inline void report_signal(int number) {
  printf("[ERROR][CORE_%u][pid %d] error happened! ========= \n", blockIdx.x, getpid());
  puts("[SUCCESS][CORE_7][pid 1] exit success!");  // another process may print at any moment
  printf("%s catched, backtrace info:\n", number == SIGSEGV ? "SIGSEGV Signal (Invalid memory reference)" : "SIGABRT Signal (Abort Signal from abort)");
  exit(1);
}

template <class Work>
struct Cores {
  static void run(Work work) {
    if (__NPU_ARCH__ == 2201 && gridDim.x > 50) {
      printf("The input numBlocks %u exceed max core num of ascend910B1!\n", gridDim.x);
      abort();
    }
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
