#include "../include/calls/cube_pointers.h"

#include "copies.h"

namespace npubench_cpu::ascend {

PerCore<uint64_t> nz_register;

void require_space(const char* call, const void* dst, Space space) {
  if (dst && space_of(dst) != space)
    error("%s%s needs its dst in %s, not in %s", call, place(site_here()).text, name_of(space), name_of(space_of(dst)));
}

void copy_to_nz_by_register(const char* call, Ends ends, int64_t rows, int64_t columns, int64_t row_pitch,
                            int64_t matrix_pitch, bool is_transposed) {
  if (!running_core(call).is_cube) return;
  const auto field = [](int index) { return int64_t(uint16_t(*nz_register >> 16 * index)); };
  const int64_t element = bytes_of(ends.type);
  require_space(call, ends.to, Space::l1);
  if (field(0) == 0)
    note("%s%s copies nothing, since its number of matrices is 0. Set that with asc_set_gm2l1_nz_para", call,
         place(site_here()).text);
  if (row_pitch % element || (field(0) > 1 && matrix_pitch % element))
    lacks(format("%s with a stride that splits an element (its strides count bytes)", call).text);
  copy_to_nz(ends,
             {field(0), rows, columns, matrix_pitch / element, row_pitch / element, field(2), field(1),
              field(3) * kBlockBytes / element},
             is_transposed, {call, Form::pointer});
}

}  // namespace npubench_cpu::ascend
