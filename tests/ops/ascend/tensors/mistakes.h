// test_mistakes.py has what the engine must say about each. A comment marks each line that it must name.

MISTAKE(misaligned_source) {
  Add(out, in, in[1], 64);  // misaligned_source
}

MISTAKE(partial_overlap) {
  Adds(in, in[8], 1.0f, 64);  // partial_overlap
}

MISTAKE(later_repeat_reads_dst) {
  Adds(in[64], in, 1.0f, 256);  // later_repeat_reads_dst
}

MISTAKE(widening_in_place) {
  Cast(in, as<half>(in), RoundMode::CAST_NONE, 512);  // widening_in_place
}

MISTAKE(sum_through_src0) {
  Add(out, out, in, 64, 4, {1, 1, 1, 0, 0, 8});  // sum_through_src0
}

MISTAKE(too_many_repeats) {
  const int repeats = 257;
  Abs(out, in, 64, repeats, {1, 1, 0, 0});  // too_many_repeats
}

MISTAKE(stride_too_large) {
  BinaryRepeatParams strides;
  strides.src1RepStride = 264;
  Add(out, in, in, 64, 2, strides);  // stride_too_large
}

MISTAKE(too_many_blocks) {
  DataCopyPad(out, input, DataCopyExtParams{4096, 4, -4, 0, 0}, {});  // too_many_blocks
}

MISTAKE(length_beyond_16_bits) {
  DataCopyParams rows;
  rows.blockLen = 65536 + 32;
  DataCopyPad(output, in, rows);  // length_beyond_16_bits
}

MISTAKE(length_in_elements) {
  DataCopyPad(out, input, DataCopyExtParams{1, 7, 0, 0, 0}, {});  // length_in_elements
}

MISTAKE(padding_too_wide) {
  DataCopyPad(out, input, DataCopyExtParams{1, 4, 0, 0, 0}, {true, 0, 15, 0.0f});  // padding_too_wide
}

MISTAKE(undefined_padding) {
  DataCopyPad(out, input, DataCopyExtParams{1, 20, 0, 0, 0}, {false, 0, 3, 0.0f});  // undefined_padding
}

MISTAKE(negative_count) {
  Abs(out, in, -8);  // negative_count
}

MISTAKE(no_repeats) {
  Abs(out, in, 64, 0, {});  // no_repeats
}

MISTAKE(counter_mode_with_no_count) {
  SetMaskCount();
  Abs<float, false>(out, in, MASK_PLACEHOLDER, 1, {});  // counter_mode_with_no_count
}

MISTAKE(scratch_is_used_again) {
  ReduceSum(spare, out, out, 1024);  // scratch_is_used_again
}

MISTAKE(offsets_in_elements) {
  const auto offsets = numbers(8, [](int i) { return i; });
  Gather(out, in, offsets, 0, 8);  // offsets_in_elements
}

MISTAKE(two_values_for_one_place) {
  const auto offsets = numbers(8, [](int i) { return i / 2 * 4; });
  Scatter(out, in, offsets, 0, 8);  // two_values_for_one_place
}

MISTAKE(refused_type) {
  Abs(as<bfloat16_t>(out), as<bfloat16_t>(in), 64);  // refused_type
}

MISTAKE(refused_mode) {
  Cast(as<bfloat16_t>(out), in, RoundMode::CAST_NONE, 64);  // refused_mode
}

MISTAKE(refused_pair) {
  Cast(as<int8_t>(out), in, RoundMode::CAST_RINT, 64);  // refused_pair
}

MISTAKE(add_in_bfloat16) {
  Add(as<bfloat16_t>(out), as<bfloat16_t>(in), as<bfloat16_t>(in), 64);  // add_in_bfloat16
}

MISTAKE(count_of_zero) {
  Abs(out, in, 0);  // count_of_zero
}

MISTAKE(mask_beyond_a_repeat) {
  Abs(out, in, 128, 1, {});  // mask_beyond_a_repeat
}

MISTAKE(compare_skips_the_tail) {
  Compare(as<uint8_t>(out), in, in, CMPMODE::EQ, 100);  // compare_skips_the_tail
}

MISTAKE(copy_drops_the_tail) {
  DataCopy(out, input, 21);  // copy_drops_the_tail
}
