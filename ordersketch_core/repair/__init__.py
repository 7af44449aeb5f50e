"""What is wrong with a hierarchy: its loops, the cuts that would end them, and other findings."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
