"""A workspace: a source ontology that is never changed, and a log of local edits, in one SQLite file."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
