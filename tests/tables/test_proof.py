"""Values and rows that invite a wrong guess. Each is read rightly or raises a question."""

import io
import pickle
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from seglab import ReadingQuestion, rfm
from tests.tables.files import column, read, workbook

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
SPENT = [120.5, 80.25, 310, 45.75, 99.99, 12, 250.4, 77.1]
BODY = "".join(f"{name},North,{spent}\n" for name, spent in zip(NAMES, SPENT, strict=True))
HEADER, TOTAL = "name,region,spent\n", round(sum(SPENT), 2)


def asked(text, **options):
    with pytest.raises(ReadingQuestion) as caught:
        read(text, **options)
    return caught.value


@pytest.mark.parametrize("name", ["customer_id", "x"])
@pytest.mark.parametrize("start", [9876543210987651, 98765432109876543210])
def test_long_ids_keep_every_digit_beside_a_gap(name, start):
    ids = read(f"{name},spend\n{start},1\n{start + 2},2\n,3\n")[name]
    assert ids[:2].map(int).tolist() == [start, start + 2] and pd.isna(ids[2])


@pytest.mark.parametrize(("second", "missing"), [("100", []), ("-999", [-999])])
def test_commas_between_cells_go_with_decimal_points(second, missing):
    table = read(f"id,kg,ratio\n1,1.250,1.111\n2,{second},2.222\n", missing=missing)
    assert table.iloc[0].tolist() == [1, 1.25, 1.111]


def test_one_odd_column_never_decides_for_another():
    table = read('id,income,picks\n1,"$52,000","1,2"\n2,"$48,500",3\n')
    assert table.iloc[0].tolist() == [1, 52000, "1,2"]
    assert read("id;income;picks\n1;$52,000;1,2,4\n2;$48,500;3\n").iloc[0, 1:].tolist() == [
        52000,
        "1,2,4",
    ]
    for text in "a;b\n52,000;1,2\n48,500;3\n", "a\tb\n1.250\t2.5\n", 'a,b\n1.250,"20,5"\n':
        assert asked(text).column == "a"


def test_decimal_commas_in_quotes_prove_themselves():
    assert read('id,a\n1,"79,2"\n2,"1,5"\n')["a"].tolist() == [79.2, 1.5]


@pytest.mark.parametrize("name", ["customer", "who"])
@pytest.mark.parametrize("ids", [["aB3x", "Ab3X"], ["12.1", "12.10"], ["7", "007"], ["Al", "al"]])
def test_customers_who_are_written_differently_stay_apart(name, ids):
    text = f"{name},day,paid\n" + "".join(f"{id},2024-01-31,5\n" for id in ids)
    for log in io.StringIO(text), read(text):
        assert sorted(rfm(log, customer=name, date="day", amount="paid").index) == sorted(ids)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("section", ["1.1", "1.10", "1.2"]),
        ("app_version", ["1.2.10", "1.3.12"]),
        ("x", ["1.2.10", "10.1.12"]),
        ("sort code", ["20-11-12", "20-12-11"]),
        ("x", ["C1001", "C1002"]),
        ("x", ["SKU 100", "SKU 200"]),
        ("x", ["4G", "5G"]),
        ("x", ["1 year", "2 years"]),
        ("x", ["+4917112345678", "+33612345678"]),
        ("Tel", ["171 234 567", "172 345 678"]),
        ("x", ["0x1F", "0x20"]),
    ],
)
def test_what_is_not_provably_a_value_stays_text(name, written):
    assert column(written, name=name).tolist() == written


def test_eight_digits_are_dates_only_with_proof():
    days = pd.date_range("2024-01-01", periods=70).strftime("%Y%m%d")
    assert column(days).dtype.kind == "M"
    for name, values in ("customer", days), ("Umsatz", days), ("x", days[:28]):
        assert column(values, name=name).tolist() == list(map(int, values))


def test_the_century_is_proved_or_asked_for():
    assert [day.year for day in column(["03/25/55", "03/25/85", "03/25/99"])] == [1955, 1985, 1999]
    assert [day.year for day in column(["03/25/85", "03/25/01"])] == [1985, 2001]
    assert column(["03/25/85"], century=2000)[0].year == 1985
    assert {"century": 1900} in asked("id,dob\n1,03/25/55\n").choices.values()


@pytest.mark.parametrize("sep", [";", "\t", "|"])
def test_commas_in_names_and_values_do_not_split_them(sep):
    table = read("Name, Vorname;Umsatz, EUR\nLee, Ann;100,50\nLi, Bo;80,25\n".replace(";", sep))
    assert table.to_dict("list") == {
        "Name, Vorname": ["Lee, Ann", "Li, Bo"],
        "Umsatz, EUR": [100.5, 80.25],
    }


