"""The CUDA side: finds the driver and a compiler, builds ops/, runs it, reads its output."""
