"""Leaves a grandchild whose parent has gone, and which has neither our console nor our variables."""

import os
import subprocess
import sys
import time

from kit.params import param

SLEEPER = [sys.executable, "-c", "import time; time.sleep(600)"]
APART = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP

if sys.argv[1:]:
    print(subprocess.Popen(SLEEPER, creationflags=APART, env={"SYSTEMROOT": os.environ["SYSTEMROOT"]}).pid)
else:
    subprocess.run([sys.executable, "-m", "kit.spawn", "child"], stdout=sys.stdout, check=True)
    print(os.getpid(), "started")
    time.sleep(600 if param("stays") else 0)
