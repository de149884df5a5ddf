# SPDX-License-Identifier: GPL-2.0
"""The guest's CPUs, memory and NUMA nodes: SMP, MEM and NUMA as QEMU options."""
import math
import os
import re

from scripts.process import fail
from scripts.settings import get_env

# CONFIG_NR_CPUS of guest.config
MAX_CPU_COUNT = 8
TOPOLOGY_LEVELS = ("sockets", "dies", "cores", "threads")
MIN_MEMORY_MIB = 256
MIB_BY_UNIT = {"": 1, "m": 1, "g": 1 << 10, "t": 1 << 20}


def get_node_count() -> int:
    text = get_env("NUMA") or "1"
    if not text.isdecimal() or not 1 <= int(text) <= MAX_CPU_COUNT:
        fail(f"NUMA={text} is not a number of nodes from 1 to {MAX_CPU_COUNT}")
    return int(text)


def get_memory_mib() -> int:
    text = get_env("MEM") or "2G"
    match = re.fullmatch(r"(\d*\.?\d+) *(?:([mgt])(?:i?b)?)?", text.lower())
    if not match:
        fail(f"MEM={text} is not a size, as in: 512M or 8G")
    size_mib = int(float(match[1]) * MIB_BY_UNIT[match[2] or ""])
    host_mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    if size_mib < MIN_MEMORY_MIB or (get_env("MEM") and size_mib > host_mib):
        fail(f"MEM={text} is not from {MIN_MEMORY_MIB}M to the host's {host_mib}M")
    return size_mib


def get_topology(node_count: int) -> dict[str, int]:
    """Return the parameters of QEMU's -smp. They include "maxcpus", and a socket for each node."""
    text = get_env("SMP") or str(max(2, node_count))
    topology = {}
    for index, word in enumerate(text.lower().replace(" ", "").split(",")):
        match = re.fullmatch(rf"(cpus|maxcpus|{'|'.join(TOPOLOGY_LEVELS)})=([1-9][0-9]*)",
                             word if index or "=" in word else f"cpus={word}")
        if not match:
            fail(f"SMP={text} is not 1 to {MAX_CPU_COUNT} CPUs, as in: 2 or 2,cores=1,threads=2")
        topology[match[1]] = int(match[2])
    product = math.prod(topology.get(level, 1) for level in TOPOLOGY_LEVELS)
    cpu_count = topology.setdefault("maxcpus", topology.get("cpus", product))
    if cpu_count > MAX_CPU_COUNT:
        fail(f"SMP={text} is {cpu_count} CPUs, but the guest's kernel supports {MAX_CPU_COUNT}")
    # QEMU computes "sockets" or "cores" if one of them is omitted.
    is_complete = "sockets" in topology and "cores" in topology
    if (cpu_count % product or (is_complete and product != cpu_count)
            or topology.get("cpus", 0) > cpu_count):
        fail(f"SMP={text} has a topology that does not match its number of CPUs")
    if node_count > 1:
        default = cpu_count // product if "cores" in topology else node_count
        socket_count = topology.setdefault("sockets", default)
        if socket_count % node_count or cpu_count % math.prod(
                topology.get(level, 1) for level in TOPOLOGY_LEVELS):
            fail(f"SMP={text} cannot be divided into NUMA={node_count} nodes of whole sockets")
    return topology


def get_machine_options() -> list[str]:
    node_count = get_node_count()
    topology = get_topology(node_count)
    node_mib, node_cpu_count = get_memory_mib() // node_count, topology["maxcpus"] // node_count
    options = ["-smp", ",".join(f"{name}={count}" for name, count in topology.items()),
               "-m", f"{node_mib * node_count}M"]
    for node in range(node_count if node_count > 1 else 0):
        cpus = f"{node * node_cpu_count}-{(node + 1) * node_cpu_count - 1}"
        options += ["-object", f"memory-backend-ram,id=node{node},size={node_mib}M",
                    "-numa", f"node,cpus={cpus},memdev=node{node}"]
    return options
