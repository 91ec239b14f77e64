// A stand-in for CANN's runtime. With libruntime_camodel.so loaded it is the simulator, and prints its lines.
// Otherwise STANDIN_CARDS names the cards, between commas. Device memory is host memory.
#include <signal.h>
#include <unistd.h>

#include "acl/acl.h"
#include "faults.h"
#include "standin_kernel.h"

extern "C" __attribute__((weak)) int standin_model;  // in libruntime_camodel.so

static long tick = 8, launches;
static char card[64];
static const char* recent_error;

static bool is_simulator() { return &standin_model; }

static long setting(const char* name) { return getenv(name) ? atol(getenv(name)) : 0; }

static void hang() {
  if (fork() == 0) setsid();  // a grandchild that leaves the process group
  signal(SIGTERM, SIG_IGN);
  for (;;) pause();
}

static void misbehave() {
  if (getenv("STANDIN_SLEEP_S")) usleep(1e6 * atof(getenv("STANDIN_SLEEP_S")));
  if (fault("crash")) raise(SIGSEGV);
  if (fault("hang")) hang();
  if (fault("garbage")) fwrite("\0\x1b[2J\x1b]0;title\a\xb2\xe2\xca\xd4 garbage\n", 1, 28, stdout);
  if (fault("prints")) puts("[AIV Block 0/2] tile 3\nDumpTensor: desc=4, addr=0x0, data_type=float16, position=UB\n[1.5, -]");
  while (fault("flood")) puts("[DRVSTUB_LOG] driver_api.c:556 sendSwapBuf:swapbuf_base_addr:10000000");
  if (fault("kernel_fault") && is_simulator()) puts("[error] [core0.veccore0] [su_ccu_mpu_err_t0] (PC: 0x10d0d4c8) SCALAR :");
}

// Adds a line to STANDIN_CARD_LOG, so that a test can see who had a card, and when.
static void note_card(const char* word, int device) {
  FILE* file = getenv("STANDIN_CARD_LOG") && launches ? fopen(getenv("STANDIN_CARD_LOG"), "a") : nullptr;
  if (file) fprintf(file, "%s %d after %ld\n", word, device, launches), fclose(file);
}

static int device_in_use;
static aclError last_error = 207000;  // as if a call had failed harmlessly during the start

extern "C" {
aclError standin_error(aclError code, const char* message) { return recent_error = message, code; }
void standin_refused(const char* message) { last_error = standin_error(107000, message); }

aclError aclrtGetLastError(aclrtLastErrLevel) {
  const aclError error = last_error;
  return last_error = 0, error;
}

const char* standin_soc() { return strstr(card, "910B") ? "ascend910b" : "ascend950"; }

void standin_launched(int blocks, long cycles) {
  const bool prints = is_simulator() && !fault("no_blocks");
  const char* line = "[info] [%010ld] [%s]           : AIV, task_id=0, core_id=%d, block_id=0\n";
  for (int core = 0; prints && core < blocks; ++core) printf(line, tick + 7, "block_start", core);
  if (!launches++) note_card("begin", device_in_use), misbehave();
  if (setting("ASCEND_SLOG_PRINT_TO_STDOUT")) cycles *= 50;
  tick += 7 + cycles + setting("STANDIN_EXTRA_TICKS");
  for (int core = blocks - 1; prints && core >= 0; --core) printf(line, tick - cycles / 30 * core / blocks, "block_end", core);
  tick += 16;
}

aclError aclInit(const char*) {
  if (!is_simulator()) return getenv("STANDIN_CARDS") ? 0 : 500000;
  if (getenv("ASCEND_WORK_PATH") || fault("early_crash")) raise(SIGSEGV);
  if (fault("500000")) return 500000;
  puts("[INFO] Model Start Time: 2026-01-01 00:00:00");
  puts("[ERROR] Failed to load custom_math library `libcust_opsproto_rt2.0.so` via dlopen.");
  puts("Error detail: libes_math.so: cannot open shared object file: No such file or directory");
  fclose(fopen("core0.dump", "w"));
  return 0;
}

aclError aclrtSetDevice(int32_t device) {
  const char* names = is_simulator() ? "Ascend950PR_9599" : getenv("STANDIN_CARDS");
  for (int i = 0; names && i < device; ++i) names = strchr(names, ',') ? strchr(names, ',') + 1 : nullptr;
  if (!names) return 107001;  // ACL_ERROR_RT_INVALID_DEVICEID
  snprintf(card, sizeof card, "%.*s", (int)strcspn(names, ","), names);
  return device_in_use = device, 0;
}

aclError aclrtSynchronizeStream(aclrtStream) {
  const bool has_failed = fault("kernel_fault") || (fault("late_fault") && launches > 50);
  return has_failed && !is_simulator() ? standin_error(507035, "there is an exception of aivec error") : 0;
}

aclError aclFinalize() {
  if (launches && fault("teardown_crash")) raise(SIGSEGV);
  if (is_simulator()) printf("Model RUN TIME: 9400.5 ms\n[INFO] Total tick: %ld\n", tick);
  if (launches && fault("teardown_hang")) hang();
  return 0;
}

aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t bytes, aclrtMemcpyKind kind) {
  if (bytes > capacity || (kind == ACL_MEMCPY_DEVICE_TO_HOST && fault("failed_copy"))) return 507899;
  if (!(kind == ACL_MEMCPY_DEVICE_TO_HOST && fault("silent_copy"))) memcpy(to, from, bytes);
  return 0;
}

aclError aclrtMalloc(void** memory, size_t bytes, aclrtMemMallocPolicy) {
  return bytes && !posix_memalign(memory, 512, bytes) ? (memset(*memory, 0, bytes), 0) : 207001;
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return flag == ACL_EVENT_TIME_LINE ? (*event = new long, 0) : 107000;
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
  return *ms = (*(long*)end - *(long*)start) / 1.65e6, 0;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) { return *(long*)event = tick, 0; }
aclError aclrtSynchronizeEvent(aclrtEvent) { return 0; }
aclError aclrtDestroyEvent(aclrtEvent event) { return delete (long*)event, 0; }
aclError aclrtMemset(void* memory, size_t, int32_t value, size_t bytes) { return memset(memory, value, bytes), 0; }
aclError aclrtFree(void* memory) { return free(memory), 0; }
const char* aclGetRecentErrMsg() { return recent_error; }
const char* aclrtGetSocName() { return card; }
aclError aclrtResetDevice(int32_t device) { return note_card("end", device), 0; }
aclError aclrtCreateStream(aclrtStream* stream) { return *stream = &tick, 0; }
aclError aclrtDestroyStream(aclrtStream) { return 0; }
}
