// For test_printing.py.

CORES(prints, 2) {
  printf("%d %f %s\n", GetBlockIdx(), half(1.5), "text");
  AscendC::printf("%ld\n", -1);
}

THREADS(thread_prints, 1, 2) { printf("thread %d\n", t); }

CORES(dumps, 1) {
  const LocalTensor<half> local(TPosition::VECCALC, 64, 48);
  Arange(local, half(0), half(0.5), 48);
  GlobalTensor<int> input;
  input.SetGlobalBuffer(x);
  const uint32_t shape[] = {2, 3};
  DumpTensor(local, 1, 40);
  DumpTensor(input, 2, 5, ShapeInfo(2, shape));
  asc_dump_gm(x + 7, 3, 2);
}

THREADS(failed_assert, 1, 8) {
  assert(x[t] < 5);  // failed_assert
}

CORES(failed_ascendc_assert, 1) {
  ascendc_assert(x[3] == 0, "it is %d\n", x[3]);  // failed_ascendc_assert
}
