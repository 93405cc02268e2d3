"""`python -m glslopt`"""

import sys

from glslopt.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
