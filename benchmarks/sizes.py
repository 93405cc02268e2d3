"""Sizes of the corpus under `--minify --rename-interface`, beside those recorded in sizes.json.

Fails if a shader has grown by over 1%, as it is or gzipped. `--record` writes the new figures.
"""

from __future__ import annotations

import argparse
import gzip
import json
import sys
from pathlib import Path

import glslopt
from glslopt.language.dialect import STAGES

CORPUS = Path(__file__).parent.parent / "corpus"
RECORD = Path(__file__).with_suffix(".json")
MOST_GROWTH = 1.01


def sizes_of(text: str) -> dict[str, int]:
    data = text.encode()
    return {"bytes": len(data), "gzip": len(gzip.compress(data))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help=f"write {RECORD.name}")
    parser.add_argument("--only", default="*", metavar="GLOB", help="such as 'demos/*'")
    options = parser.parse_args()
    recorded = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    paths = [*sorted(CORPUS.glob("demos/*")), *sorted(CORPUS.glob("vulkan/*"))]
    paths += sorted(CORPUS.iterdir())
    grown = []
    print(f"{'':24}{'source':>8}{'bytes':>8}{'':7}{'gzip':>8}")
    for path in paths:
        if path.suffix[1:] not in STAGES or not path.match(options.only):
            continue
        name, source = path.relative_to(CORPUS).as_posix(), path.read_text(encoding="utf-8")
        result = glslopt.optimize(source, name=name, folder=path.parent, rename_interface=True)
        now = sizes_of(result.code)
        before, recorded[name] = recorded.get(name, now), now
        columns = [f"{size:8}{size - before[kind]:+7}" for kind, size in now.items()]
        print(f"{name:24}{len(source.encode()):8}{''.join(columns)}", flush=True)
        if any(size > before[kind] * MOST_GROWTH for kind, size in now.items()):
            grown.append(name)
    if options.record:
        lines = [f'  "{name}": {json.dumps(sizes)}' for name, sizes in sorted(recorded.items())]
        RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    elif grown:
        print("grown:", *grown)
    return int(bool(grown) and not options.record)


if __name__ == "__main__":
    sys.exit(main())
