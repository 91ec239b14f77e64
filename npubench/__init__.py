"""Runs a math operator on Huawei's CANN simulator and on CUDA, and checks every value."""

VERSION = "0.1.0"
