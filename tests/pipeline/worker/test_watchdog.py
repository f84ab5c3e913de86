import subprocess
import sys

TWO_THREADS = """
import threading, time
from archive_lattice.pipeline.worker.watchdog import deadline

def quick_file():
    with deadline(3600):
        pass

with deadline(0.5):
    thread = threading.Thread(target=quick_file)
    thread.start()
    thread.join()
    time.sleep(3600)
"""


def test_one_thread_finishing_does_not_reprieve_another():
    done = subprocess.run([sys.executable, "-c", TWO_THREADS], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (1, b"")
