// What CUDA's manuals say that the intrinsics give. nvcc compiles this too.

KERNEL(warp_values) {
  const int lane = T % 32;
  assert(__shfl_sync(kAll, lane, 33) == 1 && __shfl_sync(kAll, lane, 9, 8) == lane / 8 * 8 + 1);
  assert(__shfl_up_sync(kAll, lane, 3, 16) == (lane % 16 < 3 ? lane : lane - 3));
  assert(__shfl_down_sync(kAll, 0.5 + lane, 3, 16) == 0.5 + (lane % 16 > 12 ? lane : lane + 3));
  assert(__shfl_xor_sync(kAll, lane, 8, 8) == (lane & 8 ? lane - 8 : lane));
  assert(__ballot_sync(kAll, lane % 4 == 1) == 0x22222222);
  assert(__any_sync(kAll, lane == 31) && !__all_sync(kAll, lane) && __all_sync(kAll, 2));
  assert(__match_any_sync(kAll, lane / 8) == 0xffu << lane / 8 * 8);
  assert(__reduce_add_sync(kAll, lane) == 496 && __reduce_min_sync(kAll, lane - 5) == -5);
  assert(__reduce_max_sync(kAll, lane - 5u) == 0xffffffff);
  if (lane % 2) assert(__activemask() == 0xaaaaaaaa);
  assert(__syncthreads_count(T < 40) == 40);
  assert(__syncthreads_or(T == 63));
  assert(!__syncthreads_and(T));
  if (T == 0) out[ROW] = serial_sum(&OWN);
}

KERNEL(number_values) {
  if (T) return;
  assert(__half_as_ushort(__float2half(65519.0f)) == 0x7bff && __hisinf(__float2half(-65520.0f)) == -1);
  assert(__half_as_ushort(__float2half(0x1.8p-24f)) == 2 && __half2float(__ushort_as_half(1)) == 0x1p-24f);
  assert(__half_as_ushort(__double2half(1 + 0x1p-11 + 0x1p-40)) == 0x3c01);
  assert(__half_as_ushort(__float2half_rz(-1.0009f)) == 0xbc00 && __half_as_ushort(__float2half_ru(1e-9f)) == 1);
  const half a = 1.0f + 0x1p-10f, b = 1.0f + 0x1p-9f, nan = __ushort_as_half(0x7fff);
  assert(float(__hfma(a, a, -b)) == 0x1p-20f && float(__hsub(__hmul_rn(a, a), b)) == 0);
  assert(__hmax(nan, a) == a && __hisnan(__hmax_nan(a, nan)) && !__hne(a, nan) && __hneu(a, nan));
  const half2 pair = __hfma2(__floats2half2_rn(1, 2), __half2half2(3), make_half2(4, 5));
  assert(__low2float(pair) == 7 && __half22float2(__shfl_sync(1, pair, 0)).y == 11);
  const __nv_bfloat16 one = 1.0f;
  assert(one + __float2bfloat16(0x1p-8f) == one && __bfloat16_as_ushort(__float2bfloat16(1 + 0x3p-8f)) == 0x3f82);
  assert(__high2float(__floats2bfloat162_rn(1, 2) * __float2bfloat162_rn(3)) == 6);
  assert(isnan(__powf(-2, 2)) && __fdividef(1e38f, 2e38f) == 0 && __saturatef(NAN) == 0 && rsqrtf(4) == 0.5f);
  assert(fmaxf(NAN, 1) == 1 && fminf(1, NAN) == 1 && !signbit(fmaxf(-0.0f, 0.0f)) && signbit(fminf(0.0f, -0.0f)));
  assert(__float2int_rn(2.5f) == 2 && __float2int_rz(1e20f) == INT_MAX && __float2uint_rd(-1) == 0);
  assert(__clz(0) == 32 && __brev(6) == 0x60000000 && __byte_perm(0x03020100, 0x07060504, 0x0527) == 0x00050207);
  static_assert(std::numeric_limits<float>::digits == 24, "nvcc needs no #include for it");
  assert(min(-1, 1u) == 1 && sizeof(float3) == 12 && alignof(float2) == 8 && alignof(half2) == 4 && alignof(char4) == 4);
  out[ROW] = serial_sum(&OWN);
}
