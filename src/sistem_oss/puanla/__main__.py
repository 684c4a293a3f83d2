import sys

from sistem_oss.puanla.cli import main

sys.exit(main())
