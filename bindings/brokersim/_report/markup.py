"""Pieces of HTML. Whatever comes in as `str` is escaped; only `Html` is not."""

import base64
import html
import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import resources

import matplotlib.style
from matplotlib.figure import Figure

from brokersim._text import number, printable

MOST_ROWS = 15
LONGEST_WORD = 30
PIXELS_PER_INCH = 100
NO_NETWORK = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

Cell = str | float | None


@dataclass(frozen=True)
class Html:
    source: str = ""


def join(parts: Iterable[Html | str]) -> Html:
    return Html("".join(part.source if isinstance(part, Html) else html.escape(printable(part)) for part in parts))


def tag(name: str, *children: Html | str, css: str = "") -> Html:
    attribute = f' class="{css}"' if css else ""
    return Html(f"<{name}{attribute}>{join(children).source}</{name}>\n")


def section(title: str, body: Html) -> Html:
    """Nothing if the body is empty."""
    return tag("section", tag("h2", title), body) if body.source else Html()


def folded(summary: str, body: Html, *, is_open: bool = False) -> Html:
    return Html(f"<details{' open' if is_open else ''}>{join([tag('summary', summary), body]).source}</details>\n")


def bullets(lines: Sequence[Html | str], most: int = MOST_ROWS) -> Html:
    return _first_and_rest([tag("li", line) for line in lines], lambda items: tag("ul", *items), most)


def table(header: Sequence[str], rows: Sequence[Sequence[Cell]], most_rows: int = MOST_ROWS) -> Html:
    """Columns without text are aligned as numbers."""
    styles = [_style_of([row[index] for row in rows]) for index in range(len(header))]

    def line(cell_tag: str, cells: Sequence[Cell]) -> Html:
        texts = (cell if isinstance(cell, str) else number(cell) for cell in cells)
        return tag("tr", *(tag(cell_tag, text, css=css) for text, css in zip(texts, styles, strict=True)))

    def wrap(lines: Sequence[Html]) -> Html:
        return tag("div", tag("table", tag("thead", line("th", header)), tag("tbody", *lines)), css="scroll")

    return _first_and_rest([line("td", row) for row in rows], wrap, most_rows)


def _style_of(column: Sequence[Cell]) -> str:
    """A long name may break anywhere, so that it does not push the other columns off the page."""
    texts = [cell for cell in column if isinstance(cell, str)]
    if not texts:
        return "number"
    return "long" if any(len(word) > LONGEST_WORD for text in texts for word in text.split()) else ""


def _first_and_rest(items: Sequence[Html], wrap: Callable[[Sequence[Html]], Html], most: int) -> Html:
    if len(items) <= most + 2:
        return wrap(items) if items else Html()
    return join([wrap(items[:most]), folded(f"{len(items) - most:,} more", wrap(items[most:]))])


def picture(description: str, size: tuple[float, float], draw: Callable[[Figure], object]) -> Html:
    """The same bytes for the same result, whatever the user's matplotlib settings."""
    svg = io.BytesIO()
    # Text stays text, for the browser to set: it has the scripts that matplotlib's font lacks.
    settings = {"svg.fonttype": "none", "svg.hashsalt": "brokersim"}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size, layout="constrained")
        draw(figure)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    data = base64.b64encode(svg.getvalue()).decode()
    image = f'<img alt="{join([description]).source}" style="max-width: {size[0] * PIXELS_PER_INCH:.0f}px"'
    return Html(f'{image} src="data:image/svg+xml;base64,{data}">\n')


def _stylesheet(name: str) -> Html:
    return tag("style", Html(resources.files("brokersim._report").joinpath(name).read_text(encoding="utf-8")))


def for_notebook(*body: Html) -> str:
    # Without the last two classes, MathJax would take what stands between two dollar signs for a formula.
    return tag("div", _stylesheet("notebook.css"), *body, css="brokersim tex2jax_ignore mathjax_ignore").source


def page(title: str, *body: Html) -> str:
    head = tag(
        "head",
        Html('<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">\n'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{NO_NETWORK}">\n'),
        tag("title", f"{title} - brokersim"),
        _stylesheet("style.css"),
    )
    return f'<!DOCTYPE html>\n<html lang="en">\n{head.source}{tag("body", tag("h1", title), *body).source}</html>\n'
