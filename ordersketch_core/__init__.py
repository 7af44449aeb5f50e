"""OrderSketch: read an ontology, repair it, and ask its order embeddings.

``__init__.pyi`` lists the public names, here and in each package that pages and commands use. They load on first
use, so that ``ordersketch --help`` does not wait for pandas. The examples in docstrings take for granted
``import ordersketch_core as osk``, and NumPy as np, pandas as pd and pathlib's Path.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
