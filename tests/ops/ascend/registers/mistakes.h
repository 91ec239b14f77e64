// test_mistakes.py has what the engine must say about each. A comment marks each line that it must name.

MISTAKE(two_stores, float) {
  StoreAlign(out, a, all);  // first store
  StoreAlign(out, b, ten);  // second store
}

MISTAKE(load_after_store, float) {
  StoreAlign(out, a, ten);  // store before a load
  LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
  LoadAlign(b, out);  // load after a store
}

MISTAKE(store_after_load, float) {
  LoadAlign(r, out);        // load before a store
  StoreAlign(out, a, ten);  // store after a load
}

MISTAKE(scalar_load, float) {
  StoreAlign(out, a, ten);  // store before a scalar
  LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
  Duplicate(r, out[9]);  // scalar after a store
}

MISTAKE(shift_into_the_sign, int32_t) {
  Duplicate(a, 1);
  ShiftLefts(r, a, 30, all);
  ShiftLefts(r, a, 31, all);  // shift_into_the_sign
}

MISTAKE(misaligned_load, float) {
  LoadAlign(r, in + 3);  // misaligned_load
}

MISTAKE(store_past_the_end, float) {
  StoreAlign(in + 200, a, all);  // store_past_the_end
}

MISTAKE(store_past_the_last_buffer, float) {
  StoreAlign(out + 200, a, all);  // store_past_the_last_buffer
}

MISTAKE(block_stride_too_large, float) {
  LoadAlign<float, kBlocks>(r, in, 65537, ten);  // block_stride_too_large
}

MISTAKE(count_too_large, float) {
  Store(out, a, 65);  // count_too_large
}

MISTAKE(unset_register, float) {
  RegTensor<float> sum;
  Add(sum, sum, a, all);  // unset_register
  keep(sum);
}

MISTAKE(unprepared_load, float) {
  UnalignRegForLoad loaded;
  LoadUnAlignPre(loaded, in + 1);
  LoadUnAlign(r, loaded, in + 9);  // unprepared_load
  keep(r);
}

MISTAKE(unfinished_store, float) {
  UnalignRegForStore stored;
  StoreUnAlign(out, a, stored, 11);  // unfinished_store
}

MISTAKE(store_elsewhere, float) {
  UnalignRegForStore stored;
  __ubuf__ float* elsewhere = out + 32;
  StoreUnAlign(out, a, stored, 11);
  StoreUnAlign(elsewhere, a, stored, 11);  // store_elsewhere
}

MISTAKE(index_outside_ub, float) {
  Gather(r, in, (RegTensor<uint32_t>&)b, ten);  // index_outside_ub
}

MISTAKE(repeated_index, float) {
  RegTensor<uint32_t> indices;
  Duplicate(indices, 4);
  Scatter(out, a, indices, ten);  // repeated_index
}

MISTAKE(refused_type, bfloat16_t) {
  Div(r, a, b, all);  // refused_type
}

MISTAKE(refused_merging, float) {
  Mul<float, kMerging>(r, a, b, ten);  // refused_merging
}

MISTAKE(refused_cast, float) {
  RegTensor<int8_t> bytes;
  Cast<int8_t, float, kEven>(bytes, a, all);  // refused_cast
}

MISTAKE(refused_layout, float) {
  RegTensor<half> halves;
  Cast<half, float, kLast>(halves, a, all);  // refused_layout
}

MISTAKE(overflow_in_half, half) {
  Duplicate(a, 60000);
  Add(r, a, a, ten);  // overflow_in_half
}

COPY_MISTAKE(size_of_no_whole_blocks) {
  asc_copy_gm2ub(out, in, 40);  // size_of_no_whole_blocks
}

COPY_MISTAKE(misaligned_rows) {
  asc_copy_gm2ub(out, in, 2, 20, 20, 40);  // misaligned_rows
}

COPY_MISTAKE(stride_too_large) {
  asc_copy_gm2ub(out, in, 2, 32, 65536 + 32, 32);  // stride_too_large
}

COPY_MISTAKE(outside_a_vector_function) {
  vector_int16_t values;
  asc_loadalign(values, out);  // outside_a_vector_function
}

// These two are right.
MISTAKE(overflow_outside_the_mask, half) {
  Duplicate(a, 60000);
  Duplicate<half, kMerging>(a, 1, thirds);
  Add(r, a, a, thirds);
  Reduce<Reg::ReduceType::MAX>(r, a, ten);
}

MISTAKE(overflow_by_choice, half) {
  SetCtrlSpr<48, 48>(1);
  Duplicate(a, 60000);
  Add(r, a, a, ten);
}
