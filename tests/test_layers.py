"""Includes point one way. docs/reference/architecture.md has the same table."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
WORLD = [
    "ledger/",
    "node/",
    "network/",
    "cluster/",
    "clients/",
    "publishers/",
    "consumers/",
    "deployment.",
    "faults/",
    "changes/",
    "",
]
JOBS = [
    "parallel/",
    "script/",
    "estimate/",
    "explain/",
    "sweep/",
    "hunt/",
    "calibration/",
    "show/",
    "limit/",
    "audit/",
    "diff/",
    "fix/",
    "wire/",
    "serve/",
    "guest/",
    "test/",
]
# A file is in the first layer that its path starts with, and may include that layer and those before it.
LAYERS = [
    "core/",
    "sim/engine/",
    "sim/formats/",
    "sim/scenario/",
    *(f"sim/world/{part}" for part in WORLD),
    "sim/results/",
    *(f"sim/jobs/{job}" for job in JOBS),
    "sim/cli/",
    "bindings/",
]
# These come later than the other, and still may not include it.
APART = {("sim/formats/", "sim/engine/"), ("sim/scenario/", "sim/engine/"), ("bindings/", "sim/cli/")}


def layer_of(path):
    fits = (layer for layer in LAYERS if path.startswith(layer) and (layer != "sim/world/" or path.count("/") == 2))
    return next(fits, None)


def faults_in(path, text):
    own = layer_of(path)
    if own is None:
        yield f"{path} is in no layer"
        return
    for number, line in enumerate(text.splitlines(), 1):
        if included := re.match(r'\s*#\s*include\s*["<]((?:\.|core|sim|bindings)[^">]*/[^">]*)', line):
            other = layer_of(included[1])
            if other is None or LAYERS.index(other) > LAYERS.index(own) or (own, other) in APART:
                yield f"{path}:{number}: {own} may not include {included[1]}"


def test_includes_point_one_way():
    files = [file for top in ("core", "sim", "bindings") for file in (ROOT / top).rglob("*.[ch]pp")]
    assert len(files) > 300
    assert [fault for file in files for fault in faults_in(str(file.relative_to(ROOT)), file.read_text())] == []


def test_an_upward_include_and_a_file_in_no_layer_are_faults():
    upward = '#include "core/broker.hpp"\n#include "sim/world/cluster/cluster.hpp"\n'
    assert list(faults_in("sim/world/network/socket.cpp", upward)) == [
        "sim/world/network/socket.cpp:2: sim/world/network/ may not include sim/world/cluster/cluster.hpp"
    ]
    assert list(faults_in("sim/world/extras/thing.cpp", "")) == ["sim/world/extras/thing.cpp is in no layer"]
