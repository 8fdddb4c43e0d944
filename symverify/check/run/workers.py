"""Judging steps in worker processes. One that is lost, or meets a limit, costs one `unknown` step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from symverify.check import JUDGING_MODULE
from symverify.check.explain.unjudged import TOO_DEEP
from symverify.check.run.pool import Call, Pool, Task, WorkerLostError
from symverify.check.run.settings import RunnerError, Settings
from symverify.core.faults import is_debugging, our_bug
from symverify.core.step import Step
from symverify.core.verdict import Judgement, Verdict


class Answer(NamedTuple):
    judgement: Judgement
    is_complete: bool = True
    """False if the clock, the memory limit or an accident had a say, so that it must not be cached."""


class Ticket(Protocol):
    def done(self) -> bool: ...
    def result(self) -> Answer: ...
    def cancel(self) -> None: ...


class Judges(Protocol):
    size: int

    def submit(self, chain: Sequence[Step], urgent: bool = False) -> Sequence[Ticket]:
        """One process judges these steps in order, so that they share the points that it draws."""

    def close(self) -> None: ...


class Workers:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.size = settings.most_workers
        self.pool = Pool(self.size, settings.memory, [JUDGING_MODULE])
        self._task = Task(_judge, seconds=settings.seconds)

    def submit(self, chain: Sequence[Step], urgent: bool = False) -> list[Ticket]:
        return [_LocalTicket(call, self.settings) for call in self.pool.submit(self._task, chain, urgent)]

    def close(self) -> None:
        self.pool.close()


class _LocalTicket(NamedTuple):
    call: Call[Judgement]
    settings: Settings

    def done(self) -> bool:
        return self.call.done()

    def cancel(self) -> None:
        self.call.cancel()

    def result(self) -> Answer:
        try:
            return Answer(self.call.result())
        except RecursionError:
            return Answer(TOO_DEEP, is_complete=False)
        except TimeoutError:
            reason = f"stopped at the time limit of {self.settings.seconds:g} s"
        except MemoryError:
            reason = f"stopped at the memory limit of {self.settings.memory >> 20} MB"
        except WorkerLostError:
            reason = "the process that was checking it was killed, or ran out of memory"
        except Exception as error:
            if isinstance(error, RunnerError) or is_debugging():
                raise
            reason = our_bug(error)
        return Answer(Judgement(Verdict.UNKNOWN, reason), is_complete=False)


def _judge(step: Step) -> Judgement:
    from symverify.check import judge

    return judge(step)
