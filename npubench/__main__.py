import sys

from npubench.cli.main import main

sys.exit(main())
