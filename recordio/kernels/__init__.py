"""Hot loops over buffers: no files, no options, no message texts.

Cython compiles each module that has a .pxd of the same name, which holds its C types. The same files run
uncompiled, on the checked stand-ins in `pointers`, where an index outside a buffer raises.
"""
