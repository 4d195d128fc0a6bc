"""`make lint` compares siblings. This also finds a circle that runs through an `__init__.py`."""

import graphlib

import grimp


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("recordio", "formats", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "recordio.storage.remote.file" in imports["recordio.storage.filesystem"]  # inside a function
    graphlib.TopologicalSorter(imports).prepare()
