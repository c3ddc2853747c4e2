"""The pip package's layout; pyproject.toml has the rest. colcon uses CMakeLists.txt instead."""

from setuptools import find_namespace_packages, setup

CODE = ["assist_*", "physio_bridge*", "task_monitor*", "teleop_ui*"]
FOLDERS = ["assist_msgs", "config", "models", "worlds"]
DATA = {f"assist_common.data.{name}": name for name in FOLDERS}

setup(
    packages=[
        *find_namespace_packages(include=CODE, exclude=["assist_msgs*", "*.__pycache__"]),
        *DATA,
    ],
    package_dir=DATA,
    package_data={
        "": ["*.cmake", "*.css", "*.html", "*.js", "*.svg", "*.txt"],
        **{name: ["**/*"] for name in DATA},
    },
    include_package_data=False,
)
