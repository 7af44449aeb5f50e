"""OrderSketch: read an ontology, repair it, and ask its order embeddings.

``__init__.pyi`` lists the public names. They load on first use, so
that ``ordersketch --help`` does not wait for pandas.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
