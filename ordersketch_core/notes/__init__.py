"""Find concepts in notes: text is cut into `tokens`, and `phrases` meet the `index`.

`context` then gives each mention a status, from the `reach` of `cues`, from `sections` and from `forms`, which all
rest on the note's `structure`. `acronyms` doubts the ambiguous ones.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
