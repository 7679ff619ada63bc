import os
import signal
import subprocess
import sys

from snout import find_snout_bin

if __name__ == "__main__":
    command = [find_snout_bin(), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches snout too, which is given time to clean up.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
