"""An ontology's immutable tables, their assembly and their differences, and the names and IRIs of its concepts."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
