// Marks for CANN's profiler. It never records this engine, and with no recording these calls do nothing on a card too.
#pragma once

#include "acl.h"

constexpr uint16_t ACL_PROF_EVENT_ATTR_VERSION = 1;
constexpr uint32_t ACL_PROF_MESSAGE_TYPE_TENSOR_INFO = 0;

struct aclprofTensor {
  uint32_t type, format, dataType, shapeDim, shape[8];
};

struct aclprofTensorInfo {
  uint64_t opNameId, opTypeId;
  uint32_t reserved, tensorNum, kernelType, blockNums;
  aclrtStream stream;
  aclprofTensor* tensors;
};

struct aclprofEventAttributes {
  uint16_t version, size;
  uint32_t messageType;
  union {
    aclprofTensorInfo* tensorInfo;
  } message;
};

// The text's address serves as its id.
inline uint64_t aclprofStr2Id(const char* text) { return reinterpret_cast<uintptr_t>(text); }
inline aclError aclprofRangePushEx(aclprofEventAttributes*) { return ACL_SUCCESS; }
inline aclError aclprofRangePop() { return ACL_SUCCESS; }
