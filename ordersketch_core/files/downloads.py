"""Public ontologies that a user can ask for by name. This is the only code that uses the network."""

from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from ordersketch_core.base import limits, progress
from ordersketch_core.base.arguments import checked
from ordersketch_core.base.errors import ReadError, UsageError
from ordersketch_core.files import profile
from ordersketch_core.files.outputs import replacing

_TIMEOUT_SECONDS = 30
_BLOCK_BYTES = 2**18


class Download(NamedTuple):
    title: str
    url: str


DOWNLOADS = {
    "hpo": Download("Human Phenotype Ontology", "https://purl.obolibrary.org/obo/hp.obo"),
    "doid": Download("Disease Ontology", "https://purl.obolibrary.org/obo/doid.obo"),
    "mondo": Download("Mondo Disease Ontology", "https://purl.obolibrary.org/obo/mondo.obo"),
    "wordnet": Download(
        "WordNet", "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
    ),
}


@checked
def download(name: str) -> Path:
    """Fetch the current release of a public ontology into the user's folder.

    An earlier copy stays until the new one is whole.

    Args:
        name: hpo, doid, mondo or wordnet.

    Returns:
        The path of the file, for `read`.

    Raises:
        UsageError: If the name is none of these.
        ReadError: If the download fails.

    Example:
        >>> ontology = osk.read(osk.download("hpo"))  # doctest: +SKIP
        >>> osk.download("snomed")
        Traceback (most recent call last):
        ordersketch_core.base.errors.UsageError: There is no download “snomed”, only hpo, doid, mondo, wordnet.
    """
    if name.lower() not in DOWNLOADS:
        raise UsageError(f"There is no download “{name}”, only {', '.join(DOWNLOADS)}.")
    title, url = DOWNLOADS[name.lower()]
    path = profile.home() / "downloads" / url.rpartition("/")[2]
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                promised = response.length
                while block := response.read(_BLOCK_BYTES):
                    stream.write(block)
                    limits.check(stream.tell(), limits.WHOLE_FILE_BYTES, "the bytes of the download")
                    progress.report(f"Downloading {title}", stream.tell() / promised if promised else None)
        except (OSError, HTTPException) as error:
            raise ReadError(title, f"it could not be downloaded ({error}). Is this computer online?") from error
        if stream.tell() < (promised or 0):
            raise ReadError(title, "the download broke off. Try again.")
    return path
