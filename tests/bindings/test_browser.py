"""Reports as a real browser shows them."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from crowded import CROWDED

import brokersim

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")

MARKUP = '"><script>document.title="run"</script><b>$x$'
# A report allows no script, so this page looks at it from outside.
INSPECTOR = """<!DOCTYPE html>
<iframe src="report.html" style="width: 800px; height: 600px"></iframe><pre></pre>
<script>
onload = () => {
  const report = frames[0].document;
  report.querySelectorAll("details").forEach((details) => (details.open = true));
  const all = (selector, read) => [...report.querySelectorAll(selector)].map(read);
  document.querySelector("pre").textContent = JSON.stringify({
    text: report.body.innerText,
    pictures: all("img", (image) => [image.alt, image.naturalWidth > 0 && image.height > 50]),
    foreign: all("script, b, link, iframe, object, [href], [src]:not([src^='data:'])", (it) => it.outerHTML),
    overflow: report.documentElement.scrollWidth - report.documentElement.clientWidth,
    verdictBorder: getComputedStyle(report.querySelector(".verdict")).borderLeftWidth,
  });
};
</script>
"""


def show(document, folder):
    document.save_report(folder / "report.html")
    (folder / "inspector.html").write_text(INSPECTOR)
    command = [
        CHROMIUM,
        *("--headless", "--disable-gpu", "--no-first-run", "--allow-file-access-from-files"),
        *("--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={folder / 'profile'}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *("--dump-dom", (folder / "inspector.html").as_uri()),
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300).stdout
    page = json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
    assert all(is_drawn for _, is_drawn in page["pictures"])
    assert (page["foreign"], page["overflow"], page["verdictBorder"]) == ([], 0, "5px")
    return page


def test_a_crowded_run_shows_every_picture(tmp_path):
    (tmp_path / "crowded.json").write_text(json.dumps(CROWDED))
    result = brokersim.load(tmp_path / "crowded.json").run()
    page = show(result, tmp_path)
    charts = {f"Sequence chart of {cause['example']}" for cause in result.to_dict()["causes"]}
    descriptions = {description for description, _ in page["pictures"]}
    assert descriptions >= charts
    assert len(descriptions - charts) == 8
    assert "region.99" in page["text"]


@pytest.mark.parametrize("kind", ["run", "comparison"])
def test_markup_in_names_is_shown_and_not_obeyed(write_scenario, tmp_path, kind):
    path = write_scenario(
        name=MARKUP,
        queues=[{"name": MARKUP, "arguments": {"x-max-length": 1}}],
        publishers=[{"name": MARKUP, "routing_key": MARKUP, "count": 5}],
        consumers=[],
    )
    scenario = brokersim.load(path)
    page = show(scenario.run() if kind == "run" else scenario.compare("none,single"), tmp_path)
    assert page["pictures"]
    assert f"{MARKUP}/1" in page["text"]


def test_a_sweep_shows_its_pictures_and_its_values_as_text(write_scenario, tmp_path):
    grid = {"description": [MARKUP, "plain"], "network.rtt": ["1ms", "2ms"]}
    page = show(brokersim.load(write_scenario()).sweep(grid, seeds=2), tmp_path)
    assert page["pictures"]
    assert MARKUP in page["text"]
