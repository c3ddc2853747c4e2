"""A MkDocs hook that lays the site out like the repository, so that one link works in both."""

import re
from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]


def on_files(files, config):
    """The pages, the pictures and sources that they link to, and the theme's own files."""
    pages = {*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")}
    linked = {
        (page.parent / name).resolve()
        for page in pages
        for name in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    }
    names = sorted(str(path.relative_to(ROOT)) for path in pages | linked if path.is_file())
    ours = [File(name, str(ROOT), config.site_dir, config.use_directory_urls) for name in names]
    return Files([*ours, *(file for file in files if file.src_dir != config.docs_dir)])
