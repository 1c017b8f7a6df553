"""Holds the first finding of each program here against its mistake, on this machine's GPU.

    run.py OVERLAPSE FOLDER [CASE...]

It leaves the captures in FOLDER. Predicted gains are untraced ones, and measured gains are of untraced runs.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 2
# What the right advice has to mention, one of each.
PYTHON = {
    "clip-by-hand": ["GPU", "tensor"],
    "histograms": ["less often", "every"],
    "checked-metric": ["validate_args"],
    "graph-pooling": ["size"],
    "short-epochs": ["persistent_workers"],
    "tuned-for-each-length": ["key"],
    "residual-each-sweep": ["less often", "every"],
    "ragged-batches": ["Pad", "pad"],
}
NATIVE = {"sort-each-step": ["alloc"], "plan-each-step": ["plan"]}


def start(command):
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=HERE)


def step_of(process):
    return float(process.communicate("\n")[0].rpartition("STEP_MS")[2].split()[0])


def judge(overlapse, capture, advice, before, after):
    answer = json.loads(subprocess.check_output([overlapse, "explain", capture, "--json"], cwd=HERE))
    part = answer if answer["leads"] == "whole" else answer[answer["leads"]]
    first = (part["findings"] or [{}])[0]
    line = (first.get("site") or {}).get("source") or ""
    fits = any(word in f"{first.get('fix')} {first.get('code')}" for word in advice)
    predicted = (first.get("untraced_gain_ns") or 0) / (part["inside_ns"] - part["tracer_ns"])
    return (
        f"line {'right' if line.endswith('mistake') else 'wrong'}, advice {'right' if fits else 'wrong'}, "
        f"predicted {predicted:.0%}, measured {1 - after / before:.0%} ({before:.3g} to {after:.3g} ms), "
        f"{first.get('remedy')}"
    )


def main(overlapse, folder, *cases):
    overlapse, folder = Path(overlapse).resolve(), Path(folder).resolve()
    native = folder / "programs"
    subprocess.run(
        ["nvcc", "-O2", "-g", "-arch=native", HERE / "programs.cu", "-lcufft", "-o", native], check=True
    )
    # All import at once, and then take turns on the GPU.
    waiting = {}
    for case in cases or [*PYTHON, *NATIVE]:
        program = [sys.executable, "programs.py", case] if case in PYTHON else [native, case]
        untraced = [start(program + form) for _ in range(ROUNDS) for form in ([], ["fixed"])]
        waiting[case] = [
            *untraced,
            start([overlapse, "record", "-o", folder / f"{case}.ovl", "--", *program]),
        ]
    for processes in waiting.values():
        for process in processes:
            process.stdout.readline()
    for case, processes in waiting.items():
        try:
            *times, _ = [step_of(process) for process in processes]
        except (IndexError, ValueError):
            print(f"{case}: it did not run", flush=True)
            continue
        before, after = statistics.mean(times[::2]), statistics.mean(times[1::2])
        advice = {**PYTHON, **NATIVE}[case]
        print(f"{case}: {judge(overlapse, folder / f'{case}.ovl', advice, before, after)}", flush=True)


main(*sys.argv[1:])
