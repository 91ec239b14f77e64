#!/usr/bin/env python3
"""Runs npu-cuda-bench from a checkout."""

import sys

from npubench.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
