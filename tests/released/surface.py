"""What programs can rely on: public names, their arguments and attributes, and the flags.

`surface.json` is what this printed for the last release. At a release, run it again:

    python tests/released/surface.py > tests/released/surface.json
"""

import contextlib
import importlib
import inspect
import io
import json
import re

import glslopt
from glslopt.cli.dispatch import COMMANDS
from glslopt.cli.main import main

MODULES = ["glslopt", "glslopt.testing", "glslopt.interpreter", "glslopt.backends.bytecode"]


def printed(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        main(list(words))
    return out.getvalue()


def parameters(function):
    """In order, `name` if it is needed and `name=` if not. Those after `*` go by keyword."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:  # an exception that adds nothing to its base
        return ""
    words = []
    for each in found:
        if each.kind is each.KEYWORD_ONLY and not any(word[0] == "*" for word in words):
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        words.append(stars + each.name + "=" * (each.default is not each.empty))
    return " ".join(words)


def described(path, thing):
    yield path, parameters(thing) if callable(thing) else ""
    for name in vars(thing) if inspect.isclass(thing) else ():
        if not name.startswith("_"):
            member = getattr(thing, name, None)
            yield f"{path}.{name}", parameters(member) if inspect.isfunction(member) else ""


def surface():
    names = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            names.update(described(f"{module.__name__}.{name}", getattr(module, name)))
    for name, kind in vars(glslopt.nodes).items():
        if inspect.isclass(kind) and kind.__module__ == glslopt.nodes.__name__:
            names.update(described(f"glslopt.nodes.{name}", kind))
    passes = re.findall(r"^\w+", printed("passes"), re.M)
    for name in passes[: passes.index("ConditionSinker") + 1]:
        names[f"glslopt.passes.{name}"] = parameters(getattr(glslopt.passes, name))
    flags = {
        command: " ".join(sorted({*re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", usage)}))
        for command in ["", *COMMANDS]
        for usage in [printed(*command.split(), "--help").partition("\n\n")[0]]
    }
    return {"names": names, "flags": flags, "passes": " ".join(passes)}


if __name__ == "__main__":
    print(json.dumps(surface(), indent=0))
