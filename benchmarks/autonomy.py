"""How often autonomy's first attempt fails. Drives are on a kinematic model, not in Gazebo."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from assist_sim.site.generate import generate
from support.attempts import succeeds

if __name__ == "__main__":
    sites = [generate(seed) for seed in range(20)]
    for task_type in ("navigation", "grasping", "sample_handling"):
        shares = [
            sum(not succeeds(sites[seed % 20], task_type, d, seed) for seed in range(1000)) / 1000
            for d in (1, 2, 3)
        ]
        print(f"{task_type:16}", ", ".join(f"{share:.0%}" for share in shares))
