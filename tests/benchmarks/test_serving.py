from benchmarks.serving import parts


def test_concurrent_clients_meet_no_error_and_lose_no_write(tmp_path):
    (finding,) = parts.load(tmp_path / "load.db", clients=50, seconds=0)
    assert (finding.figure, finding.met) == ("200 requests, 0 errors; 50 writes, 0 lost after a kill", True)


def test_latency_and_memory_are_measured(tmp_path):
    assert ["an empty route" in each.figure for each in parts.latency(tmp_path / "reads.db", 20)] == [True, True]
    (finding,) = parts.memory(tmp_path / "memory.db", 100)
    assert len(finding.figure.partition(": ")[2].split()) == 11
