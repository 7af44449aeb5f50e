"""``python -m benchmarks [NAME ...]`` prints the tables in the docs; by default, all of them."""

import subprocess
import sys

NAMES = (
    *("rebuild", "reading", "editing", "similarity", "alignment", "tagging", "scale", "pages"),
    *("order_quality", "cuts", "similarity_codes", "placing", "mapping", "negation"),
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()}, only {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:  # a process each, so that none inherits another's memory
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
