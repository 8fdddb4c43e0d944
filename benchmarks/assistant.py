"""One call of `symverify mcp` once it is warm, through the SDK's own client, against `import sympy`.

python -m benchmarks.assistant
"""

import asyncio
import statistics
import sys
import time

from mcp import Client, StdioServerParameters

from benchmarks.command import IMPORT_SYMPY, fresh_folder, median, run

_CALLS = 15
_DERIVATION = r"""
\begin{align*}
\frac{d}{dx} \ln (@ + e^{x})^2 &= 2 \frac{d}{dx} \ln (@ + e^{x}) \\
&= \frac{2 e^{x}}{@ + e^{x}} \\
&= \frac{2}{@ e^{-x} + 1} \\
&= 2 \left( 1 - \frac{@}{@ + e^{x}} \right) \\
&= 2 - \frac{@}{@ + e^{x}}
\end{align*}
"""
"""Five steps, the last of them wrong. Each call puts another number in, so that none is remembered."""


async def timed_calls() -> list[float]:
    command = StdioServerParameters(command=sys.executable, args=["-m", "symverify", "mcp", "--no-cache"])
    seconds = []
    async with Client(command) as client:
        for number in range(2, 3 + _CALLS):
            start = time.perf_counter()
            answer = await client.call_tool("check_text", {"text": _DERIVATION.replace("@", str(number))})
            seconds.append(time.perf_counter() - start)
            verdicts = [step["verdict"] for step in answer.structured_content["steps"]]
            if verdicts != ["proved"] * 4 + ["refuted"]:
                raise SystemExit(f"unexpected verdicts: {verdicts}")
    return seconds


def main() -> None:
    with fresh_folder():
        first, *warm = asyncio.run(timed_calls())
        base = median([run(*IMPORT_SYMPY) for _ in range(7)])
    taken = statistics.median(warm)
    print(f"import sympy: {base}; the first call: {first:.3f} s")
    print(f"a warm call: {taken:.3f} s, {taken / base.seconds:.2f} times as long (goal: at most 0.5)")


if __name__ == "__main__":
    main()
