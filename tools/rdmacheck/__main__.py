# SPDX-License-Identifier: GPL-2.0
"""usage: python3 -m rdmacheck VERSION ARGUMENT..., as "mlx5-backport scan" runs it."""
import sys

from .scan import main

sys.exit(main(sys.argv[1], sys.argv[2:]))
