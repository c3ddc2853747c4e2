"""What a 720p camera costs in disk and CPU, by `record.video`: real recorders, side by side.

The picture is a photograph, tiled at its own resolution, with sensor noise of 2 in 255.
"""

import array
import itertools
import signal
import time

import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image as Picture
from sensor_msgs.msg import Image

from assist_common import topics
from live_bench import cpu_s, rig

LENGTH_S = 40.0
CAMERA_HZ = 10
TEAM = "rovers: [{id: cart, external: true}]\noperators: [{id: ann}]\n"
CASES = {
    "raw": (False, "record: {video: raw}"),
    "a run, or a service while a request is open (JPEG)": (False, ""),
    "a service, between requests": (True, ""),
}


def frames() -> list[Image]:
    photograph = np.asarray(Picture.open(get_sample_data("grace_hopper.jpg")))
    scene = np.tile(photograph, (2, 3, 1))[:720, :1280]
    noisy = (scene + np.random.default_rng(seed).normal(0, 2, scene.shape) for seed in range(3))
    pixels = (array.array("B", each.clip(0, 255).astype(np.uint8).tobytes()) for each in noisy)
    return [Image(width=1280, height=720, step=3840, encoding="rgb8", data=p) for p in pixels]


def main() -> None:
    with rig() as ros:
        show, pictures = ros.publisher(topics.CAMERA.of("cart")), itertools.cycle(frames())
        recorders = []
        for number, (service, record) in enumerate(CASES.values()):
            out = ros.folder / str(number)
            node = ros.start_node("recorder", TEAM + record, service=service, out=str(out))
            recorders.append((node, out))
        ros.wait_until(lambda: all(any(out.rglob("*.db3")) for _, out in recorders), "recorders")
        time.sleep(3)  # For them to find that the camera is reliable.
        before_s = [cpu_s(node.process.pid) for node, _ in recorders]
        end_s = time.monotonic() + LENGTH_S
        while time.monotonic() < end_s:
            show(next(pictures))
            time.sleep(1 / CAMERA_HZ)
        used_s = [cpu_s(node.process.pid) for node, _ in recorders] - np.array(before_s)
        for name, (node, out), cpu in zip(CASES, recorders, used_s, strict=True):
            node.process.send_signal(signal.SIGTERM)
            ros.wait_for_exit(node)
            size = sum(path.stat().st_size for path in out.rglob("*.db3"))
            print(
                f"{name}: {size * 3.6e-6 / LENGTH_S:.3f} GB an hour, {cpu / LENGTH_S:.1%} of a core"
            )


if __name__ == "__main__":
    main()
