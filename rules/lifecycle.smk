# What happens before the first job and after the last.

import atexit
import threading

import _fork_server
from cityshift.workflow import layout
from cityshift.workflow.safekeeping import discard_partial, keep_edited_outputs


def warn_if_simulated():
    for name in (name for name, plan in PLANS.items() if plan.simulated):
        logger.warning(
            f"cityshift: the data set {name!r} is SIMULATED, and its scores say nothing about the "
            "real Madrid and Amsterdam. data/README.md says where the real files go."
        )


def cancel_timers():
    """The job rate limit in profiles/default leaves timers, which Python would wait for."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


if workflow.is_main_process:
    logger.info(f"Data sets: {', '.join(PLANS)}", extra={"stages": layout.STAGES})
    warn_if_simulated()
    atexit.register(LEDGER.marker.unlink, missing_ok=True)
    if not workflow.output_settings.dryrun:
        atexit.register(LEDGER.checksums.save)


onstart:
    if workflow.is_main_process and workflow.local_exec and not IN_CONDA:
        _fork_server.start()
    LEDGER.begin()
    for name in PLANS:
        discard_partial(Path(layout.DATASET.of(dataset=name)))
    for receipt in LEDGER.replaced:
        for copy in keep_edited_outputs(receipt, LEDGER.checksums):
            logger.warning(f"cityshift: a result that you edited is kept as {copy}.")
    LEDGER.checksums.save()  # the jobs read it


onsuccess:
    cancel_timers()


onerror:
    cancel_timers()
