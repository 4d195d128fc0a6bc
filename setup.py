"""Compiles the kernels and maps formats/ into the package. The rest is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

CORES = os.cpu_count() or 1


class BuildKernels(build_ext):
    def run(self) -> None:
        self.parallel = self.parallel or CORES
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            raise SystemExit(
                f"{error}\n\nrecordio compiles its kernels, which needs a C compiler and Python's headers.\n"
                "Debian, Ubuntu: apt install gcc python3-dev. macOS: xcode-select --install."
            ) from error


kernels = [
    Extension(
        ".".join(types.with_suffix("").parts),
        [str(types.with_suffix(".py"))],
        extra_compile_args=["-g0", "-O3", "-Wno-sign-compare"],
    )
    for types in sorted(Path("recordio/kernels").glob("*/*.pxd"))
    if types.with_suffix(".py").exists()
]

setup(
    packages=[*find_packages(include=["recordio", "recordio.*"]), "recordio.formats"],
    package_dir={"recordio": "recordio", "recordio.formats": "formats"},
    package_data={"": ["py.typed", "*.pyi"]},
    include_package_data=False,
    ext_modules=cythonize(
        kernels,
        build_dir="build/cython",
        nthreads=CORES if sys.platform == "linux" else 0,  # elsewhere its workers would run this file again
        compiler_directives={
            "annotation_typing": False,  # the .pxd alone decides C types
            "auto_pickle": False,
            "cdivision": True,
            "language_level": 3,
        },
    ),
    cmdclass={"build_ext": BuildKernels},
)
