// Gather, Scatter, Brcb, Interleave and the transpositions.
#pragma once

#include "../calls/rearranging.h"
#include "masks.h"

namespace AscendC {

#define NPUBENCH_BY_OFFSETS(Name, function, Stride)                                                                    \
  template <class T>                                                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base, \
            int64_t count) {                                                                                           \
    engine::function(NPUBENCH_COUNTED, engine::tensor(dst), engine::tensor(src), engine::tensor(offsets), base);       \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base, \
            engine::MaskArgument mask, engine::Field8 repeats, engine::Stride stride) {                                \
    engine::function(engine::repeated(true, mask, repeats.bounded(), engine::Strides{{1, 1}, stride.bounded()}),       \
                     engine::tensor(dst), engine::tensor(src), engine::tensor(offsets), base);                         \
  }
NPUBENCH_BY_OFFSETS(Gather, gather_elements, Field16)
NPUBENCH_BY_OFFSETS(Scatter, scatter_elements, Field8)
#undef NPUBENCH_BY_OFFSETS

struct GatherRepeatParams {
  engine::Field8 dstBlkStride = 1, dstRepStride = 8;

  constexpr GatherRepeatParams() = default;
  constexpr GatherRepeatParams(engine::Field8 block, engine::Field8 repeat)
      : dstBlkStride(block), dstRepStride(repeat) {}
};

template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             engine::Field8 repeats, const GatherRepeatParams& strides) {
  engine::gather_blocks(engine::tensor(dst), engine::tensor(src), engine::tensor(offsets), repeats.bounded(),
                        {strides.dstBlkStride.bounded(), strides.dstRepStride.bounded()});
}

struct BrcbRepeatParams {
  engine::Field16 dstBlkStride = 1, dstRepStride = 8;

  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(engine::Field16 block, engine::Field16 repeat)
      : dstBlkStride(block), dstRepStride(repeat) {}
};

template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, engine::Field8 repeats,
          const BrcbRepeatParams& strides) {
  engine::broadcast_to_blocks(engine::tensor(dst), engine::tensor(src), repeats.bounded(),
                              {strides.dstBlkStride.bounded(), strides.dstRepStride.bounded()});
}

template <class T>
void Interleave(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& a, const LocalTensor<T>& b,
                int64_t count) {
  engine::interleave(false, {engine::tensor(low), engine::tensor(high)}, {engine::tensor(a), engine::tensor(b)}, count);
}

template <class T>
void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd, const LocalTensor<T>& a,
                  const LocalTensor<T>& b, int64_t count) {
  engine::interleave(true, {engine::tensor(even), engine::tensor(odd)}, {engine::tensor(a), engine::tensor(b)}, count);
}

template <class T>
void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd, const LocalTensor<T>& src, int64_t count) {
  engine::interleave(true, {engine::tensor(even), engine::tensor(odd)}, {engine::tensor(src), {}}, count / 2);
}

// The reference lists more, which the basic call does not support.
enum class TransposeType : uint8_t { TRANSPOSE_ND2ND_B16 = 10, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW };

struct TransposeParamsExt {
  engine::Field16 nSize = 0, cSize = 0, hSize = 0, wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(engine::Field16 n, engine::Field16 c, engine::Field16 h, engine::Field16 w,
                               TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
};

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  engine::transpose(engine::tensor(dst), engine::tensor(src), 1, 16, 16);
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
               const TransposeParamsExt& shape) {
  if (shape.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(dst, src);
  const int64_t images = shape.nSize.bounded().checked("Transpose", "nSize");
  const int64_t channels = shape.cSize.bounded().checked("Transpose", "cSize", 4095);
  const int64_t pixels = shape.hSize.given * shape.wSize.given, tile_bytes = sizeof(T) == 1 ? 1024 : 512;
  engine::require_range("Transpose", "hSize * wSize", pixels, 0, 4095);
  engine::require_multiple("Transpose", "hSize * wSize", pixels, engine::kBlockBytes / sizeof(T));
  const bool is_to_nhwc = shape.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
  engine::transpose(engine::tensor(dst), engine::tensor(src), images, is_to_nhwc ? channels : pixels,
                    is_to_nhwc ? pixels : channels, engine::tensor(scratch),
                    (is_to_nhwc ? channels + 2 : 2 * channels + 1) * tile_bytes);
}

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  bool dstHighHalf = false, srcHighHalf = false;
  engine::Field8 repeatTimes = 1;
  engine::Field16 dstRepStride = 0, srcRepStride = 0;

  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool is_to_high, bool is_from_high, engine::Field8 repeats, engine::Field16 dst_repeat,
                                 engine::Field16 src_repeat)
      : dstHighHalf(is_to_high),
        srcHighHalf(is_from_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}
};

template <class T>
void TransDataTo5HD(const uint64_t* targets, const uint64_t* sources, const TransDataTo5HDParams& shape) {
  engine::transpose_blocks(engine::type_of<T>, targets, sources,
                           {shape.dstHighHalf, shape.srcHighHalf, shape.repeatTimes.bounded(),
                            shape.dstRepStride.bounded(), shape.srcRepStride.bounded()});
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& targets, const LocalTensor<uint64_t>& sources,
                    const TransDataTo5HDParams& shape) {
  TransDataTo5HD<T>(targets.element(0), sources.element(0), shape);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&targets)[16], const LocalTensor<T> (&sources)[16],
                    const TransDataTo5HDParams& shape) {
  uint64_t to[16], from[16];
  for (int i = 0; i < 16; ++i) to[i] = targets[i].GetPhyAddr(), from[i] = sources[i].GetPhyAddr();
  TransDataTo5HD<T>(to, from, shape);
}

}  // namespace AscendC
