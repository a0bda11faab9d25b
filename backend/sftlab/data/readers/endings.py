"""What a name says about a file that was found in a folder or an archive."""

from pathlib import PurePosixPath

from sftlab.data.readers import compression, formats

_DATA = {*formats.ENDINGS, *compression.ENDINGS, ".zip", ""}
_NEVER_DATA = (
    ".r .rmd .py .pyc .ipynb .m .js .html .css .sps .md .tex .pdf .doc .docx .odt .ppt .pptx .bak .png .jpg "
    ".jpeg .gif .bmp .tif .tiff .svg .wav .mp3 .ogg .mp4 .avi .mov .psyexp .psydat .osexp .es2 .es3 .exe"
)
_LARGEST_TRIED = 20 * 10**6
_SYSTEM = ("._", "~$", ".~lock.", "__MACOSX", ".DS_Store", ".git", "Thumbs.db")


def is_clutter(name: str) -> bool:
    """Files that an operating system, Git or a spreadsheet leaves beside the data."""
    return any(part.startswith(_SYSTEM) for part in PurePosixPath(name).parts)


def is_usual(name: str) -> bool:
    """Whether it ends as data files do. Any other is read only if its content proves it to be one."""
    ending = PurePosixPath(name.lower()).suffix
    return ending in _DATA or ending[1:].isdigit()


def is_worth_opening(name: str, size: int) -> bool:
    """Scripts, stimuli, recordings and hidden files are not, so they do not count towards the limits."""
    path = PurePosixPath(name.lower())
    is_hidden = any(part.startswith(".") and part != ".." for part in path.parts)
    if is_hidden or path.stem in ("readme", "license", "licence") or path.suffix in _NEVER_DATA.split():
        return False
    return is_usual(name) or size <= _LARGEST_TRIED
