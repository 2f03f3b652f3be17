import datetime as dt
import gzip

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from modeldiff_nb.data.files.table_file import TableFile
from modeldiff_nb.data.tables.names import is_unnamed
from modeldiff_nb.data.units.dependence import read_timeline
from modeldiff_nb.reading.text_files import (
    dates_wanted,
    missing_word_doubts,
    refuse_unanswerable,
    types_wanted,
)

CLEAN = """y,old,region,day,spend,member
1,0.25,NA,2024-03-07,1200.5,True
0,0.5,EU,2024-03-25,NA,False
1,0.125,,2024-04-01,-3,True
"""
EXPECTED = {
    "y": [1, 0, 1],
    "old": [0.25, 0.5, 0.125],
    "region": ["NA", "EU", None],
    "day": list(pd.to_datetime(["2024-03-07", "2024-03-25", "2024-04-01"])),
    "spend": [1200.5, None, -3],
    "member": [True, False, True],
}


def opened(tmp_path, text, name="data.csv", saved_as="utf-8", **options):
    data = text.encode(saved_as)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return TableFile(tmp_path / name, ["y", "old"], **options)


def values(file, name):
    return [None if pd.isna(value) else value for value in file.column(name)]


def named(file):
    return [name for name in file.held if not is_unnamed(name)]


def doubts(file):
    return [doubt.message for doubt in file.doubts(named(file))]


def dated(*days):
    text = CLEAN
    for old, new in zip(("2024-03-07", "2024-03-25", "2024-04-01"), days, strict=True):
        text = text.replace(old, new)
    return text


GERMAN = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200,5", "1.200,5"),
    "thousands commas and currency": CLEAN.replace("1200.5", '"$1,200.50"').replace("-3", "($3)"),
    "percent": CLEAN.replace("0.25", "25%").replace(",0.5,", ",50%,").replace("0.125", "12.5%"),
    "tabs": CLEAN.replace(",", "\t"),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,,\n"),
    "title": "Model export, March\nsep=,\n\n" + CLEAN,
    "names": CLEAN.replace("y,old,region", " Y , OLD,Region "),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "index": "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "trailing separators": CLEAN.replace("e\n", "e,\n"),
    "day first": dated("07/03/2024", "25/03/2024", "01/04/2024"),
    "month first": dated("3/7/24", "3/25/24", "4/1/24"),
    "month names": dated("7 Mar 2024", "25 Mar 2024", "1 Apr 2024"),
    "upper booleans": CLEAN.replace("True", "TRUE").replace("False", "FALSE"),
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, text):
    file = opened(tmp_path, text)
    assert {name: values(file, name) for name in EXPECTED} == EXPECTED
    assert len(named(file)) == len(EXPECTED)
    assert not doubts(file) + file.notes(named(file))


@pytest.mark.parametrize("ending", ["gz", "zip", "bz2", "xz", "tar.gz"])
def test_a_compressed_file_reads_and_a_damaged_one_says_so(tmp_path, ending):
    path = tmp_path / f"data.csv.{ending}"
    pd.DataFrame({"y": range(5000), "old": 0.5}).to_csv(path, index=False)
    assert values(TableFile(path, ["y"]), "y") == list(range(5000))
    whole = path.read_bytes()
    for damaged in (whole[:-200], whole[:60] + bytes(200) + whole[260:], CLEAN.encode()):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="it is damaged, or is not what its name ends in"):
            TableFile(path, ["y"])


def test_ambiguous_dates_need_a_format(tmp_path):
    text = dated("07/03/2024", "08/03/2024", "01/04/2024")
    with pytest.raises(ValueError, match=r"'day' .* day-first or month-first.*--date-format"):
        opened(tmp_path, text).column("day")
    assert values(opened(tmp_path, text, date_format="%d/%m/%Y"), "day")[0] == EXPECTED["day"][0]


def test_an_ambiguous_decimal_mark_needs_a_flag(tmp_path):
    with pytest.raises(ValueError, match="--decimal"):
        opened(tmp_path, "y;old\n1;1,234\n0;2,500\n")
    assert values(opened(tmp_path, "y;old\n1;1,234\n0;2,500\n", decimal=","), "old") == [1.234, 2.5]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_need_a_flag(tmp_path, encoding):
    text = CLEAN.replace("EU", "Zürich")
    with pytest.raises(ValueError, match=r"not UTF-8 .*--encoding"):
        opened(tmp_path, text, saved_as=encoding)
    assert "Zürich" in values(
        opened(tmp_path, text, saved_as=encoding, encoding=encoding), "region"
    )


