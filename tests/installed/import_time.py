"""Fails if importing irisfast adds half or more to the processor time of importing NumPy."""

import subprocess
import sys

TIMING = """
import time
start = time.thread_time()
import numpy
middle = time.thread_time()
import irisfast
print((time.thread_time() - middle) / (middle - start))
"""

if __name__ == "__main__":
    shares = sorted(float(subprocess.check_output([sys.executable, "-I", "-c", TIMING])) for _ in range(9))
    print(f"import irisfast adds {shares[4]:.0%} to the time of importing NumPy")
    sys.exit(shares[4] >= 0.5)
