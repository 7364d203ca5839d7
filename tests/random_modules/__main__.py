import sys

from random_modules.compare import RandomModules

sys.exit(RandomModules().main())
