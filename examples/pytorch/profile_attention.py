"""Writes a trace, in which each label becomes a case."""

import sys

import torch
from torch.profiler import profile, record_function

from attention import attention

device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
inputs = {length: torch.randn(3, 8, length, 64, device=device) for length in (128, 512)}

for tensors in inputs.values():  # Compiling and tuning happen outside the trace.
    attention(*tensors)

with profile() as profiler:
    for length, tensors in inputs.items():
        for _ in range(20):
            with record_function(f"attention/{length}"):
                attention(*tensors)
    if device.type != "cpu":  # Work that has not finished would be missing from the trace.
        torch.accelerator.synchronize()
profiler.export_chrome_trace(sys.argv[1])
