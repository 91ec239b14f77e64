"""What the CPU engines of CUDA and Ascend C share: the compiler, rewriting, the build and source lines."""
