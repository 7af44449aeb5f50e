"""Tables that list every broader concept, and not only the parents."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import among, texts


def is_reflexive(links: pa.Table) -> bool:
    """Whether every child is its own parent too, as in a closure, and there are other links."""
    own = links.filter(pc.equal(links["child"], links["parent"]))
    return 0 < len(own) < len(links) and bool(among(texts(links["child"]), own["child"]).all())


def direct_links(closure: pa.Table) -> Array:
    """Which links of a closure no others imply. Those within a loop all stay."""
    from scipy.sparse import csr_array

    if not len(closure):
        return np.zeros(0, bool)
    ends = pa.concat_arrays([texts(closure["child"]), texts(closure["parent"])]).dictionary_encode()
    child, parent = np.split(ends.indices.to_numpy(), 2)
    above = csr_array((np.ones(len(child), bool), (child, parent)), shape=(len(ends.dictionary),) * 2)
    strictly_above = above > above.T
    return (child != parent) & ~(strictly_above @ strictly_above).sorted_indices()[child, parent]
