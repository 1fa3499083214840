import threading

import pytest

from facade_jax.threads import in_background


def test_the_caller_goes_on_while_tasks_run_in_order():
    release, done = threading.Event(), []
    with in_background() as start:
        start(lambda: done.append(release.wait(10)))
        start(None)
        assert not done
        release.set()
        start(lambda: done.append("second"))
    assert done == [True, "second"]


def test_an_error_stops_the_next_task_and_is_never_lost():
    done = []
    with pytest.raises(ZeroDivisionError), in_background() as start:
        start(lambda: 1 / 0)
        start(lambda: done.append(1))
    assert not done
    with pytest.raises(ZeroDivisionError), in_background() as start:
        start(lambda: 1 / 0)
