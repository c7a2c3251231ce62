import functools

import pytest
import torch

from isogloss.encoders.operators import vetting

EXACT = torch.linspace(1, 2, 4000).view(500, 8)


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    pytest.importorskip("triton")
    monkeypatch.setattr(vetting, "declined", set())
    monkeypatch.setattr(vetting, "_passed", set())
    monkeypatch.setattr(vetting, "_imported_kernels", functools.cache(vetting._imported_kernels.__wrapped__))


def vetted(launch, form=1, plain=lambda: EXACT):
    return vetting.by_kernel("pool", form, lambda _: launch(), plain)


def raising(error):
    def launch():
        raise error

    return launch


def test_each_form_of_a_sound_kernel_is_compared_once():
    rounded, comparisons = EXACT.bfloat16(), []
    for form in 1, 1, 2, 1, 2:
        assert vetted(lambda: rounded, form, lambda: comparisons.append(1) or EXACT) is rounded
    assert len(comparisons) == 2


@pytest.mark.parametrize(
    "launch",
    [
        raising(RuntimeError("out of resource: shared memory")),
        lambda: EXACT.index_fill(0, torch.tensor(499), 0),
        lambda: EXACT.index_fill(0, torch.tensor(0), torch.nan),
    ],
    ids=["an error", "one wrong row", "one row of NaN"],
)
def test_a_faulty_kernel_gives_way_for_good_with_one_warning(launch, caplog):
    assert vetted(launch) is EXACT
    assert vetted(EXACT.clone, form=2) is EXACT
    assert caplog.text.count("The GPU kernel `pool`") == 1


def test_a_batch_that_overflows_or_does_not_fit_neither_passes_nor_fails_a_kernel():
    with pytest.raises(torch.OutOfMemoryError):
        vetted(raising(torch.OutOfMemoryError()))
    assert vetted(EXACT.clone, plain=lambda: EXACT / 0).isinf().all()
    assert not vetting.declined
    assert vetted(lambda: -EXACT) is EXACT


@pytest.mark.parametrize("lacking", ["gcc or clang", "Python.h"])
def test_what_triton_lacks_is_named(lacking, monkeypatch, tmp_path, caplog):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setenv("CC", "sh" if lacking == "Python.h" else str(tmp_path / "cc"))
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(tmp_path))
    assert vetted(EXACT.clone) is vetted(EXACT.clone) is EXACT
    assert caplog.text.count(f"lacks {lacking}") == 1
