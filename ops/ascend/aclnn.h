// What a generated aclnn call is made of: one function for each kind of argument, and the two-step launch.
// The generated source holds no values. They come from the manifest, under their parameters' names.
#pragma once

#include <unistd.h>

#include "aclnn/acl_meta.h"

#include "host.h"
#include "layouts.h"

namespace npubench_ascend {

__attribute__((constructor)) static void before_main() {
  is_aclnn_call = true;
  dup2(STDERR_FILENO, STDOUT_FILENO);  // ops-nn's build.sh keeps only the last ten lines of standard output
}

template <class Handle>
Handle* created(Handle* handle, const char* function) {
  check(handle == nullptr, function);
  return handle;
}

template <class T>
void swap_last_two(T* items, int count) {
  const T last = items[count - 1];
  items[count - 1] = items[count - 2];
  items[count - 2] = last;
}

inline aclDataType acl_dtype(npubench::DType dtype) {
  // By number, since an older CANN has no ACL_FLOAT8_E4M3FN and ACL_FLOAT8_E5M2.
  if (dtype == npubench::DType::float8_e4m3fn) return (aclDataType)36;
  if (dtype == npubench::DType::float8_e5m2) return (aclDataType)35;
  static const aclDataType in_order[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,  ACL_DOUBLE, ACL_BOOL,
                                         ACL_UINT8, ACL_INT8,    ACL_INT16, ACL_INT32,  ACL_INT64};
  return in_order[(int)dtype];
}

// `number` counts the call's inputs, and then its outputs.
inline aclTensor* tensor(int number, aclFormat format, bool is_transposed = false) {
  const Tensor& given = tensors->call().tensors_[number];
  const Storage& storage = tensors->storage(given);
  const int rank = given.rank();
  int64_t* dims = harness::new_array<int64_t>(3 * rank + 2);
  int64_t *strides = dims + rank, *stored_dims = strides + rank;
  for (int axis = 0; axis < rank; ++axis) {
    dims[axis] = given.shape(axis);
    strides[axis] = given.stride(axis);
  }
  if (is_transposed) {
    swap_last_two(dims, rank);
    swap_last_two(strides, rank);
  }
  const int stored_rank = stored_shape(given, storage, stored_dims);
  return created(
      aclCreateTensor(dims, rank, acl_dtype(given.dtype()), strides, 0, format, stored_dims, stored_rank, given.data()),
      "aclCreateTensor");
}

template <class... Tensors>
aclTensorList* tensor_list(Tensors... members) {
  const aclTensor* const handles[] = {members..., nullptr};
  return created(aclCreateTensorList(handles, sizeof...(members)), "aclCreateTensorList");
}

template <class T>
T value(const char* name) {
  return tensors->call().attribute<T>(name);
}

template <class T, class Handle>
Handle* array(const char* name, Handle* (*create)(const T*, uint64_t)) {
  const npubench::List<T> list = value<npubench::List<T>>(name);
  T* items = harness::new_array<T>(list.size());
  for (int i = 0; i < list.size(); ++i) items[i] = list[i];
  return created(create(items, list.size()), "making an array");
}

// The manifest holds a scalar's bits, already in its dtype.
inline aclScalar* scalar_of(int64_t bits, int dtype) {
  int64_t* kept = harness::new_array<int64_t>(1);
  *kept = bits;
  return created(aclCreateScalar(kept, (aclDataType)dtype), "aclCreateScalar");
}

inline aclScalar* scalar(const char* name, int dtype) { return scalar_of(value<int64_t>(name), dtype); }

inline aclScalarList* scalar_list(const char* name, int dtype) {
  const npubench::List<int64_t> list = value<npubench::List<int64_t>>(name);
  aclScalar** items = harness::new_array<aclScalar*>(list.size());
  for (int i = 0; i < list.size(); ++i) items[i] = scalar_of(list[i], dtype);
  return created(aclCreateScalarList(items, list.size()), "aclCreateScalarList");
}

// An executor works once, unless CANN agrees to repeat it. Otherwise each launch plans again, on new
// arguments, because some functions change the description of their tensors.
template <class Run, class Plan>
void launch_aclnn(const char* name, Run run, Plan plan) {
  static aclOpExecutor* executor;
  static uint64_t workspace_bytes;
  static bool is_repeatable;
  if (!is_repeatable) {
    const bool is_first = !executor;
    check(plan(&workspace_bytes, &executor), name, "GetWorkspaceSize");
    if (is_first && card()) {
      is_repeatable = aclSetAclOpExecutorRepeatable(executor) == 0;
      printf("NPU_REPEATABLE=%d\n", is_repeatable);
    }
  }
  void* workspace = workspace_bytes ? tensors->workspace(workspace_bytes) : nullptr;
  check(run(workspace, workspace_bytes, executor, stream), name);
}

}  // namespace npubench_ascend
