// LoadData in 3D, which unfolds a feature map in L1 into a matrix: one row for each place of a convolution's filter.
#pragma once

#include "../api/language.h"
#include "copies.h"

namespace AscendC {

constexpr int PAD_SIZE = 4;

// A 910B has no dstStride. It counts fractals, from one strip of 32 bytes to the next.
struct LoadDataRepeatParam {
  engine::Field16 repeatStride = 0;
  engine::Field8 repeatTime = 1, repeatMode = 0;
  engine::Field16 dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

}  // namespace AscendC

namespace npubench_cpu::ascend {

// The filter, and the part of the unfolded matrix to load. Its rows are m, and its columns k.
struct Unfolding {
  Field16 channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
  Field8 strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
  bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

// These three hold for the core's later loads. The padding is left, right, top and bottom.
void set_feature_map(const char* call, Bounded height, Bounded width, const uint8_t* padding, bool is_right);
void set_map_padding(const void* value, size_t bytes);
void set_map_repeats(const char* call, const AscendC::LoadDataRepeatParam& repeats);

void unfold_feature_map(const char* call, Ends ends, const Unfolding& unfolding);

}  // namespace npubench_cpu::ascend
