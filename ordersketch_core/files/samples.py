"""The files that come with OrderSketch: the app, and the model-written samples beside it."""

from pathlib import Path

from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.phrasing import listed


def app_folder() -> Path:
    """The folder of app.py: inside an installed package, or else the checkout that holds the package."""
    package = Path(__file__).parent.parent
    return package / "app" if (package / "app" / "app.py").exists() else package.parent


def sample(name: str = "clinical.csv") -> Path:
    """The path of a sample file. The samples are model-written, and not for clinical use.

    Args:
        name: clinical.csv, clinical_with_loops.csv, ward.csv (to merge in), diagnoses.csv (to map) or notes.csv.

    Returns:
        The file's path, for `read`, `read_terms` or `read_notes`.

    Raises:
        UsageError: If there is no such sample.

    Example:
        >>> len(osk.read(osk.sample()))
        288
    """
    samples = sorted((app_folder() / "sample_ontologies").glob("*.csv"))
    for path in samples:
        if name in (path.name, path.stem):
            return path
    raise UsageError(f"There is no sample “{name}”, only {listed([path.name for path in samples])}.")
