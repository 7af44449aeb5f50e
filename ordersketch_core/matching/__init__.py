"""Which concepts mean the same, the merge that joins them, and where a new concept belongs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
