"""Writes the two sides of a change, and checks what `diff` says of them."""

import json

from audit_support import as_json, write_definitions
from command import launch


def write_sides(directory, before, after, tops=({}, {})):
    """Two exports, with a line for each key. `tops` has further keys for the top level of each."""
    paths = []
    for name, objects, top in zip(("before", "after"), (before, after), tops, strict=True):
        path = write_definitions(directory, objects, **top).rename(directory / f"{name}.json")
        path.write_text(json.dumps(json.loads(path.read_text()), indent=1))
        paths.append(path)
    return paths


def diff_of(directory, before, after, *options, tops=({}, {})):
    return as_json("diff", *write_sides(directory, before, after, tops), *options)


def ids_in(account):
    return [regression["id"] for regression in account["regressions"]]


def assert_shown(regression):
    scenario = regression["scenario"]
    assert scenario, regression
    assert [launch("run", scenario[side]).returncode for side in ("before_file", "after_file")] == [0, 1]
