"""How long the simulator takes. Published runs took 5 to 18 s for a tiny launch and 142 s for 1M elements."""

LARGEST_UNASKED = 1 << 21  # elements that `--npu auto` gives to the simulator


def expected_wait_s(elements: int) -> float:
    return 12 + 130 * elements / (1 << 20)


def default_timeout_s(elements: int) -> float:
    """Generous, because hosts differ up to five times, and so do kernels."""
    return 600 + 15 * expected_wait_s(elements)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"
