"""The bugs that only Ascend hardware shows: wrong kernels, each one step away from a right one."""