@pytest.mark.parametrize(
    "text",
    [
        "full name,city\xa0\nAnn Lee,New York\xa0\nBo Li,San José\xa0\n",
        "'full name','city'\n'Ann Lee','New York'\n'Bo Li','San José'\n",
        "full name,city\nAnn Lee,New York\nBo Li,San José\n\x1a",
    ],
)
def test_odd_ways_of_writing_a_comma_file(text):
    expected = {"full name": ["Ann Lee", "Bo Li"], "city": ["New York", "San José"]}
    assert read(text).to_dict("list") == expected


@pytest.mark.parametrize("form", ["{}", '"{}"'])
@pytest.mark.parametrize("before", [0, 500])
def test_a_very_long_row(form, before):
    long = "word " * 600_000 + "end"
    table = read("id,note\n" + "1,a\n" * before + f"2,{form.format(long)}\n3,b\n")
    assert table["note"].tolist()[-2:] == [long, "b"]


@pytest.mark.parametrize("form", ["NGN {}", "{} TL", "Rp{}", "{}円", "Rs. {}", "{} kg"])
def test_any_unit_that_a_column_shares(form):
    cells = "".join(f'{n},"{form.format(x)}"\n' for n, x in enumerate(["9,191", "850", "12,000"]))
    assert read("id,x\n" + cells, "as numbers of")["x"].tolist() == [9191, 850, 12000]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2024/02/15 10:54:08 PM GMT+5:30", datetime(2024, 2, 15, 22, 54, 8)),
        ("14JUN09:17:58:34", datetime(2009, 6, 14, 17, 58, 34)),
        ("2024/02/15 10:54:08 PM EST", datetime(2024, 2, 15, 22, 54, 8)),
        ("14JUN2009", datetime(2009, 6, 14)),
        ("2024-02-15T22:54:08.5-0800", datetime(2024, 2, 15, 22, 54, 8, 500_000)),
        ("Feb 15, 2024 10:54\u202fPM", datetime(2024, 2, 15, 22, 54)),
    ],
)
def test_times_as_programs_write_them(written, expected):
    assert column([written]).tolist() == [expected]


def test_one_instant_in_two_zones_is_one_time():
    written = ["2024-03-30T23:30:00-05:00", "2024-03-31T06:30:00+02:00", "2024-03-31 04:30Z"]
    assert set(column(written, "put in UTC")) == {datetime(2024, 3, 31, 4, 30)}
    for days in written, list(map(pd.Timestamp, written)):
        log = pd.DataFrame({"who": list("abc"), "day": days, "paid": 1})
        assert rfm(log, customer="who", date="day", amount="paid")["recency"].tolist() == [0] * 3


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [
        ("cp1250", "Łódź Kraków Gdańsk Poznań Wrocław Białystok Częstochowa Toruń"),
        ("cp1251", "Москва Казань Самара Новосибирск Пермь Воронеж"),
        ("cp1253", "Αθήνα Θεσσαλονίκη Πάτρα Ηράκλειο Λάρισα"),
        ("cp1254", "İstanbul Muğla Eskişehir Diyarbakır Şanlıurfa Çanakkale"),
        ("cp850", "München Köln Düsseldorf Nürnberg Gießen Lübeck"),
        ("shift_jis", "東京 大阪 さいたま 名古屋 札幌 つくば"),
        ("gbk", "北京 上海 广州 深圳 天津 重庆 成都"),
    ],
)
def test_old_code_pages(encoding, cities):
    cities = cities.split() * 5
    text = "id,city\n" + "".join(f"{n},{city}\n" for n, city in enumerate(cities))
    assert read(text.encode(encoding), "encoding=")["city"].tolist() == cities


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}Total,,{TOTAL}\n{BODY}",
        f"{HEADER}{BODY},,{TOTAL}\n",
        f"{HEADER}{BODY}\n,,{TOTAL}\n",
        f"{HEADER}{BODY}Razem,,{TOTAL}\n",
        f"{HEADER}{BODY}合計,,{TOTAL}\n",
        f"{HEADER}{BODY}Yhteensä,,{TOTAL}\n",
        f"{HEADER}{BODY}Total,,{TOTAL + 0.01:.2f}\n",
        f"{HEADER}{BODY}Total,,{TOTAL:.0f}\n",
        f"{HEADER}{BODY}Total,,{TOTAL}\nSource: CRM,,\n",
        f"{HEADER}{BODY}Total,,{TOTAL}\nConfidential,,\n",
        f"{HEADER}{BODY}North Total,,{TOTAL}\nGrand Total,,{TOTAL}\n",
    ],
    ids=range(11),
)
def test_arithmetic_proves_a_total(text):
    assert read(text, "as a total")["name"].tolist() == NAMES


