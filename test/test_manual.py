"""The manual's links are checked as it is built, by .ci/manual."""

from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pages = [page.relative_to(ROOT) for page in ROOT.glob("docs/**/*.md")]
    assert pages and not [page for page in pages if f"]({page})" not in readme]
