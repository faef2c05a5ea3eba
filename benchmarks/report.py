"""The options and the tables that all benchmarks share."""

import argparse

from . import corpus, processor


class Parser(argparse.ArgumentParser):
    def parse_args(self):
        options = super().parse_args()
        if options.avx2_only:
            processor.restart_with_avx2_only()
        print(processor.describe(), flush=True)
        return options


def parser(description):
    options = Parser(description=description)
    options.add_argument("corpus", help="a folder of sets, each with a manifest.jsonl")
    options.add_argument("--model", default="base")
    options.add_argument("--threads", type=int, default=2)
    options.add_argument("--split", choices=corpus.SPLITS, default="test")
    options.add_argument(
        "--avx2-only", action="store_true", help="hide AVX-512 and VNNI from every engine"
    )
    return options


def run_checks(arguments, benchmark, checks):
    """`benchmark` is a class that takes the options, and has a method for each check."""
    arguments.add_argument("--only", nargs="+", choices=checks, default=checks)
    options = arguments.parse_args()
    measurer = benchmark(options)
    header("Measure", options.model)
    for check in options.only:
        getattr(measurer, check)()


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def milliseconds(seconds):
    return f"{seconds * 1000:,.1f} ms" if seconds < 0.1 else f"{seconds * 1000:,.0f} ms"


def share(count, total):
    return f"{count / total:.1%} ({count}/{total})"
