import asyncio
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from symverify.check import Checker, Settings
from symverify.mcp.server import server_for
from tests.check.sharing import shared_workers, standing_workers  # noqa: F401
from tests.cli.samples import FALSE, SCRIPT, TRUE, claiming, write


def test_the_sdks_client_starts_the_command_and_gets_a_counterexample(tmp_path):
    async def session():
        arguments = ["-m", "symverify", "mcp"]
        command = StdioServerParameters(
            command=sys.executable, args=arguments, cwd=tmp_path, env=dict(os.environ)
        )
        async with Client(command, read_timeout_seconds=120) as client:
            tools = await client.list_tools()
            return tools.tools, await client.call_tool("check_text", {"text": "(a - b)^2 = a^2 + 2ab + b^2"})

    tools, answer = asyncio.run(session())
    assert {tool.name for tool in tools} == {"check_text", "check_file", "explain_step"}
    [step] = answer.structured_content["steps"]
    a, b = (int(step["counterexample"]["values"][name]) for name in "ab")
    assert (step["verdict"], step["line"], step["column"]) == ("refuted", 1, 11)
    assert int(step["counterexample"]["left"]) == (a - b) ** 2 != (a + b) ** 2
    assert step["repair"]


@pytest.fixture
def call(tmp_path, monkeypatch, shared_workers):  # noqa: F811
    """A server in this process, started in the folder `served` of a repository."""
    monkeypatch.chdir(tmp_path)
    write({".git/HEAD": "", "private.tex": r"\[ 7001 + 1 = 7003 \]", "served/a.tex": TRUE + FALSE})
    monkeypatch.chdir("served")

    async def called(tool, arguments):
        async with Client(server_for(checker)) as client:
            answer = await client.call_tool(tool, arguments)
        return answer.content[0].text if answer.is_error else answer.structured_content

    with Checker(Settings(jobs=1)) as checker:
        yield lambda tool, **arguments: asyncio.run(called(tool, arguments))


def verdicts(answer):
    return [(step["line"], step["verdict"]) for step in answer["steps"]]


def test_a_file_a_range_and_a_text_in_markdown(call):
    assert verdicts(call("check_file", path="a.tex")) == [(3, "proved"), (6, "refuted")]
    assert verdicts(call("check_file", path=os.path.abspath("a.tex"), first_line=4)) == [(6, "refuted")]
    assert verdicts(call("check_text", text="So\n\n$$ 2 + 2 = 4 $$", syntax="markdown")) == [(3, "proved")]


def test_a_step_is_explained_from_a_file_or_a_text(call):
    for source in ({"path": "a.tex"}, {"text": TRUE}):
        [step] = call("explain_step", line=3, **source)["steps"]
        assert step["verdict"] == "proved" and step["method"] and step["symbols"]
    assert "the nearest is at line 6" in call("explain_step", line=40, path="a.tex")
    assert "either" in call("explain_step", line=1)


def test_an_answer_says_what_a_step_rests_on(call):
    text = "% symverify: let x \\in \\mathbb{R}\n% symverify: given\n\\[ 2x = 6 \\]\nHence\n\\[ x^2 = 9 \\]\n"
    *_, step = call("check_text", text=text)["steps"]
    assert (step["verdict"], [entry["line"] for entry in step["rests_on"]]) == ("proved", [3])


def test_a_long_answer_is_cut_and_keeps_its_findings(call):
    answer = call("check_text", text=claiming(*(f"{n} + 1 = {n + 1}" for n in range(45)), "1 + 1 = 3"))
    assert (len(answer["steps"]), answer["steps_left_out"], answer["steps"][-1]["verdict"]) == (
        40,
        6,
        "refuted",
    )


def test_nothing_outside_its_folder_is_read(call):
    Path("link.tex").symlink_to("../private.tex")
    Path("b.tex").write_text(r"\input{../private} \input{link}")
    for path in ("../private.tex", os.path.abspath("../private.tex"), "link.tex", "..", "a\0.tex"):
        assert "only files under" in call("check_file", path=path)
    answers = [call("check_file", path="b.tex"), call("check_file", path="."), call("check_file", path="-")]
    answers.append(call("check_text", text=r"\input{a} \input{../private}"))
    assert all(answer["problems"] for answer in answers)
    assert "7001" not in str(answers) and answers[-1]["steps"] == []


def test_no_script_is_run(call):
    write({"proofs/a.py": "open('ran', 'w').close()\n" + SCRIPT})
    assert "never runs a script" in call("check_file", path="proofs/a.py")
    assert call("check_file", path="proofs")["steps"] == []
    assert not Path("ran").exists()
