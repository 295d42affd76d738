"""Where a network runs: the device, and the other processes under torchrun."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import distributed

from afford_ros.config import DEVICES
from afford_ros.errors import AffordError

T = TypeVar("T")


def choose_device(name: str) -> Any:
    if name not in DEVICES:
        raise AffordError(f"device is {name!r}; it must be one of {', '.join(DEVICES)}")
    if name == "cuda" and not torch.cuda.is_available():
        raise AffordError("device is 'cuda', but PyTorch finds no GPU")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    index, count = int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count()
    if index >= count:
        raise AffordError(f"there are more processes than the {count} GPUs; start one for each")
    torch.cuda.set_device(index)
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda", index)


@dataclass(frozen=True)
class World:
    device: Any
    rank: int = 0
    size: int = 1

    def number_type(self, precision: str) -> Any:
        """`auto` is mixed precision on a GPU."""
        if precision == "auto" and self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            precision = "bf16" if native else "fp16"
        return {"bf16": torch.bfloat16, "fp16": torch.float16}.get(precision, torch.float32)

    def gather(self, value: T) -> list[T]:
        """Every process's value, by rank."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def first_does(self, action: Callable[[], T]) -> T:
        """Only the first process acts. All get its result, or its error."""
        outcome: Any = None
        if self.rank == 0:
            try:
                outcome = action()
            except (AffordError, OSError) as error:
                outcome = error
        if isinstance(outcome := self.gather(outcome)[0], Exception):
            raise outcome
        result: T = outcome
        return result

    def parallel(self, module: Any) -> Any:
        """`module`, with its gradients averaged over the processes."""
        return torch.nn.parallel.DistributedDataParallel(module) if self.size > 1 else module

    def share_buffers(self, module: Any) -> None:
        """Give all the first process's batch statistics, which are the ones that get saved."""
        if self.size > 1:
            for buffer in module.buffers():
                distributed.broadcast(buffer, 0)


@contextmanager
def joined(device_name: str) -> Iterator[World]:
    device = choose_device(device_name)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield World(device)
        return
    try:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    except (ValueError, RuntimeError) as error:
        raise AffordError(f"cannot join the other processes: {error}") from None
    try:
        if distributed.get_rank():  # the first process gives the same warnings
            logging.getLogger("afford_ros").setLevel(logging.ERROR)
        yield World(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
