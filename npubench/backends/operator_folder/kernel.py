"""Builds the one instance of a folder's kernel that a case needs. Cases with the same key and dtypes share it."""

import os
from dataclasses import replace
from typing import Iterator

from npubench.backends.ascend.cpu import rewrite
from npubench.backends.ascend.cpu.build import HEADERS, Builder
from npubench.backends.build_cache import Built, Compiled
from npubench.backends.cpu.build import sources_in
from npubench.backends.cpu.compiler import Compiler
from npubench.backends.operator_folder import headers, kernel_text, template_key
from npubench.backends.operator_folder.binding import Binding
from npubench.backends.operator_folder.kernel_text import Wanted
from npubench.backends.operator_folder.layout import Folder
from npubench.model.compile_options import CompileOptions
from npubench.system.progress import Progress

_PRELUDE = os.path.join(headers.SOURCES, "kernel.h")


def build_kernel(
    folder: Folder, source: str, wanted: Wanted, binding: Binding, compiler: Compiler, chip: str, progress: Progress
) -> Built:
    builder = Builder(compiler, chip, headers.explain, _PRELUDE)
    options = CompileOptions(
        includes=(headers.folder_of(headers.OF_THE_KERNEL), *folder.include_folders()),
        defines=(f"TILING_KEY_VAR={wanted.key}UL", *_tensor_macros(binding), *folder.options.defines),
    )

    def to_cxx(text: str) -> str:
        return rewrite.to_cxx(kernel_text.with_launch(wanted, text))

    def compile_it(scratch: str) -> Compiled:
        progress.enter(
            "build", f"{os.path.relpath(source, folder.path)} for the key {wanted.key} with {compiler.version}"
        )
        launch = builder.steps(progress).library(sources_in("ascend/operator_folder/kernel"), ("-O0", "-I", HEADERS))
        compiled = builder.compile_program([source], options, scratch, progress, [launch], to_cxx)
        return replace(compiled, dependencies=[*compiled.dependencies, kernel_text.__file__, template_key.__file__])

    return builder.cached(source, options, wanted).get(compile_it, progress)


def _tensor_macros(binding: Binding) -> Iterator[str]:
    """An output that is computed in place has the name of its input, and so the same macros."""
    for argument in binding.arguments:
        name = argument.parameter.name.upper()
        yield f"DTYPE_{name}=npubench_{argument.dtype}"
        yield f"ORIG_DTYPE_{name}=C_{argument.dtype}"
        yield f"FORMAT_{name}=C_FORMAT_{argument.format}"
