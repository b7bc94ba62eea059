import io
import json
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from seglab import datasets, read_table
from seglab.tables import sources, workbooks
from tests.tables.files import column, read, workbook

CLEAN = """id,region,joined,spent,visits
1,North,2024-01-31,1234.5,3
2,NA,2024-02-01,20.25,0
3,North,2023-12-05,-7,12
4,Süd,2024-03-15,0.125,5
"""
EXPECTED = pd.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "region": ["North", "NA", "North", "Süd"],
        "joined": pd.to_datetime(["2024-01-31", "2024-02-01", "2023-12-05", "2024-03-15"]),
        "spent": [1234.5, 20.25, -7, 0.125],
        "visits": [3, 0, 12, 5],
    }
)
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        HEADER + BODY.replace("\n", ",\n"),
        HEADER.replace("\n", ",\n") + BODY,
        "," + CLEAN.replace("\n", "\n,"),
        "\n\n" + CLEAN.replace("\n", "\n\n") + ",,,,\n  \n",
        '"' + CLEAN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
        CLEAN.replace("ü", "u\u0308").replace("NA", "NA\0"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        EXPECTED.to_string(index=False),
        workbook(Data=[EXPECTED.columns, *EXPECTED.itertuples(index=False)]),
    ],
    ids=lambda text: "",
)
def test_another_way_of_saving_gives_the_clean_table(text):
    pd.testing.assert_frame_equal(read(text), EXPECTED)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Customers of the year\n\n" + CLEAN, "above row 3"),
        ("Report,,,,\nExported,2024-05-01,,,\n" + CLEAN, "above row 3"),
        ("# Source: CRM, all shops, all years, draft\n" + CLEAN, "above row 2"),
        ("Sales, by shop, by day, net, draft, 2024\n\n" + CLEAN, "above row 3"),
        ("Sales, by shop, by day, net, draft, final\n" + CLEAN, "above row 2"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "above row 2"),
        ("Who,Who,Who,Sales,Sales\n" + CLEAN, "above row 2"),
        ("Report\n\n" + CLEAN.replace(",", "  "), "above row 3"),
        (HEADER + ",,,EUR,per year\n" + BODY, "rows 1 to 2 as the header"),
        (HEADER + "[-],[-],(day),(EUR),(n)\n" + BODY, "rows 1 to 2 as the header"),
        (CLEAN + "Total,,,1247.875,20\n", "row 6 as a total"),
        (CLEAN + ",,,1247.875,20\n", "row 6 as a total"),
        (CLEAN + "Total,,,1247.875,20\nAverage,,,311.97,5\n", "rows 6, 7 as a total"),
        (CLEAN + ",Süd Total,,0.125,5\n,Grand Total,,1247.875,20\n", "rows 6, 7 as a total"),
        (CLEAN + "\nConfidential\n", "row 7 as a footnote"),
        (CLEAN + "(4 rows)\n", "row 6 as a footnote"),
        (HEADER + "".join(ROWS[:2]) + HEADER + "".join(ROWS[2:]), "row 4 as a repeated header"),
        (CLEAN.encode("cp1252"), "if letters look wrong"),
    ],
    ids=lambda text: "",
)
def test_what_is_left_out_or_changed_is_told(text, note):
    table = read(text, note)
    pd.testing.assert_frame_equal(table, EXPECTED)
    assert len(table.attrs["read_table"]["notes"]) == 1


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("company,sales\nShell,5\nBP,7\nTotal,9\n", ["company", "sales"], 3),
        ("company,city,sales\nShell,A,5\nTotal Wine,,9\n", ["company", "city", "sales"], 2),
        ("name,age,kids\nAnn Lee,30,1\nBo Li,,\n", ["name", "age", "kids"], 2),
        ("name,age,kids\nAnn Lee,,\nBo Li,30,1\nCy,4,0\n", ["name", "age", "kids"], 3),
        ("rating,n\nGood,5\nAverage,3\n", ["rating", "n"], 2),
        ("id,a\n1,5\n2,6\n3,1\n4,2\n,3\n", ["id", "a"], 5),
        ("customer,2022,2023\nAnn,5,6\nBo,7,9\n", ["customer", "2022", "2023"], 2),
        ("who,2024-01-31,2024-02-29\nAnn,5,6\nBo,7,9\n", ["who", "2024-01-31", "2024-02-29"], 2),
        ("# of orders,spent\n1,5\n2,6\n", ["# of orders", "spent"], 2),
        (",a\n0,5\n1,6\n", ["column_1", "a"], 2),
        ("a,b\nyes,no\nno,no\n", ["a", "b"], 2),
        ("Annual income\n50\n60\n", ["Annual income"], 2),
        (
            "Full name  Annual income\nAnn Lee    50\nBo         60\n",
            ["Full name", "Annual income"],
            2,
        ),
        ('id,address\n1,"1 High St\nLeeds, UK"\n2,none\n', ["id", "address"], 2),
        ('id,size\n1,24" screen\n2,27" screen\n', ["id", "size"], 2),
    ],
)
def test_odd_rows_that_are_data_stay(text, names, n_rows):
    table = read(text)
    assert (table.columns.tolist(), len(table)) == (names, n_rows)


