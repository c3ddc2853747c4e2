"""An arm's camera: where it is, its lens, and how old its picture is."""

from scipy.spatial.transform import Rotation

from assist_common.arm.kinematics import Array, matrix_of
from assist_common.mission.arm import Arm
from assist_robot.arm.body import Body
from assist_robot.camera_info import OPTICAL, CameraInfo, pinhole_lens
from assist_robot.camera_watch import CameraWatch


class Wrist:
    """What the mission gives counts before the robot's camera_info and URDF."""

    def __init__(self, arm: Arm, body: Body) -> None:
        self.watch = CameraWatch()
        self.heard = CameraInfo("", ())
        self._arm, self._body = arm, body

    @property
    def info(self) -> CameraInfo:
        fov_rad, pixels = self._arm.camera.fov_rad, self.watch.pixels
        if fov_rad and pixels:
            return CameraInfo(self.heard.frame, pixels, pinhole_lens(pixels, fov_rad))
        return self.heard

    @property
    def pose(self) -> Array | None:
        """Of its optical frame."""
        given, stance = self._arm.camera.pose, self._body.stance
        if not given:
            return self._body.pose(self._frame) if self._frame else None
        turn = Rotation.from_euler("xyz", given[3:]) * OPTICAL
        return stance.tool @ matrix_of((*given[:3], *turn.as_quat())) if stance else None

    @property
    def unplaced(self) -> str:
        """Why it has no `pose`."""
        if self._frame:
            return f"the URDF has no {self._frame:.70} on the arm; give the camera a pose"
        return "no camera_info names its frame; give camera_frame, or the camera a pose"

    @property
    def _frame(self) -> str:
        return self._arm.camera_frame or self.heard.frame.lstrip("/")
