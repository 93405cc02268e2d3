"""Coverage-guided fuzzing of what reads outside input. It needs atheris, and is run by hand:

    python -m tests.coverage_fuzzing parser FOLDER -max_total_time=1200

The target is preprocessor, parser or bytecode. FOLDER gets the inputs worth keeping, and one file
for each place where something other than a clear error came out. The rest goes to libFuzzer.
"""

import contextlib
import hashlib
import json
import random
import re
import struct
import sys
import traceback
import zlib
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["glslopt"], enable_loader_override=False):
    import glslopt.api
    import glslopt.interpreter
    import glslopt.passes.resolver
    from glslopt.backends import bytecode
    from glslopt.backends.bytecode.file import MAGIC, VERSION

CORPUS = Path(__file__).parent.parent / "corpus"
SHADERS = [path.read_text(encoding="utf-8") for path in sorted(CORPUS.glob("*.[vtgfc]???"))]
TESTS = [path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.rglob("*.py"))]
WORD = re.compile(r"\w+|\s+|.")
STAGES = ("frag", "vert", "comp", "geom", "tesc", "tese")
VERSIONS = ("460", "100", "120", "300es", "320es", "330")
ODD_VALUES = (None, True, -1, 0, 1, 2**31, 10**400, 0.5, float("nan"), "", "f", "\ud800", [], {})


def read(data, **options):
    """The length picks the dialect, so that an input stays plain text."""
    options |= {"stage": STAGES[len(data) % 6], "glsl_version": VERSIONS[len(data) // 6 % 6]}
    try:
        return glslopt.to_glsl(glslopt.check(data.decode(errors="replace"), **options))
    except glslopt.GlslError as error:
        return str(error)


def preprocess(data):
    read(data)
    read(data, keep_ifdefs=True, keep_macros=["N"])


def load(body):
    packed = zlib.compress(body, 0)
    header = MAGIC + struct.pack("<II", VERSION, len(packed)) + hashlib.sha256(packed).digest()
    with contextlib.suppress(bytecode.BytecodeError):
        module = bytecode.loads(header + packed)
        bytecode.disassemble(module)
        shader = glslopt.Interpreter(module)
        [(str(port), port.name, port.shape) for port in (*shader.inputs, *shader.outputs)]


def snippets():
    """The GLSL in the tests' strings, which has the odd corners that the corpus lacks."""
    strings = re.findall(r'"((?:[^"\\\n]|\\.){12,})"', "".join(TESTS))
    return [text.replace("\\n", "\n") for text in strings if re.search("[;#]", text)]


def text_seeds(wanted):
    texts = [*SHADERS, *snippets(), *(f"void main() {{ {text} }}" for text in snippets())]
    return [text.encode() for text in texts if len(text) < 2000 and wanted(text)]


def bytecode_seeds():
    for text in SHADERS:
        with contextlib.suppress(glslopt.GlslError):
            stored = bytecode.dumps(glslopt.to_bytecode(glslopt.check(text)))
            if len(body := zlib.decompress(stored[48:])) < 12_000:
                yield body


def mutate_words(data, most, seed):
    chance = random.Random(seed)
    if chance.random() < 0.25:
        return atheris.Mutate(data, most)
    words = WORD.findall(data.decode(errors="replace"))
    donor = WORD.findall(chance.choice(seeds).decode())
    at, source = chance.randint(0, len(words)), chance.randrange(len(donor))
    words[at : at + chance.choice((0, 1, 1, 3))] = donor[source:][: chance.choice((0, 1, 1, 5, 40))]
    return "".join(words).encode()[:most]


def mutate_json(data, most, seed):
    chance = random.Random(seed)
    try:
        document = json.loads(data)
        holder, key = pick_place(document, chance)
        other, other_key = pick_place(document, chance)
    except (ValueError, TypeError):
        return chance.choice(seeds)
    if chance.random() < 0.1:
        return atheris.Mutate(data, most)
    if chance.random() < 0.1:
        del holder[key]
    else:
        copied = json.loads(json.dumps(other[other_key]))
        holder[key] = chance.choice([copied, chance.randrange(40), chance.choice(ODD_VALUES)])
    return json.dumps(document, separators=(",", ":")).encode()[:most]


def pick_place(holder, chance):
    key = chance.choice(list(holder if isinstance(holder, dict) else range(len(holder))) or None)
    goes_on = holder[key] and isinstance(holder[key], list | dict) and chance.random() < 0.9
    return pick_place(holder[key], chance) if goes_on else (holder, key)


def recording(target, folder):
    def attempt(data):
        try:
            target(data)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            name = f"fault-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if not (folder / name).exists() or len(data) < (folder / name).stat().st_size:
                (folder / name).write_bytes(data)

    return attempt


TARGETS = {
    "preprocessor": (preprocess, mutate_words, lambda: text_seeds(re.compile("#[^v]").search)),
    "parser": (read, mutate_words, lambda: text_seeds(lambda text: "#if" not in text)),
    "bytecode": (load, mutate_json, lambda: list(bytecode_seeds())),
}

if __name__ == "__main__":
    target, mutate, make_seeds = TARGETS[sys.argv[1]]
    inputs = Path(sys.argv[2], "inputs")
    inputs.mkdir(parents=True, exist_ok=True)
    seeds = make_seeds()
    for seed in seeds:
        (inputs / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    flags = [f"-artifact_prefix={inputs.parent}/", "-timeout=20", "-rss_limit_mb=3000"]
    arguments = [sys.argv[0], str(inputs), *flags, *sys.argv[3:]]
    atheris.Setup(arguments, recording(target, inputs.parent), custom_mutator=mutate)
    atheris.Fuzz()
