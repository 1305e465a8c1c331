"""MkDocs hooks for the manual's site.

Each file or folder that a page links to as `../PATH` gets a page of its own under `repository/`, so that
the link works both in the repository and in the site. The build fails if the API page lacks a public name.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import nereval

ROOT = Path(__file__).parent.parent
_LINK_OUT = re.compile(r"\]\(\.\./([^)#]+)")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add a page for each path that the manual links to."""
    paths = {path for page in files.documentation_pages() for path in _LINK_OUT.findall(page.content_string)}
    for path in sorted(paths):
        files.append(File.generated(config, _page_of(path), content=_markdown_of(path)))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    """Point the manual's links at those pages."""
    if page.file.generated_by:
        return markdown
    return _LINK_OUT.sub(lambda link: f"]({_page_of(link[1])}", markdown)


def on_page_content(html: str, page: Page, config: MkDocsConfig, files: Files) -> None:
    """The package imports its names lazily, so mkdocstrings sees only those under `TYPE_CHECKING`."""
    if page.file.src_uri != "api.md":
        return
    public = [name for name in nereval.__all__ if not name.startswith("_")]
    if missing := [name for name in public if f'id="nereval.{name}"' not in html]:
        raise PluginError(f"The API page lacks {', '.join(missing)}.")


def _page_of(path: str) -> str:
    return f"repository/{path.strip('/').replace('/', '-').removesuffix('.md')}.md"


def _markdown_of(path: str) -> str:
    source = ROOT / path
    if source.suffix == ".md":
        return source.read_text(encoding="utf-8").replace("](docs/", "](../")
    if source.is_dir():
        sections = [f"## {file.name}\n\n{_code(file)}" for file in sorted(source.glob("[!_]*.*"))]
        return "\n\n".join([f"# {path}", *sections])
    return f"# {path}\n\n{_code(source)}"


def _code(file: Path) -> str:
    return f"````{file.suffix.lstrip('.')}\n{file.read_text(encoding='utf-8')}````"
