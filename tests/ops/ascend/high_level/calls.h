// test_calls.py has what each must give.

#define UNARY(Name) \
  CASE(Name) { Name(out, x, scratch, 300); }
// clang-format off
UNARY(Sin) UNARY(Cos) UNARY(Tan) UNARY(Asin) UNARY(Acos) UNARY(Atan) UNARY(Sinh) UNARY(Cosh)
UNARY(Tanh) UNARY(Asinh) UNARY(Acosh) UNARY(Atanh) UNARY(Erf) UNARY(Erfc) UNARY(Log) UNARY(Log2)
UNARY(Log10) UNARY(Lgamma) UNARY(Digamma) UNARY(Sigmoid) UNARY(Gelu) UNARY(FasterGelu) UNARY(Floor) UNARY(Ceil)
UNARY(Rint) UNARY(Round) UNARY(Trunc) UNARY(Frac) UNARY(Sign)
    // clang-format on

    CASE(Power) {
  Power(out, x, x[512], 300);
}
CASE(Fmod) { Fmod(out, x, x[512], scratch, 300); }
CASE(Hypot) { Hypot(out, x, x[512], 300); }
CASE(Swish) { Swish(out, x, 300, 0.5f); }
CASE(SwiGLU) { SwiGLU(out, x, x[512], 2.0f, 300); }
CASE(Clamp) { Clamp(out, x, -1.5f, x[512], 300); }
CASE(power_of_a_number) { Power(out, 2.0f, x); }

CASE(in_half) {
  const auto halves = scratch.ReinterpretCast<half>();
  Cast(halves, x, RoundMode::CAST_NONE, 512);
  Tanh(halves[512], halves, 512);
  Cast(out, halves[512], RoundMode::CAST_NONE, 512);
}

CASE(on_integers) {
  const auto integers = scratch.ReinterpretCast<int32_t>();
  Arange(integers, -4, 1, 8);
  Power(integers[8], integers, 3, 8);
  BitwiseXor(integers[16], integers, integers[8], 8);
  Cast(out, integers, RoundMode::CAST_NONE, 24);
}

CASE(logic) {
  const auto flags = scratch.ReinterpretCast<bool>();
  Log(out[512], x, 512);
  IsNan(flags, out[512], 512);
  LogicalAnds(flags[512], flags, true, 512);
  Where(out, 7.0f, x, flags[512], 512);
}

CASE(reductions) {
  const uint32_t shape[] = {6, 20};
  ReduceSum<float, Pattern::Reduce::AR>(out, x, scratch, shape, true);
  ReduceMax<float, Pattern::Reduce::RA>(out[8], x, shape, true);
  ReduceMin<float, Pattern::Reduce::AR>(out[32], x, shape, false);
  Mean(out[40], x, {6, 24, 20});
}

CASE(running_sums) { CumSum(out, out[512], x, scratch, {3, 16}); }

CASE(broadcasts) {
  const uint32_t to[] = {3, 8}, column[] = {3, 1}, row[] = {1, 8};
  Broadcast<float, 2, 1>(out, x, to, column);
  Broadcast<float, 2, 0>(out[24], x, to, row, scratch);
}

CASE(philox) {
  PhiloxRandom<10>(out.ReinterpretCast<uint32_t>(), {0xa4093822, 0x299f31d0},
                   {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 4);
}

constexpr SinConfig kFullRange = {SinAlgo::RADIAN_REDUCTION};
CASE(far_sines) {
  Duplicate(x, 1e6f, 8);
  Sin(out, x, 8);
  Sin<float, false, kFullRange>(out[8], x, 8);
}

CASE(scratch_is_kept) {
  Adds(scratch.ReinterpretCast<float>(), x, 0.0f, 64);
  Erf(out, x, scratch, 64);  // scratch_is_kept
  Add(out, out, scratch.ReinterpretCast<float>(), 64);
}

CASE(reused_source_is_read) {
  Cos<float, true>(out, x, 64);  // reused_source_is_read
  Add(out, out, x, 64);
}

CASE(scratch_is_an_operand) {
  Tanh(out, x, x.ReinterpretCast<uint8_t>(), 64);  // scratch_is_an_operand
}

CASE(shapes_do_not_match) {
  const uint32_t to[] = {4, 8}, from[] = {2, 8};
  Broadcast<float, 2, 0>(out, x, to, from);  // shapes_do_not_match
}

CASE(wrong_type) { Sin(out.ReinterpretCast<bfloat16_t>(), x.ReinterpretCast<bfloat16_t>(), 64); }
