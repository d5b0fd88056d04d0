from hypothesis import given
from hypothesis import strategies as st

from hookwright.system.shared_cache import SharedCache


@given(st.lists(st.binary(max_size=50), max_size=20))
def test_a_key_gives_its_own_value_or_none_and_the_latest_that_fits_is_kept(values):
    cache = SharedCache(entries=4, size=40)
    for number, value in enumerate(values):
        cache.put(b"%d" % number, value)
        assert cache.get(b"%d" % number) == (value if len(value) <= 40 else None)
        assert all(cache.get(b"%d" % earlier) in (None, values[earlier]) for earlier in range(number))


def test_the_oldest_values_make_room():
    cache = SharedCache(entries=4, size=30)
    keys = [b"a", b"b", b"c", b"d"]
    for key in keys:
        cache.put(key, key * 10)
    assert [cache.get(key) for key in keys] == [None, b"b" * 10, b"c" * 10, b"d" * 10]
