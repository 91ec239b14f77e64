// Sort32, MrgSort and Sort, with the calls that prepare and take apart their records.
#pragma once

#include "../calls/sorting.h"
#include "masks.h"

namespace AscendC {

// The size of so many records, in elements of T.
template <class T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * 8 / sizeof(T);
}

template <class T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

// On these chips, the scores need no preparation.
template <class T>
void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& src, const LocalTensor<T>& /*scratch*/,
            int32_t /*repeats*/) {
  prepared = src;
}

template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int64_t repeats) {
  engine::sort_into_records("Sort32", engine::tensor(dst), engine::tensor(scores), engine::tensor(indices), repeats);
}

template <class T, bool kIsWhole>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& scratch, int64_t repeats) {
  engine::sort_into_records("Sort", engine::tensor(dst), engine::tensor(scores), engine::tensor(indices), repeats,
                            kIsWhole ? engine::tensor(scratch) : engine::Operand());
}

template <class T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& records,
             int64_t repeats) {
  engine::split_records(engine::tensor(scores), engine::tensor(indices), engine::tensor(records), repeats);
}

template <class T>
struct MrgSortSrcList {
  LocalTensor<T> src1, src2, src3, src4;

  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c, const LocalTensor<T>& d)
      : src1(a), src2(b), src3(c), src4(d) {}
};

struct MrgSort4Info {
  engine::Field16 elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  engine::Field16 repeatTimes = 1;

  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t* lengths, bool stops, uint16_t valid_bits, engine::Field16 repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops),
        validBit(valid_bits),
        repeatTimes(repeats) {}
};

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const MrgSort4Info& info) {
  const engine::Field16* lengths = info.elementLengths;
  engine::merge_records(engine::tensor(dst), {{lists.src1.data, lists.src2.data, lists.src3.data, lists.src4.data},
                                              {lengths[0].given, lengths[1].given, lengths[2].given, lengths[3].given},
                                              info.ifExhaustedSuspension,
                                              info.validBit,
                                              info.repeatTimes.given});
}

template <class T, bool kStops = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t lengths[4], uint32_t merged[4],
             uint16_t valid_bits, int32_t repeats) {
  MrgSort(dst, lists, MrgSort4Info(lengths, kStops, valid_bits, repeats));
  for (int list = 0; kStops && list < 4; ++list) merged[list] = engine::merged_from(list);
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  first = engine::merged_from(0), second = engine::merged_from(1);
  third = engine::merged_from(2), fourth = engine::merged_from(3);
}

enum class SortType { RADIX_SORT, MERGE_SORT };

struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG;

// Each form comes with and without a scratch buffer, which is not needed here.
#define NPUBENCH_SORTS(...)                                                                                          \
  template <class T, bool = false, const SortConfig& kConfig = DEFAULT_SORT_CONFIG>                                  \
  void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__) {                                     \
    engine::sort_values(engine::tensor(dst), {}, engine::tensor(src), {}, count, kConfig.isDescend);                 \
  }                                                                                                                  \
  template <class T, bool = false, const SortConfig& kConfig = DEFAULT_SORT_CONFIG>                                  \
  void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& order, const LocalTensor<T>& src, __VA_ARGS__) { \
    engine::sort_values(engine::tensor(dst), engine::tensor(order), engine::tensor(src), {}, count,                  \
                        kConfig.isDescend);                                                                          \
  }                                                                                                                  \
  template <class T, class U, bool = false, const SortConfig& kConfig = DEFAULT_SORT_CONFIG>                         \
  void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& order, const LocalTensor<T>& src,                       \
            const LocalTensor<U>& indices, __VA_ARGS__) {                                                            \
    engine::sort_values(engine::tensor(dst), engine::tensor(order), engine::tensor(src), engine::tensor(indices),    \
                        count, kConfig.isDescend);                                                                   \
  }
NPUBENCH_SORTS(int64_t count)
NPUBENCH_SORTS(const LocalTensor<uint8_t>&, int64_t count)
#undef NPUBENCH_SORTS

}  // namespace AscendC
