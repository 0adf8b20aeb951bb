"""`klondike report`: its rows."""

from solver import rate


def test_the_columns_of_csv_are_the_fields_of_the_rows_in_order(klondike, tmp_path):
    study = rate("1-2", store=tmp_path / "a.db")
    header = klondike("report", tmp_path / "a.db", "--rows", "csv").stdout.splitlines()[0]
    assert header.split(",") == list(next(iter(study.deals)))
