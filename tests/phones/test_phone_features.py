import random

import panphon

from isogloss.phones.features import segment_features


def test_segments_and_their_features_are_panphons():
    table, generator = panphon.FeatureTable(), random.Random(0)
    known = [one for one in table.seg_dict if any(map(str.isalpha, one)) and not set(one) & set("ɚɝ")]
    for phone in [*known, *("".join(generator.sample(known, 3)) for _ in range(500))]:
        assert segment_features(phone) == [dict(segment.items()) for segment in table.word_fts(phone)], phone
