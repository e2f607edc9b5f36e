"""A Ray cluster of two nodes on loopback. It prints its address, and lasts until its input ends."""

import sys

from ray._private.node import Node
from ray.cluster_utils import Cluster

# The dashboard's process asks cloud metadata services where it is, even with usage statistics off.
Node.start_api_server = lambda self, **options: None

node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_log_monitor": False}
cluster = Cluster()
try:
    cluster.add_node(**node, include_dashboard=False, no_monitor=True)
    cluster.add_node(**node)
    print(cluster.address, flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
