"""Compile every kernel into Numba's cache, so that the first large file need not wait for that.

The app runs this in a process of its own as it starts, since a thread would slow its pages.
"""

import io
import os

import numpy as np

import ordersketch_core as osk
from ordersketch_core.base import kernels
from ordersketch_core.files.exports import embeddings as exports
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.writing import write_bytes
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.similarity.exact import MEASURES


def warm_up() -> None:
    """In the order in which a user needs them."""
    kernels.mode = "compiled"
    ids = [f"X:{number}" for number in range(200)]
    concepts = {
        "id": ids,
        "label": [f"{side} finding {number}" for number in range(100) for side in ("Left", "Right")],
    }
    links = {"child": [*ids[1:], ids[90]], "parent": [*np.take(ids, np.arange(199) // 2), ids[181]]}
    ontology = assemble(concepts, links, {"concept": ids[:1], "kind": ["synonym:exact"], "value": ["Top"]})
    model = osk.build(read_bytes("example.obo", write_bytes(ontology, ".obo")))
    model.search("left")
    model.search("lfet findng")
    model.hypernyms("Top")
    _ = [loop.suggested_cuts for loop in model.loops]
    model.evaluate().summary()
    model.tag("no left finding 1")
    model.suggest_parents("left finding")
    for measure in MEASURES:
        model.most_similar(ids[0], measure=measure)
    for ending in (".csv", ".ttl", ".json"):
        read_bytes(f"example{ending}", write_bytes(ontology, ending))
    osk.merge(ontology, ontology, osk.align(ontology, ontology))
    model.code_distances(ids, ids)
    exports.write_word2vec(model.embedding, io.BytesIO())


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    warm_up()
