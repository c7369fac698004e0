"""The health of the council's outcome clock."""

import datetime

from bridges.api import Session
from engine.reasoning.council.audit import overdue_days
from engine.reasoning.council.outcomes import clock
from engine.reasoning.council.record import Record

_GRACE_DAYS = 7


def examine(session: Session) -> tuple[str, str | None]:
    """How it stands by the system's date, and a remedy if it needs one. The clock is read, and not moved."""
    today = datetime.date.today()
    with session.reading() as graph:
        if not (told := clock(graph)):
            return "the council has not met", None
        record = Record(graph)
        late, due, waiting = overdue_days(record, today), record.table("due"), record.table("open")
    detail = f"it shows {told}; {sum(map(len, waiting.values()))} forecasts are open, and {len(late)} of them due"
    if told > str(today):
        return f"{detail}; it is ahead of the system's date", "any council command without --today sets it right"
    if len(late) > sum(map(len, due.values())):
        return f"{detail}; it has yet to catch up", "run `tenet council judgments`, daily if you can"
    if max(late, default=0) > _GRACE_DAYS:
        return f"{detail}, one for {max(late)} days", "grade them; `tenet council judgments` lists them"
    return detail, None