def test_leading_zeros_stay_unless_a_suite_wants_numbers(tmp_path):
    text = "y,old,zip\n1,0.5,01234\n0,0.5,98765\n"
    assert values(opened(tmp_path, text), "zip") == ["01234", "98765"]
    assert values(opened(tmp_path, text, as_numbers=["zip"]), "zip") == [1234, 98765]


def test_text_far_down_a_numeric_column_is_a_doubt(tmp_path):
    rows = "".join(f"1,0.5,{value}\n" for value in [*np.arange(900), "NA", "12 kg"])
    file = opened(tmp_path, "y,old,mass\n" + rows)
    assert values(file, "mass")[-3:] == ["899", "NA", "12 kg"]
    (doubt,) = file.doubts(["MASS", "mass"])
    assert "'12 kg'" in doubt.message
    assert doubt.subject == "text in mass"


@pytest.mark.parametrize("odd", ["unknown", "2024-02-31", "25/03/2024"])
def test_a_cell_that_spoils_a_column_of_dates_is_quoted(tmp_path, odd):
    days = [*pd.date_range("2024-03-01", periods=20).strftime("%Y-%m-%d"), odd]
    file = opened(tmp_path, "y,old,day\n" + "".join(f"1,0.5,{day}\n" for day in days))
    assert values(file, "day") == days
    (doubt,) = doubts(file)
    assert f"looks like dates, but is read as text because of {odd!r}" in doubt


@pytest.mark.parametrize("place", [0, 20])
@pytest.mark.parametrize(("usual", "rare"), [("", "+01:00"), ("+01:00", "")])
def test_times_with_and_without_a_zone_are_not_guessed_at(tmp_path, usual, rare, place):
    times = [f"2024-03-{day:02} 10:00{usual}" for day in range(1, 21)]
    odd = f"2024-03-21 10:00{rare}"
    times.insert(place, odd)
    file = opened(tmp_path, "y,old,at\n" + "".join(f"1,0.5,{time}\n" for time in times))
    assert values(file, "at") == times
    (doubt,) = doubts(file)
    assert f"read as text because of {odd!r}" in doubt


def test_times_in_two_zones_are_read_in_utc(tmp_path):
    file = opened(
        tmp_path, "y,old,at\n1,0.5,2024-03-30 10:00+01:00\n0,0.5,2024-03-31 10:00+02:00\n"
    )
    assert values(file, "at") == list(pd.to_datetime(["2024-03-30 09:00Z", "2024-03-31 08:00Z"]))


@pytest.mark.parametrize(
    ("last", "rows"), [("Total,210,105.0", 20), (",210,105", 20), ("Oslo,210,3.5", 21)]
)
def test_a_last_row_of_totals_is_left_out(tmp_path, last, rows):
    body = "".join(f"Oslo,{i},{i / 2}\n" for i in range(1, 21))
    file = opened(tmp_path, f"city,y,old\n{body}{last}\n")
    assert values(file, "city") == ["Oslo"] * rows
    assert ["sums of the rows above" in note for note in file.notes([])] == [True] * (21 - rows)


