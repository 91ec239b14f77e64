// The gather of gather.asc for lines that fit UB: a group of whole lines is copied in, and Gather picks from it.
#pragma once

#include "lines.h"

namespace tiles {

constexpr uint32_t kTableBytes = 128 * 1024;  // also as far as the offsets of a 16-bit Gather reach
constexpr uint32_t kIndexTile = 1024;

// The three tensors have elements of different sizes, so all their rows in UB are padded to this many.
constexpr uint32_t kPitchUnit = 16;

struct GatherPlan {
  Lines table, picks;  // of x, with one tile for each group; and of the index and the output
  uint32_t table_pitch, picks_pitch;
};

// False if not even the narrowest group fits.
inline bool plan_gather(int64_t outer, int64_t length, int64_t picks, int64_t inner, size_t element_bytes,
                        GatherPlan& plan) {
  const auto padded = [](int64_t count) { return divide_up(count, kPitchUnit) * kPitchUnit; };
  const int64_t room = kTableBytes / element_bytes, cores = vector_cores();
  int64_t group_size, stretch;
  if (inner == 1) {
    stretch = at_most(picks, kIndexTile);
    group_size = at_most(at_most(room / padded(length), kIndexTile / padded(stretch)), divide_up(outer, cores));
  } else {
    const int64_t widest = length > 4095 ? 0 : room / length / kPitchUnit * kPitchUnit;  // a copy has 4,095 rows
    group_size = at_most(at_most(widest, kMostLines), at_most(padded(divide_up(outer * inner, cores)), inner));
    stretch = group_size ? at_most(picks, kIndexTile / padded(group_size)) : 0;
  }
  if (group_size == 0) return false;
  const int64_t groups = inner == 1 ? divide_up(outer, group_size) : outer * divide_up(inner, group_size);
  plan.table = {outer, length, inner, group_size, length, groups, 1};
  plan.picks = {outer, picks, inner, group_size, stretch, groups, divide_up(picks, stretch)};
  plan.table_pitch = padded(inner == 1 ? length : group_size);
  plan.picks_pitch = padded(inner == 1 ? stretch : group_size);
  return true;
}

template <class T>
__aicore__ inline AscendC::LocalTensor<T> load_tile(AscendC::TQue<AscendC::TPosition::VECIN, 1>& queue, __gm__ T* data,
                                                    const Tile& tile) {
  AscendC::GlobalTensor<T> global;
  global.SetGlobalBuffer(data + tile.start);
  const AscendC::LocalTensor<T> local = queue.AllocTensor<T>();
  AscendC::DataCopyPad(local, global, copy_of<T>(tile, true), AscendC::DataCopyPadExtParams<T>{});
  queue.EnQue(local);
  return queue.DeQue<T>();
}

template <class Bits, class Index>
__global__ __vector__ void gather_in_ub(__gm__ Bits* x, __gm__ Index* index, __gm__ Bits* out, GatherPlan plan) {
  using namespace AscendC;
  TPipe pipe;
  TQue<TPosition::VECIN, 1> table_queue, index_queue;
  TQue<TPosition::VECOUT, 1> out_queue;
  pipe.InitBuffer(table_queue, 1, kTableBytes);
  pipe.InitBuffer(index_queue, 2, kIndexTile * sizeof(Index));
  pipe.InitBuffer(out_queue, 2, kIndexTile * sizeof(Bits));
  const LocalTensor<int32_t> offsets = make_floats(pipe, kIndexTile).ReinterpretCast<int32_t>();
  const LocalTensor<int32_t> starts = make_floats(pipe, kIndexTile).ReinterpretCast<int32_t>();
  GlobalTensor<Bits> out_global;
  out_global.SetGlobalBuffer(out);

  // For each place of a tile, where its line starts in the table.
  const bool are_rows = plan.picks.are_rows();
  const int32_t step = are_rows ? 1 : plan.table_pitch, last = plan.table.length - 1;
  for (int32_t row = 0; row < (are_rows ? plan.picks.group_size : plan.picks.stretch); ++row) {
    if (are_rows) Duplicate(starts[row * plan.picks_pitch], int32_t(row * plan.table_pitch), plan.picks_pitch);
    else CreateVecIndex(starts[row * plan.picks_pitch], 0, plan.picks_pitch);
  }
  PipeBarrier<PIPE_V>();

  for (int64_t group = GetBlockIdx(); group < plan.picks.groups; group += GetBlockNum()) {
    Tile tile = plan.table.tile<Bits>(group, 0);
    tile.pitch = plan.table_pitch;
    LocalTensor<Bits> table = load_tile(table_queue, x, tile);
    for (int64_t part = 0; part < plan.picks.tiles; ++part) {
      tile = plan.picks.tile<Bits>(group, part);
      tile.pitch = plan.picks_pitch;
      const int32_t count = (tile.rows - 1) * tile.pitch + tile.columns;
      LocalTensor<Index> indices = load_tile(index_queue, index, tile);
      LocalTensor<Bits> picked = out_queue.AllocTensor<Bits>();
      // The padding between rows holds anything, so all indices are kept within the table.
      if constexpr (sizeof(Index) == sizeof(int32_t)) {
        NPUBENCH_STEP(Maxs(offsets, indices, 0, count))
      } else {
        NPUBENCH_STEPS(Cast(offsets, indices, RoundMode::CAST_NONE, count), Maxs(offsets, offsets, 0, count))
      }
      NPUBENCH_STEPS(Mins(offsets, offsets, last, count), Muls(offsets, offsets, step, count),
                     Add(offsets, offsets, starts, count), Muls(offsets, offsets, int32_t(sizeof(Bits)), count),
                     Gather(picked, table, offsets.ReinterpretCast<uint32_t>(), 0, count))
      index_queue.FreeTensor(indices);
      out_queue.EnQue(picked);
      picked = out_queue.DeQue<Bits>();
      DataCopyPad(out_global[tile.start], picked, copy_of<Bits>(tile, false));
      out_queue.FreeTensor(picked);
    }
    table_queue.FreeTensor(table);
  }
}

}  // namespace tiles
