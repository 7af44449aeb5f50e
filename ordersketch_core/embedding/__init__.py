"""Vectors and codes made from the upper sets, and measures of how faithful they are."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
