"""The files are laid out as the kernel's cgroup-v1 and cgroup-v2 documents and proc(5) describe."""

import pytest

from recordio.storage import limits

GIB = 1 << 30
VERSION_2 = "30 23 0:26 {root} {at} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
VERSION_1 = (
    "33 32 0:30 {root} {at}/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
    "35 32 0:32 {root} {at}/cpuset rw - cgroup cgroup rw,cpuset\n"
    "36 32 0:33 {root} {at}/memory rw - cgroup cgroup rw,memory\n"
)
POD = "4:memory:/kubepods/pod1\n3:cpuset:/kubepods/pod1\n2:cpu,cpuacct:/kubepods/pod1\n"


def version_1(quota, memory):
    return {
        "cpu,cpuacct/cpu.cfs_quota_us": quota,
        "cpu,cpuacct/cpu.cfs_period_us": 100000,
        "memory/memory.limit_in_bytes": memory,
    }


@pytest.mark.parametrize(
    ("mounts", "root", "groups", "files", "cores", "memory"),
    [
        (VERSION_2, "/", "0::/\n", {"cpu.max": "200000 100000", "memory.max": 4 * GIB}, 2, 4),
        (VERSION_2, "/", "0::/\n", {"cpu.max": "max 100000", "memory.max": "max"}, 96, 512),
        (VERSION_2, "/", "0::/\n", {"cpu.max": "5000 100000", "memory.high": GIB}, 1, 1),
        (VERSION_2, "/", "0::/\n", {"cpu.max": "20000000 100000"}, 96, 512),
        (
            VERSION_2,
            "/",
            "0::/slurm/job_7/step_0\n",
            {
                "slurm/job_7/cpu.max": "250000 100000",
                "slurm/job_7/memory.max": 8 * GIB,
                "slurm/job_7/step_0/cpu.max": "max 100000",
                "slurm/job_8/cpu.max": "100000 100000",
            },
            3,
            8,
        ),
        (VERSION_1, "/kubepods/pod1", POD, version_1(200000, 2 * GIB), 2, 2),
        (VERSION_1, "/kubepods/pod1", POD, version_1(-1, 9223372036854771712), 96, 512),
        ("", "/", "", {}, 96, 512),
    ],
)
def test_a_process_gets_the_least_that_any_of_its_groups_allows(
    tmp_path, monkeypatch, mounts, root, groups, files, cores, memory
):
    (tmp_path / "cgroup").write_text(groups)
    (tmp_path / "mountinfo").write_text(mounts.format(root=root, at=tmp_path / "tree"))
    for name, content in files.items():
        (tmp_path / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tree" / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "PROCESS", str(tmp_path))
    monkeypatch.setattr(limits, "allowed_cores", lambda: 96)
    monkeypatch.setattr(limits, "physical_memory", lambda: 512 * GIB)
    assert (limits.usable_cores(), limits.usable_memory()) == (cores, memory * GIB)
