"""The passes that make a shader's text shorter, one rewrite a file."""

from glslopt.passes.minify.branch_shortener import BranchShortener
from glslopt.passes.minify.comma_joiner import CommaJoiner
from glslopt.passes.minify.compound_assigner import CompoundAssigner
from glslopt.passes.minify.constant_inliner import ConstantInliner
from glslopt.passes.minify.constructor_shortener import ConstructorShortener
from glslopt.passes.minify.dead_store_remover import DeadStoreRemover
from glslopt.passes.minify.declaration_merger import DeclarationMerger
from glslopt.passes.minify.function_orderer import FunctionOrderer
from glslopt.passes.minify.global_merger import GlobalMerger
from glslopt.passes.minify.jump_shortener import JumpShortener
from glslopt.passes.minify.lane_gatherer import LaneGatherer
from glslopt.passes.minify.loop_opener import LoopOpener
from glslopt.passes.minify.loop_shortener import LoopShortener
from glslopt.passes.minify.outliner import Outliner
from glslopt.passes.minify.precision_chooser import PrecisionChooser
from glslopt.passes.minify.qualifier_trimmer import QualifierTrimmer
from glslopt.passes.minify.short_algebra import ShortAlgebra, ShortFastMath
from glslopt.passes.minify.short_folder import ShortFolder
from glslopt.passes.minify.short_inliner import ShortInliner
from glslopt.passes.minify.short_propagator import ShortPropagator
from glslopt.passes.minify.store_embedder import StoreEmbedder
from glslopt.passes.minify.variable_inliner import VariableInliner
from glslopt.passes.minify.variable_reuser import VariableReuser

__all__ = [
    "BranchShortener",
    "CommaJoiner",
    "CompoundAssigner",
    "ConstantInliner",
    "ConstructorShortener",
    "DeadStoreRemover",
    "DeclarationMerger",
    "FunctionOrderer",
    "GlobalMerger",
    "JumpShortener",
    "LaneGatherer",
    "LoopOpener",
    "LoopShortener",
    "Outliner",
    "PrecisionChooser",
    "QualifierTrimmer",
    "ShortAlgebra",
    "ShortFastMath",
    "ShortFolder",
    "ShortInliner",
    "ShortPropagator",
    "StoreEmbedder",
    "VariableInliner",
    "VariableReuser",
]
