# SPDX-License-Identifier: GPL-2.0
"""The guest's side of a command: its init script, environment and shared directories."""
import os
import shlex
from pathlib import Path

from scripts.cc import compile_program
from scripts.files import compute_digest, lock_path, read_text
from scripts.packages import install_packages
from scripts.paths import BUILD, TOOLS
from scripts.perf import PERF, PERF_EXEC_PATH
from scripts.streams import create_guest_streams

AGENT = BUILD / "agent/agent"
# make's own state, which would affect a make in the guest, and a directory that is read-only there
OMITTED_VARIABLES = ("MAKEFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "MAKE_TERMERR", "MAKE_TERMOUT",
                     "MFLAGS", "QUIET", "TMPDIR")


def build_agent() -> None:
    source = TOOLS / "scripts/guest/agent.c"
    expected_digest, stamp = compute_digest(source.read_bytes()), AGENT.with_suffix(".digest")
    with lock_path(AGENT):
        if read_text(stamp) != expected_digest:
            compile_program("-O2", "-o", AGENT, source)
            stamp.write_text(expected_digest)


def get_guest_environment(pmu: str, is_isolated: bool) -> dict[str, str]:
    if is_isolated:
        environment = {"HOME": "/run/root", "LANG": "C.UTF-8", "PYTHONPATH": str(TOOLS),
                       "TERM": os.environ.get("TERM", "dumb")}
    else:
        # guest/init.sh writes this file.
        environment = {"PERF_CONFIG": "/run/perfconfig", **os.environ}
        # The Makefile prepends TOOLS, and exports its variables even if they are not set.
        python_path = environment.pop("PYTHONPATH", "").removeprefix(str(TOOLS)).removeprefix(":")
        environment |= {"PYTHONPATH": python_path} if python_path else {}
        for name in *OMITTED_VARIABLES, *environment.pop("UNSET_SETTINGS", "").split():
            environment.pop(name, None)
    return environment | {"PATH": f"{PERF.parent}:{os.environ['PATH']}:/usr/sbin:/sbin",
                          "PERF_EXEC_PATH": str(PERF_EXEC_PATH), "PMU": pmu}


def is_shareable(directory: Path) -> bool:
    """Return False if a mount on @directory would hide one of the guest's own file systems."""
    return str(directory) not in ("/", "/dev", "/dev/pts", "/run") and not any(
        directory.is_relative_to(parent) for parent in ("/proc", "/sys"))


def get_share_options(tag: str, directory: Path, *flags: str) -> list[str]:
    path = str(directory).replace(",", ",,")
    return ["-fsdev", ",".join([f"local,id={tag},path={path},security_model=none,multidevs=remap",
                                *flags]),
            "-device", f"virtio-9p-pci,fsdev={tag},mount_tag={tag}"]


class Job:
    """A shell command, or an interactive shell if @command is empty, with files in @directory.

    An isolated job has no input, a fixed environment and a read-only working directory.
    """

    def __init__(self, directory: Path, command: str, pmu: str, is_isolated: bool) -> None:
        install_packages("iproute2")
        build_agent()
        self.init_script = directory / "init"
        self.stream_directory = directory / "streams"
        self.stream_directory.mkdir()
        self.streams = create_guest_streams(self.stream_directory, is_isolated)
        self.output_directory = BUILD.resolve() / "out"
        self.output_directory.mkdir(parents=True, exist_ok=True)
        self.is_cwd_writable = not is_isolated and is_shareable(Path.cwd())
        environment = get_guest_environment(pmu, is_isolated)
        self.write_init_script(pmu, [
            "env", "-i", "--", *(f"{name}={value}" for name, value in environment.items()),
            "bash", "--norc", *(["-c", "--", command] if command else ["-i"])])

    def write_init_script(self, pmu: str, arguments: list[str]) -> None:
        """Write the guest's init, which assigns the job's variables and sources guest/init.sh."""
        umask = os.umask(0)
        os.umask(umask)
        variables = {"PMU": pmu, "job_agent": AGENT, "job_tools_directory": TOOLS,
                     "job_output_directory": self.output_directory,
                     "job_working_directory": Path.cwd(), "job_umask": f"{umask:o}",
                     "job_is_cwd_writable": int(self.is_cwd_writable),
                     "job_perf_config": os.path.expanduser("~/.perfconfig")}
        lines = [*(f"{name}={shlex.quote(str(value))}" for name, value in variables.items()),
                 f"job_arguments=({shlex.join([*self.streams, *arguments])})",
                 '. "$job_tools_directory/scripts/guest/init.sh"\n']
        self.init_script.write_bytes(os.fsencode("\n".join(lines)))

    def get_qemu_options(self) -> list[str]:
        return [*get_share_options("root", Path("/"), "readonly=on"),
                *get_share_options("out", self.output_directory),
                *get_share_options("streams", self.stream_directory),
                *(get_share_options("cwd", Path.cwd()) if self.is_cwd_writable else [])]
