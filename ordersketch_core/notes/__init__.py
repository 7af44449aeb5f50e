"""Find concepts in notes: text is cut into `tokens`, `phrases` meet the `index`, and `context` gives a status."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
