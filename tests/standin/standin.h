// What the stand-in's runtime and its operator library share. STANDIN_FAULT makes either misbehave.
#pragma once
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"

struct aclTensor {
  int64_t rows, count;
  aclDataType dtype;
  void* memory;
};
struct aclScalar {
  float value;
};
struct aclIntArray {
  int64_t first;
};
struct aclOpExecutor {
  const aclTensor *x, *y, *out;
  double alpha;
  int axis;
  double (*apply)(double x, double y, double alpha);
};

inline bool fault(const char* name) {
  return getenv("STANDIN_FAULT") && !strcmp(getenv("STANDIN_FAULT"), name);
}

aclnnStatus plan(aclOpExecutor work, uint64_t* workspace_bytes, aclOpExecutor** executor);
aclnnStatus launch(void* workspace, aclOpExecutor* executor);
