"""The job of the target `train`."""

import hashlib
import shlex
import subprocess
import sys
from pathlib import Path

from anthesis.bundled import PACKAGE
from anthesis.files import write_whole

# A conda environment holds the libraries, but neither the package nor its command.
_ANTHESIS = (
    f"import sys; sys.path.append({str(PACKAGE.parent)!r}); sys.argv[0] = 'anthesis'; "
    "from anthesis.cli import main; main()"
)


def run_training(arguments: list[str], out: Path, receipt: Path, log_file: Path) -> None:
    """What the command prints goes to the log and to the terminal."""
    command = [sys.executable, "-u", "-P", "-c", _ANTHESIS, *arguments]
    with log_file.open("ab", buffering=0) as log:
        log.write(f"anthesis {shlex.join(arguments)}\n".encode(errors="replace"))
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            for line in process.stdout or ():
                log.write(line)
                print(line.decode(errors="replace"), end="", file=sys.stderr, flush=True)
    if process.returncode:
        sys.exit(f"anthesis: Training did not finish. Its log is {log_file}.")
    write_whole(receipt, hashlib.sha256(out.read_bytes()).hexdigest().encode())
