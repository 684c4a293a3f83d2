import sys

from sistem_oss.puan.cli import main

sys.exit(main())
