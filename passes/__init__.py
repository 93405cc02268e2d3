"""The passes. Each is a small value whose `run` takes a Program and returns one."""

from glslopt.passes.aggregate_splitter import AggregateSplitter
from glslopt.passes.algebra import AlgebraicSimplifier, FastMath
from glslopt.passes.branch_hoister import BranchHoister
from glslopt.passes.condition_sinker import ConditionSinker
from glslopt.passes.constant_folder import ConstantFolder
from glslopt.passes.dead_branch_remover import DeadBranchRemover
from glslopt.passes.dead_lane_remover import DeadLaneRemover
from glslopt.passes.declaration_combiner import DeclarationCombiner
from glslopt.passes.declaration_sinker import DeclarationSinker
from glslopt.passes.global_localizer import GlobalLocalizer
from glslopt.passes.inliner import Inliner
from glslopt.passes.interface_generator import InterfaceGenerator
from glslopt.passes.invariant_hoister import InvariantHoister
from glslopt.passes.loop_unroller import LoopUnroller
from glslopt.passes.mistake_finder import MistakeFinder
from glslopt.passes.node_remover import NodeRemover
from glslopt.passes.product_recognizer import ProductRecognizer
from glslopt.passes.propagator import Propagator
from glslopt.passes.resolver import VariableResolver
from glslopt.passes.signature_trimmer import SignatureTrimmer
from glslopt.passes.statement_flattener import StatementFlattener
from glslopt.passes.store_gatherer import StoreGatherer
from glslopt.passes.swizzle_simplifier import SwizzleSimplifier
from glslopt.passes.temporary_folder import TemporaryFolder
from glslopt.passes.unreachable_code_remover import UnreachableCodeRemover
from glslopt.passes.unused_variable_locator import UnusedVariableLocator
from glslopt.passes.variant_simplifier import VariantSimplifier
from glslopt.passes.vector_narrower import VectorNarrower
from glslopt.passes.vector_splitter import VectorSplitter
from glslopt.passes.vectorizer import Vectorizer

__all__ = [
    "AggregateSplitter",
    "AlgebraicSimplifier",
    "BranchHoister",
    "ConditionSinker",
    "ConstantFolder",
    "DeadBranchRemover",
    "DeadLaneRemover",
    "DeclarationCombiner",
    "DeclarationSinker",
    "FastMath",
    "GlobalLocalizer",
    "Inliner",
    "InterfaceGenerator",
    "InvariantHoister",
    "LoopUnroller",
    "MistakeFinder",
    "NodeRemover",
    "ProductRecognizer",
    "Propagator",
    "SignatureTrimmer",
    "StatementFlattener",
    "StoreGatherer",
    "SwizzleSimplifier",
    "TemporaryFolder",
    "UnreachableCodeRemover",
    "UnusedVariableLocator",
    "VariableResolver",
    "VariantSimplifier",
    "VectorNarrower",
    "VectorSplitter",
    "Vectorizer",
]
