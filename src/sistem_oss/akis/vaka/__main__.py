import sys

from sistem_oss.akis.vaka import main

sys.exit(main())
