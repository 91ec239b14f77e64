// test_calls.py has what each of these must leave in `out`.

CASE(zeroing_and_merging, int32_t) {
  RegTensor<int32_t> merged;
  Move(merged, r);
  Add<int32_t, kMerging>(merged, a, b, thirds), keep(merged, 0);
  Duplicate<int32_t, kMerging>(merged, 5, ten), keep(merged, 1);
  Sub(r, a, b, thirds), keep(r, 2);
  Maxs(a, a, 0, ten), keep(a, 3);
}

CASE(fused, int32_t) {
  MulAddDst(r, a, b, all), keep(r, 0);
  MulDstAdd(r, a, b, all), keep(r, 1);
  Mull(a, b, a, b, all), keep(a, 2), keep(b, 3);
}

CASE(carries, uint32_t) {
  MaskReg carry;
  Add(carry, r, a, b, all), keep(r, 0);
  AddC(carry, r, a, a, carry, all), keep(r, 1);
  Sub(carry, r, a, b, all);
  SubC(carry, r, b, b, carry, all), keep(r, 2);
}

CASE(floats, float) {
  Arange(a, -20.5f), Arange<float, IndexOrder::DECREASE_ORDER>(b, 1);
  Div<float, &kExactDivision>(r, a, b, all), keep(r, 0);
  Axpy(b, a, 2, all), keep(b, 1);
  Truncate<float, RoundMode::CAST_ROUND>(r, a, ten), keep(r, 2);
  LeakyRelu(r, a, 0.25f, all), keep(r, 3);
}

CASE(narrowing_casts, float) {
  RegTensor<half> halves;
  RegTensor<int32_t> whole;
  RegTensor<uint8_t> bytes;
  Arange(a, -20.5f);
  Cast<half, float, kEven>(halves, a, ten), keep(halves, 0);
  Cast<half, float, kOdd>(halves, a, thirds), keep(halves, 1);
  Cast<int32_t, float, kOdd>(whole, a, all), keep(whole, 2);
  Cast<uint8_t, int32_t, kLast>(bytes, whole, all), keep(bytes, 3);
}

CASE(widening_casts, int8_t) {
  RegTensor<int16_t> shorts;
  RegTensor<int32_t> whole;
  Cast<int16_t, int8_t, kOdd>(shorts, a, thirds), keep(shorts, 0);
  Cast<int32_t, int8_t, kLast>(whole, a, all), keep(whole, 1);
  Cast<int16_t, int4x2_t, kOdd>(shorts, (RegTensor<int4x2_t>&)a, all), keep(shorts, 2);
  UnPack<int16_t, int8_t, HighLowPart::HIGHEST>(shorts, a), keep(shorts, 3);
}

CASE(pairs_of_registers, int64_t) {
  RegTensor<int64_t, RegTraitNumTwo> wide;
  RegTensor<uint32_t> low;
  uint32_t count = 50;
  MaskReg fifty = UpdateMask<int64_t, RegTraitNumTwo>(count);
  LoadAlign(wide, in);
  keep((RegTensor<uint32_t>&)wide.reg[1], 3);
  Adds(wide, wide, int64_t(1) << 32, fifty);
  StoreAlign(out, wide, fifty);
  Pack(low, wide), keep(low, 2);
}

CASE(reductions, int16_t) {
  RegTensor<int32_t> sum;
  Reduce<Reg::ReduceType::SUM>(sum, a, thirds), keep(sum, 0);
  Reg::ReduceMax(r, a, thirds), keep(r, 1);
  ReduceDataBlock<Reg::ReduceType::MIN>(r, a, thirds), keep(r, 2);
}

CASE(compare_and_select, int16_t) {
  MaskReg less;
  Compare<int16_t, CMPMODE::LT>(less, a, b, thirds);
  Select(r, a, b, less), keep(r, 0);
  CompareScalar<int16_t, CMPMODE::GE>(less, a, 0, all);
  Squeeze(r, a, less), keep(r, 1);
  Unsqueeze(r, less), keep(r, 2);
  Duplicate(r, b, ten), keep(r, 3);
}

CASE(interleaving, uint16_t) {
  RegTensor<uint16_t> second;
  Interleave(r, second, a, b), keep(r, 0), keep(second, 1);
  DeInterleave(a, b, a, b), keep(a, 2), keep(b, 3);
}

