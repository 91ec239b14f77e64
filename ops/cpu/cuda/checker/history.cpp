// Keeps cells for the pages of memory in use. A page's cells are as large as its narrowest access, up to 16 bytes.
#include "checker.h"

namespace npubench_cpu {
namespace {

constexpr unsigned kPageBytes = 4096, kWidestShift = 4;

}  // namespace

History::~History() {
  for (const Page& page : pages_) free(page.cells);
}

void History::refine(Page& page, unsigned shift) {
  Cell* cells = static_cast<Cell*>(calloc(kPageBytes >> shift, sizeof(Cell)));
  if (!cells) fault("the checker ran out of memory: use a smaller --size");
  for (unsigned i = 0; page.cells && i < kPageBytes >> shift; ++i)
    cells[i] = page.cells[i >> (page.cell_shift - shift)];
  free(page.cells);
  page = {cells, shift};
}

Cell& History::cell_at(size_t offset, size_t bytes, unsigned& cell_bytes) {
  if (offset / kPageBytes >= pages_.size()) pages_.resize(offset / kPageBytes + 1);
  Page& page = pages_[offset / kPageBytes];
  const unsigned shift = __builtin_ctzll(offset | (bytes >> kWidestShift ? 0 : bytes) | 1 << kWidestShift);
  if (!page.cells || shift < page.cell_shift) refine(page, shift);
  cell_bytes = 1 << page.cell_shift;
  return page.cells[offset % kPageBytes >> page.cell_shift];
}

Text Region::text() const {
  if (is_shared) return shared_name(*shared_variable_near(start));
  return format("%s%s%s", prefix, *prefix ? " " : "", name);
}

}  // namespace npubench_cpu
