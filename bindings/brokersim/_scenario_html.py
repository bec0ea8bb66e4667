"""A scenario as Jupyter shows it: a table for each of its lists."""

import json
from collections.abc import Sequence
from html import escape

from brokersim._json import JsonObject
from brokersim._text import printable

MOST_ROWS = 20


def scenario_html(document: JsonObject, with_functions: Sequence[str]) -> str:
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
    shown = rows[:MOST_ROWS]
    columns = list(dict.fromkeys(key for row in shown for key in row))
    lines = [_row("th", columns), *(_row("td", [row.get(key, "") for key in columns]) for row in shown)]
    caption = title.capitalize() + (f": the first {MOST_ROWS} of {len(rows):,}" if len(rows) > MOST_ROWS else "")
    return f"<p><b>{_text(caption)}</b></p><table>{''.join(lines)}</table>"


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
