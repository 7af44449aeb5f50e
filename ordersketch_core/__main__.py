import sys

from ordersketch_core.cli import main

sys.exit(main())
