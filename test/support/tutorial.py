"""The blocks of a page in docs/tutorials. Tests run its `bash` blocks, but not its `sh` blocks."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


class Tutorial:
    """`folder` gets the samples, and the files that the page says to save."""

    def __init__(self, name, folder):
        self.text = (ROOT / "docs" / "tutorials" / f"{name}.md").read_text(encoding="utf-8")
        self.commands = "".join(re.findall(r"```bash\n(.*?)```", self.text, re.S)).splitlines()
        for samples in ("config", "examples"):
            (folder / samples).symlink_to(ROOT / samples)
        for content, file in re.findall(r"```(?:yaml|python)\n(# (\S+)\n.*?)```", self.text, re.S):
            (folder / file).write_text(content, encoding="utf-8")
