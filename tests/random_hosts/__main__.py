import sys

from random_hosts.compare import RandomHosts

sys.exit(RandomHosts().main())