def test_details_above_a_narrow_table_are_skipped():
    table = read("Source,CRM\nDate,2024-01-31\n\nid,spent\n1,5\n2,6\n3,7\n", "above row 4")
    assert table.to_dict("list") == {"id": [1, 2, 3], "spent": [5, 6, 7]}


def test_a_total_among_names_is_proved_by_its_sum():
    assert len(read("name,sales\nAnn,5\nBo,7\nTotal,12\n", "as a total")) == 2


def test_a_file_without_a_header_keeps_its_first_row():
    assert read(BODY, "no header").shape == (4, 5)
    pd.testing.assert_frame_equal(read(BODY, names=list(EXPECTED)), EXPECTED)
    assert read("yes,no\nno,no\n", header_row=0, names=["a", "b"]).shape == (2, 2)
    assert read("x,y\na,b\nyes,no\n", header_row=2).columns.tolist() == ["a", "b"]


def test_odd_columns():
    text = "id,a,a,empty,,\n" + "7,1,2,,,\n" * 20 + "7,1,2,,,see below\n"
    table = read(text, "also named 'a'|no name")
    assert table.columns.tolist() == ["id", "a", "a_3", "empty"]
    assert table["empty"].isna().all()


@pytest.mark.parametrize("n_before", [1, 200])
def test_rows_of_the_wrong_length(n_before):
    start = "id,name,age\n" + "1,Ann,30\n" * n_before
    table = read(start + "2,Bo\n3,Cy,40\n", f"row {n_before + 2} are absent")
    assert table["name"].tolist()[-2:] == ["Bo", "Cy"]
    np.testing.assert_array_equal(table["age"][-2:], [np.nan, 40])
    with pytest.raises(ValueError, match=f"Row {n_before + 2} has more cells"):
        read(start + "2,Lee, Bo,35\n3,Cy,40\n")
    for rest in ['2,"Bo,35\n3,Cy,40\n4,Di,5\n', '2,"Bo,35\n3,Cy,40\n4,Di",5\n']:
        with pytest.raises(ValueError, match="quotation mark"):
            read(start + rest)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1\xa0234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["980", "1.250", "1.012.345"], [980, 1250, 1012345]),
        (["$5", "-$6.5", "$-7", "($1,200.00)", "8"], [5, -6.5, -7, -1200, 8]),
        (["5 €", "−6,5 €", "7,25-"], [5, -6.5, -7.25]),
        (["$   5.00", "$ -"], [5, 0]),
        (["7%", "12.5 %", "0"], [0.07, 0.125, 0]),
        (["1.957E+03", "+2", ".5", "１２"], [1957, 2, 0.5, 12]),
        (["5", " ", "6.5"], [5, np.nan, 6.5]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
    ],
)
def test_numbers(written, expected):
    np.testing.assert_array_equal(column(written), expected)


@pytest.mark.parametrize(
    "written",
    [
        ["31/01/2024", "01/02/2024"],
        ["1/31/2024", "2/1/2024"],
        ["31.01.24", "01.02.24"],
        ["2024/1/31", "2024/2/1"],
        ["20240131", "20240201"],
        ["31 Jan 2024", "1-Feb-24"],
        ["January 31st, 2024", "Thu, Feb 1, 2024"],
        ["31. Januar 2024", "1 février 2024"],
        ["2024年1月31日", "2024-02-01T00:00:00+02:00"],
        ["45322", "45323"],
        ["1706659200", "1706745600"],
    ],
)
def test_dates(written):
    found = column(written, name="order date")
    assert found.tolist() == [datetime(2024, 1, 31), datetime(2024, 2, 1)]


def test_times_and_gaps_in_dates():
    found = column(["1/31/2024 12:05 AM", "1/31/2024 1:05:30 PM", ""])
    assert found[:2].tolist() == [datetime(2024, 1, 31, 0, 5), datetime(2024, 1, 31, 13, 5, 30)]
    assert found.isna().tolist() == [False, False, True]
    assert column(["20240131", ""]).isna().tolist() == [False, True]


