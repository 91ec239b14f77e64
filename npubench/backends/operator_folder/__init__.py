"""Runs an operator folder of ops-math or ops-nn on `--npu cpu`: first its tiling function, then its kernel."""
