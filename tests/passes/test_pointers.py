"""Buffer references and cooperative matrices."""

import pytest

import glslopt
from tests.checking import assert_one_error, rows
from tests.passes.test_explicit_types import EXPLICIT, assert_outputs_compile, compute, optimized
from tests.rewriting import main_of

POINTERS = f"EXT_buffer_reference2 EXT_buffer_reference_uvec2 {EXPLICIT}_int64"
LIST = """
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; int x; };
layout(buffer_reference) buffer Ints { int at[]; };
layout(push_constant) uniform Roots { Node a, b; uint64_t address; };
layout(set = 0, binding = 0) buffer B { int result; };
"""
CASES = rows("""
    a.x = 1 + 2; Node unused = a.next; :: a.x = 3;
    Node copy = a; copy.x = 1; copy = b; copy.x = 2; :: a.x = 1; b.x = 2;
    int old = a.x; b.x = 1; result = old; :: int old = a.x; b.x = 1; result = old;
    int old = result; a.x = 1; b.x = old; :: int old = result; a.x = 1; b.x = old;
    a.x = 1; b.x = 2; result = a.x; :: a.x = 1; b.x = 2; result = a.x;
    Node n = a.next; a.next = b; n.x = 1; :: Node n = a.next; a.next = b; n.x = 1;
    (a + 2).x = (a + address).x; :: a[2].x = (a + address).x;
    Node n = a; n += 1; result = int(n - a); :: Node n = a; n += 1; result = int(n - a);
    coherent Node n = a; n.x = 1; :: coherent Node n = a; n.x = 1;
    Ints(uvec2(a)).at[1 + 1]++; :: Ints(uvec2(a)).at[2]++;
""")


@pytest.mark.parametrize(("body", "expected"), CASES)
def test_a_reference_is_a_value_and_what_it_points_to_is_memory(body, expected):
    assert main_of(optimized(compute(POINTERS, f"{LIST} @ {body}"))) == expected


@pytest.mark.outside
def test_the_outputs_compile():
    functions = """
    void advance(inout Node n) { n = n.next; }
    int square() { int Node = result; return Node * Node; }
    @ Node walker = a; advance(walker); result = square(); Node last = walker.next; last.x = last.x;
    """
    bodies = "".join([f"{{ {body} }}" for body, _ in CASES])
    assert_outputs_compile(compute(POINTERS, LIST + functions + bodies))


def test_a_block_stays_only_if_something_names_it():
    assert "Ints" not in optimized(compute(POINTERS, f"{LIST} @ a.x = 1;"))
    output = optimized(compute(POINTERS, f"{LIST} @ result = int(uint64_t(Ints(address)));"))
    assert "buffer Ints" in output


def test_a_resolved_tree_can_be_resolved_again():
    program = glslopt.check(
        compute(POINTERS, f"{LIST} @ a[1].next.x = int(uint64_t(b));"), stage="comp"
    )
    again = glslopt.passes.VariableResolver().run(program)
    assert not again.diagnostics and glslopt.to_glsl(again) == glslopt.to_glsl(program)


@pytest.mark.parametrize(
    ("code", "message"),
    rows("""
    @ result = a.y; :: Node has no member 'y'
    @ bool same = a == b; :: cannot be compared
    @ Node n = Node(1); :: 'Node(int)' is not possible
    @ Node n = Ints(address); :: must be Node, but 'Ints(address)' is Ints
    @ Node n = a * 2; :: '*' cannot be applied to Node and int
    @ Ints(address) + 1; :: ends in an array with no size
    layout(buffer_reference) buffer Later; @ result = Later(a).x; :: members are not declared yet
    layout(buffer_reference, buffer_reference_align = 12) buffer Odd { int x; }; :: a power of two
    layout(buffer_reference) buffer Ints { int again; }; :: already declared
    """),
)
def test_errors(code, message):
    assert_one_error(f"460 comp {POINTERS}", LIST + code, message)


def test_arithmetic_needs_its_own_extension():
    heading = f"460 comp EXT_buffer_reference {EXPLICIT}_int64"
    assert_one_error(heading, f"{LIST} @ a[1].x = 1;", "needs GL_EXT_buffer_reference2")


MATRICES = f"KHR_cooperative_matrix KHR_memory_scope_semantics {EXPLICIT}_float16"
TILES = """
layout(constant_id = 0) const uint K = 16;
layout(set = 0, binding = 0) buffer B { float16_t data[]; };
#define TILE(type, rows, use) coopmat<type, gl_ScopeSubgroup, rows, 16, gl_MatrixUse##use>
TILE(float16_t, K, A) a; TILE(float16_t, 16, B) b; TILE(float, K, Accumulator) c;
"""


def test_the_code_around_matrices_is_optimized_and_their_order_kept():
    code = """@ const int size = 8 * 2; float16_t first = data[0];
    TILE(float, size, Accumulator) unused;
    coopMatLoad(a, data, size * size, 16, 0); c = coopMatMulAdd(a, b, c) * (1.0 + 1.0);
    c[0] = float(c.length());
    coopMatStore(TILE(float16_t, (K * 1), Accumulator)(c), data, 0, 16, 0);
    data[1] = first;
    """
    assert main_of(optimized(compute(MATRICES, TILES + code))) == (
        "float16_t first = data[0]; coopMatLoad(a, data, 256u, 16u, 0);"
        " c = coopMatMulAdd(a, b, c) * 2.0; c[0] = float(c.length());"
        " coopMatStore(coopmat<float16_t, gl_ScopeSubgroup, (K * 1u), 16,"
        " gl_MatrixUseAccumulator>(c), data, 0u, 16u, 0); data[1] = first;"
    )


@pytest.mark.outside
def test_nvidias_matrices_compile():
    code = """
    layout(set = 0, binding = 0) buffer B { float16_t data[]; }; const int SIDE = 8;
    #define TILE fcoopmatNV<16, gl_ScopeSubgroup, SIDE, SIDE>
    TILE twice(TILE m) { return m + m; }
    @ TILE m, sum = TILE(0.0); coopMatLoadNV(m, data, 0, SIDE, false);
    for (int i = 0; i < 2; i++) sum[i] += 1.0hf;
    coopMatStoreNV(coopMatMulAddNV(twice(m), m, sum), data, 0, SIDE, true);
    """
    extensions = f"NV_cooperative_matrix KHR_memory_scope_semantics {EXPLICIT}_float16"
    assert_outputs_compile(compute(extensions, code))


@pytest.mark.parametrize(
    ("code", "message"),
    rows("""
    @ c = coopMatMulAdd(b, a, c); :: cannot work out
    @ c = c + a; :: '+' cannot be applied
    @ c = c / 2.0; :: '/' cannot be applied
    @ c = TILE(float, K, Accumulator)(a); :: cannot take a coopmat<float16_t
    @ float own[4]; coopMatLoad(a, own, 0, 4, 0); :: must be in a buffer or shared
    @ coopMatStore(c, data, 0); :: takes a matrix, an array
    @ coopmat<float, 3, 16> m; :: is written 'coopmat<type, scope, rows, columns, use>'
    @ TILE(bool, 16, A) m; :: must be integers or floats
    shared TILE(float, 16, A) m; :: cannot be a cooperative matrix
    """),
)
def test_errors_with_matrices(code, message):
    assert_one_error(f"460 comp {MATRICES}", TILES + code, message)
