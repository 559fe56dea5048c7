"""Ray, on a real cluster of two nodes. It runs in a network namespace of its own, and so do its tests."""

import subprocess
import sys

from conftest import ROOT


def test_on_a_cluster_of_two_nodes():
    pytest = [sys.executable, "-m", "pytest", "--quiet", ROOT / "tests" / "on_ray.py"]
    subprocess.run([sys.executable, ROOT / "scripts" / "loopback_cluster.py", *pytest], check=True, timeout=900)