CASE(permute_and_count, uint8_t) {
  RegTensor<uint16_t> bins;
  Gather(r, a, b), keep(r, 0);
  Duplicate(bins, 1);
  Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(bins, a, thirds), keep(bins, 1);
  Pack<uint8_t, uint16_t, HighLowPart::HIGHEST>(r, (RegTensor<uint16_t>&)a), keep(r, 2);
}

CASE(masks, uint16_t) {
  MaskReg x, y, z, w;
  LoadAlign(x, in), LoadAlign(y, in + 16);
  keep(thirds, 0), keep(ten, 1);
  MaskXor(z, x, y, thirds), keep(z, 2);
  Select(z, x, y, thirds), keep(z, 3);
  Pack<HighLowPart::HIGHEST>(z, x), keep(z, 4);
  MaskUnPack(z, x), keep(z, 5);
  Interleave<half>(z, w, x, y), keep(z, 6), keep(w, 7);
  DeInterleave<float>(z, w, x, y), keep(z, 8), keep(w, 9);
  LoadAlign<uint16_t, MaskDist::DIST_US>(z, in), keep(z, 10);
  LoadAlign<uint16_t, MaskDist::DIST_DS>(z, in), keep(z, 11);
  MaskGenWithRegTensor<uint16_t, 3>(z, a), keep(z, 12);
  SetVectorMask<half>(70), keep(MoveMask<half>(), 13);
  StoreAlign<uint16_t, MaskDist::DIST_PACK>(out + 14 * 16, x);
}

CASE(spread_loads, uint16_t) {
  LoadAlign<uint16_t, LoadDist::DIST_BRC_B16>(r, in + 3), keep(r, 0);
  LoadAlign<uint16_t, LoadDist::DIST_US_B16>(r, in), keep(r, 1);
  LoadAlign<uint16_t, LoadDist::DIST_DS_B16>(r, in), keep(r, 2);
  LoadAlign<uint16_t, LoadDist::DIST_E2B_B16>(r, in + 8), keep(r, 3);
}

CASE(widening_loads, uint8_t) {
  LoadAlign<uint8_t, LoadDist::DIST_UNPACK4_B8>(r, in), keep(r, 0);
  Reg::DataCopy<uint8_t, LoadDist::DIST_BLK>(r, in + 32), keep(r, 1);
  LoadAlign<uint8_t, LoadDist::DIST_DINTLV_B8>(a, b, in), keep(a, 2), keep(b, 3);
}

CASE(spread_stores, uint32_t) {
  StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(out, a, b, ten);
  StoreAlign<uint32_t, StoreDist::DIST_PACK_B32>(out + 128, a, thirds);
  StoreAlign<uint32_t, StoreDist::DIST_PACK4_B32>(out + 160, a, ten);
  StoreAlign<uint32_t, StoreDist::DIST_FIRST_ELEMENT_B32>(out + 177, b, ten);
}

CASE(blocks, int32_t) {
  LoadAlign<int32_t, kBlocks>(r, in, 3, ten), keep(r, 0);
  __ubuf__ int32_t* to = out + 64;
  StoreAlign<int32_t, kBlocks, kUpdate>(to, a, 2, 1, all);
  StoreAlign<int32_t, kBlocks>(to, b, 2, thirds);
}

CASE(stepping_addresses, int32_t) {
  __ubuf__ int32_t* from = in;
  for (uint16_t row = 0; row < 2; ++row) {
    for (uint16_t i = 0; i < 2; ++i) {
      Reg::DataCopy<int32_t, kUpdate>(r, from, 64);
      StoreAlign(out, r, CreateAddrReg<int32_t>(row, 64, i, 128), all);
    }
  }
}

CASE(unaligned, int32_t) {
  __ubuf__ int32_t *from = in + 3, *to = out + 5;
  UnalignRegForLoad loaded;
  UnalignRegForStore stored;
  LoadUnAlignPre(loaded, from);
  for (uint32_t count : {2, 64, 13}) {
    LoadUnAlign(r, loaded, from, count);
    StoreUnAlign(to, r, stored, count);
  }
  StoreUnAlignPost(to, stored, 0);
  Load(r, in + 101);
  Store(out + 99, r, 7);
}

CASE(squeezed_stores, int32_t) {
  UnalignReg stored;
  ClearSpr<SpecialPurposeReg::AR>();
  for (const auto* from : {&a, &b}) {
    Squeeze<int32_t, GatherMaskMode::STORE_REG>(r, *from, thirds);
    StoreUnAlign(out, r, stored);
  }
  StoreUnAlignPost(out, stored);
  Duplicate(r, GetSpr<SpecialPurposeReg::AR>());
  StoreAlign(out + 64, r, ten);
}

