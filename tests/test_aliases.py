"""Import paths and names of the last release."""

import subprocess
import sys

import pytest

from tests.kwh import ROOT

EVERY_NAME = """
import importlib, sys
for line in list(open(sys.argv[1]))[1:]:
    path, *names = line.split()
    module = importlib.import_module(path)
    print(*(f"{path}.{name}\\n" for name in names if not hasattr(module, name)), end="")
import flows.connection as old
assert old.Connection.patiently is old.ServerSession.with_retries
"""


def test_every_released_module_still_has_every_name():
    listed = ROOT / "tests" / "released_names.txt"
    assert subprocess.check_output([sys.executable, "-c", EVERY_NAME, listed], text=True) == ""


def test_an_old_name_is_the_new_thing_and_an_unknown_one_is_still_an_error():
    import warehouse.database
    from warehouse import models
    from warehouse.transform import models as old_models
    from warehouse.transform.session import BuildContext, Workshop

    assert (old_models, Workshop, warehouse.database.connect) == (models, BuildContext, warehouse.connect)
    with pytest.raises(ImportError, match="no_such_name"):
        from warehouse.transform.recipe import no_such_name  # noqa: F401
