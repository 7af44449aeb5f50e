from playwright.sync_api import expect


def test_every_figure_of_the_paper_and_own_pairs(visitor, tmp_path):
    visitor.click("Open the clean sample")
    visitor.go("Embeddings")
    visitor.sees("Order code (1.0000)")
    visitor.option("Siblings, which is harder")
    visitor.sees("ROC curve: area 0.")
    visitor.tab("Threshold")
    visitor.sees("Wrong: related, but missed")
    visitor.tab("Dimension")
    visitor.sees("Area under the ROC curve")
    visitor.tab("Against all concepts")
    visitor.sees_figure("Order codes of 768 bits: precision", "1.00000")
    visitor.tab("Your own pairs")
    (tmp_path / "pairs.csv").write_text("asthma,disease,yes\nfever,asthma,no\nzebra,disease,no\n")
    visitor.upload(tmp_path / "pairs.csv")
    visitor.sees("2 of 3 pairs (67%)")
    expect(visitor.main.locator(".js-plotly-plot")).to_have_count(2)


def test_another_relation(visitor, tmp_path):
    parts = {"finger": "hand", "hand": "arm", "toe": "foot", "foot": "leg", "arm": "body", "leg": "body"}
    stanzas = [f"[Term]\nid: {part}\nrelationship: part_of {whole}\n\n" for part, whole in parts.items()]
    (tmp_path / "body.obo").write_text("".join(stanzas) + "[Term]\nid: body\nname: Body\n")
    visitor.upload(tmp_path / "body.obo")
    visitor.go("Embeddings")
    visitor.select("Relation", "part_of")
    visitor.sees("ROC curve")
    visitor.go("Download")
    visitor.sees("by the relation part-of")
