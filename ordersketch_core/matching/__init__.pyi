from .verdicts import standing as standing
