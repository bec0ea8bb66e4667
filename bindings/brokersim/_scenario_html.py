"""A scenario as Jupyter shows it: a table for each of its lists. A long one is folded into a line."""

import json
from collections.abc import Sequence
from html import escape

from brokersim._json import JsonObject
from brokersim._text import printable

MOST_ROWS = 10
# A notebook keeps its outputs, and should not grow by megabytes.
MOST_FOLDED_ROWS = 500


def scenario_html(document: JsonObject, with_functions: Sequence[str]) -> str:
    # A program's command and environment may hold secrets, and a notebook is passed around.
    shown = [
        {key: it for key, it in each.items() if key not in ("command", "env")} for each in document.get("programs", [])
    ]
    document = document | ({"programs": shown} if shown else {})
    lists = {key: value for key, value in document.items() if _is_table(value)}
    rest = {key: value for key, value in document.items() if key not in (*lists, "name", "description")}
    parts = [f"<h4>Scenario {_text(document['name'])}</h4>"]
    if "description" in document:
        parts.append(f"<p>{_text(document['description'])}</p>")
    parts += [_table(key, rows) for key, rows in ({"settings": [rest]} if rest else {}).items()]
    parts += [_table(key, rows) for key, rows in lists.items()]
    parts += [f"<p>The handler of {_text(consumer)} is a Python function.</p>" for consumer in with_functions]
    # Without the class, MathJax would take what stands between two dollar signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _table(title: str, rows: Sequence[JsonObject]) -> str:
    if len(rows) <= MOST_ROWS:
        return f"<p><b>{_text(title.capitalize())}</b></p>{_grid(rows)}"
    shared = {key: value for key, value in rows[0].items() if all(row.get(key) == value for row in rows)}
    own = [{key: value for key, value in row.items() if key not in shared} for row in rows]
    caption = f"{title.capitalize()}: {len(rows):,}" + (f", all with {_flat(shared)[1:-1]}" if shared else "")
    return f"<details><summary><b>{_text(caption)}</b></summary>{_grid(own)}</details>"


def _grid(rows: Sequence[JsonObject]) -> str:
    shown = rows[:MOST_FOLDED_ROWS]
    columns = list(dict.fromkeys(key for row in shown for key in row))
    lines = [_row("th", columns), *(_row("td", [row.get(key, "") for key in columns]) for row in shown)]
    rest = f"<p>{len(rows) - len(shown):,} more are in <code>to_dict()</code>.</p>" if len(rows) > len(shown) else ""
    return f"<table>{''.join(lines)}</table>{rest}"


def _row(cell: str, values: Sequence[object]) -> str:
    return "<tr>" + "".join(f'<{cell} style="text-align: left">{_text(value)}</{cell}>' for value in values) + "</tr>"


def _text(value: object) -> str:
    return escape(printable(_flat(value)))


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flat(item) or json.dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flat, value)) + "]"
    return value if isinstance(value, str) else json.dumps(value)
