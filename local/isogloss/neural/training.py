"""The one way that neural models are trained: by ESPnet's trainer, on the CPU or on GPUs, resumably."""

import logging
import random
import shutil
import sys
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from espnet2.iterators.sequence_iter_factory import SequenceIterFactory
from espnet2.samplers.abs_sampler import AbsSampler
from espnet2.schedulers.abs_scheduler import AbsBatchStepScheduler
from espnet2.torch_utils.device_funcs import force_gatherable
from espnet2.train.abs_espnet_model import AbsESPnetModel
from espnet2.train.distributed_utils import DistributedOption
from espnet2.train.trainer import Trainer, TrainerOptions

from isogloss.errors import IsoglossError
from isogloss.neural.devices import use_gpu
from isogloss.runtime.jobs import Hardware
from isogloss.runtime.parallel import ahead
from isogloss.runtime.progress import Progress

_VALIDATION_SHARE, _MOST_VALIDATED = 0.05, 500


type Batch = dict[str, Any]
"""A model's arguments, by name."""


class Objective(AbsESPnetModel):
    """A loss as ESPnet's trainer takes it."""

    @abstractmethod
    def figures(self, **batch: Any) -> tuple[dict[str, torch.Tensor], int]:
        """The batch's means, with `loss` among them, and how many items they stand for."""

    def forward(self, **batch: Any) -> Any:
        figures, items = self.figures(**batch)
        stats = {name: value.detach() for name, value in figures.items()}
        # The trainer scales the loss in place.
        return force_gatherable((figures["loss"].clone(), stats, items), figures["loss"].device)

    def collect_feats(self, **batch: torch.Tensor) -> dict[str, torch.Tensor]:
        return {}


class Batches(NamedTuple):
    draw: Callable[[int], Sequence[Sequence[Any]]]
    """From an epoch's seed to its batches of keys. Every epoch has as many."""
    load: Callable[[list[Any]], tuple[list[str], Batch]]
    """From a batch's keys to its names and the model's arguments."""


@dataclass
class Task:
    model: Objective
    optimizer: torch.optim.Optimizer
    train: Batches
    valid: Batches
    criterion: str
    """The validation figure to minimise."""
    check: Callable[[float], None] = lambda _: None
    """Called before each epoch with the share of training that is done. It may raise."""


class Schedule(NamedTuple):
    epochs: int
    warmup: float
    """The rate rises linearly over this share of the steps, and then falls linearly to zero."""
    accumulate: int
    patience: int | None
    average: int
    """How many of the best epochs are averaged."""
    seed: int
    rate: Callable[[int], float] | None = None
    """From the step to a factor of the rate, in place of the rise and fall."""
    clip: float = 5.0
    threads: int | None = None
    """Of each operator. An objective that shares out its own work among the cores takes 1."""


def hold_out_for_validation(keys: Sequence[str]) -> tuple[list[str], list[str]]:
    """The training and validation keys of a model that learns without labels."""
    shuffled = random.Random(0).sample(list(keys), len(keys))
    count = max(1, min(round(_VALIDATION_SHARE * len(keys)), _MOST_VALIDATED))
    return shuffled[count:] or shuffled, shuffled[:count]


def trained_part[T: torch.nn.Module](network: T, state: Mapping[str, torch.Tensor]) -> T:
    """`network`, with the weights that an objective trained under that name."""
    network.load_state_dict({name: state[f"network.{name}"] for name in network.state_dict()})
    return network


def train(
    build: Callable[[torch.device], Task], schedule: Schedule, folder: Path, hardware: Hardware
) -> dict[str, torch.Tensor]:
    """The trained state. Each process builds the task for its own device, and takes its share of the batches.

    Only the first node returns, since the rest of the stage is its work alone.
    """
    if hardware.gpus > (visible := torch.cuda.device_count()):
        raise IsoglossError(f"--ngpu is {hardware.gpus}, but training sees {visible} GPUs here. Lower --ngpu.")
    if not hardware.node:
        folder.mkdir(parents=True, exist_ok=True)
        # ESPnet overwrites its checkpoint in place, so only one that a later epoch renamed is known to be whole.
        (folder / "checkpoint.pth").unlink(missing_ok=True)
        if (folder / "whole.pth").exists():
            shutil.copy(folder / "whole.pth", folder / "checkpoint.pth")
    processes, threads = hardware.processes, torch.get_num_threads()
    with tempfile.TemporaryDirectory() as meeting:
        shared = build, schedule, folder, hardware._replace(meeting=hardware.meeting or f"file://{meeting}/ranks")
        try:
            torch.multiprocessing.spawn(_run, shared, processes) if processes > 1 else _run(0, *shared)
        except (torch.multiprocessing.ProcessRaisedException, torch.multiprocessing.ProcessExitedException) as error:
            cause = str(error).strip().splitlines()[-1]
            raise IsoglossError(
                f"a training process failed: {cause.removeprefix('isogloss.errors.IsoglossError: ')}"
            ) from error
        finally:
            torch.set_num_threads(threads)
    if hardware.node:
        sys.exit()
    return torch.load(next(folder.glob("valid.*.ave.pth")), map_location="cpu", weights_only=True)


