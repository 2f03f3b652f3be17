"""What holds the front end to the package."""

import json
import shutil
import subprocess
import sys

import pytest

from modeldiff_nb.views import numbers
from modeldiff_nb.views.html import bundle

from . import typescript

JS = typescript.TARGET.parents[1]
needs_node = pytest.mark.skipif(
    not (shutil.which("npm") and (JS / "node_modules").exists()),
    reason="needs Node, and `npm ci` in js/",
)


def test_the_payloads_two_sides_are_the_same():
    assert typescript.TARGET.read_text(encoding="utf-8") == typescript.source()


def test_the_bundle_is_small_and_safe_to_inline():
    assert len(bundle().encode()) <= 150_000
    assert "</script" not in bundle().lower()


def test_importing_the_package_leaves_slow_libraries_unloaded():
    code = (
        "import sys, modeldiff_nb; print({'anywidget', 'altair', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@needs_node
def test_its_own_tests_pass():
    run = subprocess.run(["npm", "test"], cwd=JS, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


@needs_node
def test_both_sides_print_numbers_alike():
    values = [0, 0.0004, -0.0312, 0.2301, 0.9996, -7.777, 1234.56, 98765432.1, 3.21e-9, -4.56e13]
    cases = [(value, True, width) for value in values for width in (0, abs(value) / 7, 0.03)]
    shares = [0, 0.0004, 0.0312, 0.0996, 0.512, 0.9951, 1]
    script = f"""import {{ number, percent, probability }} from "./src/format";
        const both = (share) => [percent(share), probability(share)];
        const all = [{json.dumps(cases)}.map((c) => number(...c)), {shares}.map(both)];
        console.log(JSON.stringify(all));"""
    built = subprocess.check_output(["npx", "esbuild", "--bundle"], input=script.encode(), cwd=JS)
    assert json.loads(subprocess.check_output(["node"], input=built)) == [
        [numbers.number(*case) for case in cases],
        [[numbers.percent(share), numbers.probability(share)] for share in shares],
    ]
