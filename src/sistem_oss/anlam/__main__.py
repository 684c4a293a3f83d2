import sys

from sistem_oss.anlam.cli import main

sys.exit(main())
