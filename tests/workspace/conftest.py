import pytest

import ordersketch_core as osk
from tests.support import ontology_of


@pytest.fixture
def workspace(tmp_path):
    links = [("flu", "infection"), ("infection", "disease"), ("grippe", "disease"), ("avian", "grippe")]
    return osk.Workspace.create(tmp_path / "ward.ordersketch", ontology_of(links))
