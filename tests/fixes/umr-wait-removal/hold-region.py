# SPDX-License-Identifier: GPL-2.0
"""Register memory on the first port, and then free it and register more when told to."""
import sys
import time
from pathlib import Path

import pyverbs.enums as e
from pyverbs.device import Context
from pyverbs.mr import MR
from pyverbs.pd import PD

pd = PD(Context(name="mlx5_0"))
region = MR(pd, 65536, e.IBV_ACCESS_LOCAL_WRITE)
Path("/tmp/registered").touch()
while not Path("/tmp/go").exists():
    time.sleep(0.1)
try:
    region.close()
    MR(pd, 65536, e.IBV_ACCESS_LOCAL_WRITE)
except Exception as error:
    sys.exit(str(error))
