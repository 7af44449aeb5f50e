"""What a person waits for in a real browser, on the sample, on HPO and at 500,000 concepts."""

import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import psutil
from playwright.sync_api import Browser, sync_playwright

import ordersketch_core as osk
from benchmarks import measure
from benchmarks.fetch import fetch
from benchmarks.synthetic import synthetic
from tests.browser.driver import QUIET, Visitor, serving
from tests.support import SAMPLE_WITH_LOOPS

ROUNDS = 5
PAGES = ("Home", "Loops", "Map terms", "Checks", "Embeddings", "Notes", "Similarity", "Merge", "Download")

# Resolves once the app has run and its main part shows the text.
_SHOWN = """text => document.querySelector("[data-testid=stMain]")?.textContent.includes(text)
    && document.querySelector("[data-testid=stApp]").dataset.testScriptState == "notRunning"
    && !document.querySelector("[data-stale=true]")"""


def waits(browser: Browser, ontology: osk.Ontology, edits: int = 0) -> dict[str, float]:
    times: dict[str, list[float]] = {}
    concepts = ontology.concepts.sample(ROUNDS, random_state=0)
    with tempfile.TemporaryDirectory() as home:
        workspace = osk.Workspace.create(Path(home) / "workspace", ontology)
        started = perf_counter()
        with serving(Path(home), workspace.path) as address:
            visitor = Visitor(browser, address)
            visitor.sees("Loops to review")
            times["From the command to the overview"], page = [perf_counter() - started], visitor.page
            visitor.settle(8000)  # by now the background compilation has ended

            def timed(job: str, act: Callable[[], object], text: str) -> None:
                started = perf_counter()
                act()
                page.wait_for_function(_SHOWN, arg=text, polling=5)
                times.setdefault(job, []).append(perf_counter() - started)
                visitor.settle(100)

            def go(title: str) -> None:
                link = page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True)
                timed(f"Go to {title}", link.click, "OrderSketch" if title == "Home" else title)

            def one_round(id: str, label: str) -> None:
                go("Browse and edit")
                timed("Search", lambda: page.get_by_label("Search", exact=True).fill(label), label)
                timed("Open a concept", visitor.button(label).click, id)
                visitor.tab("Add beneath")
                visitor.type("Name of the new concept", f"Finding {id}")
                timed("Add a concept", visitor.button("Add concept").click, f"Added “Finding {id}”")
                visitor.tab("Broader")
                go("Notes")
                page.get_by_label("Note", exact=True).fill(f"No {label}")
                timed("Tag a note after an edit", visitor.button("Find the concepts").click, f"{label}negated")
                visitor.type("Note", "")
                for _ in range(2):
                    for title in PAGES:
                        go(title)

            for concept in concepts.itertuples():
                one_round(concept.id, concept.label)
            result = {job: statistics.median(seconds) for job, seconds in times.items()}
            if edits:
                result |= memory_over(edits, visitor, address)
            page.context.close()
    return result


def memory_over(edits: int, visitor: Visitor, address: str) -> dict[str, float]:
    (server,) = [child for child in psutil.Process().children() if address.rpartition(":")[2] in child.cmdline()]
    visitor.go("Browse and edit")
    sizes = []
    for edit in range(edits):
        visitor.button("Redo" if edit % 2 else "Undo").click()
        visitor.sees("Redid" if edit % 2 else "Undid")
        visitor.settle(0)
        sizes.append(server.memory_info().rss / 2**30)
    return {
        "Server's GiB, most in the first 20 edits": max(sizes[:20]),
        f"The same in the last 20 of {edits}": max(sizes[-20:]),
    }


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        sample, hpo = (waits(browser, osk.read(path)) for path in (SAMPLE_WITH_LOOPS, fetch() / "hp.obo"))
        large = waits(browser, synthetic(seed=1), edits=200)
    measure.heading("In the browser (median seconds)", ["Action", "Sample", "HPO", "500,000", "500,000 over sample"])
    for job, seconds in large.items():
        measure.row(
            job,
            sample.get(job, ""),
            hpo.get(job, ""),
            seconds,
            seconds / sample[job] if job in sample else "",
        )


if __name__ == "__main__":
    main()
