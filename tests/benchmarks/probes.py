"""The parts of the benchmark that need a process of their own. Each prints its result as JSON."""

import json
import os
import sys
import time
from pathlib import Path


def empty():
    from PySide6.QtCore import QTimer
    from PySide6.QtWebEngineWidgets import QWebEngineView
    from PySide6.QtWidgets import QApplication

    def loaded():
        print("{}", flush=True)
        QTimer.singleShot(1500, lambda: os._exit(0))

    os.environ["QTWEBENGINE_CHROMIUM_FLAGS"] = "--no-sandbox" if os.geteuid() == 0 else ""
    application = QApplication(["empty"])
    view = QWebEngineView()
    view.resize(1400, 900)
    view.loadFinished.connect(loaded)
    view.setHtml("<p>")
    view.show()
    application.exec()


def rebuild(vault):
    import gc

    import msgspec

    from pmm_desktop.graph.scene.of_vault import scene
    from pmm_desktop.graph.scene.views import MemoryView
    from pmm_desktop.parallel import GC_THRESHOLDS
    from pmm_desktop.workspace import Workspace

    gc.set_threshold(*GC_THRESHOLDS)
    started = time.perf_counter()
    workspace = Workspace(Path(vault))
    list(workspace.load(history=False))
    msgspec.json.encode(workspace._loader.run(scene, MemoryView()))
    print(time.perf_counter() - started)


def session(vault):
    from tests.benchmarks.session import Session

    print(json.dumps(Session(Path(vault)).measure()))


def queries(vault):
    from tests.benchmarks.session import Session

    print(json.dumps(Session(Path(vault)).measure_queries()))


def findings(vault):
    from tests.benchmarks.session import Session

    print(json.dumps(Session(Path(vault)).measure_findings()))


def proposals(vault):
    from tests.benchmarks.session import Session

    print(json.dumps(Session(Path(vault)).measure_proposals()))


def context(project):
    from tests.benchmarks.session import Session

    print(json.dumps(Session(Path(project)).measure_context()))


def switching(*vaults):
    from tests.benchmarks.session import Session

    print(json.dumps(Session(Path(vaults[0])).measure_switching(list(map(Path, vaults)))))


if __name__ == "__main__":
    probes = {
        probe.__name__: probe for probe in (empty, rebuild, session, queries, findings, proposals, context, switching)
    }
    probes[sys.argv[1]](*sys.argv[2:])
