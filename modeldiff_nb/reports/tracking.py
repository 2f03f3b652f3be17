"""Logging a result to the active MLflow run."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from ..errors import InputError
from ..extras import import_extra
from ..metrics.rows import MODELS
from ..storage.strict_json import to_json

_LONGEST_PART = 90  # MLflow takes 250 characters for a whole name.


class TrackingError(RuntimeError):
    """MLflow could not store a result, which is itself unaffected."""


def log_to_mlflow(data: Mapping[str, Any], headline: str, page: str) -> None:
    """Log the figures and the status in a result's `data`, and that as JSON beside its page."""
    mlflow = import_extra("mlflow", "mlflow", "Logging to MLflow")
    active = mlflow.active_run()
    if not (run_id := active.info.run_id if active else os.environ.get("MLFLOW_RUN_ID")):
        raise InputError(
            "There is no active MLflow run. Log within mlflow.start_run(), or set MLFLOW_RUN_ID."
        )
    now, entities = int(time.time() * 1000), mlflow.entities
    metrics = [entities.Metric(name, value, now, 0) for name, value in _figures(data).items()]
    told = {
        "status": data.get("overall_status"),
        "verdict": data.get("verdict"),
        "headline": headline,
    }
    tags = [entities.RunTag(f"modeldiff.{k}", str(v)[:5000]) for k, v in told.items() if v]
    try:
        client = mlflow.MlflowClient()
        client.log_batch(run_id, metrics, tags=tags)
        client.log_text(run_id, page, "modeldiff/report.html")
        client.log_text(run_id, to_json(data), "modeldiff/report.json")
    except Exception as error:  # Each kind of store raises its own.
        raise TrackingError(f"MLflow could not log to run {run_id}: {error}") from error


def _figures(data: Mapping[str, Any]) -> dict[str, float]:
    """Return each figure under a distinct name that every store accepts."""
    figures: dict[str, float] = {}
    for path, value in _paths(data):
        parts = (
            re.sub(r"[^a-zA-Z0-9_]+", "_", part).strip("_")[:_LONGEST_PART] or "_" for part in path
        )
        name = base = "/".join(["modeldiff", *parts])
        for number in count(2):
            if name not in figures:
                break
            name = f"{base}_{number}"
        if value is not None:
            figures[name] = float(value)
    return figures


def _paths(data: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], float | None]]:
    for name, report in data.get("reports", {}).items():
        yield from (((name, *path), value) for path, value in _paths(report))
    single = {key: data[key] for key in ("loss", "score") if key in data}
    for name, metric in (data.get("metrics") or single).items():
        yield from (((name, model), metric[model]["value"]) for model in MODELS)
        yield from _with_interval((name, "difference"), metric["difference"])
    for outcome in data.get("checks", ()) if "overall_status" in data else ():
        yield ("checks", outcome["name"], "passed"), outcome["status"] == "pass"
        yield from _with_interval(("checks", outcome["name"], "delta"), outcome["effect"] or {})
    if "overall_status" in data:
        yield ("passed",), data["overall_status"] == "pass"
        yield ("doubts",), len(data["doubts"])
    if "regression_regions" in data:
        yield ("findings",), sum(region["significant"] for region in data["regression_regions"])


def _with_interval(
    path: tuple[str, ...], estimate: Mapping[str, Any]
) -> Iterator[tuple[tuple[str, ...], float | None]]:
    yield path, estimate.get("value")
    yield from (((*path[:-1], f"{path[-1]}_{end}"), estimate.get(end)) for end in ("low", "high"))
