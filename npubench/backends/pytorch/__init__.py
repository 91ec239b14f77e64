"""The CUDA side as PyTorch's own kernels, or as an entry's `pytorch` function."""
