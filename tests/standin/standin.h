// What the stand-in's aclnn functions hand to its runtime: their arguments, as they got them.
#pragma once
#include "aclnn/acl_meta.h"

struct Argument {
  enum Kind { kInteger, kBool, kReal, kText, kTensor, kScalar, kNumbers, kTensors, kScalars } kind;
  const void* pointer;
  long double number;

  template <class Integer>
  Argument(Integer value) : kind(kInteger), pointer(nullptr), number(value) {}
  Argument(bool value) : kind(kBool), pointer(nullptr), number(value) {}
  Argument(float value) : kind(kReal), pointer(nullptr), number(value) {}
  Argument(double value) : kind(kReal), pointer(nullptr), number(value) {}
  template <class Pointee>
  Argument(Pointee* value) : kind(kind_of(value)), pointer(value), number(0) {}

  static Kind kind_of(const char*) { return kText; }
  static Kind kind_of(const aclTensor*) { return kTensor; }
  static Kind kind_of(const aclScalar*) { return kScalar; }
  static Kind kind_of(const aclIntArray*) { return kNumbers; }
  static Kind kind_of(const aclFloatArray*) { return kNumbers; }
  static Kind kind_of(const aclBoolArray*) { return kNumbers; }
  static Kind kind_of(const aclTensorList*) { return kTensors; }
  static Kind kind_of(const aclScalarList*) { return kScalars; }
};

// `kernel` is the folder whose kernel is launched, or "" for none. `names` are the parameters', between spaces.
aclnnStatus standin_plan(const char* function, const char* kernel, const char* names, const Argument* arguments,
                         int count, uint64_t* workspace_bytes, aclOpExecutor** executor);
aclnnStatus standin_run(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor);
