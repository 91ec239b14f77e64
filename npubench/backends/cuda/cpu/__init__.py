"""CUDA for the CPU engine: preprocessing, rewriting and the build."""
