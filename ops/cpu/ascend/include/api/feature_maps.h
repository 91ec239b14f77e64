// LoadData in 3D, LoadDataWithStride, and the calls that prepare them.
#pragma once

#include "../calls/feature_maps.h"
#include "copies.h"

namespace AscendC {

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

template <class T>
struct LoadData3DParamsV2 : engine::Unfolding {
  uint8_t padList[PAD_SIZE] = {};
  engine::Field16 l1H = 0, l1W = 0;
  T padValue{};

  constexpr LoadData3DParamsV2() = default;
};

struct LoadData3DParamsV2Pro {
  engine::Field16 channelSize = 0;
  bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
  uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

inline void SetFmatrix(engine::Field16 height, engine::Field16 width, const uint8_t* padding, FmatrixMode mode) {
  engine::set_feature_map("SetFmatrix", height.bounded(), width.bounded(), padding, mode == FmatrixMode::FMATRIX_RIGHT);
}

template <class T>
void SetLoadDataPaddingValue(const T value) {
  static_assert(sizeof(T) <= sizeof(uint32_t), "the padding of a feature map has at most 32 bits");
  engine::set_map_padding(&value, sizeof value);
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& repeats) {
  engine::set_map_repeats("SetLoadDataRepeat", repeats);
}

}  // namespace AscendC

namespace npubench_cpu::ascend {

template <class T>
void load_feature_map(const char* call, Ends ends, const AscendC::LoadData3DParamsV2<T>& map,
                      AscendC::IsResetLoad3dConfig config) {
  if (config.isSetFMatrix) set_feature_map(call, map.l1H.bounded(), map.l1W.bounded(), map.padList, map.fMatrixCtrl);
  if (config.isSetPadding) AscendC::SetLoadDataPaddingValue(map.padValue);
  unfold_feature_map(call, ends, map);
}

}  // namespace npubench_cpu::ascend

namespace AscendC {

template <class T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<T>& map) {
  engine::load_feature_map("LoadData", engine::ends_of(dst, src), map, kConfig);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& map) {
  const auto part = [&](int index) { return uint16_t(map.extConfig >> 16 * index); };
  const auto filter = [&](int index) { return uint8_t(map.filterConfig >> 8 * index); };
  engine::unfold_feature_map(
      "LoadData", engine::ends_of(dst, src),
      {map.channelSize, part(0), part(1), part(2), part(3), filter(0), filter(1), filter(2), filter(3), filter(4),
       filter(5), map.enTranspose, map.enSmallK, map.filterSizeW, map.filterSizeH, map.fMatrixCtrl});
}

#if __NPU_ARCH__ == 3510
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeats) {
  engine::set_map_repeats("SetLoadDataRepeatWithStride", repeats);
}

template <class T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<T>& map) {
  engine::load_feature_map("LoadDataWithStride", engine::ends_of(dst, src), map, kConfig);
}
#endif

}  // namespace AscendC