class _Scheduler(torch.optim.lr_scheduler.LambdaLR, AbsBatchStepScheduler):
    """ESPnet steps it after each update."""


class _Sampler(AbsSampler):
    def __init__(self, batches: Batches, rank: int, processes: int) -> None:
        self._draw, self._rank, self._processes = batches.draw, rank, processes

    def generate(self, seed: int) -> list[Sequence[Any]]:
        """Processes get as many batches each, so a few may come twice."""
        batches = list(self._draw(seed))
        ends = range(self._rank, len(batches) + (-len(batches) % self._processes), self._processes)
        return [batches[index % len(batches)] for index in ends]

    def __iter__(self) -> Any:
        return iter(self.generate(0))

    def __len__(self) -> int:
        return len(self.generate(0))


class _Keys(torch.utils.data.Dataset):
    def __getitem__(self, key: Any) -> Any:
        return key


class _Epochs(SequenceIterFactory):
    def __init__(self, sampler: _Sampler, load: Any, seed: int, on_gpu: bool, before: Callable[[int], None]) -> None:
        super().__init__(_Keys(), sampler, seed=1000 * seed, collate_fn=load, pin_memory=on_gpu)
        self._before = before

    def build_iter(self, epoch: int, shuffle: bool | None = None) -> Iterable[Any]:
        """For a GPU, a thread loads and pins the next batch during each step."""
        self._before(epoch)
        loader = super().build_iter(epoch, shuffle)
        return ahead(next, [iter(loader)] * len(loader)) if self.pin_memory else loader


def _run(
    local_rank: int, build: Callable[[torch.device], Task], schedule: Schedule, folder: Path, hardware: Hardware
) -> None:
    gpus, here = min(hardware.gpus, 1), hardware.processes
    rank, processes = hardware.node * here + local_rank, hardware.nodes * here
    logging.basicConfig(level=logging.ERROR if rank else logging.INFO, format="%(message)s")
    logging.getLogger("isogloss").propagate = not logging.getLogger("isogloss").handlers
    torch.set_num_threads(schedule.threads or max(1, torch.get_num_threads() // here))
    backend = "nccl" if gpus else "gloo"
    distributed = DistributedOption(processes > 1, backend, hardware.meeting, processes, rank, local_rank, gpus)
    distributed.init_torch_distributed()
    if processes > 1:
        # The first node has now put the checkpoint in place.
        torch.distributed.barrier()
    torch.manual_seed(schedule.seed)
    task = build(use_gpu(local_rank) if gpus else torch.device("cpu"))
    with Progress("training", schedule.epochs, "epochs") as progress:

        def before(epoch: int) -> None:
            task.check((epoch - 1) / schedule.epochs)
            if not rank:
                progress.advance(epoch - 1 - progress.done)
                _keep_whole_checkpoint(folder)

        training, validation = (
            _Epochs(_Sampler(batches, rank, processes), batches.load, schedule.seed, bool(gpus), hook)
            for batches, hook in ((task.train, before), (task.valid, lambda _: None))
        )
        accumulate = min(schedule.accumulate, len(training.sampler))
        steps = schedule.epochs * (len(training.sampler) // accumulate)
        rising = max(1, round(schedule.warmup * steps))
        rate = schedule.rate or (lambda n: min((n + 1) / rising, (steps - n) / max(1, steps - rising)))
        scheduler = _Scheduler(task.optimizer, rate)
        options = _options(schedule._replace(accumulate=accumulate), folder, gpus, task.criterion)
        Trainer.run(task.model, [task.optimizer], [scheduler], training, validation, None, options, distributed)
    if processes > 1:
        torch.distributed.destroy_process_group()


def _keep_whole_checkpoint(folder: Path) -> None:
    if (folder / "checkpoint.pth").exists():
        (folder / "checkpoint.pth").replace(folder / "whole.pth")


def _options(schedule: Schedule, folder: Path, gpus: int, criterion: str) -> TrainerOptions:
    """Mixed precision is left to the models, since ESPnet's covers only CUDA."""
    unused = ("use_amp", "grad_noise", "no_forward_run", "use_matplotlib", "use_tensorboard", "use_wandb")
    unused_too = ("use_adapter", "sharded_ddp", "unused_parameters", "create_graph_in_tensorboard")
    return TrainerOptions(
        **dict.fromkeys(unused + unused_too, False),
        ngpu=gpus,
        resume=True,
        train_dtype="float32",
        accum_grad=schedule.accumulate,
        grad_clip=schedule.clip,
        grad_clip_type=2.0,
        log_interval=500,
        adapter="",
        save_strategy="all",
        output_dir=folder,
        max_epoch=schedule.epochs,
        seed=schedule.seed,
        patience=schedule.patience,
        keep_nbest_models=schedule.average,
        nbest_averaging_interval=0,
        early_stopping_criterion=("valid", "loss", "min"),
        best_model_criterion=[("valid", criterion, "min")],
        val_scheduler_criterion=("valid", "loss"),
        wandb_model_log_interval=-1,
        gradient_as_bucket_view=True,
        ddp_comm_hook=None,
    )
