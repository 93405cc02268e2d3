import pytest

import glslopt
from glslopt import REMOVE, SKIP, NodeGatherer, Pipeline, Transformer, Visitor, nodes
from glslopt.passes import (
    DeclarationCombiner,
    InterfaceGenerator,
    NodeRemover,
    UnusedVariableLocator,
    VariableResolver,
)
from glslopt.tree.validator import InvalidTree
from tests.rewriting import main_of, source


def program(body):
    return glslopt.check(source(body), stage="frag")


class Tracer(Visitor):
    def start(self, program):
        self.seen = ["start"]

    def enter_binary(self, node):
        self.seen.append(f"enter {node.op}")
        return SKIP if node.op == "/" else None

    def leave_binary(self, node):
        self.seen.append(f"leave {node.op}")

    def enter_reference(self, node):
        self.seen.append(node.name)

    def finish(self, program):
        self.seen.append("finish")


def test_hooks_run_in_order_and_can_skip_children():
    tracer = Tracer()
    tracer.run(program("color.x = a + b / a;"))
    expected = "start, color, enter +, a, enter /, leave /, leave +, finish"
    assert ", ".join(tracer.seen) == expected


def test_reverse_order():
    class Backwards(Tracer):
        reverse = True

    tracer = Backwards()
    tracer.run(program("color.x = a + b;"))
    assert tracer.seen == ["start", "enter +", "b", "a", "leave +", "color", "finish"]


def test_a_hook_for_a_base_class_serves_its_subclasses():
    class Counter(Visitor):
        count = 0

        def enter_expression(self, node):
            self.count += 1

    counter = Counter()
    counter.visit(program("color.x = -a;").statements[-1])
    assert counter.count == 5


def test_gatherer_finds_all_nodes_of_a_type():
    tree = program("color = vec4(sin(cos(a)));")
    assert [call.name for call in NodeGatherer(nodes.Call).gather(tree)] == ["sin", "cos"]
    as_pass = NodeGatherer(nodes.Call)
    Pipeline([as_pass]).run(tree)
    assert [call.name for call in as_pass.nodes] == ["sin", "cos"]


def test_an_idle_transformer_returns_the_same_program():
    tree = program("if (c) color = u; else color = v;")
    assert Transformer().run(tree) is tree


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (lambda node: REMOVE, "if (c) { } color = u;"),
        (lambda node: nodes.Return(), "if (c) return; color = u;"),
        (lambda node: [node, nodes.Return()], "if (c) { discard; return; } color = u;"),
        (lambda node: None, "if (c) discard; color = u;"),
    ],
)
def test_remove_replace_and_splice(result, expected, backwards):
    class Edit(Transformer):
        reverse = backwards

        def leave_discard(self, node):
            return result(node)

    assert main_of(glslopt.to_glsl(Edit().run(program("if (c) discard; color = u;")))) == expected


def test_an_operand_cannot_be_removed():
    class Edit(Transformer):
        def leave_reference(self, node):
            return REMOVE

    with pytest.raises(TypeError, match="Edit cannot remove or splice"):
        Edit().run(program("color = u;"))


def test_a_users_pass_in_a_pipeline():
    class NoDiscard(Transformer):
        def leave_discard(self, node):
            return REMOVE

    front = [DeclarationCombiner(), VariableResolver(), InterfaceGenerator()]
    pipeline = Pipeline([*front, NoDiscard(), UnusedVariableLocator(), NodeRemover()])
    text = source("float t = a * b; if (t > 0.5) discard; color = u;")
    output = glslopt.to_glsl(pipeline.run(glslopt.parse(text, stage="frag")))
    assert (
        output
        == "#version 450\nuniform vec4 u;\nout vec4 color;\n\nvoid main() {\n\tcolor = u;\n}\n"
    )


def test_marks_do_not_outlive_the_tree_they_were_made_for():
    class UsesAgain(Transformer):
        def leave_function(self, node):
            declaration, store = node.body.statements
            symbol = declaration.variables[0].symbol
            value = nodes.Reference(symbol.name, symbol, type=symbol.type)
            store = store.replace(expression=store.expression.replace(value=value))
            return node.replace(body=nodes.Block((declaration, store)))

    steps = [UnusedVariableLocator(), UsesAgain(), NodeRemover()]
    result = Pipeline(steps, validate=True).run(program("vec4 t = v; color = u;"))
    assert main_of(glslopt.to_glsl(result)) == "vec4 t = v; color = t;"


def test_a_pass_says_what_must_run_before_it():
    with pytest.raises(ValueError, match="UnusedVariableLocator needs VariableResolver"):
        UnusedVariableLocator().run(glslopt.parse("void main() {}"))


class DropsDeclarations(Transformer):
    def leave_declaration(self, node):
        return REMOVE if node.variables[0].name == "t" else node


class ChangesAType(Transformer):
    def leave_swizzle(self, node):
        return node.base


class LosesAMark(Transformer):
    def leave_reference(self, node):
        return nodes.with_access(node, nodes.Access.READ)


class StrandsABreak(Transformer):
    def leave_loop(self, node):
        return node.body


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        (DropsDeclarations(), "not in scope"),
        (ChangesAType(), "initializer of another type"),
        (LosesAMark(), "not marked WRITE"),
        (StrandsABreak(), "in no loop"),
    ],
)
def test_the_validator_names_the_pass_that_broke_the_tree(step, complaint):
    tree = program("float t = u.x; while (c) { break; } color = vec4(t);")
    with pytest.raises(InvalidTree, match=f"after {type(step).__name__}: .*{complaint}"):
        Pipeline([step], validate=True).run(tree)


def test_the_resolver_marks_targets_and_self_referencing_stores():
    tree = program("float x = a; x = b; x += b; x = x * b; color.xy = vec2(x);")
    stores = NodeGatherer(nodes.Assign).gather(tree)
    assert [store.self_referencing for store in stores] == [False, True, True, False]
    marks = [nodes.root_of(store.target).access.name for store in stores]
    assert marks == ["WRITE", "READ_WRITE", "WRITE", "WRITE"]
