"""Runs the targets of this folder: briefly in the ordinary build, and with `-m slow` for long under libFuzzer."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from fuzz.seeds import BYTES_MAX, TARGETS, seeds_of
from support.process import BINARY, REPOSITORY

FINDINGS = Path(__file__).with_name("findings")
MUTATIONS = 300

FUZZ_BUILD = REPOSITORY / "build/fuzz"
FUZZER = Path(os.environ.get("CELLAR_FUZZER", FUZZ_BUILD / "cellar_fuzz"))
CPU_SECONDS = int(os.environ.get("CELLAR_FUZZ_SECONDS", "600"))
# Their quoted words go into the fuzzer's dictionary.
SOURCES = {
    "thrift": ["protocol/thrift", "model"],
    "rest": ["protocol/rest", "protocol/admin", "net", "model"],
    "riak_http": ["protocol/riak_http", "net", "service/keys"],
    "riak_pb": ["protocol/riak_pb", "service/keys"],
    "filter": ["model/filter"],
    "import": ["cli/rows"],
    "context": ["protocol/riak_http"],
    "peer": ["service/keys"],
    "hbase": ["engine/hbase", "model"],
}

pytestmark = [
    pytest.mark.embedded_only("the targets bring their own engines"),
    pytest.mark.parametrize("target", TARGETS),
]


def seeded(target, folder):
    """The arguments that give the target its seeds, and all that has ever been found in it."""
    folder.mkdir()
    for number, seed in enumerate(seeds_of(target)):
        (folder / f"seed-{number}").write_bytes(seed)
    for finding in FINDINGS.glob(f"{target}-*"):
        (folder / finding.name).write_bytes(finding.read_bytes())
    return [f"--target={target}", f"--seeds-to={folder}", folder]


def test_seeds_findings_and_mutations(target, tmp_path):
    command = [BINARY.with_name("cellar_fuzz"), f"-runs={MUTATIONS}", *seeded(target, tmp_path / "seeds")]
    run = subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE, timeout=600)
    log = run.stderr.decode(errors="replace")
    assert run.returncode == 0, log[log.rfind("Running: ") :]
    assert log.endswith(f"Done {len(list((tmp_path / 'seeds').iterdir())) + MUTATIONS} runs\n")


def dictionary_of(target):
    code = "".join(
        file.read_text() for folder in SOURCES[target] for file in (REPOSITORY / "src" / folder).glob("*.cc")
    )
    return "\n".join(sorted(set(re.findall(r'(?<!#include )"[\w$:/*+.-]{2,48}"', code, re.ASCII))))


def cpu_seconds_of(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@pytest.mark.slow
def test_libfuzzer_finds_nothing(target, tmp_path):
    """It goes on from the last run's corpus. An input that fails is left beside the log, to be moved to findings/."""
    corpus, log = FUZZ_BUILD / "corpus" / target, FUZZ_BUILD / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    (tmp_path / "words").write_text(dictionary_of(target))
    command = [FUZZER, f"-dict={tmp_path}/words", f"-artifact_prefix={FUZZ_BUILD}/{target}-", f"-max_len={BYTES_MAX}"]
    command += ["-malloc_limit_mb=32", "-timeout=30", "-print_final_stats=1", "-print_funcs=0"]
    # A store that outlives an input looks like a leak. The check at the end remains.
    command += ["-detect_leaks=0", corpus, *seeded(target, tmp_path / "seeds")]
    environment = os.environ | {"TMPDIR": str(tmp_path), "UBSAN_OPTIONS": "print_stacktrace=1"}
    used = 0
    with log.open("wb") as output, subprocess.Popen(command, env=environment, stderr=output) as fuzzer:
        while fuzzer.poll() is None:
            if (used := cpu_seconds_of(fuzzer)) >= CPU_SECONDS:
                fuzzer.send_signal(signal.SIGUSR1)
            time.sleep(1)
    text = log.read_text(errors="replace")
    runs, edges = [("?", "?"), *re.findall(r"^#(\d+)\s.* cov: (\d+)", text, re.M)][-1]
    runs = [runs, *re.findall(r"number_of_executed_units: (\d+)", text)][-1]
    print(f"\n{target}: {used:.0f} s of CPU, {runs} runs, {edges} edges, {int(fuzzer.returncode != 0)} findings")
    assert fuzzer.returncode == 0, text[-6000:]
    assert used >= CPU_SECONDS
