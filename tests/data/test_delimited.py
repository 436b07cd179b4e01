"""What is never guessed about a text file, and where its faults are said to be."""

import random

import pytest

from fairaudit.data.readers import textfile
from fairaudit.data.readers.delimited import Delimited
from fairaudit.errors import AuditError, Place
from fairaudit.tally.fields import Field, Kind
from tests.data.reading import GROUP, SCORE, read, read_csv, refused


def scores(folder, separator, cells, **dataset):
    text = f"g{separator}s\n" + "".join(f'A{separator}"{cell}"\n' for cell in cells)
    return read_csv(folder, text, [GROUP, SCORE], **dataset).cells["s"]


def test_a_bad_value_on_the_last_of_a_million_lines_has_its_line_and_column(tmp_path):
    text = "g,s,y\n" + "A,0.25,1\n" * 999_998 + "B,about 0.4,0\n"

    problem = refused(read_csv, tmp_path, text)

    assert problem.place == Place("t.csv", 1_000_000, 2)
    assert 'score column "s" has "about 0.4" on line 1000000' in problem.message
    assert "dataset.na_values" in problem.help


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("quote", ['"', ' "'])
def test_lines_count_titles_blanks_and_quoted_breaks(tmp_path, any_block_size, end, quote):
    lines = ["Title", "", "g,note,s,y", "", f"A,{quote}two", 'lines",0.5,1', ",,,", "X,,junk,1"]
    lines += ['B,"again', 'two",oops,0']

    problem = refused(read_csv, tmp_path, end.join(lines), filter={"g": {"not_in": ["X"]}})

    assert problem.place == Place("t.csv", 10, 3)


@pytest.mark.parametrize("row", ["Jo,0.5", "Jo,0,5,1", "Jo,0,5,", "Jo"])
def test_a_ragged_row_is_refused_and_not_shown(tmp_path, any_block_size, row):
    problem = refused(read_csv, tmp_path, f"g,s,y\nA,0.5,1\n\n{row}\nB,0.1,0\n")

    assert problem.place.line == 4
    assert "ragged" in problem.message
    assert "Jo" not in str(problem)


def test_a_cell_under_no_name_is_refused_even_on_every_row(tmp_path):
    assert refused(read_csv, tmp_path, "g,s,y\nA,0,5,1\nB,0,7,0\n").place.line == 2
    assert refused(read_csv, tmp_path, "g,s,y\nA,1,1,\nB,0,7,0\n").place.line == 3


@pytest.mark.parametrize("last", ["B,0.1,0,x", 'B,0.1,0,"x"'])
def test_an_open_quote_does_not_swallow_the_rows_after_it(tmp_path, any_block_size, last):
    problem = refused(read_csv, tmp_path, f'g,s,y,note\nA,0.5,1,x\nA,0.5,1,"open\n{last}\n')

    assert problem.place.line == 3
    assert "quote" in problem.message


def test_a_quoted_cell_of_many_lines_is_one_cell(tmp_path, any_block_size):
    note = "B,0.9,0,x\n" * 1000
    reading = read_csv(tmp_path, f'g,s,y,note\nA,0.5,1,"{note}"\nA,0.1,0,x\n')

    assert reading.cells["s"] == [0.5, 0.1]


def test_a_row_blank_only_in_the_configured_columns_is_still_a_row(tmp_path, any_block_size):
    reading = read_csv(tmp_path, "id,g,s,y\n1,A,0.5,1\n2,,,\n,,,\n3,,NA,NA\n")

    assert (reading.rows_read, reading.cells["g"]) == (3, ["A", None, None])


@pytest.mark.parametrize(
    ("separator", "cells", "dataset", "expected"),
    [
        (";", ["1,234", "0,5"], {}, [1.234, 0.5]),
        (";", ["1,234"] * 20_000 + ["12,25"], {}, [1.234] * 20_000 + [12.25]),
        (";", ["1.234,5", "1 234,5", "−0,5"], {}, [1234.5, 1234.5, -0.5]),
        (";", ["1.234", "2.500"], {}, [1.234, 2.5]),
        (";", ["1,234", "5"], {"decimal": ","}, [1.234, 5]),
        (";", ["1,234", "5"], {"decimal": "."}, [1234, 5]),
        (";", ["1.234", "987"], {"decimal": ","}, [1234, 987]),
        (",", ["1,234.5", "1,234,567", "1.234"], {}, [1234.5, 1234567, 1.234]),
        (",", ["33.3%", "5e-1", "+.5", "1."], {}, [0.333, 0.5, 0.5, 1]),
    ],
)
def test_marks_are_read_where_the_file_or_config_settles_them(
    tmp_path, separator, cells, dataset, expected
):
    assert scores(tmp_path, separator, cells, **dataset) == expected


