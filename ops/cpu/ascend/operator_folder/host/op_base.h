// The one-line functions of opbase that tilings use.
#pragma once

#include <string>

#include "../../../core/narrow_floats.h"
#include "../rounding.h"
#include "context.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

inline platform_ascendc::PlatformAscendC platform_of(const gert::ExtendedKernelContext* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
}

// These are templates so that a tiling's own function of the same name wins.
template <class Context>
uint32_t GetUbBlockSize(const Context*) {
  return 32;
}

template <class Context>
uint32_t GetVRegSize(const Context*) {
  return 256;
}

template <class Context>
uint32_t GetCacheLineSize(const Context*) {
  return 256;
}

template <class Context>
uint32_t GetAivCoreNum(const Context* context) {
  return platform_of(context).GetCoreNumAiv();
}

template <class Context>
uint32_t GetAicCoreNum(const Context* context) {
  return platform_of(context).GetCoreNumAic();
}

template <class Context>
uint32_t GetWorkspaceSize(const Context* context) {
  return platform_of(context).GetLibApiWorkSpaceSize();
}

template <class Context>
uint32_t GetUbSize(const Context* context) {
  uint64_t bytes = 0;
  platform_of(context).GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return bytes;
}

template <class Context>
bool IsRegbaseSocVersion(const Context* context) {
  return platform_of(context).GetCurNpuArch() == NpuArch::DAV_3510;
}

template <class = void>
const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape one = {1};
  return shape.IsScalar() ? one : shape;
}

// For a tiling that reads the values of a 16-bit input.
template <class Format>
struct NarrowFloat {
  operator float() const { return Format::widen(bits); }

  uint16_t bits;
};

using fp16_t = NarrowFloat<npubench_cpu::HalfFormat>;
using bfloat16 = NarrowFloat<npubench_cpu::BFloatFormat>;

std::string ToString(const gert::Shape& shape);
inline std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

}  // namespace Ops::Base

// ops-math and ops-nn each have these two under a name of their own.
namespace Ops::Math::OpTiling {
using Base::EnsureNotScalar;
using Base::IsRegbaseSocVersion;
}  // namespace Ops::Math::OpTiling

namespace Ops::NN::OpTiling {
using Base::EnsureNotScalar;
using Base::IsRegbaseSocVersion;
}  // namespace Ops::NN::OpTiling
