import datetime

from council_scripts import SHIP, Bench
from fastapi.testclient import TestClient

from bridges.api import Session
from bridges.server import create_app


def test_the_council_over_http(tmp_path):
    with (
        Session(tmp_path / "a.db", models={"default": Bench()}) as session,
        TestClient(create_app(session), base_url="http://localhost") as client,
    ):

        def call(name, status=200, **arguments):
            response = client.post(f"/api/council_{name}", json=arguments)
            assert response.status_code == status, response.text
            return response.json()

        def clock():
            return client.get("/health").json()["checks"]["outcome_clock"]

        assert call("prove", claim="Safe.")["standing"] == "no_record" and clock()["status"] == "green"
        assert call("list") == {"deliberations": [], "total": 0} and call("reputation")["calibration"] == []
        day, bench = datetime.date.today() - datetime.timedelta(20), [seat.name for seat in SHIP.seats]
        assert call("ask", question=SHIP.question, facts=SHIP.facts, bench=bench, today=str(day))["verdict"] == "yes"
        assert clock()["status"] == "yellow" and "catch up" in clock()["detail"]
        assert call("judgments")["waiting_on"] == {"user": 3} and "13 days" in clock()["detail"]
        call("grade", forecast="d1", outcome="correct", evidence="It held.")
        call("grade", forecast="d1/skeptic", outcome="incorrect", evidence="It held.")
        assert clock()["status"] == "green"
        assert call("show", deliberation="d1")["dissent"][0]["ended"] == "not_vindicated"
        assert call("recall", question="release")["precedents"][0]["validity"] == "validated"
        assert (
            call("reputation")["calibration"]
            == call("audit")["calibration"]
            == [{"low": 0.8, "high": 0.9, "count": 3, "forecast": 0.8, "observed": 0.6667}]
        )
        assert [each["id"] for each in call("mind")["known"]] == ["d1"] and call("export")["total"] == 5
        assert "no deliberation" in str(call("show", 400, deliberation="d7"))
