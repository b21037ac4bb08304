"""What can be imported: the public names and declared dependencies."""

import ast
import importlib.metadata
import re
import sys
import tomllib

from tests.kwh import ROOT


def test_every_name_on_the_page_of_public_names_exists_and_every_exported_one_is_on_it():
    listed = set()
    for path, names in re.findall(r"^\| `([\w.]+)` \| (.*?) \|", (ROOT / "docs" / "python.md").read_text(), re.M):
        listed |= {(path, name) for name in re.findall(r"`(\w+)`", names)}
    for path, name in listed:
        module = importlib.import_module(path)
        assert hasattr(module, name)
        assert {(path, exported) for exported in getattr(module, "__all__", [])} <= listed


def test_every_imported_package_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    installed = importlib.metadata.packages_distributions()
    for folders, declared in (
        (["warehouse", "flows"], project["optional-dependencies"]["mcp"]),
        (["tests", "benchmarks", "notebooks"], extras),
    ):
        names = {re.match(r"[\w-]+", line)[0] for line in [*project["dependencies"], *declared]}
        for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_text())):
                modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                for module in [node.module] if isinstance(node, ast.ImportFrom) else modules:
                    top = module.partition(".")[0]
                    if top not in sys.stdlib_module_names and not (ROOT / top).is_dir():
                        assert names & {name.lower().replace("_", "-") for name in installed[top]}, (path, top)
