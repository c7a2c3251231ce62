import kaldiio
import numpy as np
import pytest

from helpers import RATE, command, isogloss, noise, run_here, table, write_audio, write_files
from isogloss.encoders.pooled import Pooled
from isogloss.encoders.views import View


@pytest.fixture(scope="module")
def embedded(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("with space")
    good = write_audio(folder / "good.wav", noise(2))
    (folder / "corrupt.wav").write_bytes(b"not audio")
    (folder / "empty.wav").touch()
    write_audio(folder / "short.wav", noise(0.01))
    write_audio(folder / "long.wav", noise(70))
    lines = [f"{name} {folder / name}.wav" for name in ("good", "corrupt", "empty", "short", "long")]
    write_files(folder / "data", {"wav.scp": "\n".join([*lines, f"piped cat '{good}' |"])})
    words = ["embed", folder / "data", folder / "out", "--encoder", tiny_encoder, "--layers", "1,3"]
    isogloss(*words, "--pooling", "mean,std")
    return folder / "out", words


def test_it_writes_one_archive_for_each_layer_and_pooling(embedded):
    out, _ = embedded
    assert {path.stem for path in out.glob("*.scp")} == {"layer1_mean", "layer1_std", "layer3_mean", "layer3_std"}
    vectors = kaldiio.load_scp(str(out / "layer3_mean.scp"))
    assert list(vectors) == ["good", "long", "piped"]
    np.testing.assert_allclose(vectors["good"], vectors["piped"], atol=1e-2)


def test_bad_files_are_listed_with_their_reasons(embedded):
    reasons = table(embedded[0] / "dropped")
    assert {name: reason[:5] for name, reason in reasons.items()} == {
        "corrupt": "corru",
        "empty": "empty",
        "short": "too s",
    }


def test_kaldi_reads_the_archives(embedded, kaldi):
    ours = dict(kaldiio.load_ark(str(embedded[0] / "layer1_mean.ark")))
    for source in (f"ark:{embedded[0]}/layer1_mean.ark", f"scp:{embedded[0]}/layer1_mean.scp"):
        lines = [line.split() for line in command(kaldi / "copy-vector", source, "ark,t:-").stdout.splitlines()]
        assert [line[0] for line in lines] == list(ours)
        np.testing.assert_allclose(np.array([line[2:-1] for line in lines], float), list(ours.values()), rtol=1e-5)


def test_a_rerun_does_nothing(embedded):
    def files():
        return {path: path.stat().st_mtime_ns for path in embedded[0].rglob("*")}

    before = files()
    assert "up to date" in isogloss(*embedded[1], "--pooling", "mean,std").stderr and files() == before


def test_many_failures_fail_the_command(tmp_path, tiny_encoder):
    lines = [f"good {write_audio(tmp_path / 'good.wav', noise(1))}", *(f"gone{n} /no/{n}.wav" for n in range(5))]
    data = write_files(tmp_path / "data", {"wav.scp": "\n".join(lines)})
    done = isogloss("embed", data, tmp_path / "out", "--encoder", tiny_encoder, fails=True)
    assert "5 of 6 utterances are unusable" in done.stderr
    assert not list((tmp_path / "out").glob("*.ark"))


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--encoder", "./absent"], "--encoder"), (["--layers", "9"], "no layer 9"), (["--pooling", "avg"], "--pooling")],
)
def test_bad_options_are_named(embedded, options, message):
    assert message in isogloss(*embedded[1], *options, fails=True).stderr


def test_windows_of_a_long_utterance_pool_as_one():
    frames = np.random.default_rng(0).normal(3, 2, (RATE // 100, 4))

    def pooled(part):
        return Pooled(len(part), {View(0, name): getattr(part, name)(0) for name in ("mean", "max", "std")})

    for view, vector in pooled(frames[:50]).merged_with(pooled(frames[50:])).vectors.items():
        np.testing.assert_allclose(vector, pooled(frames).vectors[view])


def test_only_new_and_changed_audio_is_embedded_again(tmp_path, tiny_encoder, caplog):
    def embed(names, out, *options):
        caplog.clear()
        data = write_files(tmp_path / "data", {"wav.scp": "".join(f"{n} {tmp_path}/{n}.wav\n" for n in names)})
        run_here("embed", data, tmp_path / out, "--encoder", tiny_encoder, *options)
        return next(message for message in caplog.messages if message.startswith("Embedding"))

    caplog.set_level("INFO", "isogloss")
    for seed, name in enumerate("abcde"):
        write_audio(tmp_path / f"{name}.wav", noise(1, seed))
    embed("acde", "out")
    write_audio(tmp_path / "d.wav", noise(2))
    assert embed("abcd", "out") == "Embedding 2 clips, and keeping 2"
    embed("abcd", "fresh")
    ours, fresh = (dict(kaldiio.load_ark(str(tmp_path / out / "layer3_max.ark"))) for out in ("out", "fresh"))
    assert list(ours) == list(fresh)
    np.testing.assert_allclose(list(ours.values()), list(fresh.values()), atol=1e-4)
    assert embed("abcd", "out", "--force") == "Embedding 4 clips, and keeping 0"
    (tmp_path / "out" / "layer1_max.ark").write_bytes(b"")
    assert embed("abcd", "out") == embed("abcd", "out", "--precision", "fp32") == "Embedding 4 clips, and keeping 0"
