from .base.errors import (
    AmbiguousTermError as AmbiguousTermError,
    ColumnsUnclearError as ColumnsUnclearError,
    EditError as EditError,
    LimitError as LimitError,
    OrderSketchError as OrderSketchError,
    ReadError as ReadError,
    StalePlanError as StalePlanError,
    UnknownConceptError as UnknownConceptError,
    UsageError as UsageError,
    WorkspaceError as WorkspaceError,
    WriteError as WriteError,
    WrongTypeError as WrongTypeError,
)
from .base.notices import Notice as Notice
from .embedding.evaluation import Evaluation as Evaluation
from .embedding.labelled_pairs import LabelledPairs as LabelledPairs, PairEvaluation as PairEvaluation
from .embedding.scores import Scores as Scores
from .files.downloads import download as download
from .files.exports.results import (
    write_closure as write_closure,
    write_embeddings as write_embeddings,
    write_note_vectors as write_note_vectors,
    write_similarity_codes as write_similarity_codes,
)
from .files.exports.term_maps import write_term_map as write_term_map
from .files.exports.value_sets import write_value_set as write_value_set
from .files.file import File as File
from .files.inputs.codes import read_codes as read_codes
from .files.inputs.labelled_pairs import read_labelled_pairs as read_labelled_pairs
from .files.inputs.notes import Notes as Notes, read_notes as read_notes
from .files.inputs.similarity import read_information as read_information, score_pairs as score_pairs
from .files.inputs.terms import read_terms as read_terms
from .files.options import ReadOptions as ReadOptions
from .files.reading import read as read
from .files.samples import sample as sample
from .files.sssom import read_sssom as read_sssom, write_sssom as write_sssom
from .files.writing import losses as losses, write as write
from .hierarchy.code_lists import check_codes as check_codes
from .hierarchy.lookup import Index as Index
from .matching.align import align as align
from .matching.joins import check_mappings as check_mappings
from .matching.merge import merge as merge
from .matching.preview import Merge as Merge
from .matching.related_terms import (
    add_related_terms as add_related_terms,
    hierarchy_from_synonyms as hierarchy_from_synonyms,
)
from .matching.term_list import TermList as TermList
from .matching.term_map import TermMap as TermMap
from .model import Model as Model, build as build, code_list as code_list
from .ontology.ontology import Concept as Concept, Ontology as Ontology
from .ontology.release_notes import diff as diff
from .repair.loops import Loop as Loop, find_loops as find_loops
from .similarity.codes import Agreement as Agreement
from .similarity.information import Information as Information
from .workspace.concerns import Concern as Concern
from .workspace.loop_decisions import Decision as Decision
from .workspace.plan import Plan as Plan
from .workspace.review import review as review
from .workspace.upgrade import Upgrade as Upgrade
from .workspace.workspace import Workspace as Workspace
