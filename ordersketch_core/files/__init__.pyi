from .downloads import DOWNLOADS as DOWNLOADS
from .exports.embeddings import check_closure_csv as check_closure_csv
from .exports.results import (
    closure_bytes as closure_bytes,
    embedding_settings_bytes as embedding_settings_bytes,
    embeddings_bytes as embeddings_bytes,
    note_vectors_bytes as note_vectors_bytes,
    similarity_codes_bytes as similarity_codes_bytes,
    write_table as write_table,
)
from .exports.term_maps import term_map_bytes as term_map_bytes
from .exports.value_sets import default_system as default_system, value_set_bytes as value_set_bytes
from .file import (
    SQLITE_SIGNATURE as SQLITE_SIGNATURE,
    file_from_bytes as file_from_bytes,
    is_database as is_database,
    only_file as only_file,
    unpacked as unpacked,
)
from .formats.omop import vocabularies as vocabularies
from .formats.table.layout import ROLES_OF_SEVERAL_COLUMNS as ROLES_OF_SEVERAL_COLUMNS
from .inputs.labelled_pairs import LABELLED_PAIRS as LABELLED_PAIRS
from .inputs.notes import NOTES as NOTES, is_table as is_table, single_note as single_note
from .inputs.similarity import counts_or_annotations as counts_or_annotations
from .inputs.terms import TERMS as TERMS, pasted_terms as pasted_terms
from .outputs import guard as guard
from .previews import Preview as Preview, as_read as as_read, preview as preview
from .profile import access_key as access_key, author as author, save_private as save_private, set_author as set_author
from .reading import Incoming as Incoming
from .samples import app_folder as app_folder
from .sssom import sssom_bytes as sssom_bytes
from .table.delimited import csv_bytes as csv_bytes
from .table.doubts import Doubt as Doubt
from .table.purposes import Purpose as Purpose
from .table.workbook import check_sheet_fit as check_sheet_fit
from .writing import write_bytes as write_bytes
