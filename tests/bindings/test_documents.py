import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import brokersim

ROOT = Path(__file__).parents[2]


def pictures_in(notebook):
    return sum("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_stored_with_its_pictures(path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, as_version=4)
    stored = pictures_in(notebook)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": path.parent}}).execute()
    assert pictures_in(notebook) == stored > 0


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    (tmp_path / "scenarios").symlink_to(ROOT / "scenarios")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
        exec(example, names)
    assert (tmp_path / "report.html").exists()
    assert names["message"].headers["x-first-death-reason"] == "expired"


@pytest.mark.parametrize(("page", "written"), [("plots", "report.html"), ("explain", "story.html")])
def test_the_examples_of_plots_and_stories_run(tmp_path, monkeypatch, page, written):
    (tmp_path / "scenarios").symlink_to(ROOT / "scenarios")
    monkeypatch.chdir(tmp_path)
    names = {"brokersim": brokersim}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL):
        exec(example, names)
    assert "Sequence chart" in (tmp_path / written).read_text()
