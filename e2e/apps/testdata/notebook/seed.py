"""Writes a folder of work; with the argument "later", as it is after some changes."""

import json
import shutil
import sys
from pathlib import Path

later = sys.argv[1:] == ["later"]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def notebook(steps):
    cells = [
        {
            "cell_type": "code",
            "metadata": {},
            "source": source,
            "execution_count": n,
            "outputs": [{"output_type": "stream", "name": "stdout", "text": output}],
        }
        for n, (source, output) in enumerate(steps.items(), 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells})


if later:
    folders = ["accounts", "letters", "plans"]
    sizes = {"budget.csv": 212, "costs.csv": 655, "notes.txt": 48, "orders.csv": 930, "scrap.txt": 17, "wages.csv": 340}
    steps = {"count(awls)": "7 awls", "count(saws)": "19 saws", "count(planes)": "3 planes", "count(vices)": "12 vices"}
else:
    folders = ["letters", "plans"]
    sizes = {"costs.csv": 120, "draft.txt": 340, "notes.txt": 48, "orders.csv": 775, "scrap.txt": 17}
    steps = {"count(saws)": "4 saws", "count(mallets)": "12 mallets", "count(planes)": "3 planes"}

shutil.rmtree("work", ignore_errors=True)
for folder in folders:
    write(f"work/{folder}/about-{folder}.txt", folder)
for name, size in sizes.items():
    write(f"work/{name}", "x" * size)
write("work/plans/tools.ipynb", notebook(steps))
write(".jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings", '{"fetchNews": "false"}')
