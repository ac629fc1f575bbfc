from cogfront.study.file import load_study
from scripts.reproduce_lane_gobet import PRINTED, each_criterion_alone


def test_context_and_prototype_match_or_beat_every_cell_of_table_3a():
    for ours, printed in zip(each_criterion_alone(["context", "prototype"]), PRINTED["a"], strict=True):
        assert ours[0][0] <= printed[0] and ours[1][0] <= printed[1]


def test_the_two_studies_differ_where_the_paper_differs_from_the_original():
    paper = {one.name: one.value for one in load_study("five-four").criteria}
    original = {one.name: one.value for one in load_study("medin-schaffer").criteria}
    pairs = zip(paper["sse_1st"], original["responses_3"], strict=True)
    assert {item + 1: pair for item, pair in enumerate(pairs) if pair[0] != pair[1]} == {13: (0.34, 0.23)}
    assert set(paper["aad_time"]) ^ set(original["time_3"]) == {1.19, 1.37}
