# SPDX-License-Identifier: GPL-2.0
"""Run the unit tests, and print a TAP line for each. tests/scripts/suite.sh has the plan."""
import importlib
import pkgutil
import unittest

import scripts.tests

for module in pkgutil.iter_modules(scripts.tests.__path__):
    if not module.name.startswith("test_"):
        continue
    loaded_module = importlib.import_module(f"scripts.tests.{module.name}")
    for group in unittest.defaultTestLoader.loadTestsFromModule(loaded_module):
        assert isinstance(group, unittest.TestSuite)
        for test in group:
            assert isinstance(test, unittest.TestCase)
            result = unittest.TestResult()
            test.run(result)
            for _, traceback in result.errors + result.failures:
                print(*(f"# {line}" for line in traceback.splitlines()), sep="\n")
            name = test.id().removeprefix("scripts.tests.")
            print(f"{'ok' if result.wasSuccessful() else 'not ok'} - {name}", flush=True)
