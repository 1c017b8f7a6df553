"""Programs with one mistake each, on the line that is marked: programs.py CASE [fixed].

Each waits for a line of input once it has imported, and then prints the mean time of a step.
"""

import os
import sys
import tempfile
import time

CASE, FIXED = sys.argv[1], sys.argv[2:] == ["fixed"]
os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false", TRITON_CACHE_DIR=tempfile.mkdtemp())


def wait_for_turn():
    print("READY", flush=True)
    sys.stdin.readline()


class Clock:
    """Times the steps after the first few."""

    def __init__(self, sync, warm_up=5):
        self.sync, self.warm_up, self.steps = sync, warm_up, 0

    def tick(self):
        self.steps += 1
        if self.steps == self.warm_up:
            self.sync()
            self.start = time.perf_counter()

    def report(self):
        self.sync()
        print("STEP_MS", (time.perf_counter() - self.start) * 1e3 / (self.steps - self.warm_up), flush=True)


def perceptron(width, depth, classes):
    from torch import nn

    hidden = (layer for _ in range(depth) for layer in (nn.Linear(width, width), nn.GELU()))
    return nn.Sequential(*hidden, nn.Linear(width, classes)).cuda()


def clip_by_hand():
    import torch

    wait_for_turn()
    model = perceptron(1024, 24, 10)
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    inputs, labels = torch.randn(512, 1024, device="cuda"), torch.randint(10, (512,), device="cuda")
    clock = Clock(torch.cuda.synchronize)
    for _ in range(60):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs), labels).backward()
        total = 0.0
        for weights in model.parameters():
            square = weights.grad.square().sum()
            total = total + (square if FIXED else square.item())  # mistake
        optimizer.step()
        clock.tick()
    clock.report()


def histograms():
    import torch
    from torch.utils.tensorboard import SummaryWriter

    wait_for_turn()
    model, writer = perceptron(512, 3, 10), SummaryWriter(tempfile.mkdtemp())
    optimizer = torch.optim.AdamW(model.parameters())
    inputs, labels = torch.randn(65_536, 512, device="cuda"), torch.randint(10, (65_536,), device="cuda")
    clock = Clock(torch.cuda.synchronize)
    for step in range(40):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs), labels).backward()
        optimizer.step()
        for name, weights in model.named_parameters():
            if not FIXED or step % 1000 == 0:
                writer.add_histogram(name, weights, step)  # mistake
        clock.tick()
    clock.report()


def checked_metric():
    import torch
    import torchmetrics

    wait_for_turn()
    model = perceptron(1024, 8, 100).eval()
    accuracy = torchmetrics.classification.MulticlassAccuracy(
        100, average="micro", validate_args=not FIXED
    ).cuda()
    inputs, labels = torch.randn(1024, 1024, device="cuda"), torch.randint(100, (1024,), device="cuda")
    clock = Clock(torch.cuda.synchronize)
    with torch.no_grad():
        for _ in range(200):
            guesses = model(inputs).argmax(1)
            accuracy.update(guesses, labels)  # mistake
            clock.tick()
    clock.report()


def graph_pooling():
    import torch
    from torch_geometric.nn import SAGEConv, global_mean_pool

    wait_for_turn()
    layers = torch.nn.ModuleList(SAGEConv(256, 256) for _ in range(4)).cuda()
    optimizer = torch.optim.Adam(layers.parameters())
    features, edges = torch.randn(8192, 256, device="cuda"), torch.randint(8192, (2, 65_536), device="cuda")
    graph_of_node = torch.arange(8192, device="cuda") // 64
    clock = Clock(torch.cuda.synchronize)
    for _ in range(80):
        hidden, summary = features, 0
        for layer in layers:
            hidden = layer(hidden, edges).relu()
            summary = summary + global_mean_pool(hidden, graph_of_node, 128 if FIXED else None)  # mistake
        optimizer.zero_grad()
        summary.square().mean().backward()
        optimizer.step()
        clock.tick()
    clock.report()


def short_epochs():
    import torch

    wait_for_turn()
    data = torch.utils.data.TensorDataset(torch.randn(2048, 1024), torch.randint(10, (2048,)))
    loader = torch.utils.data.DataLoader(data, 128, num_workers=4, pin_memory=True, persistent_workers=FIXED)
    model = perceptron(1024, 4, 10)
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    clock = Clock(torch.cuda.synchronize, warm_up=16)
    for _ in range(7):
        for inputs, labels in loader:  # mistake
            many = inputs.cuda(non_blocking=True).repeat(64, 1)
            loss = torch.nn.functional.cross_entropy(model(many), labels.cuda(non_blocking=True).repeat(64))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            clock.tick()
    clock.report()


def tuned_for_each_length():
    import torch
    import triton
    import triton.language as tl

    globals()["tl"] = tl  # Triton looks for it there.
    wait_for_turn()
    sizes = [triton.Config({"BLOCK": size}) for size in (512, 2048)]

    @triton.autotune(configs=sizes, key=[] if FIXED else ["count"])
    @triton.jit(do_not_specialize=["count"])
    def double(source, target, count, BLOCK: tl.constexpr):
        places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(target + places, 2 * tl.load(source + places, places < count), places < count)

    weights, tokens = torch.randn(4096, 4096, device="cuda"), torch.randn(4096, 4096, device="cuda")
    clock = Clock(torch.cuda.synchronize, warm_up=2)
    for length in range(3000, 3012):
        hidden = tokens[:length] @ weights
        count, result = hidden.numel(), torch.empty_like(hidden)
        double[lambda meta, n=count: (triton.cdiv(n, meta["BLOCK"]),)](hidden, result, count)  # mistake
        clock.tick()
    clock.report()


def residual_each_sweep():
    import cupy

    wait_for_turn()
    grid, sync = cupy.random.rand(2048, 2048), cupy.cuda.Device().synchronize
    clock = Clock(sync)
    for sweep in range(500):
        inner = (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) / 4
        residual = abs(inner - grid[1:-1, 1:-1]).max()
        grid[1:-1, 1:-1] = inner
        if (not FIXED or sweep % 100 == 0) and residual < 1e-12:  # mistake
            break
        clock.tick()
    clock.report()


def ragged_batches():
    import jax
    import numpy

    wait_for_turn()
    weights = jax.numpy.ones((1024, 1024))

    @jax.jit
    def score(weights, tokens):
        return jax.nn.softmax(jax.numpy.tanh(tokens @ weights) @ weights).sum()

    scores = []
    clock = Clock(lambda: jax.block_until_ready(scores), warm_up=2)
    for length in range(200, 210):
        tokens = numpy.ones((256 if FIXED else length, 1024), numpy.float32)
        scores.append(score(weights, tokens))  # mistake
        clock.tick()
    clock.report()


globals()[CASE.replace("-", "_")]()
