import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tests.conftest import ROOT


def test_the_notebook_goes_from_an_empty_folder_to_a_figure():
    notebook = nbformat.read(ROOT / "docs/walkthrough.ipynb", as_version=4)
    NotebookClient(notebook, timeout=900).execute()
    *_, forecasts, drawing = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    stages = re.findall(r"^(\w+) +(\d\.\d+)", "".join(each.text for each in forecasts), re.M)
    assert [stage for stage, _ in stages] == ["flare", "radio", "cme"]
    assert float(stages[-1][1]) > float(stages[0][1])
    assert "image/png" in drawing[-1].data
    assert Path("precision_recall.pdf").read_bytes().startswith(b"%PDF")
