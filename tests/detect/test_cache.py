from hookwright.detect.cache import cache_by_digest


def test_a_text_is_searched_once_for_each_set_of_arguments():
    searched = []

    @cache_by_digest
    def count(text, letter):
        searched.append((text, letter))
        return text.count(letter)

    asked = [("aab", "a"), ("aab", "b"), ("aab", "a"), ("ab\ud800", "a"), ("b", "a"), ("b", "a")]
    assert [count(*arguments) for arguments in asked] == [2, 1, 2, 1, 0, 0]
    assert searched == list(dict.fromkeys(asked))


def test_the_cache_does_not_grow_without_limit():
    searched = []
    find = cache_by_digest(lambda text: searched.append(text) or ())
    for number in (*range(1000), 0):
        find(str(number))
    assert searched.count("0") == 2
