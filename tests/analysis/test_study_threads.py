"""A study's threads, beside whatever else the program is doing."""

import subprocess
import sys

LIMITING_WHILE_IMPORTING = """
import sys
import threading

from flarecat_analysis.study.experiment import one_thread

imported = threading.Event()


def limit_threads():
    while not imported.is_set():
        with one_thread():
            pass


sys.setswitchinterval(1e-5)
worker = threading.Thread(target=limit_threads)
worker.start()
import h5py, lxml.etree, matplotlib.pyplot, scipy.signal, sklearn.ensemble, sklearn.neighbors
imported.set()
worker.join()
"""


def test_a_fit_can_start_while_another_thread_imports_native_code():
    """A deadlock holds the GIL, so only another process can see it."""
    subprocess.run([sys.executable, "-c", LIMITING_WHILE_IMPORTING], check=True, timeout=120)
