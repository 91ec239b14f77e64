// Maps a core's memories once for each buffer, and places its static arrays.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

#include "engine.h"

namespace npubench_cpu::ascend {
namespace {

constexpr uint32_t kSimtCacheBytes = 32 << 10;

// The first mappings are those of the whole memories.
struct Mapping {
  Buffer buffer;
  bool is_mapped;
  Space mapped_space;
};

struct StaticArray {
  const void* declaration;
  char* data;
};

struct Layout {
  unsigned mapping_count = kLocalSpaces;
  std::vector<StaticArray> arrays;
  uint32_t static_bytes[kLocalSpaces] = {}, late_static_bytes[kLocalSpaces] = {};
  bool has_dynamic[kLocalSpaces] = {};
  char* dynamic_array = nullptr;
};

Mapping mappings[kMostCores][kMappingsPerCore];
const Core* owners[kMostCores];
PerCore<Layout> layouts;
int memory_file = -1;
uint32_t launch_with_simt;

uintptr_t number_of(const void* pointer) { return ((uintptr_t(pointer) + (1u << 31)) >> 32) - kFirstMapping; }

char* map(const Core& core, unsigned index, const Buffer& buffer) {
  Mapping& mapping = mappings[core.slot][index];
  char* start = (char*)((kFirstMapping + core.slot * kMappingsPerCore + index) << 32);
  mapping.buffer = buffer;
  owners[core.slot] = &core;
  if (mapping.is_mapped && mapping.mapped_space == buffer.space) return start;
  if (memory_file < 0) {
    memory_file = memfd_create("local memory", MFD_CLOEXEC);
    if (ftruncate(memory_file, off_t(kMostCores) * kLocalSpaces * kMappedBytes))
      error("there is no room for the cores' memories: raise `ulimit -f` and `ulimit -n`");
  }
  const off_t position = (off_t(core.slot) * kLocalSpaces + int(buffer.space)) * kMappedBytes;
  if (mmap(start, kMappedBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory_file, position) != start)
    error("the cores' memories cannot be mapped: raise `ulimit -v`. The engine needs a system with 47-bit addresses");
  mapping.is_mapped = true;
  mapping.mapped_space = buffer.space;
  return start;
}

}  // namespace

Buffer& buffer_of(const void* pointer) {
  const uintptr_t number = number_of(pointer);
  return mappings[number / kMappingsPerCore][number % kMappingsPerCore].buffer;
}

const Core* owner_of(const void* pointer) { return owners[number_of(pointer) / kMappingsPerCore]; }

bool meets_a_buffer(const void* start, size_t bytes) {
  const Core& core = *owner_of(start);
  const int64_t first = offset_of(start), end = first + bytes;
  for (unsigned index = kLocalSpaces; index < layouts.of(core).mapping_count; ++index) {
    const Buffer& buffer = mappings[core.slot][index].buffer;
    if (buffer.space == space_of(start) && buffer.offset < end && first < buffer.offset + buffer.bytes) return true;
  }
  return false;
}

const char* name_of(Space space) {
  static const char* const names[] = {"UB",           "L1", "L0A", "L0B", "L0C", "the bias table", "the Fixpipe buffer",
                                      "global memory"};
  return names[int(space)];
}

Text describe(const Buffer& buffer) {
  if (!buffer.name) return format("%s", name_of(buffer.space));
  const bool is_variable = !strchr(buffer.name, ' ');
  return format("%s%s (%s bytes of %s%s%s)", buffer.is_of_a_queue ? "a buffer of " : "", buffer.name,
                grouped(buffer.bytes).text, name_of(buffer.space), is_variable ? "" : ", made",
                is_variable ? "" : place(buffer.made).text);
}

char* local_pointer(const Core& core, Space space, uint64_t offset) {
  return map(core, int(space), {space, 0, kMappedBytes, nullptr, nullptr, nullptr}) + int32_t(offset);
}

char* local_pointer(Space space, uint64_t offset) {
  return local_pointer(running_core("a local pointer"), space, offset);
}

char* make_buffer(Space space, uint32_t offset, uint64_t bytes, const char* name) {
  const Core& core = running_core(name);
  const Site site = site_here();
  if (space == Space::global) error("%s%s needs a position in local memory, such as VECCALC", name, place(site).text);
  const Buffer buffer = {space, offset, uint32_t(whole_blocks(bytes < 1u << 30 ? bytes : 1u << 30)),
                         name,  site,   nullptr};
  unsigned& count = layouts->mapping_count;
  unsigned index = kLocalSpaces;
  for (; index < count; ++index) {
    const Buffer& old = mappings[core.slot][index].buffer;
    if (old.made == site && old.space == space && old.offset == offset && old.bytes == buffer.bytes) break;
  }
  // With all mappings in use, the buffer has no bounds but those of the memory.
  if (index == kMappingsPerCore) return local_pointer(space, offset);
  if (index == count) ++count;
  return map(core, index, buffer) + int32_t(offset);
}

uint32_t capacity_of(Space space) {
  const bool has_cache = space == Space::ub && launch_with_simt == grid.number;
  return chip().capacity[int(space)] - (has_cache ? kSimtCacheBytes : 0);
}

void reserve_simt_cache() { launch_with_simt = grid.number; }

uint32_t late_static_bytes(Space space) { return layouts->late_static_bytes[int(space)]; }

uint32_t limit_at(Space space, uint32_t offset) {
  const uint32_t late_bytes = late_static_bytes(space);
  const bool is_late = late_bytes && offset - kLateStatics < late_bytes;
  return is_late ? kLateStatics + late_bytes : capacity_of(space) - late_bytes;
}

uint32_t first_dynamic_byte(Space space) {
  layouts->has_dynamic[int(space)] = true;
  return layouts->static_bytes[int(space)];
}

void* static_memory(Space space, const char* name, size_t bytes, const void* declaration) {
  Layout& layout = *layouts;
  for (const StaticArray& array : layout.arrays)
    if (array.declaration == declaration) return array.data;
  uint32_t &early = layout.static_bytes[int(space)], &late = layout.late_static_bytes[int(space)];
  if (early + late + bytes > capacity_of(space))
    fault("with %s%s, the static arrays need %s bytes of %s, which has %s. Make them smaller", name,
          place(site_here()).text, grouped(early + late + bytes).text, name_of(space),
          grouped(capacity_of(space)).text);
  const bool is_late = layout.has_dynamic[int(space)];
  char* data = make_buffer(space, is_late ? kLateStatics + late : early, bytes, name);
  (is_late ? late : early) += whole_blocks(bytes);
  layout.arrays.push_back({declaration, data});
  return data;
}

void* dynamic_memory() {
  char*& data = layouts->dynamic_array;
  if (!data)
    data = make_buffer(Space::ub, first_dynamic_byte(Space::ub), grid.dynamic_ub_bytes, "the launch's dynamic UB");
  return data;
}

void detach_local_memory() {
  if (memory_file < 0) return;
  close(memory_file);
  memory_file = -1;
  memset(mappings, 0, sizeof mappings);
}

}  // namespace npubench_cpu::ascend
