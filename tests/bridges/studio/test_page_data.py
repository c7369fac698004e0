"""Data in and out of the page, and finding one's way in it."""

import io

from openpyxl import Workbook, load_workbook
from playwright.sync_api import expect
from studio_page import MODELS, button, enter, region, row, tab

CLAIMS = 'id,name,amount\n1,"O""Brien",120.50\n2,Zoë Day,80\n3,Ng,\n4,Li,300\n4,Li,300\n'
DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def workbook(*rows):
    book, stream = Workbook(), io.BytesIO()
    for each in rows:
        book.active.append(each)
    book.save(stream)
    return stream.getvalue()


def pick(page, name, content):
    page.get_by_role("main").locator("[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})


def downloaded(page, format):
    with page.expect_download() as saved:
        button(page, f"Download {format}").click()
    return saved.value.path().read_bytes()


def test_a_file_is_dropped_worked_as_a_grid_and_downloaded(studio):
    s = studio(rules="big(I) :- claims(I, _, A), A > 100.", refusals=[400])
    expect(button(s.page, "Load data")).to_be_visible()
    claims = CLAIMS.removesuffix("4,Li,300\n")
    s.page.evaluate(DROP, ["claims.csv", list(CLAIMS.encode("cp1252"))])
    declaration = s.page.get_by_label("Inferred relation")
    assert "#relation claims(id: int, name: text, amount: number?" in declaration.input_value()
    declaration.fill("#relation claims(id: int, name: text, amount: number?) key(id).")
    expect(s.page.get_by_role("dialog")).to_contain_text("counts only once")
    button(s.page, "Load").click()

    ids = s.page.locator(".grid tbody td:first-child")
    expect(ids).to_have_text(["1", "2", "3", "4"])
    button(s.page, "Sort by amount").click()
    expect(ids).to_have_text(["2", "1", "4", "3"])
    button(s.page, "Sort by amount").click()
    s.page.get_by_label("Filter amount").fill("> 100")
    expect(ids).to_have_text(["4", "1"])
    assert downloaded(s.page, "csv").decode("utf-8-sig").splitlines() == [
        "id,name,amount",
        "4,Li,300",
        '1,"O""Brien",120.5',
    ]
    s.page.get_by_label("Filter amount").fill("")
    for words, found in [("120.50", ["1"]), ('"zoë day"', ["2"]), ('O"Brien', ["1"]), ("x" * 600, []), ("Ng", ["3"])]:
        s.page.get_by_role("searchbox").fill(words)
        expect(ids).to_have_text(found)

    button(row(s.page, "Ng"), "Correct amount").click()
    enter(s.page, "New amount", "lots")
    expect(s.page.get_by_role("alert")).to_contain_text("is not a number")
    enter(s.page, "New amount", "150.25")
    expect(region(s.page, "Came")).to_contain_text("big(3)")
    pick(s.page, "claims.csv", f"{claims}5,Ek,500\n".encode())
    expect(s.page.get_by_role("dialog")).to_contain_text("takes the place of claims.csv")
    button(s.page, "Load").click()
    expect(region(s.page, "Came")).to_contain_text("big(5)")
    assert s.graph.holds('claims(3, "Ng", 150.25)')

    pick(s.page, "Due dates.xlsx", workbook(["id", "days"], [1, 30]))
    button(s.page, "Load").click()
    expect(button(s.page, "Sort by days")).to_be_visible()
    button(s.page, "Query").click()
    enter(s.page, "Query", "claim(I, N, A)")
    expect(region(s.page, "Table")).to_contain_text("Did you mean claims")
    enter(s.page, "Query", "due_dates(I, Days), % and\nclaims(I, _, Amount)")
    assert list(load_workbook(io.BytesIO(downloaded(s.page, "xlsx"))).active.values)[1:] == [(1, 30, 120.5)]

    enter(s.page, "Atom to explain", "big(2)")
    expect(region(s.page, "Repairs")).to_contain_text("To have repairs suggested")
    expect(s.page.get_by_role("alert")).to_have_count(0)


def test_links_lists_and_panels_say_what_is_so_now(studio):
    rules = '#concept hello(N, L) { require N = 1..30. ask L: text from "Say \\"good day\\" to {N}". }'
    s = studio("calls?call=1", rules=rules, models=MODELS, refusals=[400])
    expect(s.page.get_by_text("30 of 30")).to_be_visible()
    expect(s.page.locator("tr[aria-current=true]")).to_have_count(1)
    s.page.get_by_role("searchbox").fill('"good day" "to 17"')
    expect(s.page.locator("tbody tr")).to_have_count(1)

    tab(s.page, "Beliefs")
    s.page.get_by_label("Facts", exact=True).fill("guess")
    button(s.page, "What if").click()
    expect(region(s.page, "Last change")).to_contain_text("what if")
    for n in range(32):
        s.graph.tell(f"n({n})")
    expect(region(s.page, "Last change")).to_contain_text("revision 33")
    s.page.evaluate("location.hash = 'timeline?revision=2'")
    s.page.reload()
    expect(s.page.get_by_role("heading", name="tell n(0)")).to_be_visible()

    button(s.page, "+ New branch").click()
    enter(s.page, "Name", " ")
    expect(s.page.get_by_role("alert")).to_contain_text("A branch needs a name")
    button(s.page, "Close").click()
    s.graph.fork("trial").close()
    # As when the server has started again on another ledger.
    s.page.route("**/api/studio_overview", lambda route: route.continue_(post_data={"branch": "gone"}))
    s.page.get_by_role("navigation", name="Branches").get_by_text("trial").click()
    expect(s.page.get_by_text("The ledger no longer has the branch trial")).to_be_visible()
    s.page.unroute_all()
    s.page.get_by_label("Branch", exact=True).select_option("main")
    expect(s.page.locator(".pulse")).to_have_text("revision 33")

    s.page.evaluate("document.body.style.fontSize = '32px'")
    for link in s.page.get_by_role("navigation", name="Views").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)


def test_a_document_is_read_as_it_comes_and_its_answer_stays_with_it(studio):
    s = studio("document")
    text, answer = s.page.get_by_label("The document's text"), s.page.get_by_label("Answer", exact=True)
    text.fill("item,2025,2024\nRevenue,460,400\nCosts,300,290")
    # No label has "annual", so the rankers answer, and they have alternatives.
    question = "What was the percentage change in annual revenue from 2024 to 2025?"
    s.page.get_by_role("textbox", name="Question").fill(question)
    s.page.wait_for_function("sessionStorage.question.includes('2025')")
    s.page.reload()
    button(s.page, "Ask").click()
    expect(answer).to_contain_text("0.15= 15%decided")
    answer.get_by_role("button").nth(1).click()
    expect(answer.locator(".badge")).to_have_text("an alternative")
    button(s.page, "Source").click()
    text.fill("Revenue fell.")
    expect(answer).to_have_count(0)

    pick(s.page, "report.csv", "item;2025;2024\nCafé revenue;€500;€400\n".encode("cp1252"))
    expect(text).to_have_value("item;2025;2024\nCafé revenue;€500;€400\n")
    pick(s.page, "report.xlsx", workbook(["item", 2025, 2024], ["Revenue", 480, 400], ["Costs", 300, 290]))
    expect(s.page.get_by_role("heading", name="report.xlsx")).to_be_visible()
    button(s.page, "Ask").click()
    expect(row(s.page, "Revenue").locator("mark")).to_have_text(["480", "400"])
