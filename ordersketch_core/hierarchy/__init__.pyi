from .graph import Hierarchy as Hierarchy
