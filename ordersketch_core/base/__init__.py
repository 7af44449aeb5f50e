"""What every layer uses: errors, notices, limits, progress, and arrays with their compiled loops."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
