"""Short ways to ask what the front end and the checker make of a source."""

import re

import glslopt
from glslopt.frontend.includes import Includes, make_source
from glslopt.frontend.open_macros import OpenMacros
from glslopt.frontend.preprocessor import Preprocessor
from glslopt.frontend.tokens import strip
from glslopt.language.dialect import Dialect
from glslopt.tree.report import Report


def shader(heading, code):
    """A source and its stage, from a heading like `330 vert ARB_gpu_shader5`.

    What follows `@` in the code is the body of main.
    """
    version, stage, *extensions = heading.split()
    lines = [] if version == "none" else [f"#version {version.replace('es', ' es')}"]
    lines += [f"#extension GL_{name} : enable" for name in extensions]
    if stage == "frag" and (version == "100" or version.endswith("es")):
        lines.append("precision mediump float;")
    declarations, _, body = code.partition("@")
    return "\n".join([*lines, declarations, f"void main() {{ {body}\n}}\n"]), stage


def errors(source, **options):
    try:
        glslopt.check(source, **options)
    except glslopt.GlslError as error:
        return [each.message for each in error.diagnostics if each.severity == "error"]
    return []


def assert_one_error(heading, code, expected, **options):
    source, stage = shader(heading, code)
    found = errors(source, stage=stage, **options)
    assert len(found) == 1 and expected in found[0], found


def assert_valid(heading, code, **options):
    """It is accepted, and so is its output, which a second run leaves alone."""
    source, stage = shader(heading, code)
    output = glslopt.optimize(source, stage=stage, level=0, **options).code
    assert glslopt.optimize(output, stage=stage, level=0, **options).code == output


def rows(table):
    """The lines of a table, with ` :: ` between the columns and `\\n` for a line break."""
    lines = [line.strip() for line in table.strip().splitlines() if line.strip()]
    return [tuple(cell.replace("\\n", "\n") for cell in line.split(" :: ")) for line in lines]


def words(text):
    """The text with one space between tokens, so that layout does not count."""
    return " ".join(re.findall(r"[\w.]+|\S", text))


def reprinted(source, **options):
    return words(glslopt.to_glsl(glslopt.parse(source, **options)))


def preprocessed(text, version=330, es=False, defines=None):
    """The tokens of a text with no open conditionals. Raises GlslError at any error."""
    source, report = make_source("<source>", text), Report()
    dialect = Dialect(version=version, es=es)
    preprocessor = Preprocessor(
        dialect,
        defines or {},
        Includes((), source, None),
        report,
        OpenMacros(dialect, (), False, False),
    )
    preprocessor.read(source, strip(source))
    if any(each.severity == "error" for each in report.diagnostics):
        raise glslopt.GlslError(report.diagnostics)
    return " ".join(token.text for token in preprocessor.output)
