// test_calls.py has what NumPy gives for each.

CASE(blocks_with_gaps) { DataCopy(out, input, {3, 2, 1, 4}); }
CASE(copy_rounds_down) { DataCopy(out, input, 21); }
CASE(padding_repeats_the_first) { DataCopyPad(out, input[1], {2, 20, 4, 1, 0}, DataCopyPadExtParams<float>{}); }
CASE(padding_with_a_value) { DataCopyPad(out, input, DataCopyExtParams{2, 20, 0, 0, 0}, {true, 2, 3, 7.0f}); }

CASE(padding_with_no_sides) { DataCopyPad(out, input, DataCopyExtParams{1, 20, 0, 0, 0}, {true, 0, 0, 7.0f}); }

CASE(padding_from_the_register) {
  SetPadValue(9.0f);
  DataCopyPad(out, input, DataCopyParams{1, 12, 0, 0}, {false, 1, 0, 0});
}

CASE(compact_rows) {
  DataCopyPad<float, PaddingMode::Compact>(out, input, DataCopyExtParams{3, 12, 8, 0, 0}, {true, 0, 0, 7.0f});
}

CASE(unaligned_rows_out) {
  writes_output = true;
  DataCopyPad(output[1], in, {3, 12, 1, 8});
}

CASE(loop_mode) {
  SetLoopModePara({2, 2, 40, 32, 400, 128}, DataCopyMVType::OUT_TO_UB);
  DataCopy(out, input, 8);
  ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
  DataCopy(out[64], input, 8);
}

CASE(atomic_copies) {
  writes_output = true;
  SetAtomicAdd<float>();
  DataCopy(output, in, 16);
  SetAtomicMax<float>();
  DataCopy(output[16], in, 16);
  SetAtomicNone();
  DataCopy(output[32], in, 16);
}

CASE(transposed_and_padded_by_nddma) {
  DataCopy(out, input, NdDmaParams<float, 2>{{{10, 1}, {1, 5}, {3, 4}, {1, 0}, {1, 1}}, 5.0f});
}

CASE(slices) {
  const SliceInfo from[] = {{4, 22, 3, 1, 40}, {1, 3, 1, 1, 5}}, to[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}};
  DataCopy(out, input, to, from, 2);
}

CASE(to_nz) { DataCopy(out, input, Nd2NzParams{1, 3, 12, 0, 20, 4, 1, 0}); }

CASE(strided_add) { Add(out, in, in[512], 20, 3, BinaryRepeatParams(2, 1, 0, 16, 8, 1)); }

CASE(bit_mask) {
  uint64_t mask[] = {0x8000000000000005, 0};
  Muls(out, in, 2.0f, mask, 2, {1, 1, 8, 8});
}

CASE(counter_mode) {
  SetMaskCount();
  SetVectorMask<float, MaskMode::COUNTER>(70);
  Abs<float, false>(out, in, MASK_PLACEHOLDER, 1, {1, 1, 16, 8});
  SetMaskNorm();
}

CASE(a_count_resets_the_mask) {
  SetVectorMask<float>(3);
  Abs<float, false>(out, in, MASK_PLACEHOLDER, 1, {});
  Abs(spare, in, 8);
  Abs<float, false>(out[64], in, MASK_PLACEHOLDER, 1, {});
}

CASE(sum_over_repeats) { Add(out, in, out, 64, 4, {1, 1, 1, 0, 8, 0}); }

CASE(scalar_in_either_place) {
  static constexpr BinaryConfig kFirst{0};
  Subs(out, 3.0f, in, 8);
  Subs<BinaryDefaultType, true, kFirst>(out[8], in[5], in, 8);
  Subs(out[16], in, in[5], 8);
}

CASE(compound_calls) {
  Axpy(out, in, 2.0f, 8);
  MulAddDst(out[8], in, in[8], 8);
  FusedMulAdd(out[16], in, in[8], 8);
  SubRelu(out[24], in, in[8], 8);
}

CASE(whole_tensors) { out = in * in; }

CASE(casts_in_place) {
  Cast(as<half>(in), in, RoundMode::CAST_NONE, 512);
  Copy(as<half>(out)[512], as<half>(in), 512);
  Cast(out, as<half>(out)[512], RoundMode::CAST_NONE, 512);
}

CASE(cast_with_a_scale) {
  SetDeqScale(half(0.5f));
  Cast(as<int32_t>(spare), in, RoundMode::CAST_FLOOR, 64);
  Cast(as<half>(in), as<int32_t>(spare), RoundMode::CAST_NONE, 64);
  Cast(out, as<half>(in), RoundMode::CAST_NONE, 64);
}

