# What happens before the first job and after the last.

import logging
import shlex
import time

from snakemake.utils import available_cpu_count

from _failures import Failures
from cityshift.workflow.recovery import discard_broken, discard_partial, keep_if_edited

STARTED = time.time()
FAILURES = Failures(logger)
SIMULATED_NOTICE = (
    f"cityshift: the data set {RUN.name!r} is SIMULATED, and its scores say nothing about the real "
    "Madrid and Amsterdam. data/README.md says where the real files go."
)

# Snakemake puts the interpreter's path into shell commands unquoted, so a space in it breaks jobs.
sys.executable = shlex.quote(sys.executable)
os.environ.update(CITYSHIFT_SNAKEMAKE_PID=str(os.getpid()))  # jobs stop when this process is gone

if workflow.is_main_process:
    logger.addFilter(FAILURES)
    logging.raiseExceptions = False  # on a full disk, each line of the log would print a traceback
    for path in discard_broken(Path(OUT)):
        logger.warning(f"cityshift: {path} was cut short and will be made again.")
    if RUN.simulated:
        logger.warning(SIMULATED_NOTICE)
    # `--cores` is not capped by the hardware, and surplus jobs only compete for cache and memory.
    # Cluster executors ignore this limit.
    if (workflow.resource_settings.cores or 0) > available_cpu_count():
        workflow.register_resource("_cores", available_cpu_count())


onstart:
    discard_partial(Path(OUT))
    if copy := keep_if_edited(Path(SUGGESTIONS), Path(PRISTINE_SUGGESTIONS)):
        logger.warning(f"cityshift: your edits to {SUGGESTIONS} are kept in {copy}.")


onsuccess:
    for text in (SUMMARY, MAP_QUALITY):
        if Path(text).exists() and Path(text).stat().st_mtime >= STARTED:
            print(Path(text).read_text(encoding="utf-8"))
    if RUN.simulated:
        logger.warning(SIMULATED_NOTICE)


onerror:
    if causes := FAILURES.summary():
        sys.exit(causes)  # the console's last lines, in place of Snakemake's general ones
