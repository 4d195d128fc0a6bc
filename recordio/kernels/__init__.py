"""Hot loops over buffers: no files, no options, no message texts.

Cython compiles each module that has a .pxd of the same name, which holds its C types. The same files run
uncompiled, on the checked stand-ins in `base.pointers`, where an index outside a buffer raises.
"""

import os
from importlib.machinery import EXTENSION_SUFFIXES

_FOLDER = os.path.dirname(__file__)

if not any(os.path.exists(os.path.join(_FOLDER, "base", f"memory{suffix}")) for suffix in EXTENSION_SUFFIXES):
    raise ImportError(
        f"{os.path.dirname(_FOLDER)} is recordio's source, which is not built for this Python and hides any installed "
        "copy. Run Python from another folder, or build it there with `pip install --editable .`"
    )
