"""Where the networks run."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch


def resolve_device(device: str = "auto", *, quiet: bool = False) -> torch.device:
    """Return the device on which a network with this ``device`` setting runs.

    Args:
        device: 'cpu', 'cuda', 'cuda:N', or 'auto' for a CUDA GPU where torch sees one.
        quiet: Log nothing.

    Returns:
        The device. For a GPU that torch cannot use it is the CPU, and one logged line says so.

    Raises:
        ValueError: If ``device`` is none of these.
    """
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", str(device)):
        raise ValueError(f"device must be 'auto', 'cpu', 'cuda' or 'cuda:N', got {device!r}.")
    chosen, obstacle = _choose(str(device))
    if obstacle and not quiet:
        _say_once(f"Using the CPU, because torch cannot use the GPU: {obstacle}")
    return torch.device(chosen)


@contextmanager
def at_most(threads: int) -> Iterator[None]:
    """Let torch use no more than so many of its threads for a while."""
    before = torch.get_num_threads()
    torch.set_num_threads(min(threads, before))
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cache
def _choose(name: str) -> tuple[str, str]:
    """Return a device that works, and what stood in the way of a GPU."""
    with warnings.catch_warnings(record=True) as complaints:  # torch's run to many lines
        warnings.simplefilter("always")
        # Of a driver that is too old, torch warns and then reports no GPU.
        if name == "cpu" or (name == "auto" and not torch.cuda.is_available() and not complaints):
            return "cpu", ""
        gpu = "cuda" if name == "auto" else name
        try:
            _probe(gpu)
        except (RuntimeError, AssertionError) as error:  # a build without CUDA asserts
            return "cpu", str(error).strip().partition("\n")[0]
    return gpu, ""


@cache
def _say_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def _probe(gpu: str) -> None:
    """Run kernels: torch calls a card available even when the build has none for it."""
    ones = torch.ones(2, 2, device=gpu)
    (ones @ ones).sum().item()
