"""The folders and macros that a user gives to the compiler of a kernel."""

from dataclasses import dataclass
from typing import Tuple


@dataclass(frozen=True)
class CompileOptions:
    includes: Tuple[str, ...] = ()  # absolute paths
    defines: Tuple[str, ...] = ()  # NAME or NAME=VALUE

    @property
    def flags(self) -> Tuple[str, ...]:
        return (*(f"-I{folder}" for folder in self.includes), *(f"-D{define}" for define in self.defines))

    @property
    def defines_as_source(self) -> str:
        """For a compiler whose flags pass through a shell."""
        parts = (define.partition("=") for define in self.defines)
        return "".join(f"#define {name} {value if equals else 1}\n" for name, equals, value in parts)