@pytest.mark.parametrize("unset", ["", "0"])
def test_rare_flags_on_the_last_row_are_no_totals(tmp_path, unset):
    file = opened(
        tmp_path, "y,old,a,b\n1,0.5,1,1\n" + f"0,0.5,{unset},{unset}\n" * 20 + "1,0.5,1,1\n"
    )
    assert values(file, "y") == [1, *[0] * 20, 1]
    assert not doubts(file) + file.notes(named(file))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('y,old,note\n1,0.5,"a\nb"\n0,0.5,c,d\n1,0.5,e\n', "line 4 has 4 cells"),
        ("y,old\n", "no rows"),
        ("y,old,y\n1,0.5,1\n", "duplicate column names: 'y'"),
        ("y,old,a\n1,0.5,2,7\n1,0.5,2\n", "line 2 has 4 cells"),
        ("y,old,a\n" + "1,0.5,2\n" * 900 + "1,0,5,2\n", "line 902 has 4 cells"),
        ("y,old,a,b\n" + "1,0.5,2,3\n" * 900 + "1,0.5\n", "line 902 has 2 cells"),
        ("y,old,a,b\n" + "1,0.5,2,3\n" * 900 + '1,0.5,"3"', "line 902 has 3 cells"),
        ("y,old,a\n" + "1,0.5,2\n" * 900 + "1,0.5,2\0x\n", "line 902 holds a zero byte"),
        (
            'y,old,a\n1,0.5,"big\n' + "1,0.5,x\n" * 1489 + '1,0.5,5"\n',
            "line 2 and runs to line 1492",
        ),
        ('y,old,a\n1,0.5,x\n1,0.5,"big\n0,0.5,x\n', "line 3 and runs to line 4"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_damaged_file_is_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        opened(tmp_path, text)


@pytest.mark.parametrize("name", ["data.csv", "data.csv.gz"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "above", ["", "\n\n", "Export\n\n", '"Export,\nMarch"\n', 'The 5" export\n', "\ufeff\nExport\n"]
)
@pytest.mark.parametrize("first", ["note", '"a\nnote"'])
def test_no_row_is_lost_or_shifted_by_what_precedes_it(tmp_path, name, end, above, first):
    text = f"{above}{first},y,old\n,1,0.25\n\n,0,0.5\nlate,1,0.125\n"
    file = opened(tmp_path, text.replace("\n", end), name)
    assert [values(file, name) for name in named(file)] == [
        [None, None, "late"],
        EXPECTED["y"],
        EXPECTED["old"],
    ]


def column_of(tmp_path, cells, **options):
    return opened(tmp_path, "y,old,a\n" + "".join(f"1,0.5,{cell}\n" for cell in cells), **options)


def test_quotes_that_lose_no_row_are_read(tmp_path):
    file = column_of(tmp_path, ['5" pipe', '"Well,\nyes, no, maybe"', "x" * 200_000, '6" pipe'])
    assert values(file, "a") == ['5" pipe', "Well,\nyes, no, maybe", "x" * 200_000, '6" pipe']


@pytest.mark.parametrize("before", [1, 900])
@pytest.mark.parametrize(
    "codes",
    [
        ["1.1", "1.10"],
        ["7", "007"],
        ["1E3", "10E2"],
        ["12345678901234567890123", "12345678901234567890124"],
    ],
    ids=str,
)
def test_codes_that_would_merge_as_numbers_stay_text(tmp_path, codes, before):
    cells = codes[:1] * before + codes
    file = column_of(tmp_path, cells)
    assert values(file, "a") == cells
    assert not doubts(file)


def test_a_late_code_among_serial_numbers_is_not_merged(tmp_path):
    assert values(column_of(tmp_path, range(900)), "a") == list(range(900))
    assert values(column_of(tmp_path, [*range(900), "007"]), "a")[-2:] == ["899", "007"]


def test_one_number_in_its_usual_spellings_stays_a_number(tmp_path):
    file = column_of(tmp_path, ["3", "3.0", "0.0", "-0.0", "1200", '"1,200"', "5%", "0.05"])
    assert values(file, "a") == [3, 3, 0, 0, 1200, 1200, 0.05, 0.05]


FRACTIONS = [f"{i / 100 + 2:.2f}" for i in range(900)]


@pytest.mark.parametrize("end", ["", ","])
@pytest.mark.parametrize("first", [FRACTIONS, np.arange(900) / 7], ids=["short", "long"])
def test_codes_that_merge_after_hundreds_of_fractions_are_refused(tmp_path, first, end):
    file = column_of(tmp_path, [*first, "1.1", f"1.10{end}"])
    with pytest.raises(ValueError, match=r"'1.1' and '1.10', which could be two codes.*--exclude"):
        file.column("a")


def test_hundreds_of_version_numbers_stay_text(tmp_path):
    cells = [f"{major}.{minor}" for minor in range(12) for major in range(100)]
    file = column_of(tmp_path, cells)
    assert values(file, "a") == cells
    assert not doubts(file)


@pytest.mark.parametrize("end", ["", ","])
def test_rounded_measurements_that_repeat_are_numbers(tmp_path, end):
    file = column_of(tmp_path, [*FRACTIONS, *FRACTIONS, "0.00", "-0.00", "NA", f"#DIV/0!{end}"])
    assert values(file, "a") == [*map(float, FRACTIONS * 2), 0, 0, None, None]
    assert not doubts(file)


def checked(tmp_path, cells, *condition):
    """Return the rows that a condition selects, from a file that is read for its sake."""
    condition = md.Condition("a", *condition)
    as_text, as_numbers = types_wanted([condition])
    wanted = {"as_text": as_text, "as_numbers": as_numbers, "as_dates": dates_wanted([condition])}
    file = column_of(tmp_path, cells, **wanted)
    refuse_unanswerable(condition, file.reading("a"))
    assert not [*doubts(file), *missing_word_doubts(condition, file.reading("a"))]
    return np.flatnonzero(condition.apply(file.columns(["a"]))).tolist()


@pytest.mark.parametrize(("first", "operator"), [([], "=="), ([], ">"), (FRACTIONS, "==")])
def test_a_check_on_codes_that_merge_is_refused(tmp_path, first, operator):
    with pytest.raises(ValueError, match=r"'1.1' and '1.10'.* Name codes as text"):
        checked(tmp_path, [*first, "1.1", "1.10"], operator, 1.1)
    assert checked(tmp_path, [*first, "1.1", "1.10"], "==", "1.10") == [len(first) + 1]


def test_a_threshold_on_hundreds_of_fractions_makes_them_numbers(tmp_path):
    assert checked(tmp_path, [*FRACTIONS, "1.1", "1.10"], "<", 2) == [900, 901]


@pytest.mark.parametrize("noon", ["2024-03-07 12:00", dt.datetime(2024, 3, 7, 12)])
def test_serial_numbers_are_dates_where_a_check_needs_dates(tmp_path, noon):
    cells = ["45358", "45358.5", "", "45358.5000115741"]
    assert checked(tmp_path, cells, "<=", noon) == [0, 1]
    assert checked(tmp_path, cells, ">", 45358) == [1, 3]
    with pytest.raises(ValueError, match="holds numbers, and the check needs dates"):
        checked(tmp_path, ["19789", "19790"], "<=", noon)  # Days since 1970.


def test_serial_numbers_are_dates_in_a_column_that_is_named_so(tmp_path):
    text = "y,old,Order Date,pay,due_date\n1,0.5,45358,45358,7\n"
    file = opened(tmp_path, text)
    assert file.columns(file.held[2:]).iloc[0].tolist() == [EXPECTED["day"][0], 45358, 7]
    assert values(opened(tmp_path, text, as_numbers=["order date"]), "Order Date") == [45358]


def test_a_check_on_a_doubted_column_is_refused(tmp_path):
    with pytest.raises(ValueError, match="a century earlier"):
        checked(tmp_path, ["3/25/68", "3/25/90"], "<", "1980-01-01")


def test_a_word_for_missing_is_a_level_where_missing_cells_are_empty(tmp_path):
    assert checked(tmp_path, ["NA", "EU", ""], "!=", "EU") == [0]


@pytest.mark.parametrize(
    "cells", [[*"0123" * 9, "4+"], [*map(str, range(100)), "C536", "85123A", "10001-22"]]
)
def test_levels_and_codes_that_are_mostly_digits_raise_no_doubt(tmp_path, cells):
    file = column_of(tmp_path, cells)
    assert values(file, "a") == cells
    assert not doubts(file)


def test_spaces_around_a_cell_make_no_other_level(tmp_path):
    file = column_of(tmp_path, ["pro", " pro "])
    assert values(file, "a") == ["pro", "pro"]
    assert not doubts(file)


@pytest.mark.filterwarnings("ignore:Dtype inference:FutureWarning")  # From within pyarrow 15.
@pytest.mark.parametrize("name", ["data.parquet", "data", "data.csv"])
def test_parquet_keeps_its_types_under_any_name(tmp_path, name):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(
        {
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "band": pd.interval_range(0, 2),
            "size": pd.Categorical(["S", "L"], ["S", "M", "L"], ordered=True),
            "at": pd.date_range("2024-03-31", periods=2, tz="Europe/Berlin"),
            "wait": pd.to_timedelta([1, 2], "h"),
            "id": pd.array([2**60 + 1, None], "Int64"),
            "single": np.float32([0.1, 0.7]),
        },
        pd.period_range("2024Q1", periods=2, freq="Q", name="quarter"),
    )
    frame.to_parquet(tmp_path / name)
    file = TableFile(tmp_path / name, [])
    pd.testing.assert_frame_equal(file.columns(file.held), frame.reset_index())


@pytest.mark.parametrize("wrong", [{"separator": ";;"}, {"decimal": "x"}, {"encoding": "utf-9"}])
def test_a_reading_option_that_cannot_work_is_refused(tmp_path, wrong):
    with pytest.raises(md.InputError, match=next(iter(wrong))):
        opened(tmp_path, CLEAN, **wrong)


@pytest.mark.parametrize("repeats", [1, 5])
@pytest.mark.parametrize("decimal", [".", ","])
def test_floats_are_read_to_the_last_digit(tmp_path, decimal, repeats):
    floats = np.random.default_rng(0).lognormal(0, 9, 1000).repeat(repeats)
    pd.DataFrame({"y": floats}).to_csv(tmp_path / "data.csv", sep=";", decimal=decimal)
    assert values(TableFile(tmp_path / "data.csv", ["y"]), "y") == floats.tolist()


def test_text_far_down_a_column_of_measurements_is_quoted(tmp_path):
    file = column_of(tmp_path, [*np.arange(900) / 7, "", "1.5 kg"])
    assert "'1.5 kg'" in doubts(file)[0]


@pytest.mark.parametrize("mark", "-/.")
def test_two_digit_years_that_could_be_days_need_a_format(tmp_path, mark):
    cells = [day.replace("-", mark) for day in ("24-01-15", "24-02-20", "24-03-05")]
    with pytest.raises(ValueError, match=r"day-first or year-first.*--date-format"):
        column_of(tmp_path, cells).column("a")
    file = column_of(tmp_path, cells, date_format=mark.join(["%y", "%m", "%d"]))
    assert values(file, "a") == list(pd.to_datetime(["2024-01-15", "2024-02-20", "2024-03-05"]))


def test_a_two_digit_year_far_ahead_is_a_doubt(tmp_path):
    assert "a century earlier" in doubts(column_of(tmp_path, ["3/25/68", "3/25/90"]))[0]


@pytest.mark.parametrize(
    ("form", "told"),
    [("%Y-%m-%d", False), ("%d/%m/%Y", False), ("%d %b %Y", False), ("%d.%m.%Y", True)],
)
def test_the_last_day_of_the_calendar_is_a_date(tmp_path, form, told):
    days = [dt.datetime(2024, 3, 7), dt.datetime(9999, 12, 31)]
    cells = [day.strftime(form) for day in days]
    file = column_of(tmp_path, cells, date_format=form if told else None)
    assert values(file, "a") == days
    assert not doubts(file)


def test_one_offset_stays_the_zone_of_its_column(tmp_path):
    file = column_of(tmp_path, ["2024-01-05 10:00:00-08:00", "", "2024-01-06T11:00-0800"])
    assert [time and time.hour for time in values(file, "a")] == [10, None, 11]


@pytest.mark.parametrize("zone", ["PST", "CEST", "GMT+1", "UTC-08:00"])
def test_a_zone_that_could_be_several_is_not_guessed_at(tmp_path, zone):
    assert "read as text" in doubts(column_of(tmp_path, [f"2024-01-05 10:00 {zone}"]))[0]


@pytest.mark.parametrize("zone", ["Z", " UTC", " GMT", "+00", " +0000"])
def test_utc_is_read_in_each_spelling(tmp_path, zone):
    file = column_of(tmp_path, [f"2024-01-05 10:00:00{zone}"])
    assert values(file, "a") == [pd.Timestamp("2024-01-05 10:00Z")]


def test_digits_that_fit_the_date_format_are_dates(tmp_path):
    file = column_of(tmp_path, ["31012024", "01022024"], date_format="%d%m%Y")
    assert values(file, "a") == list(pd.to_datetime(["2024-01-31", "2024-02-01"]))
    assert values(file, "y") == [1, 1]


def test_several_currencies_in_one_column_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"mixes the units '\$', '€'"):
        column_of(tmp_path, ["$5", "€7"]).column("a")


@pytest.mark.parametrize("kind", [str, pd.Timestamp])
def test_time_values_of_which_only_some_have_a_zone_are_refused(kind):
    with pytest.raises(ValueError, match="with a zone, such as '2024-01-05 10:00:00-08:00'"):
        read_timeline([kind("2024-01-05 12:00:00"), kind("2024-01-05 10:00:00-08:00")])


def test_time_values_in_several_zones_are_in_their_true_order():
    times = ["2024-01-05 10:00-08:00", "2024-01-05 12:00Z", "2024-01-05 14:00+01:00"]
    assert read_timeline(times).ranks.tolist() == [2, 0, 1]