CASE(gather_and_scatter, uint32_t) {
  Arange<int32_t, IndexOrder::DECREASE_ORDER>((RegTensor<int32_t>&)b, 0);
  Muls(b, b, 2, all);
  Gather(r, in, b, thirds), keep(r, 0);
  Scatter(out + 64, a, b, ten);
  ShiftRights(b, b, 1, all), Adds(b, b, -40, all), Muls(b, b, 32, all);
  GatherB(r, in, b, all), keep(r, 3);
}

// A load and a store of one address are in order if data flows between them, if they share a register, or by a barrier.
CASE(ordered_without_a_note, int32_t) {
  keep(a);
  LoadAlign(a, out);
  Not(r, a, all);
  keep(r);
  LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
  LoadAlign(b, out);
  LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
  StoreAlign(out, a, ten);
}

CASE(c_api_arithmetic, int32_t) {
  vector_bool greater;
  vector_int16_t shorts;
  asc_gt_scalar(greater, a, 0, all);
  asc_copy(r, b, greater), keep(r, 0);
  asc_shiftright_scalar(r, a, 15, asc_create_mask_b32(PAT_H)), keep(r, 1);
  asc_int322int16_sat_v2(shorts, r, all), keep(shorts, 2);
  asc_reduce_max_datablock(r, a, all), keep(r, 3);
}

CASE(c_api_address_registers, int32_t) {
  for (uint16_t row = 0; row < 2; ++row) {
    for (uint16_t unrelated = 0; unrelated < 3; ++unrelated) asc_neg(r, a, all);
    for (uint16_t i = 1; i < 3; ++i) {
      addr_reg from = asc_update_addr_reg_b32(64), to = asc_update_addr_reg_b32(128, 64);
      asc_loadalign(r, in + row * 128, from);
      asc_storealign(out, r, to, all);
    }
  }
}

CASE(c_api_unaligned, int16_t) {
  __ubuf__ int16_t *from = in + 1, *to = out + 7;
  vector_load_unalign loaded;
  vector_store_unalign stored;
  asc_loadunalign_pre(loaded, from);
  for (uint16_t i = 0; i < 2; ++i) {
    asc_loadunalign_postupdate(r, loaded, from, 100);
    asc_storeunalign_postupdate(to, stored, r, 100);
  }
  asc_storeunalign_post(to, stored, 0);
  asc_loadalign_brc_elem2datablock(r, in, 8), keep(r, 2);
}

constexpr auto kCached = asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM;

COPY_CASE(c_api_padded_rows) {
  asc_set_copy_pad_val(int16_t(7));
  asc_copy_gm2ub_align(out, in + 1, 2, 20, 2, 4, true, kCached, 100, 64);
  asc_copy_gm2ub_align(out + 64, in, 2, 20, 0, 6, false, kCached, 40, 32);
  asc_copy_gm2ub(out + 96, in, 4, 8, 16, 8);
  asc_sync_mte2(0);
  asc_copy_ub2ub(out + 112, out, 2, 1, 1, 0);
}

COPY_CASE(c_api_loops_and_dimensions) {
  asc_set_gm2ub_loop_size(2, 2);
  asc_set_gm2ub_loop1_stride(128, 32), asc_set_gm2ub_loop2_stride(32, 64);
  asc_copy_gm2ub_align(out, in, 32);
  asc_set_gm2ub_loop_size(1, 1);
  asc_ndim_pad_count_config counts;
  counts.loop1_lp_count = 1;
  asc_set_ndim_pad_count(counts), asc_set_ndim_pad_value(int16_t(9));
  asc_set_ndim_loop0_stride(1, 3), asc_set_ndim_loop1_stride(5, 1);
  asc_ndim_copy_gm2ub(out + 64, in, 4, 3, 1, 1, 1, 0, 1, true, kCached);
}

COPY_CASE(c_api_scalars) {
  const int64_t results[] = {asc_clz(5),
                             asc_ffs(12),
                             asc_ffz(7),
                             asc_popc(7),
                             asc_sflbits(-3),
                             int64_t(asc_clear_nthbit(7, -63)),
                             asc_float2int32_rna(-2.5f)};
  for (int64_t result : results) *out++ = result;
}
