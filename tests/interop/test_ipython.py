import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.display_formatter.ipython_display_formatter.enabled = True  # as in a notebook's kernel
    shell.run_cell("from recordio import *\nsentence = Sentence(token=[Token(word='Go', head=-1)])", True)
    yield shell
    InteractiveShell.clear_instance()


@pytest.mark.parametrize(
    ("cell", "trees"),
    [("display(sentence)", 1), ("for _ in range(3): display(sentence)", 3), ("tree = display(sentence)", 1)],
)
def test_a_cell_shows_each_tree_once(shell, cell, trees):
    with capture_output() as captured:
        shell.run_cell(cell, store_history=True).raise_error()
    assert [">Go</text>" in output.data["image/svg+xml"] for output in captured.outputs] == [True] * trees