def test_totals_over_brackets_and_long_tables():
    assert len(read(f"{HEADER}{BODY}Ivy,North,(20)\nKokku,,{TOTAL - 20}\n", "as a total")) == 9
    amounts = np.random.default_rng(0).integers(-50, 900, 5000)
    lines = "".join(f"C{n};{n % 60 + 18};{amount}\n" for n, amount in enumerate(amounts))
    assert len(read(f"id;age;spent\n{lines}Kokku;47;{amounts.sum()}\n", "as a total")) == 5000


@pytest.mark.parametrize("text", ["id,x\n1,10\n2,20\n3,30\n", "id,x\n1,5\n2,6\n3,\n"])
def test_a_small_coincidence_is_no_total(text):
    assert len(read(text)) == 3


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (f"{HEADER}{BODY}Total,,1999\n", 10),
        (f"{HEADER}{BODY}Ivy,North,{TOTAL}\n", 10),
        ("age,spent\nrefused,refused\n30,5\n41,6\n25,9\n", 2),
    ],
)
def test_a_doubtful_row_is_put_to_the_user(text, row):
    question = asked(text)
    assert (question.row, [*question.choices.values()]) == (row, [{"skip": [row]}, {"keep": [row]}])
    n_rows = text.count("\n") - 1
    assert len(read(text, keep=[row], missing="refused")) == n_rows
    record = read(text, skip=[row]).attrs["read_table"]
    assert read(text, f"{row} as", like=record).equals(read(text, skip=[row]))


@pytest.mark.parametrize("first", ["ann@shop.test,refused,5", "Ann,refused,5", "a@b.test,no,dk"])
def test_a_first_customer_with_a_word_is_not_made_the_header(first):
    question = asked(f"{first}\nBo,30,6\nCy,41,7\nDi,25,9\n")
    assert {"header_row": 0} in question.choices.values()


def test_the_main_table_is_told_from_a_smaller_one():
    main = "id,spent\n" + "".join(f"{n},{n * 7 % 50}\n" for n in range(30))
    small = "region,a,b,c\nNorth,1,2,3\nSouth,4,5,6\nWest,7,8,9\n"
    assert read(f"{main}\n{small}", "another table").shape == (30, 2)
    assert read(f"{small}\n{main}", "above row 6").shape == (30, 2)
    assert asked(f"{main}\nid,cost\n1,5\n2,6\n").row == 33


def test_a_cover_sheet_is_not_taken_for_the_table():
    data = [["id", "spent"], *([n, n * 7 % 50] for n in range(30))]
    content = workbook(Cover=[["Author", "Sales"], ["Year", 2024]], Data=data)
    assert [*asked(content).choices.values()] == [{"sheet": "Cover"}, {"sheet": "Data"}]


def test_a_far_cell_that_is_only_formatted():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["id", "spent"], [1, 5], [2, 9]]):
            sheet.write_row(row, 0, cells)
        sheet.write_blank("DQ1048576", None, book.add_format({"bold": True}))
    assert read(file.getvalue()).shape == (2, 2)


def test_formulas_without_results_are_named():
    rows = [["id", "spent"], [1, "=A2*2"], [2, "=A3*2"]]
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    for content in file.getvalue(), workbook(Data=rows):
        with pytest.raises(ValueError, match="B2 holds a formula"):
            read(content)


def test_rfm_minds_only_its_three_columns():
    text = "who,day,paid,size\n" + "".join(f"a,2024-01-31,5,{n}\n" for n in [*range(40), "big"])
    assert asked(text).column == "size"
    assert (
        rfm(io.StringIO(text), customer="who", date="day", amount="paid").loc["a", "monetary"]
        == 205
    )


def test_each_answer_adds_to_the_last():
    text, passed = "id;a;b\n1;5;1.250\n2;dk;2.500\n3;6;1.000\n4;9;?!\n5;9;2.000\n", {}
    for _ in range(3):
        question = pickle.loads(pickle.dumps(asked(text, **passed)))
        passed |= next(iter(question.choices.values()))
    assert passed == {"missing": ["dk", "?!"], "decimal": "."}
    assert read(text, **passed)["b"].sum() == 6.75


