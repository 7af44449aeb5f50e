"""WordNet's database files, through NLTK's corpus reader. A synset is a concept; its lemmas are its terms."""

import io
import re
import warnings
from pathlib import PurePosixPath
from typing import IO, Any

from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError
from nltk.data import PathPointer

from ordersketch_core.base import progress
from ordersketch_core.base.errors import ReadError
from ordersketch_core.files.file import File
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import EXACT, RELATION
from ordersketch_core.ontology.ontology import Ontology

_HOLONYMS = {"part_of": "part_holonyms", "substance_of": "substance_holonyms", "member_of": "member_holonyms"}
_USUAL_COUNT = 117_659  # of synsets; only for the progress bar


class _Database(PathPointer):
    """Our files, as the root that NLTK wants. Its own roots must lie in its data folders."""

    def __init__(self, files: list[File], name: str = "") -> None:
        self._files, self._name = files, name

    def join(self, fileid: str) -> "_Database":
        return _Database(self._files, fileid)

    def open(self, encoding: str | None = None) -> IO[str]:
        for file in self._files:
            if PurePosixPath(file.name).name == self._name:
                return io.TextIOWrapper(io.BytesIO(file.content), encoding, newline="")
        raise ReadError("WordNet", f"its file {self._name} is missing.")

    def file_size(self) -> int:
        raise NotImplementedError


class Corpus(WordNetCorpusReader):
    def __init__(self, files: list[File]) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            super().__init__(_Database(files), None)

    def open(self, file: str) -> IO[str]:
        return self.root.join(file).open("utf-8")

    def parents(self, synset: Any) -> list[Any]:
        """In the file's order, the most telling first. NLTK keeps them in a set."""
        parents = synset.hypernyms() + synset.instance_hypernyms()
        if len(parents) > 1:
            stream = self.open("data.noun" if synset.pos() == "n" else "data.verb")
            stream.seek(synset.offset())
            stated = re.findall(r" @i? (\d{8}) ", stream.readline())
            parents.sort(key=lambda parent: stated.index(f"{parent.offset():08}"))
        return parents

    def map_wn(self, version: str = "wordnet") -> Any:
        """Only translations need this, and it would look for a second WordNet."""


def read(files: list[File], options: ReadOptions) -> Ontology:
    records = Records()
    try:
        corpus = Corpus(files)
        for count, synset in enumerate(corpus.all_synsets()):
            if count % 5000 == 0:
                progress.report("Reading WordNet", count / _USUAL_COUNT)
            id = synset.name()
            label, *synonyms = [name.replace("_", " ") for name in synset.lemma_names()]
            records.concept(id, label, synset.definition())
            for synonym in synonyms:
                records.fact(id, EXACT, synonym)
            for parent in corpus.parents(synset):
                records.link(id, parent.name())
            for relation, holonyms in _HOLONYMS.items():
                for whole in sorted(getattr(synset, holonyms)()):
                    records.fact(id, RELATION + relation, whole.name())
    # NLTK checks little, so damage surfaces as nearly any error.
    except (
        WordNetError,
        ValueError,
        LookupError,
        AttributeError,
        AssertionError,
        StopIteration,
        RuntimeError,
    ) as error:
        raise ReadError("WordNet", f"its files are damaged or cut short ({error}).") from error
    return records.assemble()
