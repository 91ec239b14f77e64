// Device memory between guard bytes, on any device.
#pragma once

#include "manifest.h"

namespace harness {

constexpr int kKernelFaultExitCode = 70;

// What a device must offer. Each function ends the program on an error, and a copy is finished when it returns.
struct Memory {
  void* (*allocate)(size_t bytes);
  void (*release)(void* device);
  void (*upload)(void* device, const void* host, size_t bytes);
  void (*download)(void* host, const void* device, size_t bytes);
  // A multiple of 512. The guard before a tensor has this size. The one after it has at least this size,
  // and makes the whole allocation a multiple of twice as much.
  size_t guard_bytes;
  // May be null. It is told where each tensor and workspace lies.
  void (*on_placed)(const void* data, size_t bytes, const char* name, bool is_read_only);
  // May be null. It holds the byte with which the device fills the memory that `launch` allocates.
  unsigned char* fresh_byte;
};

// Everything passes through these two pieces of host memory, so the host never holds a whole dense tensor.
constexpr size_t kPieceBytes = 1 << 20;

inline char* expected_piece() {
  static char* const piece = new_array<char>(kPieceBytes);
  return piece;
}

inline char* found_piece() {
  static char* const piece = new_array<char>(kPieceBytes);
  return piece;
}

inline size_t piece_at(size_t at, size_t bytes) { return bytes - at < kPieceBytes ? bytes - at : kPieceBytes; }

inline void repeat(char* to, size_t bytes, const void* period, size_t period_bytes) {
  memcpy(to, period, period_bytes < bytes ? period_bytes : bytes);
  for (size_t done = period_bytes; done < bytes; done *= 2)
    memcpy(to + done, to, done < bytes - done ? done : bytes - done);
}

// The bytes of a stretch of memory that are not what they were.
struct Changes {
  bool found;
  size_t first, last;  // offsets: of the first changed element's first byte, and the last one's last

  void add(const char* expected, const char* actual, size_t bytes, size_t offset, size_t width) {
    if (!memcmp(expected, actual, bytes)) return;
    for (size_t at = 0; at < bytes; at += width) {
      if (!memcmp(expected + at, actual + at, width)) continue;
      if (!found) first = offset + at;
      last = offset + at + width - 1;
      found = true;
    }
  }
};

// Beside floats, a guard is a signalling NaN: reading it spoils a result, and arithmetic in place changes it.
// Each buffer has its own, so that a copy from one guard to another shows.
inline uint64_t guard_bits(DType dtype, unsigned number) {
  switch (dtype) {
    case DType::float32: return 0xff9b6c00u + number % 251 * 0x101u;
    case DType::float16: return 0xfd01u + number % 251;
    case DType::bfloat16: return 0xff81u + number % 61;
    case DType::float64: return 0xfff36c9b6c9b6c00u + number % 251;
    case DType::float8_e4m3fn:  // these have too few NaNs, so they get large numbers
    case DType::float8_e5m2: return 0x70u + number % 12;
    default: return (0x93u + number % 101) * 0x0101010101010101u;
  }
}

struct Buffer {
  char* data;
  size_t bytes, before_bytes, after_bytes;
  size_t width;  // of an element
  uint64_t guard;

  static Buffer allocate(const Memory& memory, size_t bytes, DType dtype, unsigned number) {
    const size_t step = 2 * memory.guard_bytes, total = (bytes + 2 * step - 1) / step * step;
    char* base = (char*)memory.allocate(total);
    const Buffer buffer = {base + memory.guard_bytes,          bytes,          memory.guard_bytes,
                           total - memory.guard_bytes - bytes, size_of(dtype), guard_bits(dtype, number)};
    buffer.fill(memory, base, buffer.before_bytes);
    buffer.fill(memory, buffer.data + bytes, buffer.after_bytes);
    return buffer;
  }

  void release(const Memory& memory) const { memory.release(data - before_bytes); }

  void fill(const Memory& memory, char* device, size_t count) const {
    repeat(expected_piece(), piece_at(0, count), &guard, width);
    for (size_t at = 0; at < count; at += kPieceBytes)
      memory.upload(device + at, expected_piece(), piece_at(at, count));
  }

  Changes changes_in_guard(const Memory& memory, const char* device, size_t count) const {
    Changes changes = {};
    repeat(expected_piece(), piece_at(0, count), &guard, width);
    for (size_t at = 0; at < count; at += kPieceBytes) {
      memcpy(found_piece(), expected_piece(), piece_at(at, count));
      memory.download(found_piece(), device + at, piece_at(at, count));
      changes.add(expected_piece(), found_piece(), piece_at(at, count), at, width);
    }
    return changes;
  }
};

}  // namespace harness
