"""How a side ended, and what a reader must know about its figures."""

from enum import Enum

SIDES = ("npu", "cuda")


class Status(str, Enum):
    """Worst first."""

    FAIL = "FAIL"
    ERROR = "ERROR"
    TIMEOUT = "TIMEOUT"
    STALE = "STALE"
    CANCELLED = "CANCELLED"
    RAN = "RAN"
    PASS = "PASS"
    ESTIMATE = "ESTIMATE"
    SKIPPED = "SKIPPED"

    def __str__(self) -> str:
        return str(self.value)

    @property
    def is_bad(self) -> bool:
        return self in (Status.FAIL, Status.ERROR, Status.TIMEOUT, Status.STALE)

    @property
    def is_checked(self) -> bool:
        return self in (Status.PASS, Status.FAIL)

    @property
    def is_timed(self) -> bool:
        """A wrong kernel's time is nothing to compare with."""
        return self in (Status.PASS, Status.RAN)

    @property
    def is_of_a_kernel(self) -> bool:
        """Something ran, so an estimate must not take its place."""
        return self.is_checked or self in (Status.RAN, Status.STALE)

    @property
    def has_result(self) -> bool:
        return self not in (Status.ERROR, Status.TIMEOUT, Status.STALE, Status.CANCELLED)


class Measure(str, Enum):
    """What kind of figure a result has for its speed. Figures of different kinds are never compared."""

    TICKS = "ticks"  # of the simulator
    DEVICE_TIME = "device time"  # on a GPU or a card
    MODEL = "model"  # cycles, modelled from the kernel's own operations
    ESTIMATE = "estimate"  # from the tensors' sizes alone
    HOST_TIME = "host time"  # it says nothing about a device


class Flag(str, Enum):
    """What a reader must know about a figure. Every table shows these."""

    BUILT_IN = "built-in kernels"
    OLD_KERNEL = "old kernel"  # the sources differ from the package, and --installed accepted that
    ON_CPU = "on the CPU"  # for a back end that may use a GPU as well
    LAUNCH_BOUND = "launch-bound"
    IN_CACHE = "in cache"
    NOISY = "noisy"
