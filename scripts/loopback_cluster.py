"""Runs a command beside a real Ray cluster of two nodes, in a network namespace that has only loopback. Linux only.

python scripts/loopback_cluster.py [--cpus N] COMMAND…

Ray listens on the machine's outward address, and asks cloud metadata addresses where it runs, even with its usage
statistics off. Here it can reach nothing, and its settings keep it from asking.
"""

import argparse
import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
#: The process namespace ends every one of Ray's processes with its first.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


def serve(cpus: int, command: list[str], home: Path) -> int:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network namespace has more than loopback")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    # With this file Ray takes the provider as known.
    (home / "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
    os.environ.pop("RAY_ADDRESS", None)
    os.environ |= {
        "HOME": str(home),
        "RAY_TMPDIR": str(home),
        "RAY_USAGE_STATS_ENABLED": "0",
        # Otherwise it looks for a route to the outside, to find the machine's address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    token = [sys.executable, "-m", "ray.scripts.scripts", "get-auth-token", "--generate"]
    subprocess.run(token, check=True, capture_output=True)
    # Ray reads its settings as it is imported.
    from ray.cluster_utils import Cluster

    cluster = Cluster(shutdown_at_exit=False)
    for _ in range(2):
        cluster.add_node(num_cpus=cpus, include_dashboard=False)
    return subprocess.run(command, env=os.environ | {"RAY_ADDRESS": cluster.address}).returncode


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpus", type=int, default=1, help="that each node offers")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    if os.getpid() != 1 or "FINWAKE_IN_NAMESPACE" not in os.environ:
        os.execvpe("unshare", [*UNSHARE, sys.executable, *sys.argv], os.environ | {"FINWAKE_IN_NAMESPACE": "1"})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        sys.exit(serve(arguments.cpus, arguments.command, Path(home)))