@pytest.mark.parametrize("name", ["income", "paid to date", "days since date", "order id"])
def test_numbers_are_not_mistaken_for_dates(name):
    assert column(["45322", "45323"], name=name).tolist() == [45322, 45323]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("x", ["00042", "12345"]),
        ("x", ["07", "12"]),
        ("x", ["North", "north", "NORTH."]),
        ("card", ["12345678901234567890", "12345678901234567891"]),
        ("InvoiceNo", [*map(str, range(536365, 536399)), "C536379"]),
        ("id", ["aB1", "Ab1", "12E3"]),
        ("kids", ["0", "1", "2", "3+"]),
        ("like", ["+2", "-1", "0", "+2", "I love it!+5", "I hate it!-5"]),
        ("region", ["NA", "None", "unknown", "EU"]),
        ("version", ["1.2.3", "1.10.2"]),
    ],
)
def test_codes_and_labels_stay_as_written(name, written):
    assert column(written, name=name).tolist() == written


def test_money_under_a_name_that_suggests_a_code():
    assert column(["12.50", "8"], name="Last invoice").tolist() == [12.5, 8]


def test_a_short_first_row_is_not_assumed_to_be_a_title():
    with pytest.raises(ValueError, match="Row 2 starts the table.*sep="):
        read("spent\n1,5\n2,5\n")
    assert read("spent\n1,5\n2,5\n", sep=";")["spent"].tolist() == [1.5, 2.5]


def test_missing_values_and_booleans():
    found = column(["5", "n/a", "#DIV/0!", "-", "6"], r"'n/a', '#DIV/0!', '-' as missing.*3 of 5")
    np.testing.assert_array_equal(found, [5, np.nan, np.nan, np.nan, 6])
    np.testing.assert_array_equal(column(["5", "-999"], missing=[-999]), [5, np.nan])
    assert column(["TRUE", "false"]).tolist() == [True, False]
    assert column(["True", ""]).dtype == "boolean"
    assert column(["7", ""], name="id").astype(str)[0] == "7"


@pytest.mark.parametrize(
    ("written", "message", "settles", "expected"),
    [
        (["1.234"], "Row 2, column 'x' holds '1.234'.*decimal=", {"decimal": ","}, 1234),
        (["980", "1.250"], "Row 3.*decimal=", {"decimal": "."}, 980),
        (["03/25/35"], "either century", {"century": 1900}, datetime(1935, 3, 25)),
        (["01/02/2024"], "Row 2.*dayfirst=", {"dayfirst": False}, datetime(2024, 1, 2)),
        (["5", "6", "about 7"], "Row 4.*missing=", {"missing": "about 7"}, 5),
        (["5", "6", "about 7"], "types=", {"types": {"x": "text"}}, "5"),
        (
            ["24-01-15", "24-01-28"],
            "year may come first",
            {"types": {"x": "%y-%m-%d"}},
            datetime(2024, 1, 15),
        ),
    ],
)
def test_an_ambiguity_names_the_argument_that_settles_it(written, message, settles, expected):
    with pytest.raises(ValueError, match=message):
        column(written)
    assert column(written, **settles)[0] == expected


@pytest.mark.parametrize(
    ("written", "options", "message"),
    [
        (["1,5", "2,5", "3.5"], {}, "Row 4.*'3.5'.*one mark"),
        (["1.5"], {"decimal": ","}, "decimal=','"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], {}, "Row 4.*one order"),
        (["13/01/2024"], {"dayfirst": False}, "dayfirst=False"),
        (["2024-01-31", "2024-02-28", "2024-02-30"], {}, "Row 4.*not a date"),
        (["$5", "6 €"], {}, "one currency"),
        (["5%", "0.06"], {}, "Row 3.*percentages"),
        (["five"], {"types": {"x": "number"}}, "not a number"),
        (["5"], {"types": {"x": "date"}}, "not all dates"),
        (["5"], {"types": {"y": "text"}}, r"\['y'\], but the columns"),
        (["5"], {"types": {"x": float}}, "must be one of"),
        (["5"], {"names": ["x"]}, "2 different names"),
        (["5"], {"header_row": 9}, "that row is empty"),
        (["5"], {"sep": r"\s+"}, "one ASCII character"),
        (["5"], {"encoding": "klingon"}, "klingon"),
        ([], {}, "no rows of data"),
    ],
)
def test_contradictions_are_refused(written, options, message):
    with pytest.raises(ValueError, match=message):
        column(written, **options)


def test_the_files_own_convention_settles_a_column():
    table = read("a;b;c;d\n2,05;1.234;31/01/2024;01/02/2024\n")
    assert table.iloc[0].tolist() == [2.05, 1234, datetime(2024, 1, 31), datetime(2024, 2, 1)]


@pytest.mark.parametrize(
    ("usual", "rare", "expected"),
    [
        ("12", "12,5", 12.5),
        ("12345", "01234", "01234"),
        ("1,5", "1.234", 1234),
        ("1.234", "1.234,5", 1234.5),
        ("01/02/2024", "01/13/2024", datetime(2024, 1, 13)),
        ("$5.50", "$ -", 0),
        ("$5", "-$6", -6),
        ("5.5", " 6.5", 6.5),
        ("", "word", "word"),
        ("", "5", 5),
    ],
)
def test_one_cell_far_down_decides_for_the_column(usual, rare, expected):
    assert column([usual] * 25_000 + [rare] + [usual] * 7)[25_000] == expected


