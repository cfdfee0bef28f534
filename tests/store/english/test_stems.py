import pytest

from hindbrain_store.english.words import root, stems_in


@pytest.mark.parametrize("forms", ["migration migrate migrating", "query queries", "deploy deployments deployed"])
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(stems_in(forms)) == 1


def test_the_roots_behind_the_ids_of_facts_stay_as_released():
    words = "committing queries query migration classes class cache".split()
    assert [root(word) for word in words] == "commit queri query migration class class cach".split()
