from .order_codes import WIDTHS as WIDTHS
