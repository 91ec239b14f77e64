// Keeps the shapes that SetShapeInfo gives to tensors.
#include <string.h>

#include <forward_list>

#include "../include/api/tensors.h"

namespace npubench_cpu::ascend {

const AscendC::ShapeInfo* keep_shape(const AscendC::ShapeInfo& shape) {
  static std::forward_list<AscendC::ShapeInfo> kept;
  for (const AscendC::ShapeInfo& one : kept)
    if (one.shapeDim == shape.shapeDim && one.originalShapeDim == shape.originalShapeDim &&
        one.dataFormat == shape.dataFormat && !memcmp(one.shape, shape.shape, sizeof one.shape) &&
        !memcmp(one.originalShape, shape.originalShape, sizeof one.originalShape))
      return &one;
  return &kept.emplace_front(shape);
}

}  // namespace npubench_cpu::ascend
