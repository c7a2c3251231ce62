import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import command, table, utility, write_files
from isogloss import ROOT
from isogloss.data import tools
from isogloss.data.checks import load_data_dir
from isogloss.data.selection import balanced_runs
from isogloss.data.tables import read_table, write_table
from isogloss.errors import IsoglossError

FILES = {
    "wav.scp": "r1 /a b/r1.wav\nr2 sox r2.au -t wav - |\n",
    "segments": "ann-1 r1 0 1.5\nann-2 r1 2 2.5\nbo-1 r2 0 3\ncy-1 r2 3 5\n",
    "utt2spk": "ann-1 ann\nann-2 ann\nbo-1 bo\ncy-1 cy\n",
    "spk2utt": "ann ann-1 ann-2\nbo bo-1\ncy cy-1\n",
    "utt2lang": "ann-1 north\nann-2 north\nbo-1 south\ncy-1 south\n",
    "text": "ann-1 안녕\nann-2 grüß gott\nbo-1 日本語\ncy-1 hello\n",
}
WORDS = st.text(st.characters(categories=["L", "N", "P"]), min_size=1)


@pytest.fixture
def data(tmp_path):
    return write_files(tmp_path / "data", FILES)


@given(st.dictionaries(WORDS, st.lists(WORDS).map(" ".join)))
def test_tables_round_trip_in_byte_order(tmp_path_factory, content):
    write_table(path := tmp_path_factory.mktemp("table") / "t", content)
    assert read_table(path) == content
    keys = [line.split()[0] for line in path.read_bytes().splitlines()]
    assert keys == sorted(keys)


@given(st.lists(st.floats(0.01, 100), min_size=1), st.integers(1, 9))
def test_runs_cover_every_item_once(weights, parts):
    runs = balanced_runs(weights, parts)
    assert [index for run in runs for index in run] == list(range(len(weights)))
    assert sum(map(bool, runs)) == min(parts, len(weights))


def test_valid_text_passes_in_the_c_locale(data, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    assert "4 utterances" in utility("validate_data_dir.sh", "--no-feats", data).stderr
    assert "--no-feats" in utility("validate_data_dir.sh", data, fails=True).stderr


def test_files_as_windows_saves_them_read_alike_and_can_be_fixed(data, tmp_path):
    messy = {name: "\ufeff" + "\r\n\r\n".join(reversed(text.splitlines())) for name, text in FILES.items()}
    folder = write_files(tmp_path / "messy", messy)
    assert load_data_dir(folder, ()).tables == load_data_dir(data, ()).tables
    assert "utt2spk:1: a carriage return" in utility("validate_data_dir.sh", "--no-feats", folder, fails=True).stderr
    utility("fix_data_dir.sh", folder)
    assert {name: (folder / name).read_text() for name in FILES} == FILES
    assert (folder / ".backup" / "text").read_bytes() == messy["text"].encode()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("segments", "2 2.5", "2,0 2,5", r"segments:2: .*decimal point"),
        ("segments", "0 3", "3 0", r"segments:3: .*start before end"),
        ("utt2spk", "bo-1 bo", "bo-1", r"utt2spk:3: .*one speaker"),
        ("utt2lang", "cy-1 south", "cy-1 south\ncy-1 north", r"utt2lang:5: cy-1 already has another value"),
        ("text", "bo-1 日本語\n", "", r"utt2spk:3: utterance bo-1 has no line in text"),
        ("wav.scp", "r2 sox", "r3 sox", r"segments:3: recording r2 has no line in wav.scp"),
    ],
)
def test_a_fault_is_named_with_its_line(data, name, old, new, message):
    write_files(data, {name: FILES[name].replace(old, new)})
    with pytest.raises(IsoglossError, match=message):
        load_data_dir(data, ())


def test_ids_that_cannot_sort_both_ways_are_shown(tmp_path):
    write_files(tmp_path, {"utt2spk": "13_1 13\n1_2 1\n", "spk2utt": "1 1_2\n13 13_1\n"})
    with pytest.raises(IsoglossError, match=r"13_1 sorts before 1_2.*Rename"):
        tools.validate(tmp_path, [], speaker_order=True, printable=True)


def test_fix_lists_what_it_drops(data):
    write_files(data, {"text": FILES["text"].replace("cy-1 hello\n", "")})
    tools.fix(data, [], [])
    assert list(table(data / "spk2utt")) == ["ann", "bo"]
    assert table(data / ".backup" / "dropped") == {"cy-1": "text has no line for cy-1"}


def test_split_keeps_speakers_whole_and_combine_undoes_it(data, tmp_path):
    utility("split_data.sh", data, 2)
    assert list(table(data / "split2" / "1" / "utt2spk")) == ["ann-1", "ann-2"]
    assert list(table(data / "split2" / "2" / "wav.scp")) == ["r2"]
    utility("combine_data.sh", tmp_path / "joined", data / "split2" / "2", data / "split2" / "1")
    assert {name: (tmp_path / "joined" / name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize(
    ("flag", "count", "expected"),
    [
        ("--first", 2, "ann-1 ann-2"),
        ("--last", 1, "cy-1"),
        ("--shortest", 1, "ann-2"),
        ("--per-spk", 1, "ann-1 bo-1 cy-1"),
    ],
)
def test_subset(data, tmp_path, flag, count, expected):
    utility("subset_data_dir.sh", flag, data, count, tmp_path / "subset")
    assert load_data_dir(tmp_path / "subset", ()).utterances == expected.split()


def test_parse_options_takes_kaldis_spellings_and_keeps_values_as_text(tmp_path):
    script = f'stop_stage=1 name=x quiet=false; . "{ROOT}/utils/parse_options.sh"; echo "$stop_stage|$name|$quiet|$*"'
    config = write_files(tmp_path, {"c": "stop_stage=7; quiet=true"}) / "c"

    def parse(*words, **options):
        return command("bash", "-c", script, "script", *words, **options)

    assert parse("--stop-stage", 3, "--name", "$(id) a", "rest").stdout == "3|$(id) a|false|rest\n"
    assert parse("--stop_stage", 3, "--config", config).stdout == "3|x|true|\n"
    assert "unknown option --stage" in parse("--stage", 3, fails=True).stderr
    assert "true or false" in parse("--quiet", "yes", fails=True).stderr
