from .checks import CHECKS as CHECKS
