from importlib import import_module

import pytest


@pytest.fixture(autouse=True, scope="module")
def in_this_process(request):
    """A process for each file would take too long. test_packed.py has the real thing."""
    with pytest.MonkeyPatch.context() as patch:
        if request.path.name in ("test_pdf.py", "test_tables.py"):
            for module in "pdf.container", "parquet":
                patch.setattr(import_module(f"coref_ext.containers.{module}"), "confined", lambda work, _: work())
        yield
