"""A sweep as data frames."""

import pandas as pd

from brokersim._json import JsonObject

FIGURES = dict.fromkeys(("mean", "low", "high", "upper_bound", "min", "max"), "float64")


def _settings(sweep: JsonObject, cell: JsonObject) -> JsonObject:
    """A mapping or a list becomes its label, so that frames can be grouped by it."""
    settings = {}
    for axis in sweep["vary"]:
        value = cell["values"][axis["path"]]
        settings[axis["path"]] = (
            axis["labels"][axis["values"].index(value)] if isinstance(value, dict | list) else value
        )
    return settings


def summary_frame(sweep: JsonObject) -> pd.DataFrame:
    rows = [
        {
            **_settings(sweep, cell),
            "metric": metric,
            **figures,
            "meets_expect": cell["meets_expect"],
            "best": sweep["best"] is not None and sweep["best"]["cell"] == index,
            "error": cell["error"] and cell["error"]["message"],
            "format_version": sweep["format_version"],
        }
        for index, cell in enumerate(sweep["cells"])
        for metric, figures in cell["metrics"].items()
    ]
    return pd.DataFrame(rows).astype(FIGURES)


def runs_frame(sweep: JsonObject) -> pd.DataFrame:
    columns = [*(axis["path"] for axis in sweep["vary"]), *sweep["cells"][0]["by_seed"]]
    rows = [
        (*_settings(sweep, cell).values(), *run)
        for cell in sweep["cells"]
        for run in zip(*cell["by_seed"].values(), strict=True)
    ]
    frame = pd.DataFrame(rows, columns=columns)
    # A metric that no run has, such as a confirm latency without confirms, is still a column of numbers.
    return frame.astype({metric: "float64" for metric in sweep["cells"][0]["metrics"] if frame[metric].isna().all()})
