"""Fails if importing irisfast after NumPy takes 30 ms or more of processor time."""

import subprocess
import sys

TIMING = "import numpy, time; start = time.thread_time(); import irisfast; print(time.thread_time() - start)"

if __name__ == "__main__":
    seconds = min(float(subprocess.check_output([sys.executable, "-I", "-c", TIMING])) for _ in range(9))
    print(f"import irisfast adds {1e3 * seconds:.1f} ms to importing NumPy")
    sys.exit(seconds >= 0.030)
