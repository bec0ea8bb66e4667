"""Runs the examples of the README and docs/, and follows their links.

A page's blocks run in order, in one scratch folder that has the checkout's examples, `export.json`, `timings.csv`
and the files of a measured system in `shop`.

- `yaml` or `json`: a scenario or a script, which must be valid. If its first line is `# NAME.yaml`, it is written to
  that file instead, for a later command. So is a `conf` block.
- `sh`: commands of brokersim, which may find a breach and may not complain.
- `console`: the same after `$`, each with its output. A line `...` stands for any lines.
- `python` and `pycon`: code and doctests, with the names of the page's earlier blocks.

A comment on the line above a block changes that. `<!-- not run: REASON -->` is for what needs a real broker or builds
the project, and `<!-- part of FILE -->` for some top-level keys of that scenario.
"""

import doctest
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from matplotlib import pyplot

import brokersim

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LANGUAGES = {"yaml", "json", "conf", "sh", "console", "python", "pycon"}
BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks_to_run(page):
    blocks = BLOCK.findall(text_of(page))
    return [block for block in blocks if block[1] in LANGUAGES and not block[0].startswith("not run: ")]


def output_of(command):
    assert command.startswith("brokersim "), "another program may change the machine: mark its block as not run"
    done = subprocess.run(["bash", "-c", command], capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode in (0, 1), done.stderr) == (True, ""), command
    return done.stdout


def check_session(session):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        pattern = "".join(r"(?:.*\n)*?" if line == "...\n" else re.escape(line) for line in shown.splitlines(True))
        output = output_of(command)
        assert re.fullmatch(pattern, output), f"$ {command}\n{output}"


def check_document(comment, language, text):
    if name := re.match(r"# (\S+\.(?:ya?ml|conf))\n", text):
        Path(name[1]).write_text(text, encoding="utf-8")
        return
    if whole := re.fullmatch(r"part of (\S+)", comment):
        text = yaml.safe_dump(yaml.safe_load(text_of(ROOT / whole[1])) | yaml.safe_load(text))
    path = Path(f"example.{language}")
    path.write_text(text, encoding="utf-8")
    output_of(f"brokersim {'script' if re.search('^steps:', text, re.MULTILINE) else 'show'} {path}")


@pytest.fixture
def _in_scratch_folder(tmp_path, monkeypatch):
    for folder in ["scenarios", "tests/measurements"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "shop").symlink_to(ROOT / "tests/traffic/shop")
    shutil.copy(ROOT / "notebooks/data/definitions.json", tmp_path / "export.json")
    shutil.copy(ROOT / "notebooks/data/timings.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.mark.usefixtures("_in_scratch_folder")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks_to_run(page)], ids=lambda page: str(page.relative_to(ROOT))
)
def test_the_examples_do_what_the_page_says(page):
    names = {"brokersim": brokersim}
    for comment, language, text in blocks_to_run(page):
        match language:
            case "yaml" | "json" | "conf":
                check_document(comment, language, text)
            case "sh":
                for command in re.findall(r"(?:.*\\\n)*.+", text):
                    output_of(command)
            case "console":
                check_session(text)
            case "python":
                exec(text, names)
            case "pycon":
                doctest.DebugRunner().run(doctest.DocTestParser().get_doctest(text, names, page.name, None, 0))


def prose_of(page):
    return BLOCK.sub("", text_of(page))


def links_in(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)) if "://" not in link]


def anchors_in(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


def test_every_link_leads_somewhere():
    pages = [*PAGES, ROOT / "CHANGELOG.md", ROOT / "tests/measurements/faults.md"]
    assert [(page.name, link) for page in pages for link in links_in(page) if not resolves(page, link)] == []


@pytest.mark.parametrize(("index", "folder"), [("README.md", "docs"), ("docs/reference/README.md", "docs/reference")])
def test_every_page_is_in_its_index(index, folder):
    linked = {((ROOT / index).parent / link.partition("#")[0]).resolve() for link in links_in(ROOT / index)}
    assert set((ROOT / folder).glob("*.md")) - {ROOT / index} <= linked


def test_the_guides_stay_short():
    assert sum(len(text_of(page).split()) for page in ROOT.glob("docs/*.md")) <= 12_000


@pytest.mark.parametrize("table", ["", "causes", "audit-rules", "presets"])
def test_a_generated_page_is_current(table):
    assert text_of(ROOT / f"docs/reference/{table or 'keys'}.md") == output_of(f"brokersim keys {table}")
