from coref_ext.decoding.compiled import compiled


def test_with_nowhere_to_cache_a_function_is_still_compiled(monkeypatch):
    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", lambda _: open("/", "w"))  # noqa: PTH123, SIM115

    def double(number):
        return 2 * number

    function = compiled(double)
    assert (function(4), len(function.signatures), function.stats.cache_path) == (8, 1, None)