@pytest.mark.parametrize("line", ["----,------,-----", ",,-", "====,====,===="])
def test_a_line_under_the_header_is_no_customer(line):
    table = read(f"name,area,spent\n{line}\n{BODY}", "rows 1 to 2 as the header")
    assert table["spent"].tolist() == SPENT


@pytest.mark.parametrize(
    "text",
    [
        "customer,seats,paid\nAcme,5,50\nBolt,10,100\nCore,5,50\nDyn,20,200\n",
        "who,day,paid,n\nA,2024-01-01,10.5,1\nB,2024-01-02,11.25,1\nA,2024-01-03,9,1\nC,2024-01-04,30.75,3",
    ],
)
def test_a_short_sum_or_a_row_with_its_own_date_proves_no_total(text):
    assert asked(text).row == 5


def test_a_guest_who_pays_for_two_is_a_customer():
    assert len(read("who,day,paid\nAnn,2024-01-05,50\nBo,2024-01-06,50\n,2024-01-07,100\n")) == 3


@pytest.mark.parametrize("label", ["{} Total", "Subtotal"])
@pytest.mark.parametrize("n", [2, 150])
def test_subtotals_without_a_total(label, n):
    text = "region,name,spent\n"
    for region, amounts in ("N", range(10, 10 + n)), ("S", range(7, 7 + 2 * n, 2)):
        text += "".join(f"{region},C{amount},{amount}\n" for amount in amounts)
        text += f"{label.format(region)},,{sum(amounts)}\n"
    assert len(read(text, "as a total")) == 2 * n


def test_an_average_goes_with_its_total_or_is_asked_about():
    average, total = f"Average,,{TOTAL / 8:.2f}\n", f"Total,,{TOTAL}\n"
    for foot in average + total, total + average:
        assert read(HEADER + BODY + foot, "as a total")["name"].tolist() == NAMES
    assert asked(HEADER + BODY + average).row == 10
    assert len(read("looks,years\n" + "Plain,4\nAverage,7\n" * 9)) == 18


@pytest.mark.parametrize("form", ["{} €", "Rp{}", "{} TL"])
def test_commas_between_cells_do_not_prove_that_money_has_three_decimals(form):
    text = "id,paid\n" + "".join(f"1,{form.format(x)}\n" for x in ["9.191", "25.000", "500"])
    assert {"decimal": ","} in asked(text).choices.values()


def test_what_follows_an_amount_is_not_dropped():
    assert column(["$1.2M", "$300K"]).tolist() == ["$1.2M", "$300K"]
    assert column(["$1.25M", "$3.50M"], "numbers of \\$M").tolist() == [1.25, 3.5]
    assert column(["50.-", "12.50", "120.–"]).tolist() == [50, 12.5, 120]
    assert column(["1.200,- €", "5,- €"]).tolist() == [1200, 5]
    assert column(["Rs. 500", "Rs. 1200"], "numbers of Rs").tolist() == [500, 1200]


def test_a_scale_with_one_labelled_end_is_text():
    written = [*map(str, range(10))] * 9 + ["10 - Extremely likely"]
    assert column(written).tolist() == written


def test_one_late_year_does_not_decide_the_century():
    assert {"century": 2000} in asked("id,ends\n1,03/25/65\n2,12/31/99\n").choices.values()


@pytest.mark.parametrize("n", [3, 30, 300])
@pytest.mark.parametrize("wider", ["", ",9"])
def test_a_second_table_never_replaces_or_joins_the_first(n, wider):
    main = "name,region,spent\n" + "".join(f"C{row},N,{row * 7 % 90 + 3}\n" for row in range(n))
    second = ["region,manager,target", "N,Di,4000", "S,Ed,6000"]
    text = main + "\n" + "".join(f"{line}{wider}\n" for line in second)
    try:
        table = read(text, "another table")
    except ReadingQuestion as question:
        table = read(text, **question.choices["it is not data"])
    assert table["name"].tolist() == [f"C{row}" for row in range(n)]


def test_doubled_quotation_marks_do_not_hide_the_separator():
    head = 'a,b,c\n"{""x"":""1""}",2,"{""x"":""3""}"\n'
    assert read(head + '"p,q",5,u|v|w\n' * 150, types={"b": "number"}).shape == (151, 3)


def test_two_short_sums_prove_a_total_in_any_language():
    assert len(read("name,a,b\nAnn,10,1\nBo,20,2\nCy,30,4\nToplam,60,7\n", "as a total")) == 3


def test_a_first_row_of_missing_values_is_no_row_of_units():
    assert len(read("age,spent\nrefused,refused\n30,5\n41,6\n", missing="refused")) == 3
