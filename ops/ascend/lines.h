// For kernels that work along one axis. A line is one run of elements along it: a row, or a column.
#pragma once

#include "tiles.h"

namespace tiles {

// A tile holds a stretch of at most so many lines.
constexpr uint32_t kMostLines = 512;

// How a tensor of [outer, length, inner] is cut. Lines side by side make a group, and a group has one tile or several.
struct Lines {
  int64_t outer, length, inner;
  int64_t group_size, stretch;  // a tile's lines, and how much of each it holds
  int64_t groups, tiles;        // all the groups, and the tiles of each

  __aicore__ bool are_rows() const { return inner == 1; }

  // The group's first line and its number of lines, as a tile of the tensor that has one value for each line.
  template <class T>
  __aicore__ Tile results_of(int64_t group) const {
    const int64_t side_by_side = are_rows() ? outer : inner, across = (side_by_side + group_size - 1) / group_size;
    const int64_t first = group % across * group_size, left = side_by_side - first;
    const uint32_t count = left < group_size ? left : group_size;
    return tile_of<T>(group / across * inner + first, 1, count, count);
  }

  template <class T>
  __aicore__ Tile tile(int64_t group, int64_t index) const {
    const Tile lines = results_of<T>(group);
    const int64_t done = index * stretch;
    const uint32_t count = length - done < stretch ? length - done : stretch;
    if (are_rows()) return tile_of<T>(lines.start * length + done, lines.columns, count, length);
    return tile_of<T>((lines.start / inner * length + done) * inner + lines.start % inner, count, lines.columns, inner);
  }

  // How many values a reduction of the tile gives. Those of padding are among them.
  __aicore__ uint32_t results_in(const Tile& tile) const { return are_rows() ? tile.rows : tile.pitch; }
};

inline Lines cut_into_lines(int64_t outer, int64_t length, int64_t inner, size_t element_bytes) {
  const int64_t block = 32 / element_bytes, cores = vector_cores();
  Lines lines{outer, length, inner, 0, 0, 0, 0};
  if (inner == 1) {
    lines.stretch = at_most(length, kTile);
    lines.group_size = at_most(kTile / (divide_up(lines.stretch, block) * block), divide_up(outer, cores));
    lines.groups = divide_up(outer, lines.group_size);
  } else {
    // Narrow tiles give more cores a group, but a copy's rows should have 512 bytes or more.
    const int64_t wanted = divide_up(divide_up(outer * inner, cores), 16 * block) * 16 * block;
    lines.group_size = at_most(at_most(wanted, kMostLines), inner);
    lines.stretch = at_most(length, kTile / (divide_up(lines.group_size, block) * block));
    lines.groups = outer * divide_up(inner, lines.group_size);
  }
  lines.tiles = divide_up(length, lines.stretch);
  return lines;
}

// Declares how to reduce: by a call that takes a pattern, such as ReduceSum, and one that joins two results, such as
// Add.
#define NPUBENCH_REDUCTION(Name, identity_value, Reduce, Join)                                               \
  struct Name {                                                                                              \
    template <class T>                                                                                       \
    __aicore__ static T identity() {                                                                         \
      using namespace AscendC;                                                                               \
      return identity_value;                                                                                 \
    }                                                                                                        \
    template <class Pattern>                                                                                 \
    __aicore__ static void reduce(const tiles::Floats& out, const tiles::Floats& x, const uint32_t* shape) { \
      AscendC::Reduce<float, Pattern>(out, x, shape, true);                                                  \
    }                                                                                                        \
    __aicore__ static void join(const tiles::Floats& total, const tiles::Floats& part, int32_t count) {      \
      AscendC::Join(total, total, part, count);                                                              \
    }                                                                                                        \
  };

NPUBENCH_REDUCTION(Sum, T(0), ReduceSum, Add)
NPUBENCH_REDUCTION(Maximum, NumericLimits<T>::NegativeInfinity(), ReduceMax, Max)

// Reduces each line of a tile into `totals`. The tile's padding must hold the identity.
template <class Op>
__aicore__ inline void accumulate(const Floats& totals, const Floats& x, const Lines& lines, const Tile& tile,
                                  bool is_first, const Floats& spare) {
  const uint32_t shape[] = {tile.rows, tile.pitch};
  const Floats& part = is_first ? totals : spare;
  if (lines.are_rows()) {
    NPUBENCH_STEP(Op::template reduce<AscendC::Pattern::Reduce::AR>(part, x, shape))
  } else {
    NPUBENCH_STEP(Op::template reduce<AscendC::Pattern::Reduce::RA>(part, x, shape))
  }
  if (!is_first) {
    NPUBENCH_STEP(Op::join(totals, part, lines.results_in(tile)))
  }
}

// Fills a tile from one value for each row, or from one row.
__aicore__ inline void spread(const Floats& out, const Floats& values, const Tile& tile, bool is_one_for_each_row) {
  const uint32_t shape[] = {tile.rows, tile.pitch}, column[] = {tile.rows, 1}, row[] = {1, tile.pitch};
  if (is_one_for_each_row) {
    NPUBENCH_STEP((AscendC::Broadcast<float, 2, 1>(out, values, shape, column)))
  } else {
    NPUBENCH_STEP((AscendC::Broadcast<float, 2, 0>(out, values, shape, row)))
  }
}

}  // namespace tiles
