"""The NPU side: finds CANN and ops-math, runs the simulator or the estimate, reads their output."""
