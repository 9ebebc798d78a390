import pandas
import pytest

import kerf


def test_records_are_those_of_the_command_line_and_fit_pandas(project):
    for label in ("first", "second"):
        project.run("--filter", "^launch/empty$", "--label", label)
    file = project.folder / "kerf.db"
    before = file.read_bytes()
    database = kerf.open(file)
    assert database.runs() == project.kerf("runs")["runs"]
    assert database.results() == project.kerf("show")["results"]
    assert database.results(1) == database.results("first") != database.results()
    assert list(pandas.DataFrame(database.results())["case"]) == ["launch/empty"]
    medians = pandas.DataFrame(database.samples()).groupby("launch")["time_ns"].median()
    assert list(medians) == database.results()[0]["launch_times_ns"]
    assert database.comparisons()[0]["case"] == "launch/empty"
    itself = database.comparisons(run="second", base="first")[0]
    assert itself["new"] == pytest.approx(database.results()[0]["time_ns"])
    assert file.read_bytes() == before
    with pytest.raises(kerf.Error, match="third"):
        database.results("third")


def test_a_wrong_path_is_refused_and_makes_no_file(project):
    with pytest.raises(kerf.Error, match="absent.db"):
        kerf.open(project.folder / "absent.db")
    assert not list(project.folder.iterdir())
    with pytest.raises(kerf.Error, match="notes.txt"):
        kerf.open(project.write("notes.txt", "words\n" * 200))
