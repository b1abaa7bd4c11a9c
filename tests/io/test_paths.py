from kdaloc.io.paths import make_file_names


def test_windows_device_names_are_escaped():
    names = make_file_names(["prn", "AUX.1", "com1", "comA"], ".pssm")
    assert names == ["%70rn.pssm", "%41UX.1.pssm", "%63om1.pssm", "comA.pssm"]


def test_names_are_distinct_in_case_insensitive_file_systems():
    assert make_file_names(["a", "A", "a"], ".x") == ["a.x", "A+2.x", "a+3.x"]
