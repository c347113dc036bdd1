import sys

from spade_lsp.cli import main

sys.exit(main())