CASE(indices) { CreateVecIndex(out, 5.0f, 300); }

CASE(compare_and_select) {
  Compare(as<uint8_t>(spare), in, in[128], CMPMODE::LT, 128);
  Select(out, as<uint8_t>(spare), in, in[128], SELMODE::VSEL_TENSOR_TENSOR_MODE, 100);
  Select(out[128], as<uint8_t>(spare), in, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 100);
  Select(out[256], as<uint8_t>(spare), in, in[128], SELMODE::VSEL_CMPMASK_SPR, 128);
}

CASE(select_by_the_register) {
  Compare(in, in[64], CMPMODE::GE, 64, {});
  Select<float, SELMODE::VSEL_CMPMASK_SPR>(out, in, in[64], 1, {});
}

CASE(gather_by_mask) {
  uint64_t kept;
  GatherMask(out, in, 4, false, 0, {1, 2, 8, 0}, kept);
  CompareScalar(as<uint8_t>(spare), in, 0.0f, CMPMODE::GT, 128);
  GatherMask(out[64], in, as<uint32_t>(spare), true, 100, {1, 1, 8, 0}, kept);
  out.SetValue(32, kept);
}

CASE(whole_reductions) {
  ReduceSum(out, in, spare, 1000);
  ReduceSum(out[1], in, spare, 100);
  ReduceSum(out[2], in, spare, 10, 3, 16);
  ReduceMin(out[3], in, spare, 700);
  ReduceMax(out[4], in, spare, 1000, true);
  out.SetValue(5, as<uint32_t>(out).GetValue(5));
}

CASE(partial_reductions) {
  WholeReduceSum(out, in, 50, 4, 2, 1, 8);
  WholeReduceMax(out[8], in, 64, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
  BlockReduceMin(out[16], in, 2, 64, 1, 1, 8);
  ReducePairElem<ReduceType::SUM>(out[32], in, 64, 1, 1, 1, 8);
}

CASE(gather_and_scatter) {
  const auto offsets = numbers(100, [](int i) { return i * 7 % 100 * 4; });
  Gather(out, in, offsets, 8, 100);
  Scatter(out[128], in, offsets, 0, 100);
}

CASE(blocks) {
  Brcb(out, in, 2, {1, 8});
  Gatherb(out[128], in, numbers(8, [](int i) { return (7 - i) * 64; }), 1, {1, 8});
}

CASE(interleaving) {
  Interleave(out, out[40], in, in[40], 40);
  DeInterleave(out[80], out[120], in, 80);
}

CASE(transposed_blocks) {
  LocalTensor<float> to[16], from[16];
  for (int i = 0; i < 16; ++i) to[i] = out[8 * i], from[i] = in[16 * i];
  TransDataTo5HD(to, from, {false, false, 2, 16, 1});
}

CASE(channels_last) { Transpose(out, in, as<uint8_t>(spare), {2, 3, 2, 4, TransposeType::TRANSPOSE_NCHW2NHWC}); }

CASE(merged_sort) {
  Sort32(spare[256], in, numbers(128, [](int i) { return i; }), 4);
  const uint16_t lengths[] = {32, 32, 32, 32};
  MrgSort(spare[512], MrgSortSrcList<float>(spare[256], spare[320], spare[384], spare[448]), {lengths, false, 15, 1});
  Extract(out, as<uint32_t>(spare), spare[512], 4);
  Cast(out[128], as<int32_t>(spare), RoundMode::CAST_RINT, 128);
}

CASE(scalar_calls) {
  writes_output = true;
  Fill(output, 4, 2.0f);
  wait();
  const float old = AtomicAdd(output.GetPhyAddr(), 3.0f);
  AtomicMin(output.GetPhyAddr(1), -old);
  AtomicAdd(output.GetPhyAddr(2), float(NumericLimits<half>::Max()));
  AtomicAdd(output.GetPhyAddr(3), GetSFFValue<1>(40) + CountLeadingZero(1) + Cast<float, int32_t, RoundMode::CAST_CEIL>(0.5f));
}

// The input's bits give each call its mask, its repeats and its strides.
CASE(random_layouts) {
  for (int call = 0; call < 40; ++call) {
    const auto drawn = [&](int index) { return uint64_t(in.GetValue(16 * call + index) * 4 + 400); };
    uint64_t mask[] = {drawn(0) * 0x9e3779b97f4a7c15 | 1};
    Sub(out[drawn(1) % 32 * 8], in, in[256], mask, 1 + drawn(2) % 4,
        {1 + drawn(3) % 3, drawn(4) % 4, drawn(5) % 4, drawn(6) % 25, drawn(7) % 25, drawn(8) % 25});
  }
}
