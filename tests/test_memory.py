import subprocess
import sys

import numpy as np

JOB = """
import resource
from anthesis.memory import peak_memory_mb, reuse_freed_memory

reuse_freed_memory()
faults = []
for _ in range(3):
    image = b"x" * 50_000_000
    del image
    faults.append(resource.getrusage(resource.RUSAGE_SELF).ru_minflt)
print(round(peak_memory_mb()), faults[2] - faults[0])
"""


def test_a_job_reuses_its_pages_and_reports_its_own_peak():
    held_by_parent = np.ones(200_000_000, np.uint8)
    peak_mb, new_pages = map(int, subprocess.check_output([sys.executable, "-c", JOB]).split())
    assert 50 < peak_mb < 100 < held_by_parent.nbytes / 1e6
    assert new_pages < 20 or sys.platform != "linux"
