import random

from hypothesis import given
from hypothesis import strategies as st

from pmm_desktop.storage.byte_deltas import apply_delta, make_delta
from pmm_desktop.storage.delta_chains import DeltaChains

PIECES = st.sampled_from([b"a", b"\n", b"\0", b"- The kiln fires at night\n", b"- Rent is due\n", b"x" * 300])
TEXTS = st.lists(PIECES | st.binary(max_size=12), max_size=30).map(b"".join)


@given(TEXTS, TEXTS)
def test_a_delta_gives_its_target(base, target):
    assert apply_delta(base, make_delta(base, target)) == target


def test_edits_far_apart_in_a_long_file_make_a_short_delta():
    lines = [b"- line %d\n" % number for number in range(30_000)]
    base, target = b"".join(lines), b"".join([b"new\n", *lines[:9000], *lines[9001:], b"last\n"])
    assert len(delta := make_delta(base, target)) < 60
    assert apply_delta(base, delta) == target


def test_every_version_of_a_growing_file_is_read_back_from_a_short_chain():
    chains, generator, versions = DeltaChains(), random.Random(1), [b""]
    for number in range(1, 1000):
        versions.append(versions[-1] + generator.randbytes(20).hex().encode() + b"\n")
        chains.add(str(number), versions[-1], "a.md")
    fresh, depths = DeltaChains(chains.added.get), {"": 0}
    for name, version in chains.added.items():
        depths[name] = depths[version.base] + 1
    assert [fresh.read(str(number)) for number in range(999, 0, -1)] == versions[:0:-1]
    assert max(depths.values()) < 40
    assert sum(len(version.data) for version in chains.added.values()) < 6 * len(versions[-1])
