"""Rebuilds the reader's weights, and judges them on calls that they were not taught."""

import argparse
import os
from collections import defaultdict
from pathlib import Path
from random import Random

# Each new shape of a batch builds kernels; this many stay, which takes about 2 GB.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "1500")

import torch

from autoreview.link.pieces import WEIGHTS
from teaching.corpus import HELD_OUT, read_topic
from teaching.export import export
from teaching.lessons import as_written, batches
from teaching.networks import Networks
from teaching.training import fit_reader, fit_skimmer, pointed_right

LAYERS = 6


def teach(steps: int) -> Networks:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    networks, rng = Networks.pretrained(LAYERS), Random(0)
    lessons = batches(rng)
    fit_reader(networks, lessons, steps, rng)
    fit_skimmer(networks, lessons, max(steps // 6, 1))
    return networks


def judge(networks: Networks) -> None:
    lessons = [lesson for path in sorted(HELD_OUT.glob("*.txt")) for lesson in as_written(read_topic(path))]
    by_kind = defaultdict(list)
    for kind, is_right in pointed_right(networks, lessons):
        by_kind[kind].append(is_right)
        by_kind["all"].append(is_right)
    print("| Kind | Fields | Right |\n|---|--:|--:|")
    for kind, rights in sorted(by_kind.items()):
        print(f"| {kind} | {len(rights):,} | {sum(rights) / len(rights):.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run teach", description=__doc__)
    parser.add_argument("--steps", type=int, default=9_000)
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the weights that ship")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    networks = teach(options.steps)
    export(networks, options.out)
    judge(networks)


if __name__ == "__main__":
    main()
