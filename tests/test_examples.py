import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_capture_gate_accepts_the_frontal_eye_and_not_the_one_looking_aside():
    eyes = [EXAMPLES / "eyes" / f"{name}.png" for name in ("frontal", "off_angle")]
    output = subprocess.check_output([sys.executable, EXAMPLES / "capture_gate.py", *eyes], text=True)
    frontal, aside = output.splitlines()
    assert ": accepted" in frontal
    assert ": capture again" in aside and "off_angle" in aside.rpartition("(")[2]
