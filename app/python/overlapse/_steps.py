"""The loops of `overlapse explain --json`, and the parts of a step, as values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Loop:
    """One loop of a program, such as its training or its evaluation. What is not known is None."""

    number: int
    """What `open` takes as `loop`."""
    file: str | None
    line: int | None
    function: str | None
    is_guess: bool
    """Whether the steps come only from the period of the launches."""
    count: int
    """Of its steady steps."""
    mean_ns: int


@dataclass(frozen=True)
class StepPart:
    """One main part of a step, such as "backward" or "train.py:87", with its mean times."""

    name: str
    file: str | None
    line: int | None
    gpu_ns: int
    host_ns: int
    host_waits_ns: int
    """The host's time in calls that waited for the GPU. It is not in `host_ns`."""


def loops_of(answer: dict[str, Any]) -> tuple[Loop, ...]:
    return tuple(_loop(entry, entry["loop"] or {}) for entry in answer["loops"])


def step_parts_of(answer: dict[str, Any]) -> tuple[StepPart, ...]:
    return tuple(_part(entry, entry["site"] or {}) for entry in answer["step_parts"])


def _loop(entry: dict[str, Any], site: dict[str, Any]) -> Loop:
    place = site.get("file"), site.get("line"), site.get("library_function") or site.get("function")
    return Loop(entry["number"], *place, entry["source"] == "launches", entry["count"], entry["mean_ns"])


def _part(entry: dict[str, Any], site: dict[str, Any]) -> StepPart:
    times = entry["gpu_ns"], entry["host_ns"], entry["host_waits_ns"]
    return StepPart(entry["name"], site.get("file"), site.get("line"), *times)
