# SPDX-License-Identifier: GPL-2.0
"""SMP, MEM and NUMA."""
import os

from scripts.kbuild import Flavour
from scripts.machine import MAX_CPU_COUNT, get_machine_options, get_memory_mib
from scripts.tests.fixture import ScriptTest


class MachineTest(ScriptTest):
    def test_cpu_limit_is_the_kernels(self) -> None:
        os.environ["FLAVOUR"] = "guest"
        self.assertEqual(Flavour().options["CONFIG_NR_CPUS"], f"CONFIG_NR_CPUS={MAX_CPU_COUNT}")

    def test_defaults(self) -> None:
        self.assertEqual(get_machine_options(), ["-smp", "cpus=2,maxcpus=2", "-m", "2048M"])

    def test_topologies(self) -> None:
        for smp, numa, expected in (("2, Threads=2", "", "cpus=2,threads=2,maxcpus=2"),
                                    ("sockets=2,cores=4", "", "sockets=2,cores=4,maxcpus=8"),
                                    ("1,maxcpus=4", "", "cpus=1,maxcpus=4"),
                                    ("", "4", "cpus=4,maxcpus=4,sockets=4"),
                                    ("8,cores=2", "2", "cpus=8,cores=2,maxcpus=8,sockets=4")):
            os.environ.update(SMP=smp, NUMA=numa)
            self.assertEqual(get_machine_options()[1], expected)

    def test_memory_units(self) -> None:
        for text in "512", "512M", "512 mb", "0.5G", ".5GiB":
            os.environ["MEM"] = text
            self.assertEqual(get_memory_mib(), 512)

    def test_invalid_values(self) -> None:
        for variables, message in (({"SMP": "9"}, "SMP=9 is 9 CPUs"),
                                   ({"SMP": "sockets=4,cores=4"}, "is 16 CPUs"),
                                   ({"SMP": "0"}, "SMP=0 is not"),
                                   ({"SMP": "4,sockets=3"}, "does not match"),
                                   ({"SMP": "4,sockets=1,cores=2"}, "does not match"),
                                   ({"SMP": "4,maxcpus=2"}, "does not match"),
                                   ({"SMP": "3", "NUMA": "2"}, "cannot be divided"),
                                   ({"SMP": "2,threads=2", "NUMA": "2"}, "cannot be divided"),
                                   ({"NUMA": "0"}, "NUMA=0 is not"),
                                   ({"NUMA": "9"}, "NUMA=9 is not"),
                                   ({"MEM": "much"}, "MEM=much is not a size"),
                                   ({"MEM": "8"}, "MEM=8 is not from 256M"),
                                   ({"MEM": "999T"}, "MEM=999T is not from")):
            os.environ.update({"SMP": "", "NUMA": "", "MEM": ""} | variables)
            with self.assertRaisesRegex(SystemExit, message):
                get_machine_options()
