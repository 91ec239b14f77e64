// The bounds-checked copies of securec.h. Each refuses to write more than the room that it is told of.
#pragma once

#include <cerrno>
#include <cstring>

#define EOK 0
using errno_t = int;

inline errno_t memset_s(void* to, size_t room, int byte, size_t count) {
  if (!to) return EINVAL;
  if (room == 0 || count > room) return ERANGE;
  std::memset(to, byte, count);
  return EOK;
}

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t count) {
  if (!to || !from) return EINVAL;
  if (room == 0 || count > room) return ERANGE;
  std::memcpy(to, from, count);
  return EOK;
}
