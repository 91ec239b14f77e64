// The C API's calls that order work, and that ask about the core.
#pragma once

#include "../events.h"

namespace npubench_cpu::ascend::c_api {

inline void asc_init() { AscendC::InitSocState(); }
constexpr int64_t asc_get_vf_len() { return kRegisterBytes; }
inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }
inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
inline void asc_get_arch_ver(uint32_t& version) { version = __NPU_ARCH__; }
// A cast to a pointer into a core's memory turns this address into one of ours.
constexpr uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }
inline int64_t asc_get_ctrl() { return control->bits; }
inline void asc_set_ctrl(uint64_t bits) { AscendC::SetCtrlSpr<0, 63>(bits); }

inline void asc_sync() { ascend::pipe_barrier(Pipe::all); }
inline void asc_sync_vec() { asc_sync(); }
inline void asc_sync_pipe(pipe_t pipe) { ascend::pipe_barrier(Pipe(pipe)); }

inline void asc_sync_notify(pipe_t from, pipe_t to, int id) {
  ascend::set_flag("asc_sync_notify", Pipe(from), Pipe(to), id);
}
inline void asc_sync_wait(pipe_t from, pipe_t to, int id) {
  ascend::wait_flag("asc_sync_wait", Pipe(from), Pipe(to), id);
}

// All later work follows this pipe's.
inline void asc_sync_mte2(int id) { asc_sync_notify(PIPE_MTE2, PIPE_S, id), asc_sync_wait(PIPE_MTE2, PIPE_S, id); }
inline void asc_sync_mte3(int id) { asc_sync_notify(PIPE_MTE3, PIPE_S, id), asc_sync_wait(PIPE_MTE3, PIPE_S, id); }

enum class mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
inline void asc_sync_data_barrier(mem_dsb_t) { AscendC::DataSyncBarrier<AscendC::MemDsbT::ALL>(); }

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

inline void asc_lock(pipe_t pipe, int id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
  if (mode == ASC_LOCK_NON_BLOCK) lacks("asc_lock with ASC_LOCK_NON_BLOCK");
  lock_mutex("asc_lock", Pipe(pipe), id);
}

inline void asc_unlock(pipe_t pipe, int id, ascMutexExecuteMode = ASC_LOCK_BLOCK) {
  unlock_mutex("asc_unlock", Pipe(pipe), id);
}

// `mode` is that of CrossCoreSetFlag.
#define NPUBENCH_BETWEEN_CORES(name, mode)                                                                       \
  inline void name##_arrive(pipe_t pipe, int id) { set_cross_core_flag(#name "_arrive", mode, Pipe(pipe), id); } \
  inline void name##_wait(pipe_t pipe, int id) { wait_cross_core_flag(#name "_wait", mode, Pipe(pipe), id); }
NPUBENCH_BETWEEN_CORES(asc_sync_inter, 0)
NPUBENCH_BETWEEN_CORES(asc_sync_subblock, 1)
NPUBENCH_BETWEEN_CORES(asc_sync_block, 2)
NPUBENCH_BETWEEN_CORES(asc_sync_intra, 4)
#undef NPUBENCH_BETWEEN_CORES

inline void asc_dcci_single(const void* address) { flush_scalar_cache(address); }
inline void asc_dcci_entire_all() { flush_scalar_cache(nullptr); }
inline void asc_dcci_entire_out() { flush_scalar_cache(nullptr); }

}  // namespace npubench_cpu::ascend::c_api
