"""Reads the declarations of aclnn functions from the text of a header."""

import re
from dataclasses import dataclass
from typing import Dict, Iterable, Tuple

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_DECLARATION = re.compile(r"\b(aclnn\w{1,200})GetWorkspaceSize\s*\(([\w\s,*&:<>]*)\)\s*;", re.A)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # without `const` and spaces around stars: aclTensor*, int64_t

    @property
    def takes_tensors(self) -> bool:
        return self.type in ("aclTensor*", "aclTensorList*")


def declarations(text: str) -> Dict[str, Tuple[Parameter, ...]]:
    """Each function's own parameters: those before the workspace's size and the executor."""
    return {
        function: tuple(_parameter(words, number) for number, words in enumerate(listed.split(",")[:-2], 1))
        for function, listed in _DECLARATION.findall(_COMMENT.sub(" ", text))
    }


def _parameter(text: str, number: int) -> Parameter:
    words = [word for word in re.findall(r"[\w:]+|\S", text) if word != "const"]
    name = words.pop() if len(words) > 1 and words[-1].isidentifier() else f"parameter{number}"
    return Parameter(name, " ".join(words).replace(" *", "*"))


def signature(function: str, parameters: Iterable[Parameter]) -> str:
    return f"{function}({', '.join(f'{parameter.type} {parameter.name}' for parameter in parameters)})"
