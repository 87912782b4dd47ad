import sys

from tasp_app.cli import main

sys.exit(main())
