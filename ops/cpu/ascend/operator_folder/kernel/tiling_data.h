// How a kernel gets the data that its tiling wrote.
#pragma once

#include "launch.h"

// Python puts the name of the default struct in place of NPUBENCH_DEFAULT_TILING.
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(NPUBENCH_DEFAULT_TILING, name, address)

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, address) \
  Struct name;                                             \
  ::npubench_folder::read_tiling_data((void*)&name, address, 0, sizeof name);

#define GET_TILING_DATA_MEMBER(Struct, member, name, address) \
  decltype(Struct::member) name;                              \
  ::npubench_folder::read_tiling_data((void*)&name, address, offsetof(Struct, member), sizeof name);

#define __tiling_data_ptr__
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, address) Struct* name = (Struct*)(address);

#define COPY_TILING_WITH_STRUCT(Struct, source, name) \
  Struct name##_copy = source;                        \
  Struct* name = &name##_copy;

#define COPY_TILING_WITH_ARRAY(T, count, source, name)                             \
  T name##_copy[count];                                                            \
  ::npubench_folder::read_tiling_data(name##_copy, source, 0, sizeof name##_copy); \
  T(*name)[count] = &name##_copy;

#define REGISTER_NONE_TILING
#define REGISTER_TILING_FOR_TILINGKEY(...)
