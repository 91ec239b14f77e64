"""`--npu cpu`: Ascend C source, run and checked on the host by the engine in ops/cpu/ascend."""
