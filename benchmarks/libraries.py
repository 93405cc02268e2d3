"""Minifies the shaders of web libraries with `--host unknown`. None may be refused or grow.

npm install --prefix FOLDER three pixi.js @babylonjs/core maplibre-gl
python benchmarks/libraries.py FOLDER/node_modules
"""

import json
import re
import sys
import zlib
from pathlib import Path

import glslopt

FILES = {
    "three": [
        "src/renderers/shaders/**/*.glsl.js",
        "examples/jsm/shaders/*.js",
        "examples/jsm/postprocessing/*.js",
    ],
    "pixi.js": ["lib/**/*.vert.mjs", "lib/**/*.frag.mjs"],
    "@babylonjs/core": ["Shaders/**/*.js"],
    "maplibre-gl": ["src/shaders/**/*.glsl"],
}
_STRING = re.compile(r"""//.*|/\*(?s:.*?)\*/|`((?:[^`\\]|\\.)*)`|= ("(?:[^"\\\n]|\\.)*");""")


def shaders_in(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".glsl":
        yield text
        return
    for template, quoted in _STRING.findall(text):
        if "\n" in template:
            yield re.sub(r"\$\{[^{}]*\}", "__hole0__", template)
        elif "\\n" in quoted:
            yield json.loads(quoted)


def compressed(texts):
    return len(zlib.compress("".join(texts).encode(), 9))


def measure(name, texts):
    """Prints a row, and returns whether all is well."""
    pairs = []
    for text in texts:
        try:
            pairs.append((text, glslopt.optimize(text, host="unknown", minify=True).code))
        except glslopt.GlslError as error:
            print(error)
    before, after = zip(*pairs, strict=True)
    refused, larger = len(texts) - len(pairs), sum(len(new) > len(old) for old, new in pairs)
    size, new_size = sum(map(len, before)), sum(map(len, after))
    print(
        f"{name:16} shaders={len(texts)} refused={refused} larger={larger} bytes={size}->{new_size}"
        f" ratio={new_size / size:.3f} gzip={compressed(after) / compressed(before):.3f}"
    )
    return not refused and not larger


def main(modules):
    found = {
        name: [
            text
            for glob in globs
            for path in sorted((modules / name).glob(glob))
            for text in shaders_in(path)
        ]
        for name, globs in FILES.items()
    }
    if missing := [name for name, texts in found.items() if not texts]:
        sys.exit(f"no shaders of {', '.join(missing)} in {modules}")
    found["all"] = [text for texts in found.values() for text in texts]
    return sum(not measure(name, texts) for name, texts in found.items())


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
