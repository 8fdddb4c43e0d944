"""Derivations and results in a real Jupyter kernel."""

import pytest
from jupyter_client.manager import start_new_kernel

from tests.cli.samples import SCRIPT


@pytest.fixture(scope="module")
def run_cell(tmp_path_factory):
    manager, client = start_new_kernel(cwd=str(tmp_path_factory.mktemp("notebook")))

    def run(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        assert not [message for message in messages if message["msg_type"] == "stream"]
        return next((m["content"]["data"] for m in messages if m["msg_type"] == "execute_result"), None)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_derivation_defined_in_a_cell_displays_with_its_verdicts(run_cell):
    run_cell(SCRIPT)
    shown = run_cell("square")
    assert "<math" in shown["text/html"]
    assert "1 step in 1 file: 1 proved." in shown["text/html"]

    edited = run_cell(SCRIPT.replace("2 * a", "3 * a") + "square")
    assert "1 refuted" in edited["text/html"]
    assert "counterexample" in edited["text/html"]
    assert "refuted" in edited["text/plain"]


def test_checked_latex_displays_with_its_verdicts(run_cell):
    shown = run_cell("import symverify; symverify.check_latex(r'(a + b)^2 = a^2 + 2ab + b^2')")
    assert "<math" in shown["text/html"]
    assert "1 proved" in shown["text/html"]
