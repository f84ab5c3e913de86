"""Run one benchmark by name, or those of indexing if none is named."""

import sys
from importlib import import_module

from benchmarks import indexing

name, *rest = sys.argv[1:] or [""]
if name in indexing.OTHER_BENCHMARKS:
    import_module(f"benchmarks.{name}").main(rest)
else:
    indexing.main(sys.argv[1:])
