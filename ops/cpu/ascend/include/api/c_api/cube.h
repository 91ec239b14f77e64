// The cube's calls in the C API, as a 950 has them.
#pragma once

#include "../../calls/cube_pointers.h"
#include "copies.h"

namespace npubench_cpu::ascend::c_api {

enum QuantMode_post { NoConv };

// The form of a call that also waits for every pipe.
#define NPUBENCH_AND_SYNC(name)              \
  template <class... Arguments>              \
  void name##_sync(Arguments... arguments) { \
    name(arguments...), asc_sync();          \
  }

inline void asc_copy_gm2l1(void* dst, const void* src, int64_t rows, int64_t blocks, int64_t pad_mode,
                           int64_t /*src_stride*/, int64_t /*dst_stride*/) {
  // The reference does not say whether its strides count from the start of a burst or from its end.
  if (rows > 1) lacks("asc_copy_gm2l1 with more than one burst");
  if (pad_mode) lacks("asc_copy_gm2l1 with a pad_func_mode");
  copy_with_gaps("asc_copy_gm2l1", dst, src, rows, blocks, 0, 0);
}
NPUBENCH_AND_SYNC(asc_copy_gm2l1)

inline void asc_set_gm2l1_nz_para(uint64_t config) { *nz_register = config; }

#define NPUBENCH_COPY_TO_NZ(name, is_transposed)                                                                      \
  template <class T, class Hint>                                                                                      \
  void name(T* dst, const T* src, int64_t row_pitch, Hint hint, int64_t rows, int64_t columns, int64_t matrix_pitch,  \
            bool has_small_c0) {                                                                                      \
    if (has_small_c0) lacks(#name " with smallc0_en");                                                                \
    if (int(hint) >= int(asc_load_l2_cache_mode::NOTALLOC_KEEP)) bypass_l2(src);                                      \
    copy_to_nz_by_register(#name, {type_of<T>, (char*)dst, (const char*)src}, rows, columns, row_pitch, matrix_pitch, \
                           is_transposed);                                                                            \
  }                                                                                                                   \
  NPUBENCH_AND_SYNC(name)
NPUBENCH_COPY_TO_NZ(asc_copy_gm2l1_nd2nz, false)
NPUBENCH_COPY_TO_NZ(asc_copy_gm2l1_dn2nz, true)
#undef NPUBENCH_COPY_TO_NZ

#define NPUBENCH_LOAD(name, space, transposes)                                                                \
  template <class T>                                                                                          \
  void name(T* dst, const T* src, int64_t m_start, int64_t k_start, int64_t m_step, int64_t k_step,           \
            int64_t src_stride, int64_t dst_stride) {                                                         \
    require_space(#name, dst, Space::space);                                                                  \
    load_fractals(                                                                                            \
        {type_of<T>, (char*)dst, (const char*)src},                                                           \
        AscendC::LoadData2DParamsV2{m_start, k_start, m_step, k_step, src_stride, dst_stride, transposes, 0}, \
        {#name, Form::pointer});                                                                              \
  }                                                                                                           \
  NPUBENCH_AND_SYNC(name)
NPUBENCH_LOAD(asc_copy_l12l0a, l0a, false)
NPUBENCH_LOAD(asc_copy_l12l0a_transpose, l0a, true)
NPUBENCH_LOAD(asc_copy_l12l0b, l0b, false)
NPUBENCH_LOAD(asc_copy_l12l0b_transpose, l0b, true)
#undef NPUBENCH_LOAD

template <class T>
void asc_copy_l12l0b_trans(T* dst, const T* src, int64_t index, int64_t repeats, int64_t src_stride, int64_t dst_gap,
                           int64_t dst_fractal_gap, int64_t src_fractal_gap) {
  const char* call = "asc_copy_l12l0b_trans";
  require_space(call, dst, Space::l0b);
  if (src_fractal_gap && sizeof(T) != 2) lacks("asc_copy_l12l0b_trans with a src_frac_gap");
  load_squares({type_of<T>, (char*)dst, (const char*)src}, {index, repeats, src_stride, dst_gap, dst_fractal_gap},
               {call, Form::pointer});
}
NPUBENCH_AND_SYNC(asc_copy_l12l0b_trans)

// `dst` is an address in the bias table.
template <class T>
void asc_copy_l12bt(uint64_t dst, const T* src, int64_t converts, int64_t rows, int64_t blocks, int64_t src_gap,
                    int64_t dst_gap) {
  if (!converts && sizeof(T) == 2) lacks("asc_copy_l12bt of 16 bits without conv_control");
  copy_to_table({type_of<T>, LocalAddress<Space::bias>(dst), (const char*)src}, converts ? Type::float32 : type_of<T>,
                {rows, blocks, src_gap, dst_gap}, {"asc_copy_l12bt", Form::pointer});
}

inline void asc_copy_l12fb(void* dst, const void* src, int64_t rows, int64_t blocks, int64_t src_gap, int64_t dst_gap) {
  require_space("asc_copy_l12fb", dst, Space::fixpipe);
  copy_to_table({Type::uint8, (char*)dst, (const char*)src}, Type::uint8, {rows, blocks, src_gap, dst_gap},
                {"asc_copy_l12fb", Form::pointer});
}

template <class T, class U, class S>
void asc_mmad(T* dst, const U* left, const S* right, int64_t m, int64_t k, int64_t n, int64_t unit_flag,
              bool disables_gemv, bool adds_bias, bool starts_at_zero) {
  AscendC::MmadParams sizes{m, n, k, unit_flag, adds_bias, starts_at_zero};
  sizes.disableGemv = disables_gemv;
  multiply_matrices({type_of<T>, (char*)dst}, {type_of<U>, (char*)left}, {type_of<S>, (char*)right}, {}, sizes,
                    {"asc_mmad", Form::pointer});
}
NPUBENCH_AND_SYNC(asc_mmad)

inline void asc_enable_hf32() { cube_state->uses_hf32 = true; }
inline void asc_set_fp32_mode() { cube_state->uses_hf32 = false; }
inline void asc_enable_hf32_trans(int64_t mode) {
  require_range("asc_enable_hf32_trans", "mode", mode, 0, 1);
  cube_state->rounds_ties_to_zero = mode;
}

inline void asc_set_l0c_copy_prequant(uint64_t scale) { cube_state->scale = scale; }

inline void asc_set_l0c2gm_nz2nd(int64_t matrices, int64_t src_stride, int64_t dst_stride) {
  const char* call = "asc_set_l0c2gm_nz2nd";
  cube_state->matrices = Field16(matrices).bounded().checked(call, "nd_num");
  cube_state->from_matrix = Field16(src_stride).bounded().checked(call, "src_nd_stride");
  cube_state->to_matrix = Field32(dst_stride).bounded().checked(call, "dst_nd_stride");
}

// Its addresses count 128 bytes of the Fixpipe buffer.
inline void asc_set_l0c2gm_config(uint64_t /*for ReLU*/, uint64_t scales, bool clears_unit_flags) {
  cube_state->scales = LocalAddress<Space::fixpipe>(scales * 128);
  if (clears_unit_flags) cube_state->clear_unit_flags();
}

template <class T, class U, class Hint>
void asc_copy_l0c2gm(T* dst, const U* src, int64_t columns, int64_t rows, int64_t dst_stride, int64_t src_stride,
                     Hint hint, int64_t clips, int64_t unit_flag, uint64_t quantisation, int64_t relu,
                     bool splits_channels, bool to_rows, uint64_t post_quantisation, int64_t post_relu, bool post_clips,
                     int64_t elementwise, bool dequantises, bool pads, bool broadcasts, bool to_columns) {
  if (clips || relu > 1) lacks("asc_copy_l0c2gm with a clipped or leaky ReLU");
  if (post_quantisation || post_relu || post_clips || elementwise || dequantises || pads || broadcasts)
    lacks("asc_copy_l0c2gm with any of quant_post to broadcast_en");
  if (to_columns) lacks("asc_copy_l0c2gm with nz2dn_en");
  require_space("asc_copy_l0c2gm", dst, Space::global);
  if (int(hint) >= int(asc_store_l2_cache_mode::NOTALLOC_CLEAN)) bypass_l2(dst);
  const CubeState& state = *cube_state;
  copy_results({"asc_copy_l0c2gm",
                {type_of<T>, (char*)dst},
                {type_of<U>, (char*)src},
                to_rows ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ,
                Field16(columns).bounded(),
                Field16(rows).bounded(),
                Field16(src_stride).bounded(),
                dst_stride,
                QuantMode_t(quantisation),
                state.scale,
                state.scales,
                relu != 0,
                splits_channels,
                unit_flag,
                to_rows ? state.matrices : 1,
                state.from_matrix,
                state.to_matrix},
               Form::pointer);
}
NPUBENCH_AND_SYNC(asc_copy_l0c2gm)
#undef NPUBENCH_AND_SYNC

}  // namespace npubench_cpu::ascend::c_api