def test_next_months_single_row_is_read_like_the_first_file():
    first = read("Id;Plan;Spent;Joined\n007;A;1.234,5;31/01/2024\n008;10;5;01/01/2024\n")
    record = json.loads(json.dumps(first.attrs["read_table"]))
    later = read("id;plan;spent;joined\n108;10;2.500;01/02/2024\n", like=record)
    assert later.columns.equals(first.columns)
    assert later.iloc[0].tolist() == ["108", "10", 2500, datetime(2024, 2, 1)]
    other_style = read("Id,Plan,Spent,Joined\n108,A,2.5,02/13/2024\n", like=record)
    assert other_style.iloc[0].tolist() == ["108", "A", 2.5, datetime(2024, 2, 13)]
    assert read("Id,Spent,Joined\n1,,\n", like=record).dtypes.map(str).tolist() == [
        "str",
        "float64",
        "datetime64[us]",
    ]


def test_the_result_can_be_edited():
    table = read(CLEAN)
    table.iloc[0] = table.iloc[1]
    assert table.iloc[0].tolist() == EXPECTED.iloc[1].tolist()


def test_workbooks():
    rows = [
        ["Report"],
        [],
        ["", "id", "share", "paid"],
        ["", "007", 1.234, "1,05"],
        ["", "8", 2, 3],
    ]
    content = workbook(Cover=[["Read me"]], Data=rows, Other=[["a", "b"], [True, 2]])
    table = read(content, "Read sheet 'Data'")
    assert table.to_dict("list") == {"id": ["007", "8"], "share": [1.234, 2], "paid": [1.05, 3]}
    assert read(content, "above row 3", sheet=1, decimal=",")["share"].tolist() == [1.234, 2]
    assert read(content, sheet="Other").iloc[0].tolist() == [True, 2]
    with pytest.raises(ValueError, match="no sheet 'Sales'.*'Cover'"):
        read(content, sheet="Sales")


def test_an_encoding_that_shows_late_is_asked_for(monkeypatch):
    monkeypatch.setattr(sources, "JUDGED_BYTES", 50)
    with pytest.raises(ValueError, match="encoding="):
        read(CLEAN.encode("cp1252"))
    pd.testing.assert_frame_equal(read(CLEAN), EXPECTED)


def test_sources(tmp_path):
    path = tmp_path / "Kunden (ü).CSV"
    path.write_text(CLEAN, encoding="utf-8")
    with path.open(encoding="utf-8") as as_text, path.open("rb") as as_bytes:
        for source in (path, str(path), as_text, as_bytes):
            pd.testing.assert_frame_equal(read_table(source), EXPECTED)
    assert read("имя,x\nИван,1\n".encode("cp1251"), encoding="cp1251")["имя"][0] == "Иван"
    with pytest.raises(ValueError, match="no file at"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "content",
    [b"", b"\n \n", b",,\n,,\n", bytes(range(256)) * 9, b"PK\x03\x04junk", workbook(Empty=[])],
    ids=lambda content: "",
)
def test_what_is_not_a_table_is_refused(content):
    with pytest.raises(ValueError, match="empty|neither text|not a readable workbook"):
        read(content)


def test_limits_are_checked_before_reading(monkeypatch):
    class Huge(io.BytesIO):
        def seek(self, offset, whence=0):
            return sources.MAX_FILE_BYTES + 1

    with pytest.raises(ValueError, match="limit of 2 GB"):
        read_table(Huge())

    far_corner = io.BytesIO()
    with xlsxwriter.Workbook(far_corner) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(ValueError, match="XFD1048576"):
        read(far_corner.getvalue())

    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 10**6)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 2 * 10**6)
    with pytest.raises(ValueError, match="unpacks to more"):
        read(packed.getvalue())


def test_bundled_files_read_as_their_loaders_give_them():
    for name, expected in [
        ("cdnow", datasets.load_cdnow()),
        ("consumers", datasets.load_consumers()),
        ("credit_applications", datasets.load_credit_applications()),
        ("shopping_data", datasets.load_shopping()),
    ]:
        table = read_table(datasets.bundled_folder("data") / f"{name}.csv")
        pd.testing.assert_frame_equal(table, expected)


def test_zeros_guarded_from_excel_read_as_the_id_itself():
    table = read_table(io.StringIO('id,zip,sum\n="007",="01067",=1+1\n="012",="10115",x\n'))
    assert table.to_numpy().tolist() == [["007", "01067", "=1+1"], ["012", "10115", "x"]]