@pytest.mark.parametrize(
    ("separator", "cells", "dataset"),
    [
        (";", ["5", "1,234", "2,500"], {}),
        (";", ["0.5", "1,234"], {}),
        (";", ["0,5", "1.234"], {}),
        (";", ["987", "1.234"], {}),
        (";", ["1", "0.5"], {"decimal": ","}),
        (",", ["1", "0,5"], {}),
        (",", ["1", "1,234"], {}),
    ],
)
def test_a_mark_in_doubt_names_the_key_that_settles_it(tmp_path, separator, cells, dataset):
    problem = refused(scores, tmp_path, separator, cells, **dataset)

    assert problem.place == Place("t.csv", 3, 2)
    assert f'"{cells[1]}"' in problem.message
    assert "dataset.decimal" in problem.help


@pytest.mark.parametrize(
    "cell",
    ["inf", "-Infinity", "1e999", "1e101", "0x10", "nan(1)", "1_0", "None", "-", "true", "٣"],
)
def test_what_a_lenient_parser_would_take_for_a_number_is_refused(tmp_path, cell):
    assert refused(scores, tmp_path, ",", ["1", cell]).place == Place("t.csv", 3, 2)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_not_guessed(tmp_path, encoding):
    problem = refused(read_csv, tmp_path, "g,s,y\nA,1,1\nMüller,1,1\n".encode(encoding))

    assert "dataset.encoding" in problem.help
    assert problem.place.line in (1, 3)


def test_a_late_decoding_error_has_its_line(tmp_path):
    text = b"g,s,y,note\n" + b"A,1,1,x\n" * 50_000 + b"B,1,1,\xfc\n"

    assert refused(read_csv, tmp_path, text).place.line == 50_002


def test_absent_columns_are_reported_together_with_the_closest(tmp_path):
    fields = [GROUP, Field("risk", Kind.NUMBER, "score", ("score",))]
    with pytest.raises(AuditError) as caught:
        read_csv(tmp_path, "Title\ng,risk_score\nA,1\n", fields, filter={"zzz": {"min": 1}})

    score, condition = caught.value.problems
    assert (score.key, score.help) == (("score",), 'the closest column is "risk_score"')
    assert condition.key == ("dataset", "filter", "zzz")
    assert condition.help == 'its columns are "g" and "risk_score"'


def test_a_file_with_no_header_does_not_show_its_first_row(tmp_path):
    problem = refused(read_csv, tmp_path, "Jo Bloggs,0.5,1\nAl Doe,0.1,0\n", [GROUP])

    assert "Bloggs" not in str(problem)
    assert "dataset.header_row" in problem.help


def test_a_column_given_twice_must_agree_in_every_row(tmp_path):
    problem = refused(read_csv, tmp_path, "g,s,y,s\nA,0.5,1,0.50\nB,0.1,0,\n")

    assert problem.place == Place("t.csv", 3, 4)
    assert "twice" in problem.message


def test_the_very_name_wins_over_another_letter_case(tmp_path):
    assert read_csv(tmp_path, "g,S,s,y\nA,9,0.5,1\n").cells["s"] == [0.5]


def test_a_header_repeated_among_the_rows_is_not_a_group(tmp_path, any_block_size):
    fields = [GROUP, Field("d", Kind.TEXT)]

    problem = refused(read_csv, tmp_path, "g,d\ng,hire\ng,d\nB,reject\n", fields)

    assert problem.place.line == 3
    assert "header" in problem.message


def test_arrow_and_pythons_parser_agree_on_random_text(tmp_path, monkeypatch):
    rng = random.Random(0)
    odd = ["A", "0.5", "0,5", "1,234", "NA", " ", '"', '""', '"a,b"', '"x\ny"', "nan", "inf", "5%"]
    odd += ["true", "+1", "g", "\t", "\u00a0", "\ufeff", "\x1a"]

    def line(separator):
        cells = [rng.choice(["1", "0", "", "", "1", rng.choice(odd)]) for _ in range(4)]
        return separator.join(cells) + rng.choice(["", "", "", "", *odd[:8]]) + "\n"

    def outcome(text):
        try:
            return read_csv(tmp_path, text).cells
        except AuditError as error:
            return str(error)

    texts = [f"{sep.join('gsyz')}\n{line(sep)}{line(sep)}" for sep in rng.choices(",;\t", k=300)]
    fast = list(map(outcome, texts))
    monkeypatch.setattr(Delimited, "_has_regular_quotes", lambda *_: False)

    assert fast == list(map(outcome, texts))
    assert sum(isinstance(cells, dict) for cells in fast) > 100


def test_a_header_alone_gives_one_empty_batch(tmp_path):
    assert read_csv(tmp_path, "g,s,y\n").sizes == [0]
    assert "is empty" in refused(read_csv, tmp_path, "\n \n").message


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(textfile, "LONGEST_LINE", 1000)

    assert "1,000 characters" in refused(read_csv, tmp_path, "x" * 100_000).message


def test_propublicas_repeated_columns_read_like_the_tidy_file(shared):
    fields = [Field("race", Kind.TEXT), Field("decile_score", Kind.NUMBER)]
    twice = read(shared / "data/compas", fields, path="compas_duplicate_headers.csv")
    tidy = read(shared / "data/compas", fields, path="compas.csv")

    assert twice.cells == {name: cells[: twice.rows_read] for name, cells in tidy.cells.items()}
    assert twice.rows_read > 0
